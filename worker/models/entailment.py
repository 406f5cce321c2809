"""The entailment model. It only classifies, so no text on a page can give it orders."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from worker.models.catalogue import Listed
from worker.models.hub import MOST_TOKENS, ModelUnavailableError
from worker.models.runtime import network, opened


@dataclass(frozen=True)
class Odds:
    entailment: float
    contradiction: float


class Entailer:
    def __init__(self, model: Listed) -> None:
        self._network = network(model)
        self.name = self._network.name
        self.odds = lru_cache(maxsize=4096)(self._odds)
        if "entailment" not in self._network.labels:
            raise ModelUnavailableError(f"The model {model.name} has no label named entailment. Name an NLI model.")

    def fits(self, premise: str, hypothesis: str) -> bool:
        return self._network.count((premise, hypothesis)) <= MOST_TOKENS

    def _odds(self, premise: str, hypothesis: str) -> Odds:
        logits = self._network.run((premise, hypothesis)).values[0]
        powers = np.exp(logits - logits.max())
        shares = dict(zip(self._network.labels, map(float, powers / powers.sum()), strict=True))
        return Odds(shares["entailment"], shares.get("contradiction", 0))


def entailer(*, multilingual: bool) -> Entailer:
    """Raises `ModelUnavailableError` if it is switched off or cannot be had."""
    return _entailer(opened("entailment", multilingual=multilingual))


_entailer = cache(Entailer)

"""The optional local entailment model. It only classifies, so no text on a page can give it orders."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from queue_specs.environment import Settings
from worker.models.hub import model_file

log = logging.getLogger(__name__)
_loading = threading.Lock()


class EntailmentSettings(Settings):
    entailment: bool = True
    """False leaves the model unused although the extra is installed."""
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """A DeBERTa-v3 NLI model: its name on the hub, or the absolute path of a folder."""
    entailment_second_model: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    """A slower and better one, which decides the first one's close calls; or `none`."""


@dataclass(frozen=True)
class Probabilities:
    entailment: float
    contradiction: float


class Entailment:
    """For English. A pair takes some tenths of a CPU-second, so ask only about what rules cannot settle."""

    def __init__(self, name: str, classify: Callable[[str, str], dict[str, float]]) -> None:
        self.name = name
        self._classify = lru_cache(maxsize=2048)(classify)
        self._turn = threading.Lock()

    def probabilities(self, premise: str, hypothesis: str) -> Probabilities:
        # The arithmetic already uses every core; a pool of threads at once would only multiply the memory.
        with self._turn:
            labels = self._classify(premise, hypothesis)
        return Probabilities(labels["entailment"], labels.get("contradiction", 0))

    def contradiction(self, one: str, other: str) -> float:
        """The probability that `other` is false if `one` is true."""
        return self.probabilities(one, other).contradiction


def installed() -> bool:
    return find_spec("safetensors") is not None


def load() -> Entailment | None:
    """Once for each process. None without the extra, when switched off, or when the model cannot be had."""
    with _loading:
        return _load(second=False)


def load_second() -> Entailment | None:
    """Apart from the first, so that a process which meets no close call spares the memory."""
    with _loading:
        return _load(second=True)


@cache
def _load(*, second: bool) -> Entailment | None:
    if not installed() or not (settings := EntailmentSettings.load()).entailment:
        return None
    name = settings.entailment_second_model if second else settings.entailment_model
    if second and (name.lower() == "none" or name == settings.entailment_model):
        return None
    try:
        from worker.models.deberta import Deberta

        model = Deberta(*(model_file(name, file) for file in ("config.json", "tokenizer.json", "model.safetensors")))
        if "entailment" not in model.labels:
            raise ValueError("it has no label named entailment")
    except Exception as error:  # the hub, the tokenizer and the weights' reader each raise their own
        instead = "the first one decides close calls too" if second else "rules judge alone"
        log.warning("The entailment model %s could not be loaded, so %s: %s", name, instead, error)
        return None
    return Entailment(Path(name).name, model.classify)

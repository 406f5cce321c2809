"""How well a passage answers a question, by a model that reads the two together."""

from functools import cache, lru_cache

from worker.models.catalogue import Listed
from worker.models.runtime import network, opened

LONGEST = 256
"""Tokens of a pair that are read."""


class Reranker:
    def __init__(self, model: Listed) -> None:
        self._network = network(model)
        self.score = lru_cache(maxsize=8192)(self._score)

    def _score(self, question: str, passage: str) -> float:
        """A logit: above 0, the passage more likely than not bears on the question."""
        return float(self._network.run((question, passage), LONGEST).values[0, 0])


def reranker(*, multilingual: bool) -> Reranker:
    """Raises `ModelUnavailableError` if it is switched off or cannot be had."""
    return _reranker(opened("reranking", multilingual=multilingual))


_reranker = cache(Reranker)

"""Sentence embeddings."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from worker.models.catalogue import Listed, listed
from worker.models.runtime import network

Vector = NDArray[np.float32]
LONGEST = 128
"""Tokens of a text that are read."""


class Embedder:
    def __init__(self, model: Listed) -> None:
        self._network = network(model)
        self._vector = lru_cache(maxsize=2048)(self._embed)

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def _embed(self, text: str) -> Vector:
        vector: Vector = self._network.run(text, LONGEST).values.mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector


def embedder() -> Embedder | None:
    """None if it is switched off. Raises `ModelUnavailableError` if it cannot be had."""
    if not (model := listed("embedding")):
        return None
    network(model).open()
    return _embedder(model)


_embedder = cache(Embedder)

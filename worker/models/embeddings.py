"""Sentence embeddings."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from worker.models.catalogue import Listed
from worker.models.runtime import network, opened

Vector = NDArray[np.float32]
LONGEST = 128
"""Tokens of a text that are read."""


class Embedder:
    def __init__(self, model: Listed) -> None:
        self._network = network(model)
        self._vector = lru_cache(maxsize=8192)(self._embed)

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def _embed(self, text: str) -> Vector:
        vector: Vector = self._network.run(text, LONGEST).values.mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector


def embedder(*, multilingual: bool = False) -> Embedder:
    """Raises `ModelUnavailableError` if it is switched off or cannot be had."""
    return _embedder(opened("embedding", multilingual=multilingual))


_embedder = cache(Embedder)

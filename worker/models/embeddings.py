"""Sentence embeddings from a small English model, loaded once for each process."""

import threading
import time
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from queue_specs.environment import Settings
from worker.models.hub import ModelUnavailableError, model_file

Vector = NDArray[np.float32]
LONGEST = 128
"""Tokens of a text that are read."""
RETRY_AFTER = 600
"""Seconds for which a failed download is remembered, so that a night offline does not wait on it for each plan."""


class EmbeddingSettings(Settings):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """A name on the hub, an absolute path to a folder with the same files, or `none`."""


class Embedder:
    def __init__(self, repo: str) -> None:
        weights, vocabulary = model_file(repo, "onnx/model_quantized.onnx"), model_file(repo, "tokenizer.json")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # neither library has a common base for its errors
            raise ModelUnavailableError(
                f"The files of the model {repo} could not be loaded. Delete them, so that they are downloaded again."
            ) from error
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=LONGEST)
        self._tokenizer = tokenizer.compile()
        self._vector = lru_cache(maxsize=2048)(self._embed)

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other))

    def _embed(self, text: str) -> Vector:
        # One text at a time: in a quantised model, a batch's other texts would change the result.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector


_loading = threading.Lock()
_failures: list[tuple[float, str]] = []


def embedder() -> Embedder | None:
    """None if it is switched off. Raises `ModelUnavailableError` if it cannot be had."""
    with _loading:
        if _failures and time.monotonic() - _failures[0][0] < RETRY_AFTER:
            raise ModelUnavailableError(_failures[0][1])
        try:
            return _load()
        except ModelUnavailableError as error:
            _failures[:] = [(time.monotonic(), str(error))]
            raise


@lru_cache(maxsize=1)
def _load() -> Embedder | None:
    repo = EmbeddingSettings.load().embedding_model
    return None if repo.lower() == "none" else Embedder(repo)

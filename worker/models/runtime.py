"""Run a learned model. It is loaded when first needed, and let go when idle."""

import json
import sys
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worker.models.catalogue import Job, Listed, listed
from worker.models.hub import MOST_TOKENS, ModelUnavailableError
from worker.models.memory import release_freed_memory
from worker.models.store import ModelFiles, prepare, session_options
from worker.models.tokens import PIECES, HubTokenizer, PieceTokenizer, Text, Tokenizer

IDLE = 120.0
"""Seconds without use after which a model's memory is given back."""
LONG = 256
"""Tokens beyond which the working memory of one input is not kept for the next."""
PATIENCE = 240
"""Seconds that a step waits for a download which nobody watches. The download then goes on beside the run."""
RETRY_AFTER = 600
"""Seconds for which a failure is remembered, so that a night offline does not wait on it for each plan."""


class SwitchedOffError(ModelUnavailableError):
    """By a setting."""


@dataclass(frozen=True)
class Output:
    values: NDArray[np.float32]
    ids: list[int]
    """The tokens that were read."""


@dataclass(frozen=True)
class _Loaded:
    session: Any
    tokenizer: Tokenizer
    labels: list[str]


class Network:
    def __init__(self, model: Listed) -> None:
        self.name = Path(model.name).name
        self._model, self._lock = model, threading.Lock()
        self._loaded: _Loaded | None = None
        self._files: Future[ModelFiles] | None = None
        self._asked_at = self._used_at = 0.0

    @property
    def labels(self) -> list[str]:
        """A classifier's, in the order of its logits."""
        return self.open().labels

    def run(self, text: Text, most_tokens: int = MOST_TOKENS) -> Output:
        """One input at a time, so that a result never depends on what else was asked."""
        loaded = self.open()
        read = loaded.tokenizer.encode(text, most_tokens)
        given = {"input_ids": read.ids, "token_type_ids": read.types, "attention_mask": [1] * len(read.ids)}
        inputs = {each.name: np.array([given[each.name]], dtype=np.int64) for each in loaded.session.get_inputs()}
        values = loaded.session.run(None, inputs, _shrinking())[0]
        if len(read.ids) > LONG:
            release_freed_memory()
        return Output(values.reshape(-1, values.shape[-1]), read.ids)

    def count(self, text: Text) -> int:
        return len(self.open().tokenizer.encode(text).ids)

    def decode(self, ids: list[int]) -> str:
        return self.open().tokenizer.decode(ids)

    def open(self) -> _Loaded:
        """Raises `ModelUnavailableError` if the model cannot be had."""
        with self._lock:
            if not self._loaded:
                self._loaded = _load(self._prepared(), self._model.name)
                threading.Thread(target=self._let_go_when_idle, daemon=True).start()
            self._used_at = time.monotonic()
            return self._loaded

    def _prepared(self) -> ModelFiles:
        files, since = self._files, time.monotonic() - self._asked_at
        if not files or (files.done() and (not files.exception() or since > RETRY_AFTER)):
            files, since = Future(), 0
            self._files, self._asked_at = files, time.monotonic()
            threading.Thread(target=self._prepare, args=[files], daemon=True).start()
        try:
            return files.result(None if sys.stderr.isatty() else max(0, PATIENCE - since))
        except TimeoutError:
            raise ModelUnavailableError(
                f"The model {self._model.name} is still being downloaded. `nightdesk doctor` fetches all models ahead."
            ) from None

    def _prepare(self, files: Future[ModelFiles]) -> None:
        try:
            files.set_result(prepare(self._model))
        except Exception as error:  # raised again in the thread that waits
            files.set_exception(error)

    def _let_go_when_idle(self) -> None:
        while True:
            with self._lock:
                if (left := self._used_at + IDLE - time.monotonic()) <= 0:
                    self._loaded = None
                    release_freed_memory()
                    return
            time.sleep(left)


@cache
def network(model: Listed) -> Network:
    return Network(model)


def opened(job: Job, *, multilingual: bool = False) -> Listed:
    """The model for this job, loaded. Raises `ModelUnavailableError` if it is switched off or cannot be had."""
    if not (model := listed(job, multilingual=multilingual)):
        raise SwitchedOffError(f"The {'multilingual ' * multilingual}{job} model is switched off.")
    network(model).open()
    return model


@cache
def _shrinking() -> Any:
    """Working memory is freed after each input, so that the models of a process take turns with it."""
    from onnxruntime import RunOptions

    options = RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    return options


def _load(files: ModelFiles, name: str) -> _Loaded:
    import onnxruntime

    folder = files.graph.parent
    try:
        session = onnxruntime.InferenceSession(str(files.graph), session_options(), providers=["CPUExecutionProvider"])
        tokenizer = PieceTokenizer(folder) if (folder / PIECES).exists() else HubTokenizer(files.tokenizer)
        labels = json.loads(files.config.read_text(encoding="utf-8")).get("id2label", {}) if files.config else {}
    except Exception as error:  # neither library has a common base for its errors
        raise ModelUnavailableError(
            f"The model {name} could not be loaded. Delete {folder} and {files.tokenizer}, so that they are made again."
        ) from error
    release_freed_memory()
    return _Loaded(session, tokenizer, [labels[key].lower() for key in sorted(labels, key=int)])

"""The learned models that selection uses. One that cannot be had costs a warning, never the run."""

from collections.abc import Callable
from typing import TypeVar

from worker.models.embeddings import Embedder, embedder
from worker.models.hub import ModelUnavailableError
from worker.models.reranker import Reranker, reranker
from worker.models.runtime import SwitchedOffError
from worker.models.spans import SpanReader, span_reader

Model = TypeVar("Model")


class Readers:
    def __init__(self, warn: Callable[[str], None], *, mock: bool = False) -> None:
        """A `mock` run loads none."""
        self._warn, self._mock = warn, mock
        self._known: dict[tuple[str, bool], object] = {}

    def embedder(self, *, multilingual: bool = False) -> Embedder | None:
        without = (
            "Sources in another language may have been missed" if multilingual else "Passages were ranked by BM25 alone"
        )
        return self._get(
            "embedding",
            multilingual,
            lambda: embedder(multilingual=multilingual),
            f"{without}, without the embedding model.",
        )

    def reranker(self, *, multilingual: bool) -> Reranker | None:
        return self._get(
            "reranking",
            multilingual,
            lambda: reranker(multilingual=multilingual),
            "Answers were chosen by their words, without the reranker.",
        )

    def span_reader(self) -> SpanReader | None:
        return self._get("span", False, span_reader, "No short answer was drawn from prose, without the span reader.")

    def _get(self, job: str, multilingual: bool, load: Callable[[], Model], without: str) -> Model | None:
        if (job, multilingual) not in self._known:
            self._known[job, multilingual] = None
            try:
                self._known[job, multilingual] = None if self._mock else load()
            except SwitchedOffError:
                pass
            except ModelUnavailableError as error:
                self._warn(f"{without} {error}")
        return self._known[job, multilingual]  # type: ignore[return-value]

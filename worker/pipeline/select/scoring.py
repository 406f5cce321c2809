"""Score every sentence of a dimension's pages against its brief."""

from collections.abc import Callable, Mapping

from ledger.records.briefs import Brief, Passage
from ledger.records.snapshots import Snapshot
from worker.models.hub import ModelUnavailableError


def score(
    brief: Brief, pages: Mapping[int, Snapshot], *, warn: Callable[[str], None] | None = None, mock: bool = False
) -> list[Passage]:
    """The best passages of `pages`, which are keyed by source id, best first; none if all are off the topic.

    A `mock` run loads no model, and takes its sample pages' nearest passages however far off they are.
    """
    # These bring in numpy, which only the processes that score should pay for.
    from worker.models.embeddings import embedder
    from worker.pipeline.select.selection import select

    model = None
    if brief.language == "en" and not mock:
        try:
            model = embedder()
        except ModelUnavailableError as error:
            if warn:
                warn(f"Passages were ranked by BM25 alone, without the embedding model. {error}")
    return select(brief, pages, model, lenient=mock)

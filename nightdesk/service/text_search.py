"""Search the text of the sources that runs have read."""

import threading
from dataclasses import dataclass

from ledger.history import text_index, text_search
from ledger.history.results import TextMatch
from nightdesk.service.access import open_ledger

_indexing = threading.Lock()


@dataclass(frozen=True)
class TextMatches:
    rows: list[TextMatch]
    capped: bool
    """Other texts may match too, and were not looked at."""
    waiting: int
    """Texts that are not indexed yet, and were not searched."""


def search(text: str, *, limit: int) -> TextMatches:
    waiting = start_indexing()  # counted first: a text that is indexed meanwhile may have been missed
    with open_ledger() as db:
        rows = text_search.search(db, text, limit=limit)
    return TextMatches(rows, any(row.ranked == text_search.RANKED for row in rows), waiting)


def start_indexing() -> int:
    """Returns at once, with the number of texts that are still to be indexed."""
    with open_ledger() as db:
        waiting = text_index.waiting(db)
    if waiting and _indexing.acquire(blocking=False):
        threading.Thread(target=_index, name="text index", daemon=True).start()
    return waiting


def _index() -> None:
    try:
        with open_ledger() as db:
            text_index.catch_up(db)
    finally:
        _indexing.release()

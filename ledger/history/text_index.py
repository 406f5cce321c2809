"""The index of stored sources' words. It is filled when somebody wants to search, so a night does no work for it."""

import json
import re
from collections.abc import Iterator
from functools import partial

from ledger.database import Database, Sql, Transaction
from ledger.history import words

STRETCH = 3000
"""The most characters in one entry. The words of a search must all stand in one."""
_WAITING = "FROM snapshot WHERE NOT searchable AND EXISTS (SELECT FROM source WHERE source.snapshot = sha256)"
_UP_TO_A_BREAK = re.compile(r".{1000,}\n|.+\s|.+", re.DOTALL)


def waiting(db: Sql) -> int:
    count: int = db.value(f"SELECT count(*) {_WAITING}")
    return count


def catch_up(db: Database) -> None:
    """The newest texts first. Any number of processes may do this at once."""
    while batch := db.rows(f"SELECT sha256 {_WAITING} ORDER BY stored_at DESC LIMIT 100"):
        for (digest,) in batch:
            text = db.value("SELECT text FROM snapshot WHERE sha256 = :sha", sha=digest) or ""
            entries = [
                {"start_offset": start, "end_offset": end, "words": words.vector(text[start:end])}
                for start, end in _stretches(text)
            ]
            db.transact(partial(_add, digest=digest, entries=json.dumps(entries, ensure_ascii=False)))


def _add(tx: Transaction, digest: str, entries: str) -> None:
    if tx.execute("UPDATE snapshot SET searchable = true WHERE sha256 = :sha AND NOT searchable", sha=digest):
        tx.execute(
            """INSERT INTO text_index (snapshot, start_offset, end_offset, words) SELECT :sha, given.*
               FROM json_to_recordset(:entries) AS given (start_offset int, end_offset int, words tsvector)""",
            sha=digest,
            entries=entries,
        )


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """Each ends with a line, or else with a word."""
    start = 0
    while len(text) - start > STRETCH and (stretch := _UP_TO_A_BREAK.match(text, start, start + STRETCH)):
        yield stretch.span()
        start = stretch.end()
    yield start, len(text)

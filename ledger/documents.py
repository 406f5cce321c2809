"""A run's local documents, and the index by which they are searched."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Row

from ledger.database import Sql
from ledger.tables import texts as tables


def attach(db: Sql, run_id: UUID, path: str, blob: str, reader: str) -> None:
    db.insert(tables.Document, [{"run_id": run_id, "path": path, "blob": blob, "reader": reader}], keep_existing=True)


def unindexed(db: Sql, run_id: UUID, version: int) -> Sequence[Row[Any]]:
    return db.rows(
        """SELECT path, blob, reader FROM document LEFT JOIN reading USING (blob, reader)
           WHERE run_id = :run AND coalesce(error, '') = '' AND NOT EXISTS (
               SELECT FROM snapshot_terms WHERE snapshot = reading.snapshot AND version = :version)
           ORDER BY path""",
        run=run_id,
        version=version,
    )


def unreadable(db: Sql, run_id: UUID) -> Sequence[Row[Any]]:
    return db.rows(
        """SELECT path, error FROM document JOIN reading USING (blob, reader)
           WHERE run_id = :run AND error <> '' ORDER BY path""",
        run=run_id,
    )


def index(db: Sql, snapshot: str, version: int, terms: Counter[str]) -> None:
    row = {"snapshot": snapshot, "version": version, "terms": dict(terms), "length": terms.total()}
    db.insert(tables.SnapshotTerms, [row], keep_existing=True)


def search(db: Sql, run_id: UUID, version: int, terms: list[str], limit: int) -> Sequence[Row[Any]]:
    """The run's own documents (path, snapshot, title, published), best first by BM25."""
    return db.rows(
        """WITH own AS (
               SELECT path, snapshot, title, published, terms, length
               FROM document JOIN reading USING (blob, reader) JOIN snapshot_terms USING (snapshot)
               WHERE run_id = :run AND version = :version),
           corpus AS (SELECT count(*) AS size, greatest(avg(length), 1) AS average FROM own),
           found AS (
               SELECT path, snapshot, title, published, length, (terms ->> term)::float AS times,
                      count(*) OVER (PARTITION BY term) AS spread
               FROM own, unnest(CAST(:terms AS text[])) AS term WHERE terms ? term)
           SELECT path, snapshot, title, published FROM found, corpus GROUP BY path, snapshot, title, published
           ORDER BY sum(ln(1 + (size - spread + 0.5) / (spread + 0.5))
                        * times / (times + 1.2 * (0.25 + 0.75 * length / average))) DESC, path
           LIMIT :limit""",
        run=run_id,
        version=version,
        terms=sorted(set(terms)),
        limit=limit,
    )

"""A run's local documents, and the index by which they are searched."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from ledger.database import Row, Sql
from ledger.records.base import sha256


class NewDocument(NamedTuple):
    path: str
    content: bytes
    reader: str


def attach_all(db: Sql, run_id: UUID, batch: Sequence[NewDocument]) -> None:
    """Sends only the bytes that the ledger lacks. The lock keeps the others from being pruned meanwhile."""
    digests = [sha256(document.content) for document in batch]
    known = db.rows("SELECT sha256 FROM blob WHERE sha256 = ANY(:digests) FOR KEY SHARE", digests=digests)
    contents = {digest: document.content for digest, document in zip(digests, batch, strict=True)}
    missing = sorted(contents.keys() - {row.sha256 for row in known})
    db.insert("blob", [{"sha256": digest, "content": contents[digest]} for digest in missing], keep_existing=True)
    rows = [
        {"run_id": run_id, "path": document.path, "blob": digest, "reader": document.reader}
        for digest, document in zip(digests, batch, strict=True)
    ]
    db.insert("document", rows, keep_existing=True)


def unindexed(db: Sql, run_id: UUID, version: int, again: Sequence[str] = ()) -> Sequence[Row]:
    """One row (path, blob, reader, size) for each content; also for those with a notice of a kind in `again`."""
    return db.rows(
        """SELECT min(path) AS path, blob, reader,
                  (SELECT length(content) FROM blob WHERE sha256 = document.blob) AS size
           FROM document LEFT JOIN reading USING (blob, reader)
           WHERE run_id = :run AND (
               coalesce(error, '') = '' AND NOT EXISTS (
                   SELECT FROM snapshot_terms WHERE snapshot = reading.snapshot AND version = :version)
               OR EXISTS (SELECT FROM jsonb_array_elements(notices) AS notice WHERE notice ->> 'kind' = ANY(:again)))
           GROUP BY document.blob, document.reader ORDER BY 1""",
        run=run_id,
        version=version,
        again=list(again),
    )


def any_indexed(db: Sql, run_id: UUID, version: int) -> bool:
    found = db.row(
        """SELECT FROM document JOIN reading USING (blob, reader) JOIN snapshot_terms USING (snapshot)
           WHERE run_id = :run AND snapshot_terms.version = :version LIMIT 1""",
        run=run_id,
        version=version,
    )
    return found is not None


def with_notices(db: Sql, run_id: UUID) -> Sequence[Row]:
    """The documents (path, error, notices) that were not read, or not for sure."""
    return db.rows(
        """SELECT path, error, notices FROM document JOIN reading USING (blob, reader)
           WHERE run_id = :run AND (error <> '' OR notices::text <> '[]') ORDER BY path""",
        run=run_id,
    )


def readings(db: Sql, run_id: UUID, paths: list[str]) -> dict[str, Row]:
    """Those of `paths` that the run was given (snapshot, title, error). One that it has not read has only nulls."""
    rows = db.rows(
        """SELECT path, snapshot, title, error FROM document LEFT JOIN reading USING (blob, reader)
           WHERE run_id = :run AND path = ANY(:paths)""",
        run=run_id,
        paths=paths,
    )
    return {row.path: row for row in rows}


def perhaps_holding(db: Sql, run_id: UUID, version: int, terms: list[str]) -> Sequence[Row]:
    """The run's documents (path, snapshot), less those whose index lacks one of the terms."""
    return db.rows(
        """SELECT path, snapshot FROM document JOIN reading USING (blob, reader)
           WHERE run_id = :run AND snapshot IS NOT NULL AND NOT EXISTS (
               SELECT FROM snapshot_terms WHERE snapshot_terms.snapshot = reading.snapshot AND version = :version
               AND NOT terms ?& CAST(:terms AS text[]))
           ORDER BY path""",
        run=run_id,
        version=version,
        terms=terms,
    )


def paths_of(db: Sql, run_id: UUID) -> list[str]:
    return [row.path for row in db.rows("SELECT path FROM document WHERE run_id = :id ORDER BY path", id=run_id)]


def index(db: Sql, snapshot: str, version: int, terms: Counter[str]) -> None:
    row = {"snapshot": snapshot, "version": version, "terms": dict(terms), "length": terms.total()}
    db.insert("snapshot_terms", [row], keep_existing=True)


def shelved(db: Sql, run_id: UUID, version: int, terms: list[str]) -> Sequence[Row]:
    """All of the run's own documents, each with its counts of these terms."""
    return db.rows(
        """SELECT path, snapshot, title, published, dated, length,
                  (SELECT coalesce(jsonb_object_agg(term, terms -> term), '{}')
                   FROM unnest(CAST(:terms AS text[])) AS term WHERE terms ? term) AS terms
           FROM document JOIN reading USING (blob, reader),
                LATERAL (SELECT terms || '{}' AS terms, length FROM snapshot_terms
                         WHERE snapshot_terms.snapshot = reading.snapshot AND version = :version OFFSET 0) AS stored
           WHERE run_id = :run ORDER BY path""",
        run=run_id,
        version=version,
        terms=terms,
    )

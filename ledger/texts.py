"""Stored bytes, their readings and their snapshots."""

from collections.abc import Collection
from datetime import date

from ledger.database import Sql
from ledger.records.base import Record, sha256
from ledger.records.snapshots import Snapshot

_LAYOUT = {"headings", "code", "page_starts"}


class Reading(Record):
    """Has a `snapshot` or an `error`. Title and date are these bytes' own: two pages may share one text."""

    snapshot: str | None = None
    title: str = ""
    published: date | None = None
    error: str = ""


def store_blob(db: Sql, content: bytes) -> str:
    digest = sha256(content)
    db.execute(
        "INSERT INTO blob (sha256, content) VALUES (:sha, :content) ON CONFLICT DO NOTHING", sha=digest, content=content
    )
    return digest


def blob(db: Sql, digest: str) -> bytes | None:
    content = db.value("SELECT content FROM blob WHERE sha256 = :sha", sha=digest)
    return None if content is None else bytes(content)


def store_snapshot(db: Sql, snapshot: Snapshot) -> None:
    row = snapshot.model_dump(include={"text", "title", "published", "reader"})
    row |= {"sha256": snapshot.sha256, "layout": snapshot.model_dump(include=_LAYOUT)}
    db.insert("snapshot", [row], keep_existing=True)


def snapshots(db: Sql, digests: Collection[str]) -> dict[str, Snapshot]:
    rows = db.rows("SELECT * FROM snapshot WHERE sha256 = ANY(:digests)", digests=list(digests))
    return {
        row.sha256: Snapshot(text=row.text, title=row.title, published=row.published, reader=row.reader, **row.layout)
        for row in rows
    }


def store_reading(db: Sql, digest: str, reader: str, reading: Reading) -> None:
    db.insert("reading", [{"blob": digest, "reader": reader, **reading.model_dump()}], keep_existing=True)


def reading(db: Sql, digest: str, reader: str) -> Reading | None:
    row = db.row("SELECT * FROM reading WHERE blob = :blob AND reader = :reader", blob=digest, reader=reader)
    return Reading.model_validate(row._asdict()) if row else None

"""Stored bytes, their readings and their snapshots."""

import json
from collections.abc import Collection
from datetime import date

from ledger.database import Sql
from ledger.records.base import sha256
from ledger.records.snapshots import Identity, ReadingNotice, Snapshot

_COLUMNS = {"text", "title", "published", "reader"}


class Reading(Identity):
    """Has a `snapshot` or an `error`. Identity and notices are these bytes' own: two pages may share one text."""

    snapshot: str | None = None
    published: date | None = None
    error: str = ""
    notices: list[ReadingNotice] = []
    """With an error, the same as fields. Readings before version 5 of the reader have none."""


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
    db.insert("snapshot", [{"sha256": snapshot.sha256, **snapshot.model_dump(include=_COLUMNS)}], keep_existing=True)
    structure = snapshot.model_dump(exclude=_COLUMNS, exclude_defaults=True)
    row = {"snapshot": snapshot.sha256, "reader": snapshot.reader, "structure": structure}
    db.insert("snapshot_structure", [row], keep_existing=True)


def snapshots(db: Sql, digests: Collection[str]) -> dict[str, Snapshot]:
    """Each with the structure that the latest reader found in it."""
    rows = db.rows(
        """SELECT sha256, text, title, published, latest.* FROM snapshot, LATERAL (
               SELECT reader, structure FROM snapshot_structure WHERE snapshot_structure.snapshot = sha256
               ORDER BY length(reader) DESC, reader DESC LIMIT 1) AS latest
           WHERE sha256 = ANY(:digests)""",
        digests=list(digests),
    )
    return {row.sha256: Snapshot(**{name: getattr(row, name) for name in _COLUMNS}, **row.structure) for row in rows}


def unpruned(db: Sql, snapshots: Collection[str]) -> set[str]:
    return {row.sha256 for row in db.rows("SELECT sha256 FROM snapshot WHERE sha256 = ANY(:all)", all=list(snapshots))}


def store_reading(db: Sql, digest: str, reader: str, reading: Reading) -> None:
    row = reading.model_dump()
    row |= {"blob": digest, "reader": reader, "notices": json.dumps(row["notices"])}
    columns, values = ", ".join(row), ", ".join(f":{name}" for name in row)
    changes = ", ".join(f"{name} = excluded.{name}" for name in row)
    db.execute(
        f"INSERT INTO reading ({columns}) VALUES ({values}) ON CONFLICT (blob, reader) DO UPDATE SET {changes}", **row
    )


def reading(db: Sql, digest: str, reader: str) -> Reading | None:
    row = db.row("SELECT * FROM reading WHERE blob = :blob AND reader = :reader", blob=digest, reader=reader)
    return Reading.model_validate(row._asdict()) if row else None

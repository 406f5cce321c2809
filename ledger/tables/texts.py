"""Bytes as they came, and the text read from them. Each is stored once."""

from datetime import date, datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, Boolean, CheckConstraint, Date, Index, Integer, LargeBinary
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import JSONB, TSVECTOR
from sqlmodel import SQLModel

from ledger.tables import columns as c


class Blob(SQLModel, table=True):
    sha256: str = c.text(primary_key=True)
    content: bytes = c.column(LargeBinary)
    stored_at: datetime = c.now()


class Snapshot(SQLModel, table=True):
    __table_args__ = (
        CheckConstraint("sha256 = encode(sha256(convert_to(text, 'UTF8')), 'hex')", name="snapshot_named_by_its_hash"),
        Index("snapshot_to_index", "stored_at", postgresql_where=sql("NOT searchable")),
    )

    sha256: str = c.text(primary_key=True)
    text: str = c.text()
    title: str = c.text("")
    published: date | None = c.column(Date, nullable=True)
    reader: str = c.text("")
    """The first version that gave this text."""
    stored_at: datetime = c.now()
    searchable: bool = c.column(Boolean, "false")
    """Its words are in `text_index`."""


class TextIndex(SQLModel, table=True):
    """The words of one stretch of a source's text."""

    __tablename__ = "text_index"
    __table_args__ = (Index("text_index_by_words", "words", postgresql_using="gin"),)

    id: int = c.serial()
    snapshot: str = c.text(references="snapshot.sha256", ondelete="CASCADE", index=True)
    start_offset: int = c.column(Integer)
    end_offset: int = c.column(Integer)
    words: str = c.column(TSVECTOR)


class SnapshotStructure(SQLModel, table=True):
    """What one version of the reader found in a text: the offsets of its headings, blocks, cells and pages."""

    __tablename__ = "snapshot_structure"

    snapshot: str = c.text(references="snapshot.sha256", ondelete="CASCADE", primary_key=True)
    reader: str = c.text(primary_key=True)
    structure: dict[str, Any] = c.column(JSON)


class Reading(SQLModel, table=True):
    """What one version of the reader made of some bytes, so that they are parsed once."""

    __table_args__ = (CheckConstraint("(snapshot IS NULL) = (error <> '')", name="reading_has_text_or_error"),)

    blob: str = c.text(references="blob.sha256", ondelete="CASCADE", primary_key=True)
    reader: str = c.text(primary_key=True)
    snapshot: str | None = c.text(references="snapshot.sha256", ondelete="CASCADE", nullable=True, index=True)
    title: str = c.text("")
    published: date | None = c.column(Date, nullable=True)
    error: str = c.text("")
    issuer: str = c.text("")
    dated: str = c.text("")
    version: str = c.text("")
    notices: list[dict[str, Any]] = c.column(JSONB, "'[]'")


class SnapshotTerms(SQLModel, table=True):
    """The search index of local documents: how often each term occurs."""

    __tablename__ = "snapshot_terms"

    snapshot: str = c.text(references="snapshot.sha256", ondelete="CASCADE", primary_key=True)
    version: int = c.column(Integer, primary_key=True)
    terms: dict[str, int] = c.column(JSONB)
    length: int = c.column(Integer)


class Document(SQLModel, table=True):
    """A local file as one run was given it. A run searches only its own."""

    run_id: UUID = c.run_id(primary_key=True)
    path: str = c.text(primary_key=True)
    blob: str = c.text(references="blob.sha256", index=True)
    reader: str = c.text()

"""run → query → source → snapshot → passage → evidence → finding → statement, for people to query."""

from datetime import date, datetime
from uuid import UUID

from sqlalchemy import ARRAY, Boolean, CheckConstraint, Date, DateTime, ForeignKeyConstraint, Index, Integer, Text, Uuid
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlmodel import SQLModel

from ledger.history.finding_index import BLOCK
from ledger.tables import columns as c


def _part_of(table: str, column: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["run_id", column], [f"{table}.run_id", f"{table}.id"], ondelete="CASCADE")


class Query(SQLModel, table=True):
    run_id: UUID = c.run_id(primary_key=True)
    id: int = c.column(Integer, primary_key=True)
    text: str = c.text()
    dimension: str = c.text()
    cycle: int = c.column(Integer)
    purpose: str = c.text()
    providers: list[str] = c.column(ARRAY(Text))
    hits: int = c.count()
    error: str = c.text("")


class Source(SQLModel, table=True):
    __table_args__ = (
        _part_of("query", "query_id"),
        c.one_of("source", "state", "chosen", "read", "failed"),
        Index("source_by_url", "url", postgresql_using="hash"),
    )

    run_id: UUID = c.run_id(primary_key=True)
    id: int = c.column(Integer, primary_key=True)
    query_id: int | None = c.column(Integer, nullable=True)
    url: str = c.text()
    host: str = c.text("")
    site: str = c.text(index=True)
    title: str = c.text("")
    type: str = c.text()
    reliability: float = c.amount()
    published: date | None = c.column(Date, nullable=True)
    retracted: bool = c.column(Boolean)
    local: bool = c.column(Boolean)
    state: str = c.text()
    reason: str = c.text("")
    cited: bool = c.column(Boolean)
    fetched_at: datetime | None = c.moment()
    snapshot: str | None = c.text(references="snapshot.sha256", ondelete="SET NULL", nullable=True, index=True)


class Finding(SQLModel, table=True):
    __table_args__ = (
        c.one_of("finding", "kind", "observation", "inference"),
        CheckConstraint("confidence BETWEEN 0 AND 1", name="finding_confidence_is_a_share"),
    )

    run_id: UUID = c.run_id(primary_key=True)
    id: int = c.column(Integer, primary_key=True)
    claim: str = c.text()
    kind: str = c.text()
    dimension: str = c.text()
    cycle: int = c.column(Integer)
    confidence: float = c.amount()
    passed: bool = c.column(Boolean)
    """Those that failed a check are numbered after those in the report."""
    cut: bool = c.column(Boolean, "false")
    """It passed, and is not in the report. These are numbered last."""


class FindingIndex(SQLModel, table=True):
    """All that a search matches, filters and ranks by, so that it needs no join until it has its results."""

    __tablename__ = "finding_index"
    __table_args__ = (
        _part_of("finding", "finding_id"),
        Index("finding_index_by_finding", "run_id", "finding_id", unique=True),
        Index("finding_index_by_time", sql(f"(id / {BLOCK})"), "received_at"),
        Index(
            "finding_index_by_words",
            "words",
            "tags",
            sql(f"(ARRAY[id / {BLOCK}])"),
            postgresql_using="gin",
            postgresql_with={"fastupdate": "off"},  # a list of pending rows would be read again for each block
        ),
    )

    id: int = c.serial()
    run_id: UUID = c.column(Uuid)
    finding_id: int = c.column(Integer)
    received_at: datetime = c.column(DateTime(timezone=True))
    confidence: float = c.amount()
    words: str = c.column(TSVECTOR)
    tags: list[str] = c.column(ARRAY(Text))


class Evidence(SQLModel, table=True):
    """A passage that a finding cites. Its snapshot cannot be deleted."""

    __table_args__ = (
        _part_of("finding", "finding_id"),
        _part_of("source", "source_id"),
        CheckConstraint("0 <= start_offset AND start_offset < end_offset", name="evidence_is_a_span"),
    )

    run_id: UUID = c.column(Uuid, primary_key=True)
    finding_id: int = c.column(Integer, primary_key=True)
    position: int = c.column(Integer, primary_key=True)
    source_id: int = c.column(Integer)
    snapshot: str = c.text(references="snapshot.sha256", index=True)
    start_offset: int = c.column(Integer)
    end_offset: int = c.column(Integer)
    quote: str = c.text()
    heading: str = c.text("")
    page: int | None = c.column(Integer, nullable=True)


class FindingCheck(SQLModel, table=True):
    __tablename__ = "finding_check"
    __table_args__ = (
        _part_of("finding", "finding_id"),
        c.one_of("finding_check", "name", "quote", "numbers", "support", "refetch"),
        c.one_of("finding_check", "result", "passed", "failed", "skipped"),
    )

    run_id: UUID = c.column(Uuid, primary_key=True)
    finding_id: int = c.column(Integer, primary_key=True)
    name: str = c.text(primary_key=True)
    result: str = c.text()
    reason: str = c.text()
    judge: str = c.text("")


class Contradiction(SQLModel, table=True):
    __table_args__ = (_part_of("finding", "first_id"), _part_of("finding", "second_id"))

    run_id: UUID = c.column(Uuid, primary_key=True)
    first_id: int = c.column(Integer, primary_key=True)
    second_id: int = c.column(Integer, primary_key=True)
    kind: str = c.text()
    severity: str = c.text()
    reason: str = c.text()


class Statistic(SQLModel, table=True):
    """A number with its quote. Its snapshot cannot be deleted."""

    __table_args__ = (_part_of("source", "source_id"),)

    run_id: UUID = c.column(Uuid, primary_key=True)
    id: int = c.column(Integer, primary_key=True)
    name: str = c.text()
    value: float = c.amount()
    written: str = c.text()
    unit: str = c.text()
    period: str = c.text()
    verdict: str = c.text()
    reason: str = c.text()
    finding_id: int | None = c.column(Integer, nullable=True)
    source_id: int = c.column(Integer)
    snapshot: str = c.text(references="snapshot.sha256", index=True)
    quote: str = c.text()


class Statement(SQLModel, table=True):
    __table_args__ = (CheckConstraint("cardinality(findings) > 0", name="statement_cites_a_finding"),)

    run_id: UUID = c.run_id(primary_key=True)
    id: int = c.column(Integer, primary_key=True)
    section: str = c.text()
    text: str = c.text()
    findings: list[int] = c.column(ARRAY(Integer))

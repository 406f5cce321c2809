"""Plans as they arrived, their runs, and each run's units of work."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    JSON,
    Boolean,
    CheckConstraint,
    Double,
    Index,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
    Uuid,
)
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import JSONB
from sqlmodel import SQLModel

from ledger.tables import columns as c


class Intake(SQLModel, table=True):
    """A file taken from the queue folder. Its id is the claim's, so recording it twice fails."""

    id: UUID = c.column(Uuid, primary_key=True)
    file_name: str = c.text()
    sha256: str = c.text()
    content: bytes = c.column(LargeBinary)
    received_at: datetime = c.now(index=True)
    rejection: str | None = c.text(nullable=True)


class Run(SQLModel, table=True):
    __table_args__ = (
        c.one_of("run", "status", "queued", "running", "complete", "partial", "no_evidence", "cancelled", "failed"),
        c.one_of("run", "verdict", "answered", "partly", "disputed", "not_found"),
        c.one_of("run", "origin", "queue", "command", "schedule"),
        CheckConstraint("(status IN ('queued', 'running')) = (finished_at IS NULL)", name="run_ends_with_a_time"),
        CheckConstraint("exported_at IS NULL OR finished_at IS NOT NULL", name="run_is_exported_after_it_ends"),
        Index("run_open_plan", "slug", "plan_hash", unique=True, postgresql_where=sql("finished_at IS NULL")),
        Index("run_running_slug", "slug", unique=True, postgresql_where=sql("status = 'running'")),
        Index("run_waiting", sql("priority DESC"), "created_at", postgresql_where=sql("status = 'queued'")),
        Index("run_unexported", "finished_at", postgresql_where=sql("exported_at IS NULL")),
        Index("run_exported", "exported_at"),
        Index("run_by_slug", "slug", "received_at"),
        Index("run_capped", "started_at", postgresql_where=sql("stop_reason = 'night_cap'")),
    )

    id: UUID = c.column(Uuid, primary_key=True)
    slug: str = c.text()
    name: str = c.text()
    """The file name or question that the slug was made from; another name gets another slug."""
    question: str = c.text()
    plan: dict[str, Any] = c.column(JSONB)
    plan_hash: str = c.text()
    setup: dict[str, Any] = c.column(JSONB)
    origin: str = c.text()
    intake_id: UUID | None = c.column(Uuid, references="intake.id", nullable=True)
    priority: int = c.count()
    created_at: datetime = c.now()
    received_at: datetime = c.now(index=True)
    started_at: datetime | None = c.moment()
    finished_at: datetime | None = c.moment()

    status: str = c.text("queued")
    stage: str = c.text("index")
    cycle: int = c.count()
    step: int = c.count()
    """Counts the fan-outs, since a stage may come round again."""
    epoch: int = c.count()
    sitting: int = c.column(Integer, "1")
    """Raised by each resume, which brings a fresh allowance of time, tokens and money."""
    quorum: int | None = c.column(Integer, nullable=True)
    """How many of the step's units must end before it may go on without its stragglers."""
    issued_at: datetime | None = c.moment()
    worked_seconds: float = c.amount()
    stop_reason: str | None = c.text(nullable=True)

    at_once: bool = c.column(Boolean, "false")
    """Someone waits for it at a terminal, so the night's window does not apply."""
    night: dict[str, Any] | None = c.column(JSONB, nullable=True)
    """The night's window and cap, as the scheduler had them."""
    held_for: str | None = c.text(nullable=True)
    held_until: datetime | None = c.moment()

    sources_read: int = c.count()
    findings: int = c.count()
    contradictions: int = c.count()
    confidence: float | None = c.column(Double, nullable=True)
    tokens: int = c.count()
    cost: float = c.amount()
    summary: str = c.text("")
    verdict: str | None = c.text(nullable=True)
    answer_source: str = c.text("")
    warnings: list[str] = c.column(JSONB, "'[]'")
    unread: dict[str, Any] | None = c.column(JSON, nullable=True)
    """Its report's `unread`, with a few names only, for the digest."""
    error: str = c.text("")

    exported_at: datetime | None = c.moment()
    export_tried_at: datetime | None = c.moment()
    export_note: str = c.text("")


class IdempotencyKey(SQLModel, table=True):
    """A client's name for one request, so that sending it again gives the same run."""

    __tablename__ = "idempotency_key"

    key: str = c.text(primary_key=True)
    request_hash: str = c.text()
    run_id: UUID = c.run_id(index=True)


class Dossier(SQLModel, table=True):
    """Kept apart from `run`, whose rows are read and changed far more often."""

    run_id: UUID = c.run_id(primary_key=True)
    state: dict[str, Any] = c.column(JSON)
    checkpoint: dict[str, Any] = c.column(JSON)


class MatrixRow(SQLModel, table=True):
    """Kept apart from the dossier, so that a row's work takes no longer in a larger matrix."""

    __tablename__ = "matrix_row"

    run_id: UUID = c.run_id(primary_key=True)
    name: str = c.text(primary_key=True)
    position: int = c.column(Integer)
    stage: str = c.text()
    state: dict[str, Any] = c.column(JSON)
    sources_read: int = c.count()
    filled: int = c.count()
    failed: int = c.count()


class Comparison(SQLModel, table=True):
    """What a standing question's run found changed, in brief. The whole of it is in the dossier."""

    run_id: UUID = c.run_id(primary_key=True)
    tally: dict[str, Any] = c.column(JSON)
    snapshots: list[str] = c.column(ARRAY(Text))
    """Those that its changes quote, which are never pruned."""


class Unit(SQLModel, table=True):
    __table_args__ = (
        UniqueConstraint("run_id", "step", "key"),
        c.one_of("unit", "status", "pending", "queued", "running", "done", "failed", "abandoned"),
        CheckConstraint("(status = 'running') = (lease_until IS NOT NULL)", name="unit_runs_under_a_lease"),
    )

    id: int = c.serial()
    run_id: UUID = c.run_id()
    step: int = c.column(Integer)
    key: str = c.text()
    stage: str = c.text()
    queue: str = c.text()
    label: str = c.text("")
    lane: str = c.text("")
    required: bool = c.column(Boolean, "false")
    input: dict[str, Any] | None = c.column(JSON, nullable=True)
    status: str = c.text("pending")
    attempts: int = c.count()
    failures: int = c.count()
    waits: int = c.count()
    holder: str | None = c.text(nullable=True)
    lease_until: datetime | None = c.moment()
    not_before: datetime | None = c.moment()
    waiting_for: str = c.text("")
    awaits: list[str] = c.column(ARRAY(Text), "'{}'")
    """The services, or the model's slots, that it last parked for."""
    started_at: datetime | None = c.moment()
    touched_at: datetime = c.now()
    result: dict[str, Any] | None = c.column(JSON, nullable=True)
    error: str = c.text("")


class Event(SQLModel, table=True):
    id: int = c.serial()
    run_id: UUID = c.run_id(index=True)
    at: datetime = c.now()
    kind: str = c.text()
    detail: str = c.text("")


class ReportFile(SQLModel, table=True):
    __tablename__ = "report_file"

    run_id: UUID = c.run_id(primary_key=True)
    sitting: int = c.column(Integer, primary_key=True)
    name: str = c.text(primary_key=True)
    content: str = c.text()
    sha256: str = c.text(index=True)


class Worker(SQLModel, table=True):
    name: str = c.text(primary_key=True)
    queue: str = c.text()
    temporary: bool = c.column(Boolean)
    """Started by a `run` command, and gone when that ends."""
    seen_at: datetime = c.now()


class Probe(SQLModel, table=True):
    """The latest probe to have come through each queue."""

    queue: str = c.text(primary_key=True)
    sent_at: datetime = c.now()
    answered_at: datetime = c.now()

"""Model calls on their way through a provider's Batch API."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, Boolean, Index, Integer, Uuid
from sqlalchemy import text as sql
from sqlmodel import SQLModel

from ledger.tables import columns as c


class Batch(SQLModel, table=True):
    """It is stored before the provider hears of it, and each step of submitting it before the next is taken."""

    __table_args__ = (Index("batch_open", "look_at", postgresql_where=sql("ended_at IS NULL")),)

    id: UUID = c.column(Uuid, primary_key=True)
    endpoint: str = c.text()
    model: str = c.text()
    created_at: datetime = c.now()
    input_file_id: str | None = c.text(nullable=True)
    asked_at: datetime | None = c.moment()
    """Set just before the provider is asked to create it. With no `provider_id`, it may exist there or not."""
    provider_id: str | None = c.text(nullable=True)
    status: str = c.text("")
    """The provider's own word."""
    failures: int = c.count()
    cancelling: bool = c.column(Boolean, "false")
    cancel_tried_at: datetime | None = c.moment()
    look_at: datetime = c.now()
    ended_at: datetime | None = c.moment()


class BatchRequest(SQLModel, table=True):
    """One run's wish for one line of a batch. Runs that wish for the same share the line."""

    __tablename__ = "batch_request"
    __table_args__ = (
        c.one_of("batch_request", "status", "waiting", "sent", "answered", "direct"),
        Index("batch_request_open", "run_id", postgresql_where=sql("status IN ('waiting', 'sent')")),
    )

    run_id: UUID = c.run_id(primary_key=True)
    sitting: int = c.column(Integer, primary_key=True)
    key: str = c.text(primary_key=True, index=True)
    """That of its model call."""
    endpoint: str = c.text()
    model: str = c.text()
    body: str = c.text("")
    """JSON, kept while the request is open."""
    status: str = c.text("waiting")
    batch_id: UUID | None = c.column(Uuid, references="batch.id", nullable=True, index=True)
    most_lines: int | None = c.column(Integer, nullable=True)
    """Set once a batch that held it was too large for the provider's queue."""
    queued_at: datetime = c.now()
    cancel_at: datetime = c.now()
    give_up_at: datetime = c.now()
    answer: dict[str, Any] | None = c.column(JSON, nullable=True)
    answered_at: datetime | None = c.moment()
    cause: str = c.text("")
    """Why the call is made directly."""

"""Plans that run again on a schedule, and what the webhook is told."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Boolean, CheckConstraint, DateTime, Index, Uuid
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import JSONB
from sqlmodel import SQLModel

from ledger.tables import columns as c


class StandingPlan(SQLModel, table=True):
    __tablename__ = "standing_plan"
    __table_args__ = (CheckConstraint("(error = '') = (failed_at IS NULL)", name="standing_plan_fails_with_a_time"),)

    slug: str = c.text(primary_key=True)
    name: str = c.text()
    plan: dict[str, Any] = c.column(JSONB)
    intake_id: UUID = c.column(Uuid, references="intake.id")
    timezone: str = c.text()
    """The zone in which `next_at` was worked out."""
    next_at: datetime = c.column(DateTime(timezone=True))
    error: str = c.text("")
    """Why its latest slot gave no run."""
    failed_at: datetime | None = c.moment()
    paused: bool = c.column(Boolean, "false")
    """Its slots pass without a run."""


class Notice(SQLModel, table=True):
    """One digest for the webhook. The body is kept so that every try sends the same bytes."""

    __table_args__ = (
        c.one_of("notice", "status", "pending", "sent", "failed"),
        Index("notice_pending", "created_at", postgresql_where=sql("status = 'pending'")),
    )

    id: UUID = c.column(Uuid, primary_key=True)
    created_at: datetime = c.now()
    body: str = c.text()
    status: str = c.text("pending")
    attempts: int = c.count()
    retry_at: datetime = c.now()
    """Our own backoff, which a new start cuts short."""
    not_before: datetime = c.now()
    """A sender's lease, or the receiver's Retry-After."""
    error: str = c.text("")


class NoticeMark(SQLModel, table=True):
    """How far the webhook has been told. There is one row while a webhook is set."""

    __tablename__ = "notice_mark"
    __table_args__ = (CheckConstraint("id", name="notice_mark_is_one_row"),)

    id: bool = c.column(Boolean, "true", primary_key=True)
    told_until: datetime = c.now()

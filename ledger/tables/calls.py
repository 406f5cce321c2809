"""Calls to the outside: shared while fresh, and recorded for good."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, BigInteger, Boolean, CheckConstraint, Index, Integer
from sqlalchemy import text as sql
from sqlmodel import SQLModel

from ledger.tables import columns as c


class SharedCall(SQLModel, table=True):
    """Owned by no run. Either someone holds its lease and is making the call, or it has a reply."""

    __tablename__ = "shared_call"
    __table_args__ = (
        CheckConstraint("(reply IS NULL) = (lease_until IS NOT NULL)", name="shared_call_held_or_done"),
        Index("shared_call_held", "kind", postgresql_where=sql("lease_until IS NOT NULL")),
    )

    key: str = c.text(primary_key=True)
    kind: str = c.text()
    holder: str = c.text()
    lease_until: datetime | None = c.moment()
    reply: dict[str, Any] | None = c.column(JSON, nullable=True)
    made_at: datetime = c.now()


class Outage(SQLModel, table=True):
    """A service that is away or refuses us. The row goes when it is back."""

    service: str = c.text(primary_key=True)
    name: str = c.text()
    cause: str = c.text()
    refused: bool = c.column(Boolean)
    since: datetime = c.now()
    failed_at: datetime = c.now()
    quiet_until: datetime = c.now()
    probe_at: datetime = c.now()
    prober: int | None = c.column(BigInteger, nullable=True)
    """The unit that is finding out whether it is back."""


class Fetch(SQLModel, table=True):
    __table_args__ = (Index("fetch_by_url", "url", postgresql_using="hash"),)

    id: int = c.serial()
    url: str = c.text()
    host: str = c.text(index=True)
    fetched_at: datetime = c.now()
    final_url: str = c.text("")
    status: int | None = c.column(Integer, nullable=True)
    content_type: str = c.text("")
    blob: str | None = c.text(references="blob.sha256", ondelete="SET NULL", nullable=True, index=True)
    etag: str | None = c.text(nullable=True)
    last_modified: str | None = c.text(nullable=True)
    error: str = c.text("")
    failure: str | None = c.text(nullable=True)


class ModelCall(SQLModel, table=True):
    """One run's use of a model call: an estimate while `reserved`, then what it really took."""

    __tablename__ = "model_call"
    __table_args__ = (
        c.one_of("model_call", "status", "reserved", "done", "failed"),
        Index("model_call_reserved", "made_at", postgresql_where=sql("status = 'reserved'")),
    )

    run_id: UUID = c.run_id(primary_key=True)
    sitting: int = c.column(Integer, primary_key=True)
    key: str = c.text(primary_key=True)
    status: str = c.text("reserved")
    purpose: str = c.text()
    model: str = c.text()
    prompt: str = c.text("")
    reply: str = c.text("")
    error: str = c.text("")
    final_cause: str = c.text("")
    prompt_tokens: int = c.count()
    completion_tokens: int = c.count()
    cost: float = c.amount()
    saving: float = c.amount()
    """What the Batch API took off the list price."""
    cached: bool = c.column(Boolean, "false")
    made_at: datetime = c.now(index=True)
    batched: bool = c.column(Boolean, "false")
    most_tokens: int = c.count()
    most_cost: float = c.amount()
    """With `most_tokens`, what a reservation counts for under the night's cap."""


class ModelMemory(SQLModel, table=True):
    """What the model made of one passage or claim of a standing question, so that no later run asks again."""

    __tablename__ = "model_memory"

    slug: str = c.text(primary_key=True)
    key: str = c.text(primary_key=True)
    value: dict[str, Any] = c.column(JSON)
    used_at: datetime = c.now()

"""The documented views that the ledger itself reads. A test keeps their columns equal to what the migrations build.

A view has no key, but SQLModel wants one. Select a view's columns, never its objects, which are merged by that key.
"""

from datetime import date, datetime
from typing import Any
from uuid import UUID

from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel

from ledger.history.results import PastFinding, RecordedError, RunSummary, StandingPlanSummary


class View(SQLModel, registry=registry()):
    """Its own registry keeps the views out of the tables' metadata, which Alembic and a restore go through."""


class RunsView(View, RunSummary, table=True):
    __tablename__ = "runs"

    id: UUID = Field(primary_key=True)
    warnings: list[str] = Field(sa_type=JSONB)
    plan: dict[str, Any] = Field(sa_type=JSONB)


class FindingsView(View, PastFinding, table=True):
    __tablename__ = "findings"

    run_id: UUID = Field(primary_key=True)
    id: int = Field(primary_key=True)
    checks: dict[str, str] | None = Field(sa_type=JSONB)


class StandingPlansView(View, StandingPlanSummary, table=True):
    __tablename__ = "standing_plans"

    slug: str = Field(primary_key=True)
    plan: dict[str, Any] = Field(sa_type=JSONB)


class ErrorsView(View, RecordedError, table=True):
    __tablename__ = "errors"

    run_id: UUID = Field(primary_key=True)


class EventsView(View, table=True):
    __tablename__ = "events"

    run_id: UUID
    id: int = Field(primary_key=True)
    at: datetime
    kind: str
    detail: str


class SourcesView(View, table=True):
    __tablename__ = "sources"

    run_id: UUID = Field(primary_key=True)
    id: int = Field(primary_key=True)
    slug: str
    received_at: datetime
    url: str
    host: str
    site: str
    title: str
    type: str
    reliability: float
    published: date | None
    retracted: bool
    local: bool
    state: str
    reason: str
    cited: bool
    fetched_at: datetime | None
    query_id: int | None
    snapshot: str | None


class ModelCallsView(View, table=True):
    __tablename__ = "model_calls"

    run_id: UUID = Field(primary_key=True)
    made_at: datetime
    purpose: str
    model: str
    status: str
    cached: bool
    prompt_tokens: int
    completion_tokens: int
    cost: float
    saving: float
    prompt: str
    reply: str
    error: str
    batched: bool


class FetchesView(View, table=True):
    __tablename__ = "fetches"

    fetched_at: datetime
    url: str = Field(primary_key=True)
    host: str
    final_url: str
    status: int | None
    content_type: str
    error: str

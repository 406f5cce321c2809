"""What the questions about past runs return. Fields stand in the order in which `--json` and `--csv` give them.

These are plain pydantic models, so that naming one in a signature does not import SQLAlchemy.
"""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel


class RunSummary(BaseModel):
    """A row of the view `runs`."""

    id: UUID
    slug: str
    question: str
    status: str
    received_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    worked_seconds: float
    cycles: int
    sources_read: int
    findings: int
    contradictions: int
    confidence: float | None
    tokens: int
    cost: float
    summary: str
    warnings: list[str]
    error: str
    stop_reason: str | None
    stage: str
    origin: str
    engine: str | None
    model: str | None
    mock: bool
    plan: dict[str, Any]
    saving: float
    held_for: str | None
    held_until: datetime | None
    uncertain_cost: float
    verdict: str | None
    answer_source: str


class TimelineEvent(BaseModel):
    at: datetime
    seconds: float | None
    """Until the next event."""
    kind: str
    detail: str


class PurposeSpending(BaseModel):
    """What a run spent on one model for one purpose."""

    purpose: str
    model: str
    calls: int
    cached: int
    prompt_tokens: int
    completion_tokens: int
    cost: float
    saving: float


class RecordedError(BaseModel):
    stage: str
    subject: str
    error: str


class LinkedRun(BaseModel):
    id: UUID
    slug: str
    question: str
    status: str


class RunStory(RunSummary):
    after: LinkedRun | None
    follow_ups: list[LinkedRun]
    timeline: list[TimelineEvent]
    spending: list[PurposeSpending]
    errors: list[RecordedError]


class PastFinding(BaseModel):
    """A row of the view `findings`."""

    run_id: UUID
    id: int
    slug: str
    question: str
    received_at: datetime
    claim: str
    kind: str
    dimension: str
    cycle: int
    confidence: float
    passed: bool
    checks: dict[str, str] | None
    url: str | None
    quote: str | None
    cut: bool


class ScoredFinding(PastFinding):
    score: float | None
    """None if the search had no words."""


class Matches(BaseModel):
    rows: list[ScoredFinding]
    """The best first."""
    matches: int
    capped: bool
    """Older findings may match too, and were not looked at."""


class PastSource(BaseModel):
    """A URL or file, over all the runs that read it."""

    url: str
    site: str
    title: str
    last_read_at: datetime
    runs: int
    cited_by: list[str]
    cited_by_ids: list[UUID]


class TextOrigin(BaseModel):
    """A stored text, as the latest run to read it knew it."""

    snapshot: str
    url: str
    title: str
    local: bool
    retracted: bool
    fetched_at: datetime | None
    run_id: UUID
    question: str
    received_at: datetime


class TextMatch(TextOrigin):
    start: int
    text: str
    """The stretch that matches, from `start` on."""
    ranked: int
    """How many stretches of all texts were ranked."""


class QuotePlace(BaseModel):
    snapshot: str
    start_offset: int
    end_offset: int


class FailingHost(BaseModel):
    host: str
    requests: int
    failures: int
    failures_in_a_row: int
    last_failure_at: datetime
    last_success_at: datetime | None
    last_error: str


class StandingPlanSummary(BaseModel):
    """A row of the view `standing_plans`."""

    slug: str
    question: str
    schedule: str
    timezone: str
    next_at: datetime
    last_run_id: UUID | None
    last_run_at: datetime | None
    last_status: str | None
    error: str
    file: str
    received_at: datetime
    plan: dict[str, Any]
    paused: bool


class UndeliveredNotice(BaseModel):
    id: UUID
    created_at: datetime
    status: str
    attempts: int
    next_at: datetime | None
    """None once it has been given up."""
    error: str


class ViewColumns(BaseModel):
    view: str
    columns: list[str]

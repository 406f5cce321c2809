"""The rows from which a digest is made."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import aliased
from sqlmodel import any_, case, col, func, select, union_all

from ledger.database import Sql
from ledger.session import read_rows, read_values, select_fields
from ledger.tables.calls import ModelCall
from ledger.tables.queue import Comparison, Intake, Run
from ledger.tables.standing import StandingPlan


class DigestRun(BaseModel):
    id: UUID
    slug: str
    question: str
    status: str
    sitting: int
    stop_reason: str | None
    finished_at: datetime | None
    exported_at: datetime | None
    export_note: str
    summary: str
    verdict: str | None
    answer_source: str
    confidence: float | None
    findings: int
    sources_read: int
    contradictions: int
    cost: float
    warnings: list[str]
    unread: dict[str, Any] | None
    error: str
    mock: bool | None
    has_documents: bool
    held_for: str | None
    still_held_until: datetime | None
    saving: float | None
    uncertain_cost: float | None
    changes: dict[str, Any] | None
    """The tally of its comparison with the run before."""


class EndedRun(DigestRun):
    finished_at: datetime


class RejectedFile(BaseModel):
    file_name: str
    received_at: datetime
    rejection: str


class FailingPlan(BaseModel):
    """A standing plan whose latest slot gave no run."""

    slug: str
    question: str
    failed_at: datetime
    error: str


_FINISHED_AT = col(Run.finished_at)
_USES_BATCH_API = col(Run.plan).contains({"batch_api": True})
_SAVING = select(func.sum(ModelCall.saving)).where(ModelCall.run_id == Run.id)
_UNCERTAIN = select(func.sum(ModelCall.most_cost)).where(
    ModelCall.run_id == Run.id, ModelCall.status == "reserved", ~col(ModelCall.cached), _FINISHED_AT.is_not(None)
)
_TALLY = select(Comparison.tally).where(Comparison.run_id == Run.id, _FINISHED_AT.is_not(None)).correlate(Run)
_RUNS = select_fields(DigestRun, Run).add_columns(
    col(Run.setup)["mock"].label("mock"),
    col(Run.plan)["documents"][0].is_not(None).label("has_documents"),
    case((col(Run.held_until) > func.now(), Run.held_until)).label("still_held_until"),
    case((_USES_BATCH_API, _SAVING.scalar_subquery())).label("saving"),
    _UNCERTAIN.scalar_subquery().label("uncertain_cost"),
    _TALLY.label("changes"),
)


def latest_result(db: Sql) -> datetime | None:
    """When a run last ended, or a plan was last rejected."""
    last_end = select(func.max(Run.finished_at))
    last_rejection = select(func.max(Intake.received_at)).where(col(Intake.rejection).is_not(None))
    moments: list[datetime | None] = read_values(
        db, select(func.greatest(last_end.scalar_subquery(), last_rejection.scalar_subquery()))
    )
    return moments[0]


def ended(db: Sql, since: datetime, *, earlier: int = 0) -> list[EndedRun]:
    """The latest run of each slug, newest first: all that ended from `since` on, and so many `earlier` ones."""
    slug = col(Run.slug).collate("C")
    latest = (
        select(Run.id, Run.finished_at)
        .ext(distinct_on(slug))
        .where(_FINISHED_AT.is_not(None))
        .order_by(slug, _FINISHED_AT.desc())
        .cte("latest")
    )
    at = latest.c.finished_at
    ids = union_all(
        select(latest.c.id).where(at >= since), select(latest.c.id).where(at < since).order_by(at.desc()).limit(earlier)
    )
    chosen = _RUNS.where(col(Run.id) == any_(func.array(ids.scalar_subquery())))
    return read_rows(db, EndedRun, chosen.order_by(_FINISHED_AT.desc(), Run.slug))


def replaced_with_changes(db: Sql, since: datetime) -> list[EndedRun]:
    """Runs that found changes and were followed by another run, whose "no change" must not hide them. Newest first."""
    later = aliased(Run)
    replaced = _RUNS.join(Comparison).where(
        since <= _FINISHED_AT,
        func.json_array_length(col(Comparison.tally)["highlights"]) > 0,
        select(later.id).where(later.slug == Run.slug, col(later.finished_at) > _FINISHED_AT).exists(),
    )
    return read_rows(db, EndedRun, replaced.order_by(_FINISHED_AT.desc()))


def still_open(db: Sql) -> list[DigestRun]:
    running_first = _RUNS.order_by(col(Run.status).desc(), col(Run.created_at), Run.slug)
    return read_rows(db, DigestRun, running_first.where(_FINISHED_AT.is_(None)))


def rejections(db: Sql, since: datetime) -> list[RejectedFile]:
    """Newest first. A file that has been dropped again since then is judged by that later try."""
    latest = (
        select_fields(RejectedFile, Intake)
        .ext(distinct_on(col(Intake.file_name)))
        .where(col(Intake.received_at) >= since)
        .order_by(Intake.file_name, col(Intake.received_at).desc())
        .subquery("latest")
    )
    rejected = select(*latest.c).where(latest.c.rejection.is_not(None))
    return read_rows(db, RejectedFile, rejected.order_by(latest.c.received_at.desc(), latest.c.file_name))


def failing_plans(db: Sql) -> list[FailingPlan]:
    question = col(StandingPlan.plan)["question"].as_string().label("question")
    failing = select_fields(FailingPlan, StandingPlan).add_columns(question).where(col(StandingPlan.error) != "")
    return read_rows(db, FailingPlan, failing.order_by(col(StandingPlan.failed_at).desc()))


def cost(db: Sql, since: datetime) -> float:
    """Of every run that ended from `since` on, those that a later run of their slug replaced included."""
    return read_values(db, select(func.sum(Run.cost)).where(since <= _FINISHED_AT))[0] or 0.0


def uncertain_cost(db: Sql, since: datetime) -> float:
    """The most that those runs may have been billed besides."""
    return read_values(db, _UNCERTAIN.where(since <= _FINISHED_AT))[0] or 0.0


def saving(db: Sql, since: datetime) -> float:
    """What the Batch API took off the price of those runs."""
    return read_values(db, _SAVING.where(since <= _FINISHED_AT, _USES_BATCH_API))[0] or 0.0

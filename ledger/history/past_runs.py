"""The list of runs, and the story of one."""

from collections.abc import Collection
from typing import get_args
from uuid import UUID

from sqlmodel import Double, col, extract, func, select

from ledger import follow_ups
from ledger.database import Sql
from ledger.history.conditions import has_words, within
from ledger.history.filters import ALWAYS, Period, row_limit
from ledger.history.results import LinkedRun, PurposeSpending, RecordedError, RunStory, RunSummary, TimelineEvent
from ledger.records.answers import State
from ledger.records.lifecycle import Status
from ledger.session import read_rows, select_fields
from ledger.tables.queue import Run
from ledger.tables.views import ErrorsView, EventsView, ModelCallsView, RunsView
from queue_specs.errors import InputError

_RUNS = select_fields(RunSummary, RunsView)


def listed(
    db: Sql,
    text: str = "",
    *,
    statuses: Collection[str] = (),
    verdicts: Collection[str] = (),
    period: Period = ALWAYS,
    limit: int | None = None,
    offset: int = 0,
) -> list[RunSummary]:
    """The newest first. Each word of `text` must be in the question or the slug."""
    runs = _RUNS.where(
        *within(col(RunsView.received_at), period), *has_words(col(RunsView.question), col(RunsView.slug), text)
    )
    for name, wanted, known in (("status", statuses, get_args(Status)), ("verdict", verdicts, get_args(State))):
        if unknown := [each for each in wanted if each not in known]:
            raise InputError(f"'{name}': there is no {unknown[0]!r}. Choose among {', '.join(known)}.")
        if wanted:
            runs = runs.where(col(getattr(RunsView, name)).in_(wanted))
    newest_first = runs.order_by(col(RunsView.received_at).desc(), col(RunsView.id))
    return read_rows(db, RunSummary, newest_first.limit(row_limit(limit)).offset(offset))


def latest_of_their_slugs(db: Sql, statuses: Collection[str], period: Period, *, limit: int) -> list[RunSummary]:
    """Those that ended within `period`, the last first."""
    ended_at = col(RunsView.finished_at)
    later = select(Run.id).where(col(Run.slug) == RunsView.slug, col(Run.received_at) > RunsView.received_at)
    runs = _RUNS.where(col(RunsView.status).in_(statuses), *within(ended_at, period), ~later.exists())
    return read_rows(db, RunSummary, runs.order_by(ended_at.desc()).limit(limit))


def story(db: Sql, run_id: UUID) -> RunStory:
    [run] = read_rows(db, RunSummary, _RUNS.where(col(RunsView.id) == run_id))
    earlier = follow_ups.earlier_run(db, run.plan.get("after"))
    return RunStory(
        **dict(run),
        after=LinkedRun(**earlier._asdict()) if earlier else None,
        follow_ups=[LinkedRun(**row._asdict()) for row in follow_ups.of(db, run_id)],
        timeline=_timeline(db, run_id),
        spending=_spending(db, run_id),
        errors=_errors(db, run_id),
    )


def _timeline(db: Sql, run_id: UUID) -> list[TimelineEvent]:
    until_next = func.lead(EventsView.at).over(order_by=col(EventsView.id)) - EventsView.at
    events = select_fields(TimelineEvent, EventsView).add_columns(
        extract("epoch", until_next).cast(Double).label("seconds")
    )
    return read_rows(db, TimelineEvent, events.where(col(EventsView.run_id) == run_id).order_by(col(EventsView.id)))


def _spending(db: Sql, run_id: UUID) -> list[PurposeSpending]:
    call = ModelCallsView
    totals = (
        select(call.purpose, call.model)
        .add_columns(
            func.count().label("calls"),
            func.count().filter(col(call.cached)).label("cached"),
            func.sum(call.prompt_tokens).label("prompt_tokens"),
            func.sum(call.completion_tokens).label("completion_tokens"),
            func.sum(call.cost).label("cost"),
            func.sum(call.saving).label("saving"),
        )
        .where(col(call.run_id) == run_id)
        .group_by(call.purpose, call.model)
        .order_by(func.min(call.made_at))
    )
    return read_rows(db, PurposeSpending, totals)


def _errors(db: Sql, run_id: UUID) -> list[RecordedError]:
    errors = select_fields(RecordedError, ErrorsView).where(col(ErrorsView.run_id) == run_id)
    return read_rows(db, RecordedError, errors.order_by(ErrorsView.stage, ErrorsView.subject))

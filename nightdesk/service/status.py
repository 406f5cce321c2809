"""What the night is doing now, and what each run waits for."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from ledger import batch_requests, matrix_rows, outages, watch, workers
from ledger.database import Database, Row, Sql
from ledger.history import overview
from ledger.history.results import StandingPlanSummary, UndeliveredNotice
from ledger.outages import Awaited
from ledger.records.usage import MODEL_SLOT
from nightdesk.servers.embedded import has_database
from nightdesk.service.access import open_ledger
from scheduler.intake import ignored_files, waiting_files
from scheduler.workspace import Workspace
from worker.render.outcome import next_night
from worker.tasks.settings import QUEUES, SCHEDULER, server_urls


@dataclass(frozen=True)
class Role:
    role: str
    state: str
    processes: list[str]


@dataclass(frozen=True)
class CellCounts:
    total: int
    done: int
    filled: int
    failed: int


@dataclass(frozen=True)
class OpenRun:
    id: UUID
    slug: str
    question: str
    status: str
    stage: str
    cycle: int
    sources_read: int
    findings: int
    waiting_for: str
    held_until: datetime | None
    cells: CellCounts | None = None
    """Of a matrix that has started."""


@dataclass(frozen=True)
class NightStatus:
    queue_folder: str
    waiting_files: list[str]
    ignored_files: dict[str, str]
    """Each with why it will never run."""
    roles: list[Role] = field(default_factory=list)
    runs: list[OpenRun] = field(default_factory=list)
    standing_plans: list[StandingPlanSummary] = field(default_factory=list)
    unsent_notices: list[UndeliveredNotice] = field(default_factory=list)
    outages: list[Awaited] = field(default_factory=list)


def night_status() -> NightStatus:
    workspace = Workspace.current()
    folder, files = workspace.shown(workspace.queued), waiting_files(workspace)
    ignored = ignored_files(workspace)
    if (files or ignored) and not has_database(workspace.root):
        return NightStatus(folder, files, ignored)
    with open_ledger() as db:
        plans, notices = overview.standing_plans(db), overview.undelivered_notices(db)
        return NightStatus(folder, files, ignored, roles(db), open_runs(db), plans, notices, outages.current(db))


def alive_on_this_host(role: Literal["scheduler", "worker"]) -> list[str]:
    """The scheduler, or the workers' queues, that have reported to the database lately."""
    with closing(Database(server_urls()[0], patience=0)) as db:
        return sorted(workers.alive_here(db) & set(QUEUES if role == "worker" else [SCHEDULER]))


def roles(db: Sql) -> list[Role]:
    alive, found = workers.alive(db), []
    for role in (SCHEDULER, *QUEUES):
        names = [row.name for row in alive if row.queue == role]
        state = "alive" if names else "none running"
        if names and role in QUEUES and workers.is_stalled(db, role):
            state = "alive, but taking no work"
        found.append(Role(role, state, names))
    return found


def open_runs(db: Sql, *, attended: bool = False) -> list[OpenRun]:
    staffed = {row.queue for row in workers.alive(db)} | ({SCHEDULER} if attended else set())
    copied = ("id", "slug", "question", "status", "stage", "cycle", "sources_read", "findings", "held_until")
    batched = batch_requests.awaited(db)
    away = {run_id: outage for outage in outages.current(db) for run_id in outage.runs}
    rows = watch.open_runs(db)
    counted = matrix_rows.cell_counts(db, [row.id for row in rows])
    cells = {each.id: CellCounts(each.total, each.done, each.filled, each.failed) for each in counted}
    return [
        OpenRun(
            **{name: getattr(row, name) for name in copied},
            waiting_for=_waiting_for(row, staffed, batched.get(row.id), away.get(row.id)),
            cells=cells.get(row.id),
        )
        for row in rows
    ]


def describe_notice(notice: UndeliveredNotice) -> str:
    subject = f"The digest of {notice.created_at.astimezone():%Y-%m-%d %H:%M}"
    if not notice.error:
        return f"{subject} is on its way to the webhook."
    then = f"The next try is due at {notice.next_at.astimezone():%H:%M:%S}" if notice.next_at else "Given up"
    return f"{subject} did not reach the webhook: {notice.error}. {then}; check NIGHTDESK_WEBHOOK_URL."


def _waiting_for(run: Row, staffed: Collection[str], batched: Row | None, outage: Awaited | None) -> str:
    unless_scheduled = "" if SCHEDULER in staffed else "a scheduler: start `nightdesk serve`"
    if run.finished_at:
        return str(run.export_note) or unless_scheduled or "its report to be written"
    if run.held_until:
        return ", and ".join(filter(None, [next_night(run.held_for, run.held_until), unless_scheduled]))
    if run.status == "queued":
        return unless_scheduled or "a free slot" + (", or room under the night's cap" if run.shares_cap else "")
    if outage:
        return ", and ".join(filter(None, [outage.brief, unless_scheduled]))
    if run.working_on is not None:
        return f"{run.working_on or run.stage} ({run.ended} of {run.units} done)"
    if run.queued_on:
        return f"a {run.queued_on} worker" + ("" if run.queued_on in staffed else ": none is running")
    if run.parked_until and batched:
        where = batched.batch or "gathering a batch"
        latest = f"direct calls from {batched.until.astimezone():%a %H:%M}"
        return ", and ".join(filter(None, [f"the Batch API ({where}; {latest})", unless_scheduled]))
    if run.parked_for == MODEL_SLOT:
        return ", and ".join(filter(None, [MODEL_SLOT, unless_scheduled]))
    if run.parked_until:
        return f"{run.parked_for}, until {run.parked_until.astimezone():%H:%M:%S}"
    return unless_scheduled or "its next step"

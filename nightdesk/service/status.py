"""What the night is doing now, and what each run waits for."""

from collections.abc import Collection
from typing import Any

from ledger import batch_requests, watch, workers
from ledger.database import Row, Sql
from ledger.history.results import UndeliveredNotice
from scheduler.loop import ROLE as SCHEDULER
from worker.render.outcome import next_night
from worker.tasks.settings import QUEUES


def roles(db: Sql) -> list[dict[str, Any]]:
    alive, rows = workers.alive(db), []
    for role in (SCHEDULER, *QUEUES):
        names = [row.name for row in alive if row.queue == role]
        state = "alive" if names else "none running"
        if names and role in QUEUES and workers.is_stalled(db, role):
            state = "alive, but taking no work"
        rows.append({"kind": "role", "role": role, "state": state, "processes": names})
    return rows


def open_runs(db: Sql) -> list[dict[str, Any]]:
    staffed = {row.queue for row in workers.alive(db)}
    shown = ("id", "slug", "question", "status", "stage", "cycle", "sources_read", "findings")
    batched = batch_requests.awaited(db)
    return [
        {
            "kind": "run",
            **{name: getattr(row, name) for name in shown},
            "waiting_for": _waiting_for(row, staffed, batched.get(row.id)),
            "held_until": row.held_until,
        }
        for row in watch.open_runs(db)
    ]


def describe_notice(notice: UndeliveredNotice) -> str:
    subject = f"The digest of {notice.created_at.astimezone():%Y-%m-%d %H:%M}"
    if not notice.error:
        return f"{subject} is on its way to the webhook."
    then = f"The next try is due at {notice.next_at.astimezone():%H:%M:%S}" if notice.next_at else "Given up"
    return f"{subject} did not reach the webhook: {notice.error}. {then}; check NIGHTDESK_WEBHOOK_URL."


def _waiting_for(run: Row, staffed: Collection[str], batched: Row | None) -> str:
    unless_scheduled = "" if SCHEDULER in staffed else "a scheduler: start `nightdesk serve`"
    if run.finished_at:
        return str(run.export_note) or unless_scheduled or "its report to be written"
    if run.held_until:
        return ", and ".join(filter(None, [next_night(run.held_for, run.held_until), unless_scheduled]))
    if run.status == "queued":
        return unless_scheduled or "a free slot" + (", or room under the night's cap" if run.shares_cap else "")
    if run.working_on is not None:
        return f"{run.working_on or run.stage} ({run.ended} of {run.units} done)"
    if run.queued_on:
        return f"a {run.queued_on} worker" + ("" if run.queued_on in staffed else ": none is running")
    if run.parked_until and batched:
        where = batched.batch or "gathering a batch"
        latest = f"direct calls from {batched.until.astimezone():%a %H:%M}"
        return ", and ".join(filter(None, [f"the Batch API ({where}; {latest})", unless_scheduled]))
    if run.parked_until:
        return f"{run.parked_for}, until {run.parked_until.astimezone():%H:%M:%S}"
    return unless_scheduled or "its next step"

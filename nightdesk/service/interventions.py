"""Cancel a run or resume it, and wait for the report that comes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from ledger import runs
from ledger.database import Database, Sql, Transaction
from ledger.history.filters import Period
from ledger.history.results import RunSummary
from ledger.names import find_run, open_runs_of, slug_or_id
from nightdesk.service.access import open_ledger
from nightdesk.service.checkpoints import revised
from nightdesk.service.foreground import open_foreground
from nightdesk.service.research import Delivery, OnProgress, follow
from queue_specs.errors import ConflictError, InputError
from queue_specs.slugs import slugify
from scheduler.export import export
from scheduler.intake import waiting_files
from scheduler.workspace import Workspace
from worker.tasks.flow import halt

RESUMABLE = ("failed", "partial", "cancelled")


@dataclass(frozen=True)
class Cancellation:
    deliveries: list[Delivery]
    already_ended: list[str]


def resume(names: Sequence[str], limits: Mapping[str, Any], on_progress: OnProgress | None = None) -> list[Delivery]:
    """Each run goes on from its checkpoint, with `limits` in place of its plan's."""
    if not names:
        raise InputError("Nothing to resume. Name a run; `nightdesk runs` lists them.")
    with open_ledger() as db:
        ids = [find_run(db, name) for name in names]
        with open_foreground(Workspace.current()) as foreground:
            return follow(foreground, [_reopen(foreground.db, run_id, limits) for run_id in ids], on_progress)


def cancel(names: Sequence[str], on_progress: OnProgress | None = None) -> Cancellation:
    """Stop spending on runs, and deliver what they have. A slug names all of its open runs."""
    if not names:
        raise InputError("Nothing to cancel. Name a run; `nightdesk status` lists the open ones.")
    with open_ledger() as db:
        named = {name: _to_cancel(db, name) for name in names}
        halted = {name: [run_id for run_id in ids if halt(db, run_id, "cancelled")] for name, ids in named.items()}
        already_ended = [name for name, ids in halted.items() if not ids]
        if not (wrapping_up := list(dict.fromkeys(run_id for ids in halted.values() for run_id in ids))):
            return Cancellation([], already_ended)
        with open_foreground(Workspace.current()) as foreground:
            return Cancellation(follow(foreground, wrapping_up, on_progress), already_ended)


def resumable() -> list[RunSummary]:
    """A few runs of the past week that stopped early, and whose plan has not run since. Newest first."""
    from ledger.history import past_runs  # late: `cancel` and `resume` start without SQLAlchemy

    with open_ledger() as db:
        return past_runs.latest_of_their_slugs(db, RESUMABLE, Period.of("7d", None), limit=10)


def request_resume(name: str, limits: Mapping[str, Any]) -> UUID:
    """As `resume`, but it leaves the work to `serve`. Returns the run that goes on."""
    with open_ledger() as db:
        run_id = _reopen(db, find_run(db, name), limits)
        runs.hurry(db, [run_id])
        return run_id


def request_cancel(name: str) -> list[UUID]:
    """As `cancel`, but it leaves the wrapping up to `serve`. Returns the runs that had not ended."""
    with open_ledger() as db:
        return [run_id for run_id in _to_cancel(db, name) if halt(db, run_id, "cancelled")]


def _to_cancel(db: Sql, name: str) -> list[UUID]:
    """A start must fit one slug of all, ended or not, so that it never passes from a run that has ended to another."""
    meant = slug_or_id(db, name)
    if isinstance(meant, UUID):
        return [meant]
    waiting = waiting_files(Workspace.current()) if meant != name else []
    if file := next((each for each in waiting if slugify(Path(each).stem) == name), None):
        raise InputError(
            f"{file} is still in the queue folder, so nothing was cancelled. Delete that file, or name {meant} in full."
        )
    return open_runs_of(db, meant)


def _reopen(db: Database, run_id: UUID, fields: Mapping[str, Any]) -> UUID:
    """Returns the run to watch: this one, or an open run of the same plan. One that is still open is left as it is."""
    export(db, Workspace.current(), run_id)  # what it delivered belongs in its history

    def under_lock(tx: Transaction) -> UUID:
        tx.lock("slugs")
        run = runs.lock(tx, run_id)
        if not run.finished_at:
            return run_id
        if run.status not in RESUMABLE:
            raise ConflictError(f"{run.slug} ended as {run.status}, so there is nothing to resume. Run its plan again.")
        if twin := runs.open_twin(tx, run_id):
            return twin
        runs.reopen(tx, run, revised(runs.checkpoint_of(tx, run_id), fields))
        return run_id

    return db.transact(under_lock)

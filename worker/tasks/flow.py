"""How a run moves: a join gathers one step and begins the next, and every issue is under a new epoch."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from celery import chain, chord

from ledger import reports, runs, units
from ledger.database import Database, Row, Transaction, may_pass
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.lifecycle import StopReason
from ledger.runs import Run
from worker.render.files import failure_files
from worker.render.final import final_report
from worker.tasks.app import AT_ONCE, BROKER_ERRORS, IN_TURN, SOON, app
from worker.tasks.settings import NETWORK
from worker.tasks.stage import RESEARCH_SHARE, LockedRun, Stage, StageError, UnitResult
from worker.tasks.stages import STAGES

log = logging.getLogger(__name__)
ORDER = list(STAGES)
CHECKPOINTS = ("search", "write")
"""A resumed run goes back to the start of its cycle, or to writing; shared calls make the way forward free."""


@dataclass(frozen=True)
class Dispatch:
    """The messages to send once the transaction has committed."""

    run: Run
    epoch: int
    units: Sequence[Row]


def start(db: Database, run_id: UUID, prepare: Callable[[LockedRun], None]) -> None:
    """Admit a queued run. Even a resumed one begins with the first stage, which readies its documents."""

    def begin(tx: Transaction) -> Dispatch | None:
        if not (run := runs.start(tx, run_id)):
            return None
        locked = LockedRun(tx, run, runs.dossier_of(tx, run_id))
        locked.dossier.started_at = locked.dossier.started_at or run.started_at
        locked.dossier.stop_reason = run.stop_reason

        def first() -> str:
            prepare(locked)
            return ORDER[0]

        return _advance(locked, first)

    _send(db.transact(begin))


def issue(db: Database, run_id: UUID, epoch: int, *, why: str = "", leave_stragglers: bool = False) -> None:
    """Send the run's current step again, unless someone has done so since `epoch`."""

    def again(tx: Transaction) -> Dispatch | None:
        run = runs.lock(tx, run_id)
        if run.status != "running" or run.epoch != epoch:
            return None
        if why:
            runs.note(tx, run_id, why, run.stage)
        if leave_stragglers:
            units.abandon_open(tx, run, "too slow: the run had enough and went on")
        return _dispatch(tx, run)

    _send(db.transact(again))


def halt(db: Database, run_id: UUID, reason: StopReason) -> bool:
    """Stop spending and deliver what there is. The scheduler sends the rest. False if the run has ended."""

    def wrap_up(tx: Transaction) -> bool:
        run = runs.lock(tx, run_id)
        if run.finished_at or run.stage == ORDER[-1]:
            return False
        runs.set_stop_reason(tx, run_id, reason)
        if STAGES[run.stage].reaches_out:
            units.abandon_open(tx, run, f"the run was stopped ({reason.replace('_', ' ')})")
        else:
            units.take_back_open(tx, run)
        runs.notify(tx)
        return True

    return db.transact(wrap_up)


def join(db: Database, run_id: UUID, stage: str, epoch: int) -> bool:
    """Advance by compare-and-swap on (stage, epoch), once every unit has ended. False if the message is stale."""

    def gather(tx: Transaction) -> tuple[bool, Dispatch | None]:
        run = runs.lock(tx, run_id)
        if (run.status, run.stage, run.epoch) != ("running", stage, epoch):
            return False, None
        rows = units.of_step(tx, run)
        if any(row.status in ("pending", "queued", "running") for row in rows):
            return True, _dispatch(tx, run)
        locked = LockedRun(tx, run, runs.dossier_of(tx, run_id))
        return True, _advance(locked, lambda: _gather(locked, STAGES[stage], _absorb(locked, rows)))

    current, dispatch = db.transact(gather)
    _send(dispatch)
    return current


def _absorb(locked: LockedRun, rows: Sequence[Row]) -> list[UnitResult]:
    """Take what every step's units report in the same way: their time, warnings, troubles and reasons to stop."""
    run, dossier = locked.run, locked.dossier
    seconds = _covered([(row.started_at.timestamp(), row.touched_at.timestamp()) for row in rows if row.started_at])
    run.worked_seconds += seconds
    dossier.worked_seconds += seconds
    results = [row.result for row in rows if row.result]
    for warning in (warning for result in results for warning in result["warnings"]):
        dossier.warn(warning)
    dossier.stop_reason = run.stop_reason or next((r["stop_reason"] for r in results if r["stop_reason"]), None)
    model = {outcome for result in results for outcome in result.get("model", ())}
    dossier.model_answered |= "answered" in model
    dossier.model_failed |= "failed" in model
    dossier.outage |= "away" in model or any(result.get("outage") for result in results)
    return [
        UnitResult(row.key, row.label, row.result and row.result["value"], row.error, row.status == "abandoned")
        for row in rows
    ]


def _covered(spans: list[tuple[float, float]]) -> float:
    """The time during which at least one unit was at work, which leaves out time queued, parked or down."""
    total = reached = 0.0
    for begin, end in sorted(spans):
        total += max(0, end - max(begin, reached))
        reached = max(reached, end)
    return total


def _gather(locked: LockedRun, stage: Stage, outcomes: list[UnitResult]) -> str | None:
    """The next stage's name; None after the last."""
    if chosen := stage.gather(locked, outcomes):
        return chosen
    if stage.name == ORDER[0] and (resumed := runs.checkpoint_of(locked.tx, locked.run.id).stage) != stage.name:
        return resumed
    return next(iter(ORDER[ORDER.index(stage.name) + 1 :]), None)


def _advance(locked: LockedRun, first: Callable[[], str | None]) -> Dispatch | None:
    """Go to the stage that `first` names. A fault on the way fails the run, which is then still delivered."""
    try:
        with locked.tx.savepoint():
            return _enter(locked, first())
    except Exception as error:
        if may_pass(error):
            raise  # the database's own trouble: the whole transaction is tried again
        if not isinstance(error, StageError):
            log.exception("the run cannot go on")
        locked.dossier.error = str(error) if isinstance(error, StageError) else f"Internal error: {error!r:.500}"
    if locked.run.stage != ORDER[-1]:
        with suppress(Exception), locked.tx.savepoint():
            return _enter(locked, ORDER[-1])
    _end_bare(locked)
    return None


def _end_bare(locked: LockedRun) -> None:
    """Delivering is what failed, so the run ends with nothing but its cause."""
    run, error = locked.run, locked.dossier.error
    bare = Dossier(run_id=str(run.id), slug=run.slug, plan=run.plan, error=error, finished_at=datetime.now(UTC))
    reports.store(locked.tx, run, failure_files(bare))
    runs.end(locked.tx, run, bare, final_report(bare))


def _enter(locked: LockedRun, name: str | None) -> Dispatch | None:
    tx, run, dossier = locked.tx, locked.run, locked.dossier
    while name:
        stage = STAGES[name]
        if name in CHECKPOINTS and not (dossier.stop_reason or dossier.outage or dossier.lacks_its_model):
            runs.save_checkpoint(tx, run.id, Checkpoint(stage=name, dossier=dossier))
        dossier.outage |= name == ORDER[-1] and dossier.lacks_its_model
        researching = ORDER.index("search") <= ORDER.index(name) <= ORDER.index("read")
        if researching and run.worked_seconds >= RESEARCH_SHARE * run.plan.time_limit:
            dossier.stop_reason = dossier.stop_reason or "time_limit"
        new = [] if stage.reaches_out and dossier.stop_reason else stage.units(locked)
        if new:
            run = runs.move_to(tx, run, dossier, name, stage.quorum(locked, len(new)))
            units.add(tx, run, stage.queue(run), new)
            return _dispatch(tx, run)
        name = _gather(locked, stage, [])
    runs.end(tx, run, dossier, final_report(dossier))
    units.tidy(tx, run.id)
    _log_end(dossier)
    return None


def _log_end(dossier: Dossier) -> None:
    log.info("%s with %d findings%s", dossier.status, len(dossier.findings), dossier.error and f": {dossier.error}")


def _dispatch(tx: Transaction, run: Run) -> Dispatch | None:
    due = units.queue_due(tx, run)
    if not due and units.any_open(tx, run):
        return None  # those at work or parked will bring the run back here
    return Dispatch(run, runs.next_epoch(tx, run.id), due)


def _send(dispatch: Dispatch | None) -> None:
    if not dispatch:
        return
    run, stage = dispatch.run, STAGES[dispatch.run.stage]

    def signature(name: str, arguments: dict[str, Any], about: str, **options: Any) -> Any:
        shown = repr({"run": run.slug, "id": str(run.id)[:8], "cycle": run.cycle, "for": about})
        message = {"run": str(run.id), "epoch": dispatch.epoch, **arguments}
        return app.signature(
            f"nightdesk.{name}", kwargs=message, immutable=True, kwargsrepr=shown, ignore_result=True, **options
        )

    queue, priority = stage.queue(run), SOON if ORDER.index(stage.name) > ORDER.index("score") else IN_TURN
    tasks = [signature(stage.name, {"unit": x.id}, x.label, queue=queue, priority=priority) for x in dispatch.units]
    then = signature("join", {"stage": stage.name}, stage.name, queue=NETWORK, priority=AT_ONCE)
    try:
        (chord(tasks, then) if len(tasks) > 1 else chain(*tasks, then)).apply_async()
    except BROKER_ERRORS as error:
        log.warning("could not reach the broker (%s); the scheduler will send this step again", error)

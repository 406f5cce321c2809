"""The Celery tasks. One wrapper makes every stage's unit safe to deliver twice, to kill and to run late."""

import json
import logging
import os
import time
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from billiard.exceptions import WorkerLostError
from celery.exceptions import Ignore
from celery.worker.request import Request
from pydantic_core import to_jsonable_python

from ledger import units, workers
from ledger.database import Database, DatabaseDownError
from ledger.workers import process_name
from worker.calls.waiting import Wait
from worker.tasks import flow
from worker.tasks.app import app
from worker.tasks.batches.tending import tend
from worker.tasks.calls import LedgerCalls
from worker.tasks.leases import OVERRUN_WEIGHT, overran
from worker.tasks.logs import log_context
from worker.tasks.outages import LedgerOutages
from worker.tasks.runtime import runtime
from worker.tasks.settings import server_urls
from worker.tasks.slots import LedgerSlots
from worker.tasks.stage import Job, Stage
from worker.tasks.stages import STAGES

log = logging.getLogger(__name__)
CALL_SHARE = 0.9
"""Of a unit's deadline: calls time out first, so that the unit can still record why."""


def run_unit(stage: Stage, epoch: int, unit: int) -> None:
    """Returning continues the chain, so it is only for a unit that this delivery has ended."""
    db = runtime().db
    claim = units.claim(db, unit, epoch, f"{process_name(os.getpid())}{uuid4().hex[:12]}")
    if claim is None:
        raise Ignore
    run = claim.run
    with log_context(run=str(run.id), slug=run.slug, stage=stage.name):
        try:
            if claim.attempts > units.MAX_ATTEMPTS:
                units.fail(db, unit, claim.holder, "its worker died each time", weight=units.MAX_FAILURES)
                return
            current_epoch = _work(stage, claim)
        except Wait as wait:
            units.park(db, claim, wait.seconds, wait.reason, wait.awaits)
            raise Ignore from None
        except Exception as error:
            log.exception("a unit failed")
            if units.fail(db, unit, claim.holder, f"{type(error).__name__}: {error}"):
                return
            raise Ignore from None
        if current_epoch != epoch:
            # This unit's chord is dead, and the newer one does not hold it: the last to end calls the join.
            if not units.any_open(db, run):
                flow.issue(db, run.id, current_epoch)
            raise Ignore


def _work(stage: Stage, claim: units.Claim) -> int:
    process, run = runtime(), claim.run
    seconds = min(stage.deadline, process.settings.longest_task)
    for_calls = min(CALL_SHARE * seconds, run.plan.time_limit - run.worked_seconds)
    with process.leases.hold(claim, seconds) as holding:
        job = Job(
            process.db,
            LedgerCalls(process.db, holding),
            process.pace,
            run,
            claim.input,
            time.monotonic() + for_calls,
            claim.waits,
            claim.awaited,
            LedgerOutages(process.db, claim, process.outage_settings),
            LedgerSlots(process.db, holding),
        )
        value = to_jsonable_python(stage.work(job))
        result = {"value": value, "warnings": job.warnings, "stop_reason": job.stop_reason}
        result |= {"model": sorted(job.model_outcomes), "outage": job.outage}
        return units.finish(process.db, claim, json.dumps(result))


class WatchedRequest(Request):  # type: ignore[misc]
    """In the pool's parent. A child does one unit at a time, so its death is that unit's failure, known at once."""

    def on_timeout(self, soft: bool, timeout: float) -> None:
        self._fail(overran(timeout), OVERRUN_WEIGHT)
        super().on_timeout(soft, timeout)

    def on_failure(self, exc_info: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(getattr(exc_info.exception, "exc", exc_info.exception), WorkerLostError):
            self._fail("it killed its process", 1)
        super().on_failure(exc_info, *args, **kwargs)

    def _fail(self, cause: str, weight: int) -> None:
        log.warning("a %s unit of run %s failed: %s", self.name, self.kwargs["run"][:8], cause)
        db = Database(server_urls()[0], patience=0)
        try:
            units.fail(db, self.kwargs["unit"], process_name(self.worker_pid), cause, weight=weight)
        except DatabaseDownError:
            log.warning("could not record that %s; its lease will run out", cause)
        finally:
            db.close()


def _register(stage: Stage, longest_task: float) -> None:
    def task(run: str, epoch: int, unit: int) -> None:
        run_unit(stage, epoch, unit)

    app.task(task, name=f"nightdesk.{stage.name}", Request=WatchedRequest, time_limit=min(stage.deadline, longest_task))


def join(run: str, epoch: int, stage: str) -> None:
    with log_context(run=run, stage=stage):
        if not flow.join(runtime().db, UUID(run), stage, epoch):
            raise Ignore


def probe(queue: str, sent_at: str) -> None:
    workers.answer_probe(runtime().db, queue, datetime.fromisoformat(sent_at))


def batch(batch: str) -> None:
    with log_context(stage="batch"):
        tend(runtime().db, UUID(batch))


def register_tasks(longest_task: float) -> None:
    for stage in STAGES.values():
        _register(stage, longest_task)
    # These would double Flower's rows and its work, and tell a watcher nothing.
    app.task(join, name="nightdesk.join", send_events=False)
    app.task(batch, name="nightdesk.batch", send_events=False)
    app.task(probe, name="nightdesk.probe", send_events=False)

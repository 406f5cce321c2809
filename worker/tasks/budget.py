"""A run's budget and the notes on model servers, as a unit of work keeps them: in the ledger."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ledger import nights, spending, watch
from ledger.database import Database, Transaction
from ledger.records.lifecycle import StopReason
from ledger.records.usage import ModelCall
from worker.calls.waiting import Wait
from worker.models.chat.budget import admit, admit_tonight
from worker.tasks.stage import Job

stopping = threading.Event()
"""Set once this worker has been told to stop. Its open model calls may end, but it begins no other."""


@dataclass(frozen=True)
class LedgerBudget:
    job: Job
    since: float = field(default_factory=time.monotonic)

    def seconds(self, share: float) -> float:
        worked = self.job.run.worked_seconds + time.monotonic() - self.since
        return min(self.job.seconds_left(), share * (self.job.run.plan.time_limit - worked))

    def reserve(self, call: ModelCall) -> ModelCall | None:
        if stopping.is_set():
            raise Wait(0, "a worker that is not stopping")
        return self.job.db.transact(lambda tx: self.reserve_in(tx, call))

    def reserve_in(self, tx: Transaction, call: ModelCall) -> ModelCall | None:
        run = self.job.run
        calls = spending.lock_account(tx, run.id, run.sitting)
        if any(each.key == call.key and (each.status != "reserved" or each.batched) for each in calls):
            return spending.call(tx, run.id, run.sitting, call.key)
        # Read afresh: the run may have been cancelled since this unit began.
        stopped = spending.stop_reason(tx, run.id) or self.job.stop_reason
        spending.write_off(tx, run.id, run.sitting, call.key)  # if it is still reserved, a worker died making it
        lost = 0 if run.plan.cost_limit is None else spending.lost_cost(tx, run.id, run.sitting)
        admit(run.plan, stopped, [each for each in calls if each.key != call.key], call, lost)
        if run.night and run.night.has_cap and not call.cached:
            tx.lock("night")
            admit_tonight(run.night, nights.account(tx, run.night.night_at(watch.clock(tx)).begins), call)
        spending.record(tx, run.id, run.sitting, call)
        return None

    def settle(self, call: ModelCall) -> None:
        spending.record(self.job.db, self.job.run.id, self.job.run.sitting, call)
        if not call.cached:
            spending.narrow_lost(self.job.db, self.job.run.id, call)

    def release(self, key: str) -> None:
        spending.release(self.job.db, self.job.run.id, self.job.run.sitting, key)

    def write_off(self, key: str) -> None:
        spending.write_off(self.job.db, self.job.run.id, self.job.run.sitting, key)

    def stop(self, reason: StopReason) -> None:
        self.job.stop_reason = self.job.stop_reason or reason


@dataclass(frozen=True)
class LedgerNotes:
    db: Database

    def read(self, keys: Collection[str]) -> dict[str, Any]:
        return spending.notes(self.db, keys)

    def write(self, key: str, value: Any, seconds: float) -> None:
        spending.note(self.db, key, value, seconds)

"""A unit's side of the Batch API: leave a call for the next batch, park, and take its answer on waking."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from ledger import batch_requests, spending, watch
from ledger.database import Transaction
from ledger.records.base import fingerprint
from ledger.records.usage import ModelCall
from ledger.runs import Run
from worker.calls.shared import Json
from worker.models.chat.budget import wait_for_batch
from worker.models.chat.errors import ModelError
from worker.models.chat.replies import Completion
from worker.tasks.batches.settling import as_reused
from worker.tasks.budget import LedgerBudget

CANCELLING = timedelta(minutes=11)
"""A provider may take ten minutes to stop a batch. What it finished by then is billed, so it is worth waiting for."""
LEAST_PATIENCE = timedelta(seconds=30)


def refusal_note(endpoint: str | None, model: str | None) -> str:
    return fingerprint(["no batches", endpoint, model])


@dataclass(frozen=True)
class LedgerBatches:
    budget: LedgerBudget
    longest_wait: float

    def answer(self, call: ModelCall, body: Json) -> Completion | None:
        job = self.budget.job
        if not (request := batch_requests.get(job.db, job.run, call.key)):
            job.db.transact(lambda tx: self._place(tx, call, body))
            request = batch_requests.get(job.db, job.run, call.key)
        if not request or request.status == "direct":
            return None
        if request.status == "answered":
            return Completion(**request.answer)
        raise wait_for_batch()

    def judged(self, key: str, error: ModelError | None) -> ModelCall:
        job = self.budget.job
        if error:
            spending.mark_failed(job.db, job.run.id, job.run.sitting, key, error.described, error.final_cause)
        return spending.call(job.db, job.run.id, job.run.sitting, key)

    def _place(self, tx: Transaction, call: ModelCall, body: Json) -> None:
        run, now = self.budget.job.run, watch.clock(tx)
        tx.lock(batch_requests.LOCK)
        twin = batch_requests.twin(tx, run, call.key)
        if twin and twin.status == "answered":
            if not self.budget.reserve_in(tx, call.model_copy(update={"cost": 0, "cached": True, "batched": False})):
                completion = Completion(**twin.answer)
                spending.record(tx, run.id, run.sitting, as_reused(call, completion))
                taken = {"answer": asdict(completion), "answered_at": twin.answered_at}
                batch_requests.add(tx, run, call.key, status="answered", **taken)
            return
        cancel_at, give_up_at = deadlines(run, batch_requests.first_queued(tx, run) or now, self.longest_wait)
        note = refusal_note(run.setup.endpoint, run.setup.model)
        if cause := spending.notes(tx, [note]).get(note) or (now >= cancel_at and batch_requests.OVERDUE):
            batch_requests.add(tx, run, call.key, status="direct", cause=cause)
        elif not self.budget.reserve_in(tx, call):
            line = {"status": "sent", "batch_id": twin.batch_id} if twin else {}
            times = {"queued_at": now, "cancel_at": cancel_at, "give_up_at": give_up_at}
            batch_requests.add(tx, run, call.key, body=json.dumps(body), **line, **times)


def deadlines(run: Run, first_call: datetime, longest_wait: float) -> tuple[datetime, datetime]:
    """When the run has its batch cancelled and goes over to direct calls, and when it stops waiting even for that."""
    wait = timedelta(seconds=longest_wait)
    lead = min(CANCELLING, wait / 10)
    cancel_at = first_call + wait - lead
    by_wait = cancel_at, cancel_at + max(lead, LEAST_PATIENCE)
    if run.at_once or not (run.night and run.night.window):
        return by_wait
    last_start = run.night.night_at(first_call).closes - timedelta(seconds=run.plan.time_limit)
    return min(by_wait, (last_start - CANCELLING, last_start))

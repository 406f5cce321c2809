"""Units, the scheduler's part and a worker's looks at a batch, taken in turn by a test, against a real ledger."""

from datetime import timedelta

from ledger import batch_requests, batches
from tests.model.test_client import prompt
from worker.calls.waiting import Wait
from worker.tasks.batches.tending import tend


class Office:
    def __init__(self, db, api, new_run, unit):
        self.db, self.api, self._new_run, self._unit = db, api, new_run, unit

    def run(self, *tasks, **plan):
        """A run that has parked with these calls."""
        run = self._new_run(batch_api=True, **plan)
        assert [self.ask(run, task) for task in tasks] == ["parked"] * len(tasks)
        return run

    def ask(self, run, task):
        try:
            return "answered" if self._unit(run)[1].ask(prompt(task)) else "failed"
        except Wait:
            return "parked"

    def gather(self):
        self.db.execute(
            "UPDATE batch_request SET queued_at = queued_at - interval '61 seconds' WHERE status = 'waiting'"
        )
        for step in (batch_requests.expire, batches.gather, batches.mark_for_cancelling):
            self.db.transact(step)
        return [row.id for row in self.db.rows("SELECT id FROM batch WHERE ended_at IS NULL")]

    def turn(self, times=1):
        for _ in range(times):
            for batch_id in self.gather():
                tend(self.db, batch_id)

    def pass_time(self, run=None, **length):
        for column in ("cancel_at", "give_up_at"):
            self.db.execute(
                f"UPDATE batch_request SET {column} = {column} - :time WHERE run_id = coalesce(:run, run_id)",
                time=timedelta(**length),
                run=run and run.id,
            )
        self.db.execute(
            "UPDATE batch SET asked_at = asked_at - :time, cancel_tried_at = cancel_tried_at - :time",
            time=timedelta(**length),
        )

    def warnings(self, run):
        return [warning.partition(", so")[0] for warning in batch_requests.warnings(self.db, run)]

    def books_are_right(self):
        """What the server billed is what the ledger says, and nothing is left reserved."""
        paid = "SELECT count(*) FILTER (WHERE batched), count(*) FILTER (WHERE NOT batched) FROM model_calls"
        counted = tuple(self.db.rows(f"{paid} WHERE NOT cached")[0])
        reserved = self.db.value("SELECT count(*) FROM model_call WHERE status = 'reserved'")
        return counted == (len(self.api.billed), len(self.api.chat.requests)) and not reserved

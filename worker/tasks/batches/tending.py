"""One look at a batch: submit it, ask how it is doing, cancel it or collect it. Looks may overlap or be killed."""

import logging
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from ledger import batch_requests, batches, spending
from ledger.database import Database, Row, Transaction
from worker.models.chat.batch_api import ASK_SECONDS, FINAL, TRANSFER_SECONDS, BatchApi, KeyRefusedError, Remote
from worker.models.chat.errors import ModelError, RejectedError, RetryableError
from worker.models.chat.settings import ModelSettings
from worker.tasks.batches.placing import refusal_note
from worker.tasks.batches.settling import Ending, settle
from worker.tasks.configuration import model_at

log = logging.getLogger(__name__)
SURELY_LISTED = timedelta(seconds=ASK_SECONDS + 10)
"""A batch that is not in the provider's list this long after it was asked for was never made."""
LOST_AFTER = timedelta(days=3)
MOST_FAILURES = 3
REFUSAL_SECONDS, TROUBLE_SECONDS = 3600, 300
_CAUSES = {
    "completed": "Some lines of a batch failed",
    "expired": "A batch expired",
    "cancelled": "A batch was cancelled at the provider",
    "failed": "The provider refused a batch",
}
_UNREAD = "Some results of a batch could not be read and may be billed"


def tend(db: Database, batch_id: UUID) -> None:
    if not (batch := batches.get_open(db, batch_id)):
        return
    pause = min(60, max(1, (batch.since_cancelled or batch.age).total_seconds() / 10))
    if batch.cancelling and not batch.since_cancelled:
        pause = 1
    try:
        if configured := model_at(batch.endpoint, batch.model):
            pause = max(pause, _Look(db, batch, BatchApi(configured[0]), configured[1]).take())
        else:
            log.warning("this worker is not set up for %s, so it cannot see to a batch there", batch.endpoint)
    finally:
        if batch.cancelling:
            batches.note_cancel_tried(db, batch.id)
            db.transact(lambda tx: _stop_waiting(tx, batch))
        batches.look_again(db, batch, pause)


def _stop_waiting(tx: Transaction, batch: Row) -> None:
    """Only after a look, since the batch may have ended while Nightdesk was down."""
    tx.lock(batch_requests.LOCK)
    batch_requests.give_up(tx, batch.id)
    if batch.age > LOST_AFTER and all(each.status != "sent" for each in batch_requests.of_batch(tx, batch.id)):
        batches.end(tx, batch, "lost")  # no worker is set up for its server any more


@dataclass
class _Look:
    db: Database
    batch: Row
    api: BatchApi
    settings: ModelSettings

    def take(self) -> float:
        """Returns the seconds for which the server should be left alone."""
        try:
            if self.batch.asked_at and not self.batch.provider_id:
                self._recover()
            if self.batch.provider_id:
                self._follow()
            elif not self.batch.asked_at:
                self._submit()
        except ModelError as error:
            self._failed(error)
            return min(error.retry_after or 0, 60) if isinstance(error, RetryableError) else 0
        return 0

    def _reread(self) -> None:
        self.batch = batches.get_open(self.db, self.batch.id) or self.batch

    def _submit(self) -> None:
        db, batch, name = self.db, self.batch, f"nightdesk-{self.batch.id}"
        if batch.cancelling:
            self._end(Ending("cancelled", batch_requests.OVERDUE, again=True))
            return
        if batch.failures >= MOST_FAILURES:  # only now is it known that the last try created nothing
            raise ModelError("it kept failing to create a batch")
        if not (file_id := batch.input_file_id):
            batches.look_again(db, batch, self._transfer_seconds(lines := batch_requests.lines(db, batch.id)))
            uploaded = self.api.upload(name, lines)
            if (file_id := batches.set_file(db, batch.id, uploaded)) != uploaded:
                self.api.delete(uploaded)
        if not batches.begin_asking(db, batch):
            return
        self._reread()
        try:
            remote = self.api.create(name, file_id)
        except ModelError as error:
            if isinstance(error, RejectedError) or (isinstance(error, RetryableError) and error.throttled):
                batches.forget_asking(db, self.batch)
                self._reread()
            raise
        batches.set_provider_id(db, batch.id, remote.id)
        log.info("submitted batch %s to %s", remote.id, batch.endpoint)

    @staticmethod
    def _transfer_seconds(lines: dict[str, str]) -> float:
        """For how long no second look should begin the same upload."""
        return min(TRANSFER_SECONDS, 10 + sum(map(len, lines.values())) / 200_000)

    def _recover(self) -> None:
        """Whoever asked for the batch died, or got no clear reply. Asking again without looking could pay twice."""
        if remote := self.api.find(self.batch.input_file_id, self.batch.created_at):
            batches.set_provider_id(self.db, self.batch.id, remote.id)
        elif self.batch.since_asked > SURELY_LISTED:
            batches.forget_asking(self.db, self.batch)
        self._reread()

    def _follow(self) -> None:
        remote = self.api.retrieve(self.batch.provider_id)
        if remote.status in FINAL:
            self._collect(remote)
            return
        batches.set_status(self.db, self.batch.id, remote.status)
        if self.batch.cancelling and remote.status != "cancelling":
            self.api.cancel(remote.id)
        if self.batch.age > LOST_AFTER:
            raise ModelError(f"it is still {remote.status}")

    def _collect(self, remote: Remote) -> None:
        keys = {request.key for request in batch_requests.of_batch(self.db, self.batch.id)}
        results, are_whole = self.api.results(remote, keys)
        again = self.batch.cancelling and remote.status == "cancelled"
        cause = _CAUSES["completed" if again else remote.status]
        if are_whole:
            ending = Ending(remote.status, cause, results, again, smaller=remote.overfilled_queue)
        elif self.batch.failures + 1 < MOST_FAILURES:
            raise ModelError("its results are cut short")
        else:
            ending = Ending(remote.status, _UNREAD, results, may_be_billed=True)
        if remote.status == "failed" and not remote.overfilled_queue:
            self._avoid_batches(cause, TROUBLE_SECONDS, remote.errors)
        if self._end(ending, remote.output_file, remote.error_file):
            log.info("batch %s is %s, with %d lines carried out", remote.id, remote.status, len(ending.results))

    def _failed(self, error: ModelError) -> None:
        batch, refused = self.batch, isinstance(error, RejectedError)
        failures, said = batches.count_failure(self.db, batch.id), " ".join([str(error), error.detail]).strip()
        if not batch.asked_at and (refused or failures >= MOST_FAILURES):
            lasting = refused and not isinstance(error, KeyRefusedError)
            state = "is missing or takes no batch" if lasting else "refused the key" if refused else "is down"
            cause = f"The Batch API at {batch.endpoint} {state}"
            self._avoid_batches(cause, REFUSAL_SECONDS if lasting else TROUBLE_SECONDS, said)
            self._end(Ending("unsent", cause))
        elif batch.age > LOST_AFTER or (failures >= MOST_FAILURES and self._is_gone(error)):
            log.warning("giving up batch %s at %s: %s", batch.provider_id or batch.id, batch.endpoint, said)
            self._end(Ending("lost", "A batch was lost at the provider and may be billed", may_be_billed=True))
        else:
            log.info("no news of a batch at %s: %s", batch.endpoint, said)

    def _is_gone(self, error: ModelError) -> bool:
        if not isinstance(error, RejectedError) or isinstance(error, KeyRefusedError):
            return False
        # Another look may be asking for the batch at this moment, or the server may not show it yet.
        return bool(self.batch.since_asked > SURELY_LISTED)

    def _avoid_batches(self, cause: str, seconds: float, said: str) -> None:
        note = refusal_note(self.batch.endpoint, self.batch.model)
        if not spending.notes(self.db, [note]):
            log.warning("%s (%s), so model calls are made directly, at full price", cause, said)
        spending.note(self.db, note, cause, seconds)

    def _end(self, ending: Ending, *result_files: str | None) -> bool:
        if ended := settle(self.db, self.batch, ending, self.api.choice, self.settings):
            if ending.may_be_billed:  # else every round of every run might pay twice
                self._avoid_batches(ending.cause, REFUSAL_SECONDS, str(self.batch.provider_id or self.batch.id))
            self.api.delete(None if ending.status == "lost" else self.batch.input_file_id, *result_files)
        return ended

"""The scheduler's part in batches: all that needs no network. Workers talk to the provider."""

from ledger import batch_requests, batches
from ledger.database import Database, Transaction
from worker.tasks.app import send
from worker.tasks.settings import NETWORK

RESEND_AFTER = 10


def tend_batches(db: Database) -> None:
    """For every run, whoever is watching it, since a batch is shared."""
    if not batches.in_use(db):
        return

    def under_lock(tx: Transaction) -> None:
        tx.lock(batch_requests.LOCK)
        batch_requests.expire(tx)
        batches.gather(tx)
        batches.mark_for_cancelling(tx)

    db.transact(under_lock)
    batch_requests.wake(db)
    for batch_id in batches.take_due(db, RESEND_AFTER):
        if not send("batch", NETWORK, batch=str(batch_id)):
            break

"""Queue an ended run again, from its checkpoint."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from ledger import runs
from ledger.database import Transaction
from nightdesk.service.checkpoints import revised
from nightdesk.service.foreground import Desk
from queue_specs.errors import InputError
from scheduler.export import export

RESUMABLE = ("failed", "partial", "cancelled")


def reopen(desk: Desk, run_id: UUID, fields: Mapping[str, Any]) -> UUID:
    """Returns the run to watch: this one, or an open run of the same plan. One that is still open is left as it is."""
    export(desk.db, desk.workspace, run_id)  # what it delivered belongs in its history

    def under_lock(tx: Transaction) -> UUID:
        tx.lock("slugs")
        run = runs.lock(tx, run_id)
        if not run.finished_at:
            return run_id
        if run.status not in RESUMABLE:
            raise InputError(f"{run.slug} ended as {run.status}, so there is nothing to resume. Run its plan again.")
        if twin := runs.open_twin(tx, run_id):
            return twin
        runs.reopen(tx, run, revised(runs.checkpoint_of(tx, run_id), fields))
        return run_id

    return desk.db.transact(under_lock)

"""One round of the scheduler's work, for every run or for one command's own."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from ledger import batches, nights, reports, runs, watch
from ledger.database import Database, DatabaseDownError
from queue_specs.errors import PlanError
from scheduler.admission import Admission
from scheduler.batching import tend_batches
from scheduler.documents import load_documents
from scheduler.export import export
from scheduler.recovery import Recovery
from scheduler.settings import SchedulerSettings
from scheduler.waking import Waking
from scheduler.workspace import Workspace
from worker.tasks import flow
from worker.tasks.stage import LockedRun, StageError

log = logging.getLogger(__name__)
TICK = 0.5
INDEX_EVERY = 15


@contextmanager
def _logging_failure_to(deed: str) -> Iterator[None]:
    """A scheduler that died of one run's fault would meet it again on each start, and no other run would move."""
    try:
        yield
    except DatabaseDownError:
        raise
    except Exception:
        log.exception("could not %s", deed)


class Rounds:
    """Any number of these may work on one ledger at once."""

    def __init__(self, db: Database, workspace: Workspace, only: runs.Only = None) -> None:
        self.db, self.workspace, self.only = db, workspace, only
        self.settings = SchedulerSettings.load()
        self._recovery = Recovery(db, self.settings.straggler_wait)
        self._admission, self._waking = Admission(db), Waking(db)
        self.has_news = True
        """Whether the digest is out of date. At the start it may be, since a crash can fall just after an export."""
        self._swept_at, self._indexed_at = 0.0, time.monotonic()
        self._listener: psycopg.Connection[Any] | None = None

    def run(self, *, more_coming: bool = False) -> int:
        """Returns how many runs are not yet exported, leaving out those that wait for the next night.

        With `more_coming`, plans are about to be queued, and the digest waits as it does for open runs.
        """
        admitted, holds_changed = self._admission.admit(self.only, self.settings.max_active)
        self.has_news |= holds_changed
        for run_id in admitted:
            with _logging_failure_to(f"start run {run_id}"):
                flow.start(self.db, run_id, self._prepare)
        for run_id in reports.to_export(self.db, self.only):
            with _logging_failure_to(f"export run {run_id}"):
                export(self.db, self.workspace, run_id)
            self.has_news = True
        unfinished = watch.unfinished(self.db, self.only)
        if self.has_news and (not (unfinished or more_coming) or time.monotonic() - self._indexed_at > INDEX_EVERY):
            with _logging_failure_to("write the digest"):
                from scheduler.digest import write_index  # late: a run starts without SQLAlchemy

                write_index(self.db, self.workspace)
            self.has_news, self._indexed_at = False, time.monotonic()
        if time.monotonic() - self._swept_at >= TICK:
            self._swept_at = time.monotonic()
            with _logging_failure_to("tend the batches"):
                tend_batches(self.db)
            self.has_news |= self._waking.tell(self.only)
            if unfinished:
                self._waking.wake(self.only)
                self._recovery.sweep(self.only)
        return unfinished or batches.to_cancel(self.db, self.only)

    def wait(self) -> None:
        """Until a run is queued or ends, or for one tick."""
        try:
            if self._listener is None:
                self._listener = self.db.connect()
                self._listener.execute(f"LISTEN {runs.CHANNEL}")
            list(self._listener.notifies(timeout=TICK, stop_after=1))
        except psycopg.Error:
            self.close()
            time.sleep(TICK)

    def close(self) -> None:
        if self._listener:
            with suppress(psycopg.Error):
                self._listener.close()
        self._listener = None

    def _prepare(self, locked: LockedRun) -> None:
        nights.set_terms(locked.tx, locked.run.id, self._admission.terms)
        if locked.run.stop_reason:
            return
        try:
            load_documents(locked, self.workspace)
        except PlanError as error:
            if not any(source.snapshot for source in locked.dossier.sources):
                raise StageError(str(error)) from None
            locked.dossier.warn(f"The resumed run went on with what it had read: {error}")

"""Push the runs that need it: wake the parked, leave stragglers behind, and re-issue the lost."""

import logging
import time
from dataclasses import dataclass, field
from datetime import datetime

from ledger import watch, workers
from ledger.database import Database
from ledger.runs import Only
from worker.tasks import flow
from worker.tasks.app import send
from worker.tasks.logs import log_context
from worker.tasks.settings import QUEUES

log = logging.getLogger(__name__)
PROBE_EVERY = 1.0
RESEND_AFTER = 4.0
"""An unanswered probe may have been lost with the broker's data."""


@dataclass
class Recovery:
    db: Database
    straggler_wait: float
    _probes: dict[str, tuple[float, datetime]] = field(default_factory=dict)
    _drained: datetime | None = None

    def sweep(self, only: Only) -> None:
        """It goes by the probes that the last sweep saw, so that a message just ahead of one has been claimed."""
        drained, self._drained = self._drained, self._probe()
        for row in watch.needing_a_push(self.db, only, drained, self.straggler_wait):
            why = {"due": "", "lost": "recovered", "stragglers": "left stragglers"}[row.need]
            with log_context(run=str(row.id), slug=row.slug, stage=row.stage):
                if row.need == "lost":
                    log.info("its messages or its worker were lost; sending the step again")
                flow.issue(self.db, row.id, row.epoch, why=why, leave_stragglers=row.need == "stragglers")

    def _probe(self) -> datetime | None:
        """Send probes, and return the time up to which every queue has passed them on.

        What comes through a queue behind a run's messages tells a lost run from one that is merely waiting.
        """
        answered = workers.probes(self.db)
        for queue in QUEUES:
            if last := self._probes.get(queue):
                came_through = queue in answered and answered[queue].sent_at >= last[1]
                if time.monotonic() - last[0] < (PROBE_EVERY if came_through else RESEND_AFTER):
                    continue
            sent_at = watch.clock(self.db)
            self._probes[queue] = time.monotonic(), sent_at
            if not send("probe", queue, queue=queue, sent_at=sent_at.isoformat()):
                break
        return min(answered[queue].sent_at for queue in QUEUES) if set(QUEUES) <= set(answered) else None

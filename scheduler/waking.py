"""Wake the units that wait for a service or for a model's free slot, and say what is awaited."""

import logging
from dataclasses import dataclass, field
from datetime import datetime

from ledger import model_slots, outages, watch
from ledger.database import Database
from ledger.outages import Awaited
from ledger.runs import Only
from worker.models.chat.concurrency import Concurrency
from worker.tasks.budget import LedgerNotes

log = logging.getLogger(__name__)


@dataclass
class Waking:
    db: Database
    _said: dict[str, Awaited] = field(default_factory=dict)
    _watching_since: datetime | None = None

    def wake(self, only: Only) -> None:
        outages.wake(self.db, only)
        for pool in model_slots.awaited(self.db, only):
            limit = Concurrency(pool, LedgerNotes(self.db)).limit()
            model_slots.wake(self.db, only, pool, limit - model_slots.taken(self.db, pool))

    def tell(self, only: Only) -> bool:
        """Log each outage and each refusal once. Returns whether one has begun or ended."""
        self._watching_since = self._watching_since or watch.clock(self.db)
        if current := {outage.service: outage for outage in outages.current(self.db)}:
            outages.forget_old(self.db)
        ended = [said for service, said in self._said.items() if not _is_same(said, current.get(service))]
        for outage in ended:
            del self._said[outage.service]
            if not outage.refused:
                log.info("No longer waiting for %s.", outage.name)
        begun = [each for each in current.values() if each.service not in self._said and self._concerns(each, only)]
        for outage in begun:
            self._said[outage.service] = outage
            log.log(logging.ERROR if outage.refused else logging.WARNING, "%s", outage.sentence)
        return bool(begun or ended)

    def _concerns(self, outage: Awaited, only: Only) -> bool:
        if outage.refused:
            return self._watching_since is not None and outage.failed_at >= self._watching_since
        return any(only is None or run_id in only for run_id in outage.runs)


def _is_same(said: Awaited, outage: Awaited | None) -> bool:
    return outage is not None and outage.since == said.since

"""Outages, as a unit of work meets them: in the ledger."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from ledger import outages
from ledger.database import Database
from ledger.records.outages import Outage, Trouble
from ledger.units import Claim
from worker.calls.outages import AwayError, OutageSettings
from worker.calls.waiting import Wait


@dataclass(frozen=True)
class LedgerOutages:
    db: Database
    claim: Claim
    settings: OutageSettings

    def enter(self, service: str) -> bool:
        if not (known := outages.get(self.db, [service])):
            return False
        outage = known[0]
        began, at_once, now = outages.sitting(self.db, self.claim.run.id)
        if outage.refused:  # someone who starts a run by hand may just have added credit
            is_due = now >= outage.probe_at or (at_once and began > outage.failed_at)
        else:
            is_due = outage.may_be_probed(now, self._deadline(outage, began, at_once))
        if is_due and outages.take_probe(self.db, outage, self.claim.id):
            return True
        if is_due and outage.refused:  # going on without it would be a loss if the probe succeeds
            raise Wait(1, f"another task, which is trying {outage.name} again")
        raise AwayError(outage)

    def report(self, trouble: Trouble) -> None:
        self.db.transact(lambda tx: outages.record(tx, trouble))

    def end(self, service: str) -> None:
        outages.end(self.db, service)

    def wait_for(self, services: Collection[str]) -> None:
        """The unit parks until its deadline. The scheduler wakes it sooner: to probe, or when a service is back."""
        away = [outage for outage in outages.get(self.db, services) if not outage.refused]
        if len(away) < len(set(services)):
            raise Wait(0, "a service that has just come back", services)
        began, at_once, now = outages.sitting(self.db, self.claim.run.id)
        deadlines = [(outage, self._deadline(outage, began, at_once)) for outage in away]
        if awaited := [(outage, deadline) for outage, deadline in deadlines if not outage.outlasts(deadline)]:
            seconds = (min(deadline for _, deadline in awaited) - now).total_seconds()
            names = " or ".join(outage.name for outage, _ in awaited)
            raise Wait(max(1, seconds), names, [outage.service for outage, _ in awaited])

    def _deadline(self, outage: Outage, began: datetime, at_once: bool) -> datetime:
        return max(outage.since, began) + self.settings.wait(foreground=at_once)

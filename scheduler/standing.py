"""Queue the standing plans that are due. A plan's run and its next time are written in one transaction."""

import logging
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from ledger import runs, standing
from ledger.database import Database, Row, Transaction, may_pass
from queue_specs.errors import InputError
from queue_specs.plan import Plan
from scheduler import submissions
from scheduler.clock import operator_zone
from scheduler.slots import in_new_zone, next_slot
from scheduler.workspace import Workspace

log = logging.getLogger(__name__)
MOST_AT_ONCE = 100
"""A thousand plans that are due together must not keep the scheduler from its other work."""


@dataclass
class Timetable:
    """Any number of these may work on one ledger at once."""

    db: Database
    workspace: Workspace
    _complaint: str = ""

    def queue_due(self, now: datetime) -> bool:
        """Returns whether it had anything to do, in which case there may be more."""
        if not standing.any_exist(self.db):
            return False
        zone = self._zone()
        slugs = standing.to_look_at(self.db, now, zone.key if zone else None)
        for slug in slugs[:MOST_AT_ONCE]:
            self.db.transact(partial(self._look_at, slug, now, zone))
        return bool(slugs)

    def _zone(self) -> ZoneInfo | None:
        try:
            return operator_zone()
        except InputError as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                log.warning("%s Until then, standing plans keep their time zone.", error)
            return None

    def _look_at(self, slug: str, now: datetime, zone: ZoneInfo | None, tx: Transaction) -> None:
        if not (row := standing.lock(tx, slug)):
            return
        line, slot, before = row.plan["schedule"], row.next_at, _known_zone(row.timezone)
        zone = zone or before or ZoneInfo("UTC")
        if before and before.key != zone.key:
            slot = in_new_zone(line, slot, before, zone, now)
        if slot <= now:
            slot = next_slot(line, now, zone)
            if not row.paused:
                self._fire(tx, row)
        standing.move(tx, slug, zone.key, slot)

    def _fire(self, tx: Transaction, row: Row) -> None:
        if open_run := standing.open_run(tx, row.slug):
            runs.note(tx, open_run, "slot skipped", "its schedule came due while this run was open")
            log.info("%s is due, but its earlier run is still open; this slot is skipped", row.slug)
            return
        try:
            with tx.savepoint():
                self._queue(tx, row)
        except InputError as error:
            cause = str(error)
        except Exception as error:  # one plan's fault must not stop the scheduler on each start
            if may_pass(error):
                raise
            log.exception("%s could not be queued", row.slug)
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".") + "."
        else:
            standing.set_error(tx, row.slug, "")
            log.info("%s is queued by its schedule", row.slug)
            return
        problem = f"The standing plan “{row.slug}” did not run: {cause} It is tried again at its next slot."
        standing.set_error(tx, row.slug, problem)
        log.warning("%s", problem)

    def _queue(self, tx: Transaction, row: Row) -> None:
        plan = Plan.model_validate(row.plan | {"created_at": None})
        start = submissions.accept(plan, row.name, self.workspace, confined=True).start
        start.dossier.slug = row.slug
        if start.dossier.setup.engine != "model" and standing.last_engine(tx, row.slug, row.intake_id) == "model":
            start.dossier.warn("The earlier run used a model, but none is configured now, so this one used none.")
        runs.create(tx, start, name=row.name, origin="schedule", intake_id=row.intake_id)


def _known_zone(name: str) -> ZoneInfo | None:
    """A ledger may have been restored on a machine that knows fewer names."""
    try:
        return ZoneInfo(name)
    except KeyError:
        return None

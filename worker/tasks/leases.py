"""One thread for each process renews the leases of all that the process is doing, each until its deadline."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ledger import shared_calls, units, workers
from ledger.database import Database, DatabaseDownError

log = logging.getLogger(__name__)
RENEW_EVERY = workers.LEASE.total_seconds() / 5
OVERRUN_WEIGHT = 2
"""A hang costs a whole deadline, so it gets fewer tries than an error."""


@dataclass
class Holding:
    claim: units.Claim
    seconds: float
    since: float = field(default_factory=time.monotonic)
    calls: set[str] = field(default_factory=set)


class Leases:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._holdings: dict[str, Holding] = {}
        threading.Thread(target=self._renew_for_ever, name="leases", daemon=True).start()

    @contextmanager
    def hold(self, claim: units.Claim, seconds: float) -> Iterator[Holding]:
        holding = self._holdings[claim.holder] = Holding(claim, seconds)
        try:
            yield holding
        finally:
            self._holdings.pop(claim.holder, None)

    def _renew_for_ever(self) -> None:
        while True:
            time.sleep(RENEW_EVERY)
            try:
                self._renew()
            except DatabaseDownError:
                continue
            except Exception:
                log.exception("could not renew leases")

    def _renew(self) -> None:
        for holding in list(self._holdings.values()):
            if time.monotonic() - holding.since > holding.seconds:
                claim = holding.claim
                units.fail(self._db, claim.id, claim.holder, overran(holding.seconds), weight=OVERRUN_WEIGHT)
                self._holdings.pop(claim.holder, None)
        if holdings := list(self._holdings.values()):
            units.renew(self._db, [holding.claim for holding in holdings])
        if keys := [key for holding in holdings for key in tuple(holding.calls)]:
            shared_calls.renew(self._db, keys, [holding.claim.holder for holding in holdings])


def overran(seconds: float) -> str:
    return f"it did not finish within {seconds:.0f} s"

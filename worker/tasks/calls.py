"""Shared calls, as a unit of work makes them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from ledger import shared_calls
from ledger.database import Database
from ledger.records.base import fingerprint
from queue_specs.plan import Plan
from worker.calls.shared import Json
from worker.calls.waiting import LONGEST_SLEEP, Wait
from worker.models.chat.client import KIND as MODEL
from worker.tasks.leases import Holding


@dataclass(frozen=True)
class LedgerCalls:
    db: Database
    holding: Holding

    def once(
        self, kind: str, request: Json, make: Callable[[], Json], *, max_age: float | None = None
    ) -> tuple[Json, bool]:
        """Whatever was recorded since the run began is fresh for it, so a retry or a resume never pays twice."""
        key, claim = fingerprint([kind, request]), self.holding.claim
        age = _max_age(claim.run.plan, kind) if max_age is None else max_age
        give_up, pause = time.monotonic() + LONGEST_SLEEP, 0.05
        while not (reply := shared_calls.claim(self.db, key, kind, claim.holder, age, claim.run.started_at)):
            if time.monotonic() > give_up:
                raise Wait(1, f"the same {kind} call, made for another task")
            time.sleep(pause)
            pause = min(pause * 2, 0.4)
        if reply is not True:
            return reply["value"], True
        self.holding.calls.add(key)
        try:
            made = make()
        except BaseException:
            shared_calls.release(self.db, key, claim.holder)
            raise
        else:
            shared_calls.finish(self.db, key, kind, claim.holder, {"value": made})
            return made, False
        finally:
            self.holding.calls.discard(key)


def _max_age(plan: Plan, kind: str) -> float:
    """A standing question must see the web as it is now, while a model's reply to the same words does not age."""
    if not plan.schedule:
        return plan.max_age
    return math.inf if kind == MODEL else 0

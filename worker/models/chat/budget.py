"""How a plan's limits are shared out, and the rule that admits a call."""

import threading
import time
from collections.abc import Collection
from typing import Protocol

from ledger.records.lifecycle import HALTS, StopReason
from ledger.records.night import Account, NightTerms, Spend
from ledger.records.usage import BATCH_API, ModelCall, Usage
from queue_specs.plan import Plan
from worker.calls.waiting import Wait
from worker.models.chat.errors import LimitError

RESERVE = 0.45
"""Of the token and cost limits: only writing and review may use it."""
CLOSING = ("writing", "review")
QUICK_PROMPT_TOKENS = 8000
AT_RISK = 0.25
"""Of what is left under the cap, the most that open calls may hold together: a crash writes all of them off."""


class Budget(Protocol):
    def seconds(self, share: float) -> float:
        """How long a call may take, given this share of the time that the plan has left."""
        ...

    def reserve(self, call: ModelCall) -> ModelCall | None:
        """Record the call if `admit` allows it. If the run has already ended this call, return that record instead."""
        ...

    def settle(self, call: ModelCall) -> None: ...

    def release(self, key: str) -> None:
        """Give back a reservation that was not used."""
        ...

    def write_off(self, key: str) -> None:
        """No reply came, but the server may have billed all that was reserved."""
        ...

    def stop(self, reason: StopReason) -> None:
        """Have the run wrap up."""
        ...


def admit(
    plan: Plan, stopped: StopReason | None, others: Collection[ModelCall], call: ModelCall, lost_cost: float
) -> None:
    """Raises `LimitError` if the run cannot afford the call, or `Wait` if it may once its open calls have ended.

    `lost_cost` is what calls that got no reply may have cost.
    """
    if stopped and (stopped in HALTS or call.purpose not in CLOSING):
        raise LimitError("the run was stopping", stopped)
    if over := _overrun(plan, [each for each in others if each.status != "reserved"], call, lost_cost):
        raise over
    if _overrun(plan, others, call, lost_cost):
        if any(each.batched and each.status == "reserved" for each in others):
            raise wait_for_batch()
        raise Wait(1, "the run's other model calls, which hold the rest of its budget")


def admit_tonight(terms: NightTerms, account: Account, call: ModelCall) -> None:
    """As `admit`, for the night's cap. Open calls count at their worst case, so that the cap is never passed."""
    most = Spend(call.most_tokens, call.most_cost)
    firm = account.spent + most
    if not firm.fits(terms):
        raise LimitError("the night's cap left no room for more calls", "night_cap")
    fits = (firm + account.direct + account.batched).fits(terms)
    at_risk = account.direct + most if account.direct.tokens and not call.batched else Spend()
    if not (fits and (account.spent + at_risk * (1 / AT_RISK)).fits(terms)):
        seconds = 15 if account.batched.tokens and not fits else 1
        raise Wait(seconds, "other model calls, which hold the rest of the night's cap")


def wait_for_batch() -> Wait:
    """The scheduler wakes the unit once its run has no open request; the time is only a safeguard."""
    return Wait(3600, BATCH_API)


def _overrun(plan: Plan, others: Collection[ModelCall], call: ModelCall, lost_cost: float) -> LimitError | None:
    total, share = Usage.of([*others, call]), 1 if call.purpose in CLOSING or plan.rows else 1 - RESERVE
    if total.tokens > share * plan.token_limit:
        return LimitError(f"the token limit of {plan.token_limit:,} left no room for more calls", "token_limit")
    if plan.cost_limit is not None and call.cost and total.cost + lost_cost > share * plan.cost_limit:
        return LimitError(f"the cost limit of ${plan.cost_limit:g} left no room for more calls", "cost_limit")
    if plan.scope == "quick" and not plan.rows and total.prompt_tokens > QUICK_PROMPT_TOKENS:
        return LimitError(f"a quick plan uses at most {QUICK_PROMPT_TOKENS:,} prompt tokens", None)
    return None


class MemoryBudget:
    """For an engine that is used alone. Its time runs from when it is made."""

    def __init__(self, plan: Plan) -> None:
        self.calls: dict[str, ModelCall] = {}
        self.lost_cost = 0.0
        self.stop_reason: StopReason | None = None
        self._plan, self._deadline, self._lock = plan, time.monotonic() + plan.time_limit, threading.Lock()

    def seconds(self, share: float) -> float:
        return share * (self._deadline - time.monotonic())

    def reserve(self, call: ModelCall) -> ModelCall | None:
        with self._lock:
            if (earlier := self.calls.get(call.key)) and earlier.status != "reserved":
                return earlier
            others = [each for each in self.calls.values() if each is not earlier]
            admit(self._plan, self.stop_reason, others, call, self.lost_cost)
            self.calls[call.key] = call
            return None

    def settle(self, call: ModelCall) -> None:
        with self._lock:
            self.calls[call.key] = call

    def release(self, key: str) -> None:
        with self._lock:
            self.calls.pop(key, None)

    def write_off(self, key: str) -> None:
        with self._lock:
            self.lost_cost += self.calls.pop(key).most_cost

    def stop(self, reason: StopReason) -> None:
        self.stop_reason = self.stop_reason or reason

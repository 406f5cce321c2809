"""How many calls may be open at one model at once. All workers share the limit, and it finds its own level.

A call that was one of `n` and took `t` seconds shows that the server gets through at least `n / t` calls a second.
So that many times a tolerable wait is safe, whether the server works on all of them together or on one at a time.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from ledger.records.usage import MODEL_SLOT
from worker.calls.waiting import Wait
from worker.models.chat.notes import DAY, Notes

FIRST, MOST = 2, 1024
CEILING_DOUBLES, CEILING_LASTS = 15, 150
"""Seconds. After a refusal the limit rises only by the clock, since quick replies do not show that it will be let."""


def wait_for_slot(pool: str) -> Wait:
    """The scheduler wakes the unit when one is free; the time is only a safeguard."""
    return Wait(600, MODEL_SLOT, [pool])


class Slots(Protocol):
    def hold(self, pool: str, limit: int) -> AbstractContextManager[int]:
        """Gives how many are taken, with this one. Raises `Wait` if none is free."""
        ...

    def taken(self, pool: str) -> int: ...


class OneCaller:
    """For a model that is used alone, one call after another."""

    @contextmanager
    def hold(self, pool: str, limit: int) -> Iterator[int]:
        yield 1

    def taken(self, pool: str) -> int:
        return 1


class Concurrency:
    def __init__(self, pool: str, notes: Notes) -> None:
        self.pool, self._notes = pool, notes
        self._level, self._ceiling = f"level of {pool}", f"ceiling of {pool}"

    def limit(self) -> int:
        notes = self._notes.read([self._level, self._ceiling])
        limit: float = notes.get(self._level, [FIRST])[0]
        if self._ceiling in notes:
            most, set_at = notes[self._ceiling]
            limit = min(limit, most * 2 ** (min(max(0, time.time() - set_at), CEILING_LASTS) / CEILING_DOUBLES))
        return int(limit)

    def answered(self, crowd: int, seconds: float, timeout: float) -> None:
        """`crowd` calls were open, this one included, when it was sent."""
        limit, fastest = known = self._read_level(seconds)
        fastest = min(fastest, seconds)
        tolerable = min(max(2 * fastest, timeout / 8), timeout / 2)
        if seconds > max(2 * fastest, timeout / 2):  # it stood in a queue, and came near the timeout
            limit = min(limit, max(1, int(crowd * timeout / 2 / seconds)))
        else:
            limit = max(limit, min(MOST, round(crowd * tolerable / seconds)))
        if (limit, fastest) != known or limit == FIRST:
            self._notes.write(self._level, [limit, fastest], DAY)

    def timed_out(self, crowd: int, seconds: float) -> None:
        limit, fastest = self._read_level(seconds)
        self._notes.write(self._level, [min(limit, max(1, crowd // 2)), fastest], DAY)

    def refused(self, crowd: int) -> None:
        self._notes.write(self._ceiling, [min(self.limit(), max(1, crowd - 1)), time.time()], CEILING_LASTS)

    def _read_level(self, seconds: float) -> tuple[int, float]:
        """The limit, and the time of the fastest reply."""
        limit, fastest = self._notes.read([self._level]).get(self._level, (FIRST, seconds))
        return limit, fastest

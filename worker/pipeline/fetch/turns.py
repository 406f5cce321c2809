"""Waiting for a turn at a host or a search service, without waiting for ever."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from worker.calls.pace import Pace, await_turn
from worker.calls.waiting import LONGEST_SLEEP, Wait

T = TypeVar("T")
LONGEST_BACKOFF = 30.0
PAUSES, PAUSES_REMEMBERED = 3, 900


class PausedError(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it asked for a pause that lasts another {seconds:.0f} s")
        self.seconds = seconds


@dataclass(frozen=True)
class Turns:
    """One unit's turns. The ordinary pace is always waited for, since it moves; a server's pauses may never end."""

    pace: Pace
    waits: int = 0
    """How often the unit has parked."""
    longest_pause: float = 120

    def take(self, key: str, interval: float) -> None:
        if not (wait := self.pace.take(key, interval)):
            return
        if wait > interval + LONGEST_SLEEP and (wait > self.longest_pause or self._has_had_enough(key)):
            raise PausedError(wait)
        try:
            await_turn(self.pace, key, interval)
        except Wait as parking:
            if parking.seconds > max(interval + LONGEST_SLEEP, self.longest_pause):  # asked for while it stood in line
                raise PausedError(parking.seconds) from None
            # In a long line, units come back less and less often, or they would fill every thread.
            backoff = random.uniform(0.5, 1) * min(2 * interval * self.waits, LONGEST_BACKOFF)
            raise Wait(max(parking.seconds, backoff), parking.reason) from None

    def take_next(self, key: str, interval: float) -> None:
        """Go before those who wait. For the middle of a redirect chain, which parking would start all over."""
        wait = self.pace.take(key, interval)
        if wait > interval + LONGEST_SLEEP:
            self.take(key, interval)
        elif wait:
            self.pace.hold(key, wait + interval)
            time.sleep(wait)

    def pause(self, key: str, interval: float, seconds: float) -> None:
        """As the server asked. A long pause leaves a mark, by which all workers can count them."""
        if seconds > interval + LONGEST_SLEEP >= self.pace.take(key, 0):
            for number in range(1, PAUSES + 1):
                if not self.pace.take(f"{key}:pause:{number}", PAUSES_REMEMBERED):
                    break
        self.pace.hold(key, seconds)

    def _has_had_enough(self, key: str) -> bool:
        return self.waits >= PAUSES - 1 and bool(self.pace.take(f"{key}:pause:{PAUSES}", 0))


def without_parking(work: Callable[[int], T], deadline: float) -> T:
    """For use outside a worker: sleep where a unit would park. `work` is told how often that has happened."""
    waits = 0
    while True:
        try:
            return work(waits)
        except Wait as wait:
            if time.monotonic() + wait.seconds > deadline:
                raise PausedError(wait.seconds) from None
            time.sleep(wait.seconds)
            waits += 1

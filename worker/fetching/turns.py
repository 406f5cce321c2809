"""Waiting for a turn at a host or a search service, without waiting for ever."""

import time
from collections.abc import Callable
from typing import TypeVar

from worker.services import LONGEST_SLEEP, Pace, Wait, await_turn

T = TypeVar("T")
LONGEST_PAUSE = 120.0
PARKINGS = 4


class PausedError(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it asked for a pause that lasts another {seconds:.0f} s")


def patience(waits: int) -> float:
    """The longest Retry-After that a unit sits out, given how often it has parked."""
    return LONGEST_PAUSE if waits < PARKINGS else 0


def take_turn(pace: Pace, key: str, interval: float, longest_pause: float) -> None:
    """The ordinary pace is always waited for, since it moves; a pause that the server asked for may not end."""
    if wait := pace.take(key, interval):
        if wait > max(longest_pause, 2 * interval + LONGEST_SLEEP):
            raise PausedError(wait)
        await_turn(pace, key, interval)


def take_next_turn(pace: Pace, key: str, interval: float, longest_pause: float) -> None:
    """Go before those who wait. For the middle of a redirect chain, which parking would start all over."""
    wait = pace.take(key, interval)
    if wait > interval + LONGEST_SLEEP:
        take_turn(pace, key, interval, longest_pause)
    elif wait:
        pace.hold(key, wait + interval)
        time.sleep(wait)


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

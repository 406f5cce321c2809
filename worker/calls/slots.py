"""Limits of the form "so many at once" and "so many a minute", shared by all workers."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from worker.calls.pace import Pace
from worker.calls.waiting import LONGEST_SLEEP, Wait

MINUTE = 61.0
"""With a second to spare, since the server counts a request when it arrives."""


@contextmanager
def connection(pace: Pace, key: str, most: int, *, lease: float) -> Iterator[None]:
    """Hold one of `most` connections, or raise `Wait`. That of a worker that dies comes free after `lease` seconds."""
    give_up, pause = time.monotonic() + LONGEST_SLEEP, 0.05
    while not (slot := _take_slot(pace, f"{key}:connection", most, lease)[0]):
        if time.monotonic() > give_up:
            raise Wait(random.uniform(1, 3) * LONGEST_SLEEP, f"a free connection to {key}")
        time.sleep(pause)
        pause = min(pause * 2, 0.5)
    try:
        yield
    finally:
        pace.release(slot)


def count_request(pace: Pace, key: str, most: int) -> None:
    """Raises `Wait` if `most` requests were made in the last minute."""
    slot, wait = _take_slot(pace, f"{key}:minute", most, MINUTE)
    if not slot:
        raise Wait(wait + random.uniform(0, 1), f"its turn at {key}, which allows {most} requests a minute")


def _take_slot(pace: Pace, key: str, count: int, seconds: float) -> tuple[str | None, float]:
    """The slot that was taken; or None, and the seconds until the first may come free."""
    soonest = seconds
    for number in range(count):
        if not (wait := pace.take(slot := f"{key}:{number}", seconds)):
            return slot, 0
        soonest = min(soonest, wait)
    return None, soonest

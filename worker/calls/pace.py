"""Turns at a host or a service, so that all workers together keep to its limits."""

import random
import threading
import time
from typing import Protocol

from worker.calls.waiting import LONGEST_SLEEP, Wait


class Pace(Protocol):
    def take(self, key: str, interval: float) -> float:
        """Take the turn and return 0, or return the seconds until it may come free."""
        ...

    def hold(self, key: str, seconds: float) -> None:
        """Give nobody the turn for `seconds`, as after a Retry-After."""
        ...

    def release(self, key: str) -> None:
        """Give back a turn before its time is up."""
        ...


def await_turn(pace: Pace, key: str, interval: float) -> None:
    """Sleep through a short wait; raise `Wait` for a long one."""
    give_up = time.monotonic() + LONGEST_SLEEP
    while wait := pace.take(key, interval):
        if time.monotonic() + wait > give_up:
            raise Wait(wait, f"its turn at {key}")
        time.sleep(wait + random.uniform(0, 0.02))


class MemoryPace:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, key: str, interval: float) -> float:
        with self._lock:
            wait = max(0.0, self._free_at.get(key, 0) - time.monotonic())
            if not wait:
                self._free_at[key] = time.monotonic() + interval
            return wait

    def hold(self, key: str, seconds: float) -> None:
        with self._lock:
            self._free_at[key] = max(self._free_at.get(key, 0), time.monotonic() + seconds)

    def release(self, key: str) -> None:
        with self._lock:
            self._free_at.pop(key, None)

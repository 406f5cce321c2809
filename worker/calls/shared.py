"""What a stage needs from outside, as protocols, with versions for a stage that is used alone."""

import random
import threading
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
Json = dict[str, Any]
LONGEST_SLEEP = 3.0


class Wait(BaseException):
    """The work cannot go on for `seconds`. A worker parks the unit and frees its thread.

    Like a cancellation it is no `Exception`, so that a handler for failures never swallows it.
    """

    def __init__(self, seconds: float, reason: str) -> None:
        super().__init__(reason)
        self.seconds, self.reason = seconds, reason


class Calls(Protocol):
    def once(
        self, kind: str, request: Json, make: Callable[[], Json], *, max_age: float | None = None
    ) -> tuple[Json, bool]:
        """The reply to `request`, and whether it was reused. Of all who want it, one calls `make`.

        If `make` raises, nothing is kept. Without `max_age`, the plan's holds.
        """
        ...


class Memory(Protocol):
    """The model's answers, item by item, over all the runs of a standing question.

    A prompt mixes many pages, so that its shared call is of no use once one of them has changed.
    """

    @property
    def run(self) -> str:
        """Tells this run from the others."""
        ...

    def recall(self, keys: Collection[str]) -> dict[str, Json]: ...

    def keep(self, values: Mapping[str, Json]) -> None:
        """The first value of a key stays."""
        ...


class Pace(Protocol):
    def take(self, key: str, interval: float) -> float:
        """Take the turn and return 0, or return the seconds until it may come free."""
        ...

    def hold(self, key: str, seconds: float) -> None:
        """Give nobody the turn for `seconds`, as after a Retry-After."""
        ...


def await_turn(pace: Pace, key: str, interval: float) -> None:
    """Sleep through a short wait; raise `Wait` for a long one."""
    give_up = time.monotonic() + LONGEST_SLEEP
    while wait := pace.take(key, interval):
        if time.monotonic() + wait > give_up:
            raise Wait(wait, f"its turn at {key}")
        time.sleep(wait + random.uniform(0, 0.02))


class MemoryCalls:
    def __init__(self) -> None:
        self._replies: dict[str, Json] = {}

    def once(
        self, kind: str, request: Json, make: Callable[[], Json], *, max_age: float | None = None
    ) -> tuple[Json, bool]:
        key = repr((kind, request))
        if key in self._replies and max_age != 0:
            return self._replies[key], True
        self._replies[key] = make()
        return self._replies[key], False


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


def sleep_through_waits(work: Callable[[], T]) -> T:
    """For a stage used alone, where there is no unit to park."""
    while True:
        try:
            return work()
        except Wait as wait:
            time.sleep(wait.seconds)

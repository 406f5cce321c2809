"""Work that cannot go on yet."""

import time
from collections.abc import Callable, Collection
from typing import TypeVar

T = TypeVar("T")
LONGEST_SLEEP = 3.0


class Wait(BaseException):
    """The work cannot go on for `seconds`. A worker parks the unit and frees its thread.

    Like a cancellation it is no `Exception`, so that a handler for failures never swallows it.
    """

    def __init__(self, seconds: float, reason: str, awaits: Collection[str] = ()) -> None:
        """`awaits` names what the scheduler wakes the unit for, if that comes sooner."""
        super().__init__(reason)
        self.seconds, self.reason, self.awaits = seconds, reason, awaits


def sleep_through_waits(work: Callable[[], T]) -> T:
    """For a stage used alone, where there is no unit to park."""
    while True:
        try:
            return work()
        except Wait as wait:
            time.sleep(wait.seconds)

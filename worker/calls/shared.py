"""Calls that are made once, however many runs want them."""

from collections.abc import Callable
from typing import Any, Protocol

Json = dict[str, Any]


class Calls(Protocol):
    def once(
        self, kind: str, request: Json, make: Callable[[], Json], *, max_age: float | None = None
    ) -> tuple[Json, bool]:
        """The reply to `request`, and whether it was reused. Of all who want it, one calls `make`.

        If `make` raises, nothing is kept. Without `max_age`, the plan's holds.
        """
        ...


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

"""What workers learn about a model server, each note for a time."""

import time
from collections.abc import Collection
from typing import Any, Protocol

DAY = 86_400


class Notes(Protocol):
    def read(self, keys: Collection[str]) -> dict[str, Any]: ...

    def write(self, key: str, value: Any, seconds: float) -> None: ...


class MemoryNotes:
    def __init__(self) -> None:
        self._notes: dict[str, tuple[Any, float]] = {}

    def read(self, keys: Collection[str]) -> dict[str, Any]:
        now = time.monotonic()
        return {key: self._notes[key][0] for key in keys if key in self._notes and self._notes[key][1] > now}

    def write(self, key: str, value: Any, seconds: float) -> None:
        self._notes[key] = value, time.monotonic() + seconds

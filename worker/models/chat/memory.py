"""What a standing question remembers of its model's answers."""

from collections.abc import Collection, Mapping
from typing import Protocol

from worker.calls.shared import Json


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

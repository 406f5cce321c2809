"""What a stage of a run is: how it fans out into units, what a unit does, and how the results are gathered."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ledger import runs
from ledger.database import Database, Transaction
from ledger.records.dossier import Dossier
from ledger.records.lifecycle import StopReason
from ledger.runs import Run
from ledger.units import NewUnit
from worker.calls.outages import MemoryOutages, Outages
from worker.calls.pace import Pace
from worker.calls.shared import Calls, Json
from worker.models.chat.client import Outcome
from worker.models.chat.concurrency import OneCaller, Slots
from worker.tasks.settings import NETWORK

RESEARCH_SHARE = 0.9
"""Of the time limit; the rest is kept for writing."""


@dataclass
class Job:
    """All that one unit may use. It holds no connection: `db` takes one for each statement."""

    db: Database
    calls: Calls
    pace: Pace
    run: Run
    input: Json
    deadline: float
    """By `time.monotonic`: when calls to the outside must have ended, within the plan's time limit."""
    waits: int = 0
    """How often this unit has parked, for whatever reason."""
    awaited: Collection[str] = ()
    """The services that it was last parked for."""
    outages: Outages = field(default_factory=MemoryOutages)
    slots: Slots = field(default_factory=OneCaller)
    warnings: list[str] = field(default_factory=list)
    model_outcomes: set[Outcome] = field(default_factory=set)
    outage: bool = False
    """Set it on going without a service that is away, so that the run can be resumed."""
    stop_reason: StopReason | None = None
    """Set it to have the run wrap up, as when its budget is spent."""

    def warn(self, warning: str) -> None:
        self.warnings.append(warning)

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def dossier(self) -> Dossier:
        """As it stood when this step began. Changes to it are not saved."""
        return runs.dossier_of(self.db, self.run.id)


@dataclass(frozen=True)
class LockedRun:
    """A run between two steps, locked. Changes to `dossier` are saved. Nothing slow may happen here."""

    tx: Transaction
    run: Run
    dossier: Dossier


@dataclass(frozen=True)
class UnitResult:
    """How a unit ended: with the `value` that `work` returned, or with an `error`."""

    key: str
    label: str
    value: Any
    error: str
    abandoned: bool = False


class Stage(ABC):
    name: ClassVar[str]
    deadline: ClassVar[float] = 120
    """Seconds after which a unit counts as hung."""
    reaches_out: ClassVar[bool] = False
    """It searches or fetches, so a run that is wrapping up skips it."""

    def queue(self, run: Run) -> str:
        return NETWORK

    def units(self, locked: LockedRun) -> list[NewUnit]:
        """With none, the run goes straight to `gather`."""
        return [NewUnit(self.name)]

    def quorum(self, locked: LockedRun, count: int) -> int | None:
        """How many of `count` units must end before the rest may be left behind; None to wait for all."""
        return None

    @abstractmethod
    def work(self, job: Job) -> Any:
        """Returns records or JSON. It may run twice. It raises `Wait` to park; other exceptions are retried."""

    @abstractmethod
    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        """Fold the outcomes, which come in the order of `units`, into the dossier.

        Returns the next stage's name, or None for the one that follows in order.
        """


class StageError(Exception):
    """Raised in `gather` when the run cannot go on. It is delivered as `failed`, with this cause."""


def only_value(stage: Stage, outcomes: list[UnitResult]) -> Any:
    """The result of a stage that has one unit and cannot be done without."""
    if outcomes[0].error:
        raise StageError(f"The {stage.name} stage failed: {outcomes[0].error}")
    return outcomes[0].value

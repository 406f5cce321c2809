"""A service that is away is waited for. All who use it share what is known, and one at a time finds out more."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Annotated, Protocol

from pydantic import BeforeValidator, Field

from ledger.records.outages import Outage, Trouble
from queue_specs.environment import Settings
from queue_specs.spellings import seconds
from worker.calls.waiting import Wait

Seconds = Annotated[float, BeforeValidator(seconds), Field(ge=0, le=30 * 86_400)]


class OutageSettings(Settings):
    outage_wait: Seconds = 4 * 3600
    """Seconds for which a run waits for a service that is down. With 0, no run waits."""
    foreground_outage_wait: Seconds = 100
    """A shorter wait for `run`, `resume` and the Python API."""

    def wait(self, *, foreground: bool) -> timedelta:
        return timedelta(seconds=min(self.outage_wait, self.foreground_outage_wait) if foreground else self.outage_wait)


class AwayError(Exception):
    """The service was not asked, since it is known to be away or to refuse us."""

    def __init__(self, outage: Outage) -> None:
        super().__init__(outage.cause)
        self.refused = outage.refused


class Outages(Protocol):
    def enter(self, service: str) -> bool:
        """Before a call. True if that call is the probe of an outage; `AwayError` if it must not be made."""
        ...

    def report(self, trouble: Trouble) -> None: ...

    def end(self, service: str) -> None: ...

    def wait_for(self, services: Collection[str]) -> None:
        """Raises `Wait` until one of them may be back. Returns if all have been waited for long enough."""
        ...


class MemoryOutages:
    """For work that is done alone."""

    def __init__(self, wait: timedelta = timedelta()) -> None:
        self._wait, self._known = wait, dict[str, Outage]()

    def enter(self, service: str) -> bool:
        outage = self._known.get(service)
        if outage and not outage.may_be_probed(datetime.now(UTC), outage.since + self._wait):
            raise AwayError(outage)
        return bool(outage)

    def report(self, trouble: Trouble) -> None:
        self._known[trouble.service] = Outage.after(trouble, self._known.get(trouble.service), datetime.now(UTC))

    def end(self, service: str) -> None:
        self._known.pop(service, None)

    def wait_for(self, services: Collection[str]) -> None:
        for outage in filter(None, map(self._known.get, services)):
            if not outage.outlasts(deadline := outage.since + self._wait):
                raise Wait(max(0, (min(outage.probe_at, deadline) - datetime.now(UTC)).total_seconds()), outage.name)

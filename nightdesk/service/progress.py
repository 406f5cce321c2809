"""Follow runs as they go. However many people watch, the ledger is asked once in each interval."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from ledger import runs
from ledger.database import DatabaseDownError
from ledger.names import find_run
from nightdesk.service.access import open_ledger
from nightdesk.service.status import OpenRun, open_runs

INTERVAL = 1.0


@dataclass
class _LatestLook:
    runs: list[OpenRun] = field(default_factory=list)
    begun_at: float = float("-inf")
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def since(self, moment: float) -> list[OpenRun]:
        async with self.turn:
            if self.begun_at < moment:
                begun_at = time.monotonic()
                self.runs, self.begun_at = await asyncio.to_thread(_open_runs), begun_at
            return self.runs


_latest = _LatestLook()


def of_run(name: str, *, attended: bool = False) -> OpenRun:
    """Of any run. One whose report has been written waits for nothing, and one that is `attended` for no scheduler."""
    with open_ledger() as db:
        run_id = find_run(db, name)
        current = open_runs(db, attended=attended)
    return next((run for run in current if run.id == run_id), None) or _as_stored(run_id)


async def follow_queue() -> AsyncIterator[list[OpenRun]]:
    """The open runs: at once, and then whenever they have changed. It never ends, and waits out an outage."""
    shown, not_before = None, time.monotonic()
    while True:
        with suppress(DatabaseDownError):
            if (current := await _latest.since(not_before)) != shown:
                yield (shown := current)
        not_before = time.monotonic()
        await asyncio.sleep(INTERVAL)


async def follow_run(run_id: UUID) -> AsyncIterator[OpenRun]:
    """At once, and then at each change. The last has the status that the run ended with."""
    shown = None
    async for current in follow_queue():
        run = next((each for each in current if each.id == run_id), None) or await asyncio.to_thread(_as_stored, run_id)
        if run != shown:
            yield (shown := run)
        if run.status not in ("queued", "running"):
            return


def _open_runs() -> list[OpenRun]:
    with open_ledger() as db:
        return open_runs(db)


def _as_stored(run_id: UUID) -> OpenRun:
    with open_ledger() as db:
        run = runs.get(db, run_id)
    counts = run.model_dump(include={"id", "slug", "status", "stage", "cycle", "sources_read", "findings"})
    return OpenRun(**counts, question=run.plan.question, waiting_for="", held_until=None)

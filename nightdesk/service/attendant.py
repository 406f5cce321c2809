"""See runs through that were asked for at once, where no `serve` is running.

The work is done by a process that outlives its caller, since an assistant may close its connection at any time.
"""

import subprocess
import sys
from contextlib import suppress
from uuid import UUID

from ledger import watch, workers
from ledger.runs import Run
from nightdesk.servers import system
from nightdesk.servers.embedded import STATE
from nightdesk.service.access import open_ledger
from nightdesk.service.foreground import Foreground, open_foreground
from queue_specs.environment import workspace_root
from queue_specs.errors import NightdeskError
from scheduler.clock import keep_operator_time
from scheduler.workspace import Workspace
from worker.tasks.logs import configure_logging
from worker.tasks.settings import SCHEDULER

LOCK, LOG = f"{STATE}/attendant.lock", f"{STATE}/workers.log"
_started: list[subprocess.Popen[bytes]] = []


class _MoreToWatchError(Exception):
    pass


def summon(*, for_a_new_run: bool) -> list[UUID]:
    """Returns the runs in an attendant's care. One that is about to leave would miss a new run, so a second waits."""
    with open_ledger() as db:
        if any(row.queue == SCHEDULER for row in workers.alive(db)) or not (ids := watch.wanted_at_once(db)):
            return []
    _started[:] = [process for process in _started if process.poll() is None]
    if len(_started) < 1 + for_a_new_run:
        with system.private_log(workspace_root() / LOG) as log:
            command = [sys.executable, "-P", "-m", __name__]
            _started.append(
                subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
            )
    return ids


def _attend() -> None:
    workspace = Workspace.current()
    with system.locked(workspace.root / LOCK), open_ledger() as db:
        if watch.wanted_at_once(db):
            with open_foreground(workspace) as foreground:
                while ids := watch.wanted_at_once(db):
                    _watch_until_more_come(foreground, ids)


def _watch_until_more_come(foreground: Foreground, ids: list[UUID]) -> None:
    def look_for_more(_: list[Run]) -> None:
        if set(watch.wanted_at_once(foreground.db)) - set(ids):
            raise _MoreToWatchError

    with suppress(_MoreToWatchError):
        foreground.watch(ids, look_for_more)


if __name__ == "__main__":
    try:
        keep_operator_time()
        configure_logging("attendant")
        _attend()
    except NightdeskError as error:
        sys.exit(str(error))

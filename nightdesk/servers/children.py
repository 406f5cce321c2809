"""Start the roles as child processes, start them again when they die, and leave none behind."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import psutil

from nightdesk.servers.system import wait_until_dead
from queue_specs.errors import InputError
from worker.tasks.settings import QUEUES, SCHEDULER

if TYPE_CHECKING:
    from ledger.database import Sql

log = logging.getLogger(__name__)
BAD_INPUT = 2
SETTLING_IN = 15
"""Seconds that a worker gets, once it has reported ready, to show that it consumes."""
MOST_SILENCES = 3
"""Checks in a row that find the scheduler silent. After an outage of the database, it needs a moment to report."""
SLOWEST_START = 300
"""On an overloaded machine a start is slow, and starting again would only be slower."""


class Child:
    """It leads a process group, so that its own children go with it, and it ends when our end of its stdin closes."""

    def __init__(self, arguments: list[str], environment: Mapping[str, str], output: IO[bytes] | None) -> None:
        self.role, self._arguments, self._environment, self._output = arguments[0], arguments, environment, output
        self._early_deaths = 0
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        self.judged_from, self.silences = self.started + SLOWEST_START, 0
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nightdesk.servers.roles", *self._arguments],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=self._output or sys.stderr,
            stderr=self._output,
            process_group=0,
        )

    def revive(self) -> None:
        """One that keeps dying at once is started less and less often."""
        code, age = self.process.poll(), time.monotonic() - self.started
        if code == BAD_INPUT:
            raise InputError(f"The {self.role} process cannot start with these settings; it has said why.")
        if code is None or age < min(2**self._early_deaths - 1, 30):
            return
        self._early_deaths = self._early_deaths + 1 if code > 0 and age < 60 else 0
        log.warning("the %s process ended with code %d; starting it again", self.role, code)
        self.kill()
        self._start()

    def kill(self) -> None:
        family = []
        with suppress(psutil.Error):
            family = psutil.Process(self.process.pid).children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        for member in family:
            wait_until_dead(member, 2)


class Children:
    def __init__(self, root: Path, environment: Mapping[str, str], output: IO[bytes] | None = None) -> None:
        # One core for each process: the libraries' own thread pools would only fight over them.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
        self._environment = {
            "MALLOC_ARENA_MAX": "2",
            **threads,
            **os.environ,
            **environment,
            "NIGHTDESK_HOME": str(root),
        }
        self._output = output
        self.by_role: dict[str, Child] = {}

    def start(self, role: str, *flags: str) -> None:
        if role not in self.by_role:
            self.by_role[role] = Child([role, *flags], self._environment, self._output)

    def revive(self) -> None:
        for child in self.by_role.values():
            child.revive()

    def scheduler_is_done(self) -> bool:
        return SCHEDULER in self.by_role and self.by_role[SCHEDULER].process.poll() == 0

    def replace_stalled(self, db: "Sql") -> None:
        from ledger import schema, workers

        ready = {worker.name for worker in workers.alive(db)} if schema.revision(db) else set()
        for child in self._workers():
            if workers.name_of(child.role, child.process.pid) in ready:
                child.judged_from = min(child.judged_from, time.monotonic() + SETTLING_IN)
            if time.monotonic() > child.judged_from and workers.is_stalled(db, child.role):
                log.warning("the %s worker is alive but takes no work", child.role)
                child.kill()
        if scheduler := self.by_role.get(SCHEDULER):
            if workers.name_of(SCHEDULER, scheduler.process.pid) in ready:
                scheduler.judged_from, scheduler.silences = 0, 0
            elif time.monotonic() > scheduler.judged_from:
                scheduler.silences += 1
                if scheduler.silences >= MOST_SILENCES:
                    log.warning("the scheduler is alive but does nothing")
                    scheduler.kill()

    def stop(self, grace: float, db: "Sql") -> None:
        """Workers get `grace` seconds, and then as long as their open model calls take, since those are paid for."""
        try:
            if grace or self._open_model_calls(db):
                for child in self.by_role.values():
                    child.process.terminate()
                give_up = time.monotonic() + grace
                while time.monotonic() < give_up and any(child.process.poll() is None for child in self._workers()):
                    time.sleep(0.05)
                if count := self._open_model_calls(db):
                    log.warning("waiting for open model calls to end (%d); Ctrl-C abandons them", count)
                while self._open_model_calls(db):
                    time.sleep(0.2)
        finally:
            for child in self.by_role.values():
                child.kill()

    def _open_model_calls(self, db: "Sql") -> int:
        from ledger import schema, spending, workers
        from ledger.database import DatabaseDownError

        living = [child.process.pid for child in self._workers() if child.process.poll() is None]
        with suppress(DatabaseDownError):
            if living and schema.revision(db):
                return sum(spending.open_calls(db, workers.process_name(pid)) for pid in living)
        return 0

    def sign_off(self, db: "Sql") -> None:
        """Tell the ledger at once that the stopped workers are gone, so that no command counts on them."""
        from ledger import workers
        from ledger.database import DatabaseDownError

        for child in self.by_role.values():
            with suppress(DatabaseDownError):
                workers.report_gone(db, workers.name_of(child.role, child.process.pid))

    def _workers(self) -> Collection[Child]:
        return [child for role, child in self.by_role.items() if role in QUEUES]

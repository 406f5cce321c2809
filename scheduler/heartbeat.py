"""The scheduler's word that it is alive. Its supervisor replaces one that falls silent."""

import os
import threading
import time
from contextlib import suppress

from ledger import workers
from ledger.database import Database, DatabaseDownError
from worker.tasks.settings import SCHEDULER

REPORT_EVERY = 3
LONGEST_TURN = 900
"""Seconds. Taking in a large folder from a slow share may take minutes; a turn that takes longer has hung."""


class Heartbeat:
    def __init__(self, database_url: str) -> None:
        self._db = Database(database_url, patience=0, connections=1)
        self._turned_at = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    def note_turn(self) -> None:
        self._turned_at = time.monotonic()

    def _beat(self) -> None:
        name = workers.name_of(SCHEDULER, os.getpid())
        while True:
            if time.monotonic() - self._turned_at < LONGEST_TURN:
                with suppress(DatabaseDownError):
                    workers.report_alive(self._db, name, SCHEDULER, temporary=False)
            time.sleep(REPORT_EVERY)

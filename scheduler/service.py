"""The scheduler as a service: the queue folder, and a round for every run."""

import logging
import os
import time

from ledger import workers
from ledger.database import Database, DatabaseDownError
from ledger.schema import migrate
from queue_specs.plan import Plan
from scheduler.intake import Inbox
from scheduler.rounds import TICK, Rounds
from scheduler.workspace import Workspace
from worker.setup import check_settings, setup_for

log = logging.getLogger(__name__)
ROLE = "scheduler"
REPORT_EVERY = 3


def serve(db: Database, workspace: Workspace, *, until_empty: bool) -> None:
    check_settings()
    setup_for(Plan(question="Is there a provider to search with?"))  # else every plan would be rejected for it
    inbox, rounds = Inbox(db, workspace), Rounds(db, workspace)
    inbox.observe()  # files settle while the database starts
    migrated = was_down = False
    name, reported = workers.name_of(ROLE, os.getpid()), 0.0
    while True:
        try:
            if not migrated:
                migrate(db)
                migrated = True
            if time.monotonic() - reported > REPORT_EVERY:
                workers.report_alive(db, name, ROLE, temporary=False)
                reported = time.monotonic()
            rounds.has_news |= inbox.scan()
            was_empty = inbox.is_empty()
            if not rounds.run() and was_empty and until_empty:
                return
            was_down = False
            rounds.wait()
        except DatabaseDownError as error:
            if not was_down:
                log.warning("%s", error)
            was_down = True
            time.sleep(TICK)

"""The scheduler's loop: the queue folder, standing plans, a round for every run, and the webhook."""

import logging
import time
from contextlib import suppress

from ledger import notices, reports, watch
from ledger.database import Database, DatabaseDownError
from ledger.schema import migrate
from queue_specs.errors import NightdeskError
from queue_specs.plan import Plan
from scheduler.clock import ClockSettings
from scheduler.export import protect_earlier_deliveries
from scheduler.files import remove_leftovers
from scheduler.heartbeat import Heartbeat
from scheduler.intake import LONG_SETTLE, Inbox
from scheduler.rounds import TICK, Rounds
from scheduler.standing import Timetable
from scheduler.webhook import Webhook, WebhookSettings
from scheduler.workspace import Workspace
from worker.tasks.setup import check_settings, setup_for

log = logging.getLogger(__name__)
PARTING_EFFORT = 20
"""Seconds for which `--until-empty` stays for the webhook."""


class Scheduler:
    def __init__(self, db: Database, workspace: Workspace) -> None:
        self.db, settings = db, WebhookSettings.load()
        self.inbox, self.timetable, self.rounds = Inbox(db, workspace), Timetable(db, workspace), Rounds(db, workspace)
        url, quotes_documents = settings.webhook_url, settings.webhook_quotes_documents
        self.webhook = Webhook(db, workspace, url, quotes_documents=quotes_documents) if url else None
        self._inbox_empty_at = time.monotonic()
        self._empty_since: float | None = None

    def start(self) -> None:
        migrate(self.db)
        (notices.switch_on if self.webhook else notices.switch_off)(self.db)
        self._inbox_empty_at = time.monotonic()

    def turn(self) -> bool:
        """Returns whether the queue is empty."""
        self.rounds.has_news |= self.inbox.scan()
        if empty := self.inbox.is_empty():
            self._inbox_empty_at = time.monotonic()
        # A waiting file may replace or end a standing plan, so it goes first, unless it is stuck.
        may_queue = empty or time.monotonic() - self._inbox_empty_at > 2 * LONG_SETTLE
        if may_queue and self.timetable.queue_due(watch.clock(self.db)):
            self.rounds.has_news, empty = True, False
        unfinished = self.rounds.run(more_coming=not empty)
        # A folder that cannot be written must not keep the other results, or its own trouble, from being told.
        is_quiet = empty and (not unfinished or unfinished == reports.held_up(self.db))
        empty = empty and not unfinished
        self._empty_since = (self._empty_since or time.monotonic()) if empty else None
        if self.webhook:
            if is_quiet:
                self.webhook.announce()
            self.webhook.send_in_background()
        return empty

    def may_leave(self) -> bool:
        """Once the queue is empty: whether the webhook has had all the tries that are worth staying for."""
        if not (self.webhook and self._empty_since):
            return True
        left = self._empty_since + PARTING_EFFORT - time.monotonic()
        if left > 0 and (self.webhook.is_sending() or notices.any_due(self.db, within=left)):
            return False
        if notices.any_pending(self.db):
            log.warning("the webhook has not taken the digest yet; it is sent again at the next start")
        return True


def serve(db: Database, workspace: Workspace, *, until_empty: bool) -> None:
    check_settings()
    ClockSettings.load()
    setup_for(Plan(question="Is there a provider to search with?"))  # else every plan would be rejected for it
    scheduler = Scheduler(db, workspace)
    with suppress(OSError):  # the inbox says so
        workspace.queued.mkdir(parents=True, exist_ok=True)
    for folder in (workspace.research, workspace.queued, workspace.rejected):
        remove_leftovers(folder)
    protect_earlier_deliveries(workspace)
    scheduler.inbox.observe()  # files settle while the database starts
    started = was_down = False
    heartbeat = Heartbeat(db.url)
    while True:
        heartbeat.note_turn()
        if not workspace.root.is_dir():
            raise NightdeskError(f"The workspace {workspace.root} is not there. Set NIGHTDESK_HOME to where it is now.")
        try:
            if not started:
                scheduler.start()
                heartbeat.start()
                started = True
            if scheduler.turn() and until_empty and scheduler.may_leave():
                return
            was_down = False
            scheduler.rounds.wait()
        except DatabaseDownError as error:
            if not was_down:
                log.warning("%s", error)
            was_down = True
            time.sleep(TICK)

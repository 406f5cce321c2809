"""Run plans now: start whatever is not running, watch only these runs, and export their reports."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from uuid import UUID

from ledger import batches, runs, workers
from ledger.database import Database, DatabaseDownError
from ledger.runs import Run
from ledger.schema import migrate
from nightdesk.servers import system
from nightdesk.servers.children import Children
from nightdesk.servers.embedded import SERVE_LOCK, STATE, Servers
from nightdesk.servers.setting_names import check_names
from queue_specs.errors import NightdeskError
from scheduler import submissions
from scheduler.export import protect_earlier_deliveries
from scheduler.night_settings import night_terms
from scheduler.rounds import TICK, Rounds
from scheduler.submissions import Submission
from scheduler.workspace import Workspace
from worker.tasks.app import BrokerDownError, check_broker, use_broker
from worker.tasks.settings import QUEUES
from worker.tasks.setup import check_settings

GRACE = 3
GIVE_UP_AFTER = 60
"""Seconds for which someone at the terminal waits for a server to come back."""


@dataclass
class Foreground:
    workspace: Workspace
    db: Database
    _servers: Servers
    _children: Children

    def queue(self, plans: Sequence[Submission]) -> list[UUID]:
        ids = self.db.transact(lambda tx: [submissions.record(tx, plan, "command") for plan in plans])
        return list(dict.fromkeys(ids))

    def watch(self, ids: Sequence[UUID], on_round: Callable[[list[Run]], None]) -> list[Run]:
        """Returns once all have been exported."""
        last_well = time.monotonic()
        runs.hurry(self.db, ids)
        with closing(Rounds(self.db, self.workspace, ids)) as rounds:
            while True:
                try:
                    self._keep_servers_and_workers_up()
                    rounds.only = {*ids, *runs.ahead_of(self.db, ids)}
                    rounds.run()
                    current = runs.get_many(self.db, ids)
                except (DatabaseDownError, BrokerDownError):
                    if time.monotonic() - last_well > GIVE_UP_AFTER:
                        raise
                    time.sleep(TICK)
                    continue
                on_round(current)
                waiting = [run for run in current if not run.exported_at]
                if not waiting and not batches.to_cancel(self.db, ids):
                    return current
                if not waiting or not all(run.export_note for run in waiting):
                    last_well = time.monotonic()
                elif time.monotonic() - last_well > GIVE_UP_AFTER / 6:
                    raise NightdeskError(
                        f"{waiting[0].export_note} The report is safe in the ledger; `nightdesk serve` will write it."
                    )
                if any(run.step > 1 for run in waiting):
                    import_module("scheduler.digest")  # slow, so done while the workers work rather than after them
                rounds.wait()

    def _keep_servers_and_workers_up(self) -> None:
        self._servers.ensure()
        check_broker(self._servers.broker_url)
        lasting = {worker.queue for worker in workers.alive(self.db) if not worker.temporary}
        for queue in set(QUEUES) - lasting:
            self._children.start(queue, "--temporary")
        self._children.revive()
        self._children.replace_stalled(self.db)


def check_run_settings() -> None:
    check_names()
    check_settings()
    night_terms()


@contextmanager
def open_foreground(workspace: Workspace) -> Iterator[Foreground]:
    check_run_settings()
    protect_earlier_deliveries(workspace)
    state = workspace.root / STATE
    with Servers(workspace.root) as servers, system.private_log(state / "workers.log") as log:
        children, grace = Children(workspace.root, servers.environment, log), GRACE
        with closing(Database(servers.database_url, patience=3, connections=2)) as db:
            try:
                if servers.is_embedded and not system.anyone_joined(state / SERVE_LOCK):
                    for queue in QUEUES:  # nobody else will work, so they may as well start with the database
                        children.start(queue, "--temporary")
                servers.ensure()
                check_broker(servers.broker_url)
                migrate(db)
                use_broker(servers.broker_url)
                yield Foreground(workspace, db, servers, children)
                grace = 0
            finally:
                db.patience = 0
                children.stop(grace, db)
                children.sign_off(db)

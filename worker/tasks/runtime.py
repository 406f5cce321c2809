"""The connections of one process."""

import os
from dataclasses import dataclass
from functools import cache

from redis import Redis

from ledger.database import Database
from worker.calls.outages import OutageSettings
from worker.tasks.leases import Leases
from worker.tasks.pace import RedisPace
from worker.tasks.settings import WorkerSettings, server_urls

WORKER_PATIENCE = 24 * 3600
"""Writing a result waits out a database outage."""
CONNECTIONS = 4
"""Only one thread runs Python at a time, so more would add only the memory of their server processes."""


@dataclass(frozen=True)
class Runtime:
    db: Database
    pace: RedisPace
    leases: Leases
    settings: WorkerSettings
    outage_settings: OutageSettings


def runtime() -> Runtime:
    return _runtime(os.getpid())


@cache
def _runtime(pid: int) -> Runtime:
    """Keyed by pid, so that pools and threads are made after the fork."""
    database, broker = server_urls()
    redis = Redis.from_url(broker, socket_timeout=5, socket_connect_timeout=5, max_connections=2048)
    # Renewals get a connection of their own: they must never queue behind the work that they protect.
    leases = Leases(Database(database, patience=0, connections=1))
    db = Database(database, patience=WORKER_PATIENCE, connections=CONNECTIONS)
    return Runtime(db, RedisPace(redis), leases, WorkerSettings.load(), OutageSettings.load())

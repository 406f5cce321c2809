"""How a worker finds its broker, and how much it does at once."""

import os
from typing import Annotated

from pydantic import Field

from ledger.settings import LedgerSettings, server_url
from queue_specs.environment import Settings
from queue_specs.errors import InputError

NETWORK = "network"
"""The queue for work that waits on other machines: a pool of threads."""
COMPUTE = "compute"
"""The queue for parsing and local models: a pool of processes, where a stuck one can be killed."""
QUEUES = (NETWORK, COMPUTE)


class WorkerSettings(Settings):
    broker_url: Annotated[str, server_url("redis", "rediss")] | None = Field(None, repr=False)
    threads: int = Field(128, ge=1, le=1024)
    processes: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 4), ge=1, le=256)
    longest_task: float = Field(1800, gt=0)
    """A cap, in seconds, on every stage's own deadline."""


def server_urls() -> tuple[str, str]:
    database, broker = LedgerSettings.load().database_url, WorkerSettings.load().broker_url
    if not (database and broker):
        raise InputError(
            "A role on its own needs both servers. Set NIGHTDESK_DATABASE_URL and NIGHTDESK_BROKER_URL, "
            "or use `nightdesk serve`, which starts them."
        )
    return database, broker

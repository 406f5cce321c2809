"""How a worker finds its broker, and how much it does at once."""

import os
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from pydantic import AfterValidator, Field

from ledger.settings import LedgerSettings, server_url
from queue_specs.environment import Settings
from queue_specs.errors import InputError

NETWORK = "network"
"""The queue for work that waits on other machines: a pool of threads."""
COMPUTE = "compute"
"""The queue for parsing and local models: a pool of processes, where a stuck one can be killed."""
QUEUES = (NETWORK, COMPUTE)
SCHEDULER = "scheduler"
"""The role that reports itself alive beside the workers of those queues."""


def _verified(url: str) -> str:
    """Unless the URL says so, in lower case, Celery refuses TLS or leaves the certificate unchecked."""
    address, _, query = url.partition("?")
    if not address.lower().startswith("rediss:"):
        return url
    options = dict(parse_qsl(query))
    options["ssl_cert_reqs"] = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    return f"{address}?{urlencode(options)}"


BrokerUrl = Annotated[str, server_url("redis", "rediss"), AfterValidator(_verified)]


class WorkerSettings(Settings):
    broker_url: BrokerUrl | None = Field(None, repr=False)
    """Your own Redis or Valkey, as `redis://…` or `rediss://…`, in place of the embedded one."""
    threads: int = Field(128, ge=1, le=1024)
    """Threads of the network worker."""
    processes: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 4), ge=1, le=256)
    """Processes of the compute worker; by default one for each core, up to 4."""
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

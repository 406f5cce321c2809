"""The workspace's ledger, for commands that need no workers."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ledger.database import Database, DatabaseDownError
from ledger.schema import migrate
from ledger.settings import LedgerSettings
from nightdesk.servers.embedded import Servers, has_database
from queue_specs.environment import workspace_root
from queue_specs.errors import InputError

SHARED_CONNECTIONS = 6
_kept: list[Database] = []


@contextmanager
def ledger_kept_open() -> Iterator[None]:
    """For a process that answers many requests: meanwhile, every `open_ledger` gives the same connections."""
    with database_up(workspace_root()) as url, closing(Database(url, connections=SHARED_CONNECTIONS)) as db:
        migrate(db)
        _kept.append(db)
        try:
            yield
        finally:
            _kept.remove(db)


@contextmanager
def open_ledger(*, create: bool = False) -> Iterator[Database]:
    """Starts the embedded database if it is down, but makes a new workspace only with `create`."""
    if _kept:
        try:
            yield _kept[-1]
        except DatabaseDownError:
            with database_up(workspace_root()):  # an embedded one is started again, for the next request
                raise
        return
    root = workspace_root()
    if not (create or has_database(root)):
        raise InputError(
            f"Nothing has been run in {root}. Go to your workspace, set NIGHTDESK_HOME, or start with `nightdesk run`."
        )
    with database_up(root) as url, closing(Database(url, connections=2)) as db:
        migrate(db)
        yield db


@contextmanager
def database_up(root: Path) -> Iterator[str]:
    """Yields its URL."""
    if url := LedgerSettings.load().database_url:
        yield url
        return
    with Servers(root, broker=False) as servers:
        servers.ensure()
        yield servers.database_url

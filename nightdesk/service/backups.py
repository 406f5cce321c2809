"""Back the ledger up, and restore it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ledger.database import Database, Transaction
from ledger.schema import migrate
from ledger.settings import LedgerSettings
from nightdesk.servers.embedded import Servers
from nightdesk.servers.postgres_tools import Tools
from nightdesk.service.access import open_ledger
from queue_specs.environment import workspace_root
from queue_specs.errors import InputError, NightdeskError
from scheduler.files import partial_in
from scheduler.permissions import OWNER_ONLY

_PASSING_STATE = {"worker", "probe", "notice_mark"}


@contextmanager
def open_tools(*, for_restore: bool = False) -> Iterator[Tools]:
    with ExitStack() as stack:
        db = None if for_restore else stack.enter_context(open_ledger())
        servers = None
        if not (url := LedgerSettings.load().database_url):
            servers = stack.enter_context(Servers(workspace_root(), broker=False, may_be_empty=for_restore))
            servers.ensure()
            url = servers.database_url
        yield Tools(db or stack.enter_context(closing(Database(url, connections=1))), servers)


def back_up(path: Path) -> None:
    """One consistent moment, even during a night. An earlier file is replaced only by a whole backup."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as ledger.dump.")
    with open_tools() as tools:
        if path.exists() and not _is_dump(path):
            raise InputError(f"{path} exists and is not a backup. Name another file.")
        try:
            # In a folder, since on some shares a file's lock would keep pg_dump out too.
            with partial_in(path.absolute().parent, is_folder=True) as (folder, _):
                (partial := folder / "dump").touch(mode=OWNER_ONLY)  # it holds local documents and prompts
                tools.run("pg_dump", "--format=custom", "--no-password", f"--file={partial}")
                partial.replace(path)
        except OSError as error:
            raise NightdeskError(f"Cannot write {path}: {error.strerror}. Name another place.") from None


def restore(path: Path) -> int:
    """Only into a ledger that holds nothing. Returns the number of runs."""
    refusal = InputError(f"{path} is not a backup of a ledger. Name a file written by `nightdesk db --backup`.")
    if not _is_dump(path):
        raise refusal
    with open_tools(for_restore=True) as tools:
        contents = tools.run("pg_restore", "--list", str(path.absolute()))
        if " alembic_version " not in contents or " shared_call " not in contents:
            raise refusal
        tools.db.transact(_clear_empty_ledger)
        options = ["--no-owner", "--no-privileges", "--no-password", "--single-transaction", "--dbname="]
        try:
            tools.run("pg_restore", *options, str(path.absolute()))
        except NightdeskError as error:
            raise NightdeskError(f"Nothing was restored from {path}. {error}") from None
        migrate(tools.db)
        tools.db.execute("ANALYZE")
        count: int = tools.db.value("SELECT count(*) FROM run")
        return count


def _is_dump(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(5) == b"PGDMP"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a file that can be read.") from None


def _clear_empty_ledger(tx: Transaction) -> None:
    """The backup brings its own tables, which may be of an earlier release."""
    from ledger.tables import metadata  # late: slow to import, and only a restore needs it

    tx.lock("migrations")
    for name in metadata.tables:
        if tx.value("SELECT to_regclass(quote_ident(:name))", name=name):
            tx.execute(f'LOCK TABLE "{name}"')
            if name not in _PASSING_STATE and tx.row(f'SELECT FROM "{name}" LIMIT 1') is not None:
                raise InputError(
                    "This ledger is not empty, and a restore never overwrites. "
                    "Restore in a new folder, or point NIGHTDESK_DATABASE_URL at an empty database."
                )
            tx.execute(f'DROP TABLE "{name}" CASCADE')
    tx.execute("DROP TABLE IF EXISTS alembic_version")

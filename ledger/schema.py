"""Bring a database up to date. Any number of processes may ask at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import migrations
from ledger.database import Database, Sql, Transaction
from queue_specs.errors import NightdeskError

if TYPE_CHECKING:
    from sqlalchemy import Connection

_FOLDER = Path(migrations.__file__).parent
# Revisions are numbered files, so the usual case, nothing to do, needs no import of Alembic.
HEAD = max(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def revision(db: Sql) -> str | None:
    if db.value("SELECT to_regclass('alembic_version')") is None:
        return None
    found: str | None = db.value("SELECT version_num FROM alembic_version")
    return found


def refuse_if_newer(current: str | None) -> None:
    if current and current > HEAD:
        raise NightdeskError(
            f"The database is at revision {current}, but this Nightdesk knows only {HEAD}. Upgrade Nightdesk."
        )


def migrate(db: Database) -> None:
    current = revision(db)
    if current == HEAD:
        return
    refuse_if_newer(current)
    db.patiently(lambda: _upgrade(db))


def _upgrade(db: Database) -> None:
    from alembic import command
    from alembic.config import Config

    with alembic_connection(db) as connection:
        driver: Any = connection.connection.driver_connection
        Transaction(driver).lock("migrations")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


@contextmanager
def alembic_connection(db: Database) -> Iterator["Connection"]:
    """One transaction, as Alembic wants it. Errors are the driver's own, as everywhere else."""
    from sqlalchemy import NullPool, create_engine, exc

    options = {"poolclass": NullPool, "isolation_level": "READ COMMITTED", "use_native_hstore": False}
    try:
        with create_engine("postgresql+psycopg://", creator=db.connect, **options).begin() as connection:
            yield connection
    except exc.DBAPIError as error:
        raise error.orig or error from None

"""Bring a database up to date. Any number of processes may ask at once."""

from pathlib import Path
from typing import TYPE_CHECKING

import migrations
from ledger.database import Database, Sql, Transaction
from queue_specs.errors import NightdeskError

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(migrations.__file__).parent
# Revisions are numbered files, so the usual case, nothing to do, needs no import of Alembic.
HEAD = max(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def revision(db: Sql) -> str | None:
    if db.value("SELECT to_regclass('alembic_version')") is None:
        return None
    found: str | None = db.value("SELECT version_num FROM alembic_version")
    return found


def alembic_config(tx: Transaction) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx.connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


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
    from alembic import command

    def upgrade(tx: Transaction) -> None:
        tx.lock("migrations")
        command.upgrade(alembic_config(tx), "head")

    db.transact(upgrade)

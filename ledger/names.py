"""A run is named by its slug, its id or the start of its id."""

import re
from uuid import UUID

from sqlmodel import col, select

from ledger.database import Sql
from ledger.session import read_values
from ledger.tables.queue import Run
from queue_specs.errors import InputError


def find_run(db: Sql, name: str) -> UUID:
    """A slug names its latest run."""
    latest = select(Run.id).where(Run.slug == name).order_by(col(Run.finished_at).desc(), col(Run.received_at).desc())
    found = read_values(db, latest.limit(1)) or _ids_starting_with(db, name)
    if len(found) > 1:
        raise InputError(f"Several runs have an id that starts with {name!r}. Give more of it.")
    if not found:
        raise InputError(f"No run is named {name!r}. `nightdesk runs` lists their slugs and ids.")
    return found[0]


def _ids_starting_with(db: Sql, start: str) -> list[UUID]:
    """Two at most, which is enough to know that there are several."""
    digits = start.lower().replace("-", "")
    if not re.fullmatch(r"[0-9a-f]{1,32}", digits):
        return []
    low, high = UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
    return read_values(db, select(Run.id).where(col(Run.id).between(low, high)).limit(2))


def open_runs_of(db: Sql, slug: str) -> list[UUID]:
    still_open = select(Run.id).where(Run.slug == slug, col(Run.finished_at).is_(None))
    return read_values(db, still_open.order_by(col(Run.received_at)))

"""A run is named by its slug, its id or the start of its id."""

import re
from uuid import UUID

from ledger.database import Sql
from queue_specs.errors import InputError


def find_run(db: Sql, name: str) -> UUID:
    """A slug names its latest run."""
    latest: UUID | None = db.value(
        "SELECT id FROM run WHERE slug = :slug ORDER BY finished_at DESC, received_at DESC LIMIT 1", slug=name
    )
    if latest:
        return latest
    digits, found = name.lower().replace("-", ""), []
    if re.fullmatch(r"[0-9a-f]{1,32}", digits):
        low, high = UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
        found = [
            row.id for row in db.rows("SELECT id FROM run WHERE id BETWEEN :low AND :high LIMIT 2", low=low, high=high)
        ]
    if len(found) > 1:
        raise InputError(f"Several runs have an id that starts with {name!r}. Give more of it.")
    if not found:
        raise InputError(f"No run is named {name!r}. `nightdesk runs` lists their slugs and ids.")
    return UUID(str(found[0]))


def open_runs_of(db: Sql, slug: str) -> list[UUID]:
    rows = db.rows("SELECT id FROM run WHERE slug = :slug AND finished_at IS NULL ORDER BY received_at", slug=slug)
    return [row.id for row in rows]

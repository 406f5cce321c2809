"""A run is named by its slug, its id, or a start of either that fits nothing else."""

import re
from uuid import UUID

from ledger.database import Sql
from queue_specs.errors import InputError, NotFoundError

MOST_LISTED = 8


def find_run(db: Sql, name: str) -> UUID:
    """A slug names its latest run."""
    if isinstance(meant := slug_or_id(db, name), UUID):
        return meant
    latest = "SELECT id FROM run WHERE slug = :slug ORDER BY finished_at DESC, received_at DESC LIMIT 1"
    run_id: UUID = db.value(latest, slug=meant)
    return run_id


def slug_or_id(db: Sql, name: str) -> str | UUID:
    """In full. A whole slug is never taken for the start of another."""
    slugs = _slugs_starting_with(db, name)
    if name in slugs:
        return name
    ids = _ids_starting_with(db, name)
    found: list[str | UUID] = [*slugs, *ids]
    if not found:
        raise NotFoundError(f"No run is named {name!r}. `nightdesk runs` lists their slugs and ids.")
    if found[1:]:
        candidates = [*slugs, *(f"{run_id} ({slug})" for run_id, slug in ids.items())]
        listed = ", ".join(candidates[:MOST_LISTED]) + " and others" * (len(candidates) > MOST_LISTED)
        raise InputError(f"Several runs have a slug or an id that starts with {name!r}: {listed}. Give more of it.")
    return found[0]


def open_runs_of(db: Sql, slug: str) -> list[UUID]:
    rows = db.rows("SELECT id FROM run WHERE slug = :slug AND finished_at IS NULL ORDER BY received_at", slug=slug)
    return [row.id for row in rows]


def _slugs_starting_with(db: Sql, start: str) -> list[str]:
    if not start or re.search("[\0\ud800-\udfff]", start):  # no slug has these, and Postgres would refuse them
        return []
    rows = db.rows(
        "SELECT slug FROM run WHERE starts_with(slug, :start) GROUP BY slug ORDER BY slug <> :start, slug LIMIT :most",
        start=start,
        most=MOST_LISTED + 1,
    )
    return [row.slug for row in rows]


def _ids_starting_with(db: Sql, start: str) -> dict[UUID, str]:
    """Each with its slug."""
    digits = start.lower().replace("-", "")
    if not re.fullmatch(r"[0-9a-f]{1,32}", digits):
        return {}
    rows = db.rows(
        "SELECT id, slug FROM run WHERE id BETWEEN :low AND :high ORDER BY id LIMIT :most",
        low=UUID(digits.ljust(32, "0")),
        high=UUID(digits.ljust(32, "f")),
        most=MOST_LISTED + 1,
    )
    return {row.id: row.slug for row in rows}

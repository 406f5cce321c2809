"""Work on the ledger as a database: a user's own SQL, pruning and migration."""

from ledger.history import overview, pruning, read_only
from ledger.history.filters import age_of
from ledger.history.pruning import Pruned
from ledger.history.read_only import QueryResult
from ledger.history.results import ViewColumns
from ledger.schema import HEAD
from nightdesk.service import uploads
from nightdesk.service.access import open_ledger
from queue_specs.errors import InputError


def sql(query: str, *, timeout: float, limit: int | None = None) -> QueryResult:
    """It can change nothing."""
    with open_ledger() as db:
        return read_only.ask(db, query, timeout=timeout, limit=limit)


def views(limit: int | None = None) -> list[ViewColumns]:
    with open_ledger() as db:
        return overview.views(db, limit=limit)


def prune(older_than: str, *, dry_run: bool = False) -> Pruned:
    age = age_of(older_than.strip().lower())
    if age is None:
        raise InputError(f"'older-than': {older_than!r} is not an age. Write days, such as 30, or 12h, 7d or 2w.")
    with open_ledger() as db:
        pruned = pruning.prune(db, age, dry_run=dry_run)
        pruned.uploads.add(uploads.prune(age, pruning.paths_in_use(db, age), dry_run=dry_run))
        if not dry_run:
            pruning.reclaim(db)
    return pruned


def migrate() -> str:
    """Returns the revision that the database is now at."""
    with open_ledger(create=True):
        return HEAD

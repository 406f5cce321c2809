"""`sql`, `prune` and `db`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nightdesk.cli.app import HISTORY, Csv, Json, app
from nightdesk.cli.commands.history import Limit
from queue_specs.errors import InputError


@app.command(group=HISTORY)
def sql(
    query: Annotated[str, Parameter(allow_leading_hyphen=True)] = "",  # it may begin with a comment
    /,
    *,
    views: bool = False,
    timeout: float = 30,
    limit: Limit = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Run one read-only SQL query over the ledger's views.

    Parameters
    ----------
    query
        Without it, the query is read from stdin.
    views
        List the views and their columns.
    timeout
        Stop the query after this many seconds.
    """
    from nightdesk.cli import listings, upkeep

    if views and query:
        raise InputError("Give either a query or --views.")
    upkeep.sql(None if views else query, timeout, limit, listings.Form(as_json, as_csv))


@app.command(group=HISTORY)
def prune(*, older_than: str = "30", dry_run: bool = False, as_json: Json = False, as_csv: Csv = False) -> None:
    """Remove old caches, uploads and uncited snapshots. Runs, reports and cited evidence stay.

    Parameters
    ----------
    older_than
        Keep what is newer than this many days, or an age such as 12h, 7d or 2w.
    dry_run
        Only count what would be removed.
    """
    from nightdesk.cli import listings, upkeep

    upkeep.prune(older_than, dry_run, listings.Form(as_json, as_csv))


@app.command(group=HISTORY)
def db(*command: str, backup: Path | None = None, restore: Path | None = None) -> int:
    """Hold the database up and print its URL, for psql or a notebook, until Ctrl-C.

    Parameters
    ----------
    command
        After --, a program to run against the database instead: nightdesk db -- psql
    backup
        Write the whole ledger to this file.
    restore
        Fill a new workspace from a backup.
    """
    from nightdesk.cli import upkeep

    if sum(map(bool, (command, backup, restore))) > 1:
        raise InputError("Give only one of a command, --backup and --restore.")
    if command:
        return upkeep.run_program(command)
    if backup:
        upkeep.back_up(backup)
    elif restore:
        upkeep.restore(restore)
    else:
        upkeep.hold()
    return 0

"""What `sql`, `prune` and `db` do once their flags are read."""

import csv
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ledger.history import overview, pruning, read_only
from ledger.history.filters import age_of
from nightdesk.cli.listings import Form
from nightdesk.cli.output import plain, print_rows, say
from nightdesk.service import backups as postgres_tools
from nightdesk.service.access import open_ledger
from queue_specs.errors import InputError


def sql(query: str | None, timeout: float, limit: int | None, form: Form) -> None:
    """Without a query, the list of views."""
    if query is None:
        with open_ledger() as db:
            form.print(overview.views(db, limit=form.rows_to_fetch(limit)), limit, dict, if_empty="No rows.")
        return
    if query in ("", "-"):
        query = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    with open_ledger() as db:
        answer = read_only.ask(db, query, timeout=timeout, limit=form.rows_to_fetch(limit))
    if form.as_csv and not answer.rows:
        csv.writer(sys.stdout, lineterminator="\n").writerow(map(plain, answer.columns))
    form.print(answer.rows, limit, lambda row: row, if_empty="No rows.")


def prune(older_than: str, dry_run: bool, form: Form) -> None:
    age = age_of(older_than.strip().lower())
    if age is None:
        raise InputError(f"'older-than': {older_than!r} is not an age. Write days, such as 30, or 12h, 7d or 2w.")
    with open_ledger() as db:
        pruned = pruning.prune(db, age, dry_run=dry_run)
        if not dry_run:
            pruning.reclaim(db)
    kinds = {"shared_calls": pruned.shared_calls, "stored_bytes": pruned.blobs, "snapshots": pruned.snapshots}
    rows = [{"kind": kind, "count": removed.count, "bytes": removed.size} for kind, removed in kinds.items()]
    print_rows(rows, as_json=form.as_json, as_csv=form.as_csv)
    total = f"{sum(removed.size for removed in kinds.values()) / 1e6:.1f} MB"
    say(f"Dry run: {total} would be removed." if dry_run else f"Removed {total}.")
    if pruned.put_off:
        say("A run is at work and may want any stored text, so texts are left. Prune again when it has ended.")


def hold() -> None:
    with open_ledger() as db, suppress(KeyboardInterrupt):
        print(db.url, flush=True)
        say("The database is up until Ctrl-C.")
        while True:
            time.sleep(3600)


def run_program(arguments: Sequence[str]) -> int:
    with postgres_tools.open_tools() as tools:
        command = tools.command(arguments)
        # Ctrl-C is the program's: in psql it only cancels a query.
        before = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            code = subprocess.run(command, env=tools.environment).returncode
        except OSError as error:
            raise InputError(f"{arguments[0]} cannot be started: {error.strerror}. Name a program.") from None
        finally:
            signal.signal(signal.SIGINT, before)
    return code if code >= 0 else 128 - code


def back_up(path: Path) -> None:
    postgres_tools.back_up(path)
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")


def restore(path: Path) -> None:
    say(f"Restored {path}. Runs: {postgres_tools.restore(path)}.")

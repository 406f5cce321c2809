"""What `sql`, `prune` and `db` do once their flags are read."""

import csv
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nightdesk.cli.listings import Form
from nightdesk.cli.output import plain, print_rows, say
from nightdesk.service import backups, upkeep


def sql(query: str | None, timeout: float, limit: int | None, form: Form) -> None:
    """Without a query, the list of views."""
    if query is None:
        form.print(upkeep.views(form.rows_to_fetch(limit)), limit, dict, if_empty="No rows.")
        return
    if query in ("", "-"):
        query = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    answer = upkeep.sql(query, timeout=timeout, limit=form.rows_to_fetch(limit))
    if form.as_csv and not answer.rows:
        csv.writer(sys.stdout, lineterminator="\n").writerow(map(plain, answer.columns))
    form.print(answer.rows, limit, lambda row: row, if_empty="No rows.")


def prune(older_than: str, dry_run: bool, form: Form) -> None:
    pruned = upkeep.prune(older_than, dry_run=dry_run)
    kinds = {
        "shared_calls": pruned.shared_calls,
        "stored_bytes": pruned.blobs,
        "snapshots": pruned.snapshots,
        "uploads": pruned.uploads,
    }
    rows = [{"kind": kind, "count": removed.count, "bytes": removed.size} for kind, removed in kinds.items()]
    print_rows(rows, as_json=form.as_json, as_csv=form.as_csv)
    total = f"{sum(removed.size for removed in kinds.values()) / 1e6:.1f} MB"
    say(f"Dry run: {total} would be removed." if dry_run else f"Removed {total}.")
    if pruned.put_off:
        say("A run is at work and may want any stored text, so texts are left. Prune again when it has ended.")


def hold() -> None:
    with backups.open_tools() as tools, suppress(KeyboardInterrupt):
        print(tools.db.url, flush=True)
        say("The database is up until Ctrl-C.")
        while True:
            time.sleep(3600)


def run_program(arguments: Sequence[str]) -> int:
    with backups.open_tools() as tools:
        return tools.run_at_terminal(arguments)


def back_up(path: Path) -> None:
    backups.back_up(path)
    say(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB).")


def restore(path: Path) -> None:
    say(f"Restored {path}. Runs: {backups.restore(path)}.")

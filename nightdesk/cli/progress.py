"""Show runs as they go: a live table on a terminal, else a line for each change of stage."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from nightdesk.cli.output import plain, say
from nightdesk.service.research import OnProgress, RunState
from worker.render.outcome import count

MOST_ROWS = 20


def _stage(run: RunState) -> str:
    return f"{run.stage}, cycle {run.cycle}" if run.status == "running" else run.status


@contextmanager
def progress() -> Iterator[OnProgress]:
    try:
        with _display() as display:
            yield display
    except KeyboardInterrupt:
        say(
            "Stopped. Nothing is lost: the same command, or `nightdesk serve`, goes on from here; "
            "`nightdesk cancel` ends it."
        )
        raise


@contextmanager
def _display() -> Iterator[OnProgress]:
    console, started = Console(stderr=True), time.monotonic()
    shown: dict[object, str] = {}

    def as_lines(runs: list[RunState]) -> None:
        for run in runs:
            if shown.get(run.id) != _stage(run):
                shown[run.id] = _stage(run)
                elapsed = time.monotonic() - started
                counts = f"{count(run.sources_read, 'source')}, {count(run.findings, 'finding')}"
                say(f"{elapsed:5.1f} s  {run.slug}: {_stage(run)}; {counts}")

    def as_table(runs: list[RunState]) -> None:
        table = Table("run", "stage", "sources", "findings", "time", box=None, pad_edge=False)
        for run in sorted(runs, key=lambda run: run.status != "running")[:MOST_ROWS]:
            elapsed = f"{time.monotonic() - started:.0f} s" if run.status == "running" else ""
            table.add_row(Text(plain(run.slug)), _stage(run), str(run.sources_read), str(run.findings), elapsed)
        live.update(table, refresh=True)

    if not console.is_terminal:
        yield as_lines
        return
    with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        yield as_table

"""Output for people and for programs. Text from pages, models and plans stays text."""

import csv
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from worker.render.escaping import no_formula

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def say(text: str) -> None:
    """Progress and errors."""
    print(plain(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    """Results."""
    print(plain(text), flush=True)  # or a log of both streams would have them out of order


def show_findings(text: str) -> None:
    show(text)
    sign_if_saved()


def sign_if_saved() -> None:
    """After results that repeat what sources said, so that no run takes a file of them for a source."""
    from worker.render.signature import signed

    with suppress(OSError):  # a stream in memory has no file
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            print(signed("").removeprefix("\n"), end="")


def print_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False, default=_jsonable)
    print(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def print_rows(
    rows: Sequence[Mapping[str, Any]],
    *,
    columns: Iterable[str] | None = None,
    as_json: bool = False,
    as_csv: bool = False,
) -> None:
    """A table of `columns` for people; every field for programs."""
    if as_json:
        for row in rows:
            print_json(dict(row))
    elif as_csv and rows:
        lines = [list(rows[0]), *(row.values() for row in rows)]
        csv.writer(sys.stdout, lineterminator="\n").writerows([map(_csv_cell, line) for line in lines])
    elif rows:
        _print_table(rows, list(columns or rows[0]))


def _print_table(rows: Sequence[Mapping[str, Any]], columns: list[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in columns:
        short = all(len(_cell(row[name])) <= 20 for row in rows)
        table.add_column(Text(plain(name)), overflow="fold", no_wrap=short)
    for row in rows:
        table.add_row(*(Text(plain(_cell(row[name]))) for name in columns))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_jsonable)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        return no_formula(plain(value))
    return value


def _jsonable(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value)

"""A matrix's rows from the first column of a CSV file or a workbook."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from pathlib import Path

from queue_specs.errors import PlanError
from queue_specs.matrix import MAX_ROWS
from queue_specs.plan import Plan
from queue_specs.reader import make_plan
from scheduler.workspace import Workspace
from worker.language.terms import index_terms
from worker.pipeline.read import UnreadableError, parse
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.document import Document
from worker.pipeline.read.tables.cells import is_figure, is_period
from worker.pipeline.read.text.delimited import delimited_rows

MAX_BYTES = 5_000_000
MOST_TITLES = 4
HEADERS = "name title row"
"""What heads a column of names, besides the words of the plan's question and of the file's name."""

Rows = list[list[str]]


def with_rows_read(plan: Plan, workspace: Workspace, *, confined: bool) -> tuple[Plan, list[str]]:
    """The plan with names in place of its file, and what its author should know of how that was read."""
    if not isinstance(plan.rows, str):
        return plan, []
    path = workspace.resolve(plan.rows, "rows", confined=confined)
    try:
        rows, notes = _cells(path)
    except OSError as error:
        raise PlanError(f"'rows': {plan.rows!r} cannot be read: {error.strerror}. Correct the path.") from None
    except UnreadableError as error:
        raise PlanError(f"'rows': {plan.rows!r} cannot be read: {error.notice}.") from None
    expected = " ".join([HEADERS, plan.question, path.stem, *(each.name for each in plan.columns)])
    names, doubts = _names(rows, set(index_terms(expected)))
    if not names:
        raise PlanError(f"'rows': {plan.rows!r} has no names. Put one in each row of its first column.")
    if names[1:] and all(name.rstrip(".") == str(n) for n, name in enumerate(names, names[0] != "0")):
        raise PlanError(f"'rows': the first column of {plan.rows!r} only numbers its rows. Put the names first.")
    if len(names) > MAX_ROWS:
        raise PlanError(f"'rows': {plan.rows!r} has {len(names):,} rows, and the most is {MAX_ROWS:,}. Split the file.")
    named = make_plan(plan.model_dump(mode="json", exclude_unset=True) | {"rows": names}, plan.rows)
    return named, [f"In {plan.rows}, {note}." for note in (*notes, *doubts)]


def _cells(path: Path) -> tuple[Rows, list[str]]:
    if not path.is_file():
        raise UnreadableError("there is no such file", "correct the path", kind="unavailable")
    if path.stat().st_size > MAX_BYTES:
        raise UnreadableError(f"larger than {MAX_BYTES // 1_000_000} MB", "keep only the names", kind="too_large")
    content = path.read_bytes()
    if path.suffix.lower() not in (".csv", ".tsv") or content.startswith(b"PK\x03\x04"):
        document = parse(content, name=path.name)
        more = sum(bool(block.level) for block in document.blocks) > 1
        return list(_first_sheet(document)), ["only the first sheet was read"] * more
    text, notices = decode_text(content)
    rows = delimited_rows(text)
    widths = [len(row) for row in rows if row]
    if widths and widths[0] == 1 and 2 * widths.count(1) > len(widths):  # a typed list, whose commas are in its names
        rows = [[", ".join(filter(None, row))] for row in rows]
    return rows, list(map(str, notices))


def _first_sheet(document: Document) -> Iterator[list[str]]:
    """Its rows again, since the reader takes a name with nothing beside it for a title, a group or a note."""
    for block in takewhile(lambda each: not each.level, document.blocks[1:]):
        if not (table := block.table):
            yield from ([[block.text], []] if block.kind == "paragraph" else [[block.text]])
            continue
        if table.columns:
            yield [" ".join(headers) for headers in table.columns]
        for row in table.rows:
            yield from ([group] for group in row.groups)
            yield row.cells(block.text)


def _names(rows: Rows, expected: set[str]) -> tuple[list[str], list[str]]:
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    left = min((next(n for n, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    rows = list(dropwhile(lambda row: not any(row), (row[left:] for row in rows)))
    top = _title_count(rows, expected)
    doubts = [f"“{' '.join(filter(None, row))}” was taken for a title" for row in rows[:top] if any(row)]
    if not (filled := [row for row in rows[top:] if any(row)]):
        return [], []
    first, *body = filled
    if _is_expected(first, expected) or _heads_figures(first, body):
        filled = [row for row in body if row != first]
    elif any(first[1:]) and not any(is_figure(cell) and not is_period(cell) for cell in first):
        filled = [row for row in body if row != first]
        doubts.append(f"“{first[0]}” was taken for the header. If it is a row, put a header such as “Name” above it")
    elif not top:
        doubts.append(f"“{first[0]}” was taken for a row. If it is the header, change it to “Name”")
    return list(dict.fromkeys(row[0] for row in filled if re.search(r"\w", row[0]))), doubts


def _title_count(rows: Rows, expected: set[str]) -> int:
    """Lone cells above a header: one that is wider than they are, or that follows a gap and is known by its words."""
    for number, row in enumerate(rows[: 2 * MOST_TITLES]):
        is_wide = sum(map(bool, row)) > 1
        if number and _is_expected(row, expected) and (is_wide or not any(rows[number - 1])):
            return number
        if is_wide:
            return 0 if _is_expected(rows[0], expected) and any(rows[1:2] and rows[1]) and not number > 1 else number
    return 0


def _is_expected(row: list[str], expected: set[str]) -> bool:
    own = [set(index_terms(cell)) for cell in row if cell]
    return any(terms and (terms <= expected or ("name" in terms and len(terms) == 2)) for terms in own)


def _heads_figures(first: list[str], body: Rows) -> bool:
    return any(
        cell
        and not is_figure(cell)
        and (below := [row[n] for row in body if row[n:] and row[n]])
        and all(map(is_figure, below))
        for n, cell in enumerate(first)
    )

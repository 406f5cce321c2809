"""A matrix's rows from the first column of a CSV file or a workbook."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from queue_specs.errors import PlanError
from queue_specs.matrix import MAX_ROWS
from queue_specs.plan import Plan
from queue_specs.reader import make_plan
from scheduler.workspace import Workspace
from worker.language.terms import index_terms
from worker.pipeline.read import UnreadableError, parse
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.document import Block, Document
from worker.pipeline.read.tables.cells import is_figure, is_period
from worker.pipeline.read.text.delimited import delimited_rows

MAX_BYTES = 5_000_000
MOST_TITLES, LONGEST_COVER = 4, 8
HEADERS = "name title row"
"""What heads a column of names, besides the words of the plan's question and of the file's name."""

Rows = list[list[str]]


def with_rows_read(plan: Plan, workspace: Workspace, *, confined: bool) -> tuple[Plan, list[str]]:
    """The plan with names in place of its file, and what its author should know of how that was read."""
    if not isinstance(plan.rows, str):
        return plan, []
    path = workspace.resolve(plan.rows, "rows", confined=confined)
    expected = set(index_terms(" ".join([HEADERS, path.stem, *filter(str.islower, plan.question.split())])))
    try:
        rows, notes = _cells(path, expected)
    except OSError as error:
        raise PlanError(f"'rows': {plan.rows!r} cannot be read: {error.strerror}. Correct the path.") from None
    except UnreadableError as error:
        raise PlanError(f"'rows': {plan.rows!r} cannot be read: {error.notice}.") from None
    names, doubts = _names(rows, expected)
    if not names:
        raise PlanError(f"'rows': {plan.rows!r} has no names. Put one in each row of its first column.")
    if all(is_figure(name) and not is_period(name) for name in names):
        raise PlanError(f"'rows': the first column of {plan.rows!r} has only numbers. Put the names first.")
    if len(names) > MAX_ROWS:
        raise PlanError(f"'rows': {plan.rows!r} has {len(names):,} rows, and the most is {MAX_ROWS:,}. Split the file.")
    named = make_plan(plan.model_dump(mode="json", exclude_unset=True) | {"rows": names}, plan.rows)
    return named, [f"In {plan.rows}, {note}." for note in (*notes, *doubts)]


def _cells(path: Path, expected: set[str]) -> tuple[Rows, list[str]]:
    if not path.is_file():
        raise UnreadableError("there is no such file", "correct the path", kind="unavailable")
    if path.stat().st_size > MAX_BYTES:
        raise UnreadableError(f"larger than {MAX_BYTES // 1_000_000} MB", "keep only the names", kind="too_large")
    content = path.read_bytes()
    if path.suffix.lower() not in (".csv", ".tsv") or content.startswith(b"PK\x03\x04"):
        return _sheet_of_names(parse(content, name=path.name), expected)
    text, notices = decode_text(content)
    rows = delimited_rows(text)
    widths = [len(row) for row in rows if row]
    if widths and widths[0] == 1 and 2 * widths.count(1) > len(widths):  # a typed list, whose commas are in its names
        rows = [[", ".join(filter(None, row))] for row in rows]
    return rows, list(map(str, notices))


def _sheet_of_names(document: Document, expected: set[str]) -> tuple[Rows, list[str]]:
    """The first that is neither empty nor a cover."""
    blocks = document.blocks
    starts = [number for number, block in enumerate(blocks) if block.level or not number]
    sheets = [(at, _tidy(_rows_of(blocks[at + 1 : end]))) for at, end in pairwise([*starts, len(blocks)])]
    if not (filled := [(at, rows) for at, rows in sheets if rows]):
        return [], []
    at, rows = next((x for x, after in pairwise(filled) if not _is_a_cover(x[1], after[1], expected)), filled[-1])
    which = f"the sheet “{blocks[at].text}”" if at else "the first sheet"
    return rows, [f"only {which} was read"] * bool(sheets[1:])


def _is_a_cover(rows: Rows, following: Rows, expected: set[str]) -> bool:
    """A few lines that are a title or a note, or that lack the header which the next and longer sheet has."""
    if len(rows) > LONGEST_COVER or _top_row(rows, set())[1]:
        return False
    is_outdone = len(following) > len(rows) and _top_row(following, expected)[1] and not _top_row(rows, expected)[1]
    return is_outdone or not rows[1:] or any(_is_a_sentence(row[0]) for row in rows)


def _is_a_sentence(text: str) -> bool:
    return text.endswith((".", "!", ":")) and sum(map(str.islower, text.split())) > 1


def _rows_of(blocks: list[Block]) -> Iterator[list[str]]:
    """A sheet's rows again, since the reader takes a name with nothing beside it for a title, a group or a note."""
    for block in blocks:
        if not (table := block.table):
            yield [block.text]
            continue
        if table.columns:
            yield [headers[-1] if headers else "" for headers in table.columns]
        for row in table.rows:
            yield from ([group] for group in row.groups)
            yield row.cells(block.text)


def _tidy(cells: Iterable[list[str]]) -> Rows:
    """Without empty rows, and without empty columns on the left."""
    rows = [[" ".join(cell.split()) for cell in row] for row in cells if "".join(row).strip()]
    left = min((next(n for n, cell in enumerate(row) if cell) for row in rows), default=0)
    return [row[left:] for row in rows]


def _names(cells: Rows, expected: set[str]) -> tuple[list[str], list[str]]:
    """With a note on each line that was left out or kept without good ground."""
    if not (rows := _tidy(cells)):
        return [], []
    top, is_known = _top_row(rows, expected)
    first, *body = rows[top:]
    notes = [f"“{' '.join(filter(None, row))}” was taken for a title" for row in rows[:top]]
    if not is_known and any(first[1:]) and not any(is_figure(cell) and not is_period(cell) for cell in first):
        notes.append(f"“{first[0]}” was taken for the header. If it is a row, put a header such as “Name” above it")
    elif not is_known:
        notes.append(f"“{first[0]}” was taken for a row. If it is the header, change it to “Name”")
        body, first = [first, *body], []
    if body and body[-1][0].lower() in ("total", "sum") and any(map(is_figure, body[-1])):
        notes.append(f"the last line, “{body.pop()[0]}”, was taken for a sum")
    return list(dict.fromkeys(row[0] for row in body if row != first and any(map(str.isalnum, row[0])))), notes


def _top_row(rows: Rows, expected: set[str]) -> tuple[int, bool]:
    """The first below any titles, and whether its words show that it is the header."""
    # A question may name the rows themselves, and then its words tell nothing.
    for words in (expected, set(index_terms(HEADERS))):
        heading = [n for n, row in enumerate(rows) if (terms := set(index_terms(row[0]))) and terms <= words]
        if wide := [n for n in heading if n <= MOST_TITLES and any(rows[n][1:])]:
            heading = [n for n in heading if n >= wide[0]]  # a title may have the question's words too
        if heading and heading[0] <= MOST_TITLES and len({rows[n][0] for n in heading}) == 1:
            return heading[0], True
    wide = [number for number, row in enumerate(rows) if any(row[1:])]
    return (wide[0] if wide and wide[0] <= MOST_TITLES and 2 * len(wide) > len(rows) - wide[0] else 0), False

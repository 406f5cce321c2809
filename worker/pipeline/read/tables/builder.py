"""The one way from a format's raw cells to tables: titles, headers, group rows and notes are told apart here."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.document import Block, note, paragraph
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.tables.boundaries import separate_tables
from worker.pipeline.read.tables.cells import PlacedRow, RawRow, are_names, is_figure, is_period, place
from worker.pipeline.read.tables.grid import Grid, GridRow
from worker.pipeline.read.tables.headers import (
    SAMPLE,
    column_headers,
    column_units,
    figure_columns,
    header_count,
    stands_out,
)

MAX_CHARACTERS = 60_000_000
LONGEST_GROUP = 200
_CURRENCY_SIGN = re.compile(r"[A-Z]{0,3}[$€£¥]")
_CLOSING_SIGNS = (")", "%", ")%", "%)")
_TOTAL = re.compile(r"(grand )?totals?\b", re.I)


@dataclass(frozen=True)
class _Hints:
    header_rows: int | None
    header_likely: bool
    unsure_rows: Collection[int]
    pages: Sequence[int]

    def page(self, row: PlacedRow) -> int:
        return self.pages[row.number] if self.pages else 0


def table_blocks(
    rows: Iterable[RawRow],
    *,
    caption: str = "",
    header_rows: int | None = None,
    header_likely: bool = False,
    unsure_rows: Collection[int] = (),
    pages: Sequence[int] = (),
) -> list[Block]:
    """The caption and titles as paragraphs, each table that the rows hold, and the notes beneath. Keep blank rows in.

    `header_rows` is for a reader that knows how many rows name the columns, be it 0. Otherwise marked cells and the
    rows' contents decide; `header_likely` says that in this format a first row of words is a header by custom.
    `unsure_rows` numbers, from 0, those whose cells may stand in the wrong columns: they go without names.
    `pages` has each row's page, from 0. A header that is repeated further down is dropped.
    """
    hints = _Hints(header_rows, header_likely, unsure_rows, pages)
    placed, caption = place(rows), normalised(caption)
    blocks = [Block(caption, page=pages[0] if pages else 0)] if caption else []
    for run, sure in separate_tables(placed) if header_rows is None else [(placed, True)]:
        if filled := _without_blanks(run):
            blocks += _table(filled, caption, hints if sure else replace(hints, header_rows=0))
    return blocks


def _without_blanks(rows: list[PlacedRow]) -> list[PlacedRow]:
    """Without empty rows, and the empty columns at either side."""
    rows = [row for row in rows if any(row.cells)]
    used = [column for column, cells in enumerate(zip(*(row.cells for row in rows), strict=True)) if any(cells)]
    if not rows or used[-1] - used[0] + 1 == len(rows[0].cells):
        return rows
    left = used[0]

    def moved(row: PlacedRow) -> PlacedRow:
        wide, high, marked = ({at - left for at in marks} for marks in (row.from_left, row.from_above, row.marked))
        return PlacedRow(row.number, row.cells[left : used[-1] + 1], wide, high, marked, row.given - left)

    return [*map(moved, rows)]


def _table(rows: list[PlacedRow], caption: str, hints: _Hints) -> list[Block]:
    def aside(block: Block, row: PlacedRow) -> Block:
        block.page = hints.page(row)
        return block

    top = 0 if hints.header_rows is not None else _title_count(rows)
    bottom = len(rows)
    while bottom > top + 1 and _is_footnote(rows[bottom - 1], rows[bottom - 2]):
        bottom -= 1
    titles = [aside(paragraph(_joined(row)), row) for row in rows[:top]]
    notes = [aside(note(_joined(row)), row) for row in rows[bottom:]]
    rows = _without_blanks(rows[top:bottom])
    if not rows:
        return titles
    if hints.header_rows is None:
        count = header_count(rows, likely=hints.header_likely)
        overlong = _overlong(rows[:count], rows[count:])
        count *= len(overlong) < len(rows) - count
        hints = replace(hints, unsure_rows={*hints.unsure_rows, *overlong})
    else:
        count = sum(row.number < hints.header_rows for row in rows)
    repeats = [row.cells for row in rows[:count]] if len(rows[0].cells) > 1 else []
    body = [row for row in rows[count:] if row.cells not in repeats]
    head, body = (rows[:count], body) if body else ([], rows)
    caption = " ".join(filter(None, [caption, *(title.text for title in titles)]))
    columns, figures = column_headers(head), figure_columns(body)
    seams = [at for at, (left, right) in enumerate(pairwise(columns), 1) if left == right or not (left and right)]
    for row in body if head else ():
        _gather_values(row, columns, seams)
    grid = Grid(columns, _grouped(body, hints, named=bool(head)), caption, column_units(columns, caption, figures))
    grid.label_columns = _label_columns(body, figures)
    return [*titles, _block(grid), *notes]


def _overlong(head: list[PlacedRow], body: list[PlacedRow]) -> set[int]:
    """A row with more cells than the header had a delimiter in one of them, or the header lacks its corner."""
    width = max((row.given for row in head), default=len(body[0].cells) if body else 0)
    beyond = [row for row in body if any(each >= width for each in row.own())] if width < len(body[0].cells) else []
    # Words at the end of every row are a last column that needs no name, such as "Edit".
    remarks = len(beyond) == len(body) and not any(is_figure(row.cells[-1]) for row in beyond)
    return set() if remarks else {row.number for row in beyond}


def _gather_values(row: PlacedRow, columns: list[list[str]], seams: list[int]) -> None:
    """A label or a value stands once, however wide it is. Accounts set `$`, `%` and `)` in cells of their own.

    `seams` are the columns that no name tells from the one before.
    """
    cells = row.cells
    for column in (each for each in row.from_left if 0 < each < len(cells)):
        label = all(each in row.from_left for each in range(1, column)) and not is_figure(cells[0])
        if label or columns[column] == columns[column - 1]:
            cells[column] = ""
    for column in seams:
        if _CURRENCY_SIGN.fullmatch(cells[column - 1]) and is_figure(cells[column]):
            cells[column - 1 : column + 1] = "", cells[column - 1] + cells[column]
        elif cells[column] in _CLOSING_SIGNS:
            before = next((each for each in reversed(range(column)) if cells[each]), 0)
            if is_figure(cells[before]) and column - before <= 2:
                cells[before], cells[column] = cells[before] + cells[column], ""


def _joined(row: PlacedRow) -> str:
    return " ".join(row.cells[column] for column in row.own())


def _title_count(rows: list[PlacedRow]) -> int:
    """Above the header may stand a title, comments, and lines such as `Exported: | 2024-03-05`."""
    width = len(rows[0].cells)
    full = next((number for number, row in enumerate(rows) if len(row.own()) > 1), None)
    if width < 2 or (full is None and not any(row.from_left for row in rows)):
        return 0
    widest = max(len(row.own()) for row in rows[:SAMPLE])
    header = next(number for number, row in enumerate(rows) if len(row.own()) == widest)
    if header and _follows_preamble(rows[:header], rows[header], rows[header + 1 : header + SAMPLE]):
        return header
    for number, row in enumerate(rows):
        own, first = row.own(), row.cells[0]
        apart = number + 1 < len(rows) and rows[number + 1].number > row.number + 1
        alone = len(own) == 1 and (own == [0] or apart) and not row.from_above
        if alone and number + 1 < len(rows) and rows[number + 1].from_above:
            return number
        if not (alone or (len(own) < widest and (first.startswith("#") or (len(own) == 2 and first.endswith(":"))))):
            return number
    return len(rows)


def _follows_preamble(above: list[PlacedRow], row: PlacedRow, below: list[PlacedRow]) -> bool:
    """Exports open with lines such as `Account | 12345`, which are shorter than the header or hold a value."""
    facts = all(each.own() in ([0], [0, 1]) and not each.from_left for each in above)
    pairs = [each for each in above if len(each.own()) == 2]
    apart = any(each.given < row.given or (is_figure(each.cells[1]) and not is_period(each.cells[1])) for each in pairs)
    return facts and apart and not row.from_above and are_names(row.cells) and stands_out(row, below)


def _is_footnote(row: PlacedRow, above: PlacedRow) -> bool:
    if len(row.cells) < 2 or row.own() != [0] or row.from_above:
        return False
    text = row.cells[0]
    worded = not is_figure(text) and (row.number > above.number + 1 or ": " in text or text[0] in "*†#")
    return worded or len(row.from_left) >= len(row.cells) - 1


def _group_rows(body: list[PlacedRow]) -> set[int]:
    """A row with one cell may also be a row whose values are missing, so it takes more than that."""
    if len(body[0].cells) < 2:
        return set()
    lone = [row for row in body[:-1] if not any(row.cells[1:]) or row.from_left]
    lone = [row for row in lone if row.own() == [0] and not row.from_above]
    numbers = {row.number for row in lone}
    others = [row for row in body if row.number not in numbers] if lone else []
    labels_marked = any(0 in row.marked for row in others)
    sure = {
        row.number
        for row in lone
        if row.from_left or row.cells[0].endswith(":") or (0 in row.marked and not labels_marked)
    }
    if sure or len(lone) < 2 or lone[0] is not body[0]:
        return sure
    labels = [row.cells[0] for row in others]
    spaced = not any(above.number in numbers and row.number in numbers for above, row in pairwise(body))
    gaps = sum(not all(row.cells) for row in others)
    complete = len(body[0].cells) > 2 and len(others) >= 2 * len(lone) and 4 * gaps <= len(others)
    return numbers if spaced and (len(set(labels)) < len(labels) or complete) else set()


def _grouped(body: list[PlacedRow], hints: _Hints, *, named: bool) -> list[GridRow]:
    group_rows = _group_rows(body)
    labels = Counter(row.cells[0] for row in body) if group_rows else Counter()
    rows: list[GridRow] = []
    groups: list[str] = []
    opened: list[str] = []
    for row in body:
        sure = row.number not in hints.unsure_rows
        if row.number in group_rows:
            if len(row.cells[0]) <= LONGEST_GROUP:
                opened.append(row.cells[0].rstrip(":") or row.cells[0])
                continue
            sure = False  # a remark across the table
        if opened:
            groups, opened = [*groups[: max(0, len(groups) - len(opened))], *opened], []
            if len(groups) > 3:  # not levels, but lines of text
                rows += [GridRow([text], [], False, hints.page(row)) for text in groups[:-1]]
                groups = groups[-1:]
        # A total that every group has is one of its rows. Any other ends its group, or sums up all of them.
        closes = bool(groups and rows and rows[-1].groups is groups and _TOTAL.match(row.cells[0]))
        repeated = labels[row.cells[0]] > 1 and row.cells[0] != rows[-1].cells[0] if closes else False
        if closes and not repeated and row is body[-1] and groups[-1].lower() not in row.cells[0].lower():
            groups = []
        cells = row.cells
        if row.from_left and not (named and sure):
            cells = ["" if column in row.from_left else cell for column, cell in enumerate(cells)]
        if any(cells):
            rows.append(GridRow(cells, groups, sure, hints.page(row)))
        if closes and not repeated:
            groups = groups[:-1]
    return rows


def _label_columns(body: list[PlacedRow], figures: set[int]) -> int:
    rows = [row for row in body[:SAMPLE] if len(row.own()) > 1]
    if not rows:
        return 0
    last = len(rows[0].cells) - 1
    if marked := next((column for column in range(last) if not all(column in row.marked for row in rows)), last):
        return marked
    if 0 in figures and not all(is_period(row.cells[0][:7]) for row in rows):
        return 0
    count = 1
    while count < last and count not in figures and any(count - 1 in row.from_above for row in rows):
        count += 1
    return count


def _block(grid: Grid) -> Block:
    names = sum(len(name) + 4 for headers in grid.columns for name in headers)
    if sum(names + sum(map(len, (*row.cells, *row.groups))) for row in grid.rows) > MAX_CHARACTERS:
        cause = f"a table whose rows make more than {MAX_CHARACTERS:,} characters"
        raise UnreadableError(cause, "split it", kind="too_large")
    text, table = grid.written()
    turns = [
        written.start
        for (above, row), written in zip(pairwise(grid.rows), table.rows[1:], strict=True)
        for _ in range(row.page - above.page)
    ]
    return Block(text, "table", page=grid.rows[0].page if grid.rows else 0, turns=turns, table=table)

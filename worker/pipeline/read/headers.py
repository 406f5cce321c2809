"""Which rows of a table name its columns, and what each column is called. In doubt, none does."""

import re
from collections.abc import Sequence

from worker.pipeline.read.cells import PlacedRow, is_figure, is_period

MOST_ROWS = 6
LONGEST_NAME = 150
SAMPLE = 50
"""The rows that are looked at to tell what a column holds."""
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]]$")
_UNIT = re.compile(r"[(\[](?:in )?([^()\[\]]{1,40})[)\]]$|(?:, | in |^)([%‰$€£¥])$|(?<= )([%‰$€£¥])$")
_NO_UNIT = re.compile(r"[\d\W]{3,}|\d+|[nN] ?=.*")
_SCALE = re.compile(r"[%‰$€£¥]|\b(thousand|million|billion)s?\b|^in |000", re.I)


def figure_columns(rows: Sequence[PlacedRow]) -> set[int]:
    """Those that hold mostly figures."""
    found = set()
    sample = [row.cells for row in rows[:SAMPLE] if not (row.from_left and _is_band(row))]
    for column, cells in enumerate(zip(*sample, strict=True)):
        filled = [cell for cell in cells if any(map(str.isalnum, cell))]
        if filled and sum(map(is_figure, filled)) > 0.6 * len(filled):
            found.add(column)
    return found


def may_name(row: PlacedRow, below: Sequence[PlacedRow]) -> bool:
    """Whether it holds nothing but names. A year is one, unless its column holds other such numbers."""
    for column in row.own():
        cell = row.cells[column]
        if len(cell) > LONGEST_NAME:
            return False
        if is_figure(cell) and not (is_period(cell) and _years_name(row, column, below)):
            return False
    return True


def _years_name(row: PlacedRow, column: int, below: Sequence[PlacedRow]) -> bool:
    years = [int(row.cells[each][:4]) for each in row.own() if is_period(row.cells[each])]
    if len(set(years)) > 2 and years in (sorted(years), sorted(years, reverse=True)) and max(years) - min(years) < 60:
        return True
    cells = [other.cells[column] for other in below[:SAMPLE] if other.cells[column]]
    return sum(map(is_period, cells)) <= len(cells) / 2


def stands_out(row: PlacedRow, body: Sequence[PlacedRow]) -> bool:
    """Whether it has names where the rows of `body` have figures."""
    own = row.own()
    if len(own) < 2 or not may_name(row, body):
        return False
    named = [row.cells[column] for column in figure_columns(body) if row.cells[column]]
    # A row of "n/a" or "none" is a row of values.
    return bool(named) and all(any(map(str.isalnum, name)) for name in named) and len({*row.cells} - {""}) == len(own)


def header_count(rows: Sequence[PlacedRow], *, likely: bool) -> int:
    """`likely` is for formats in which the first row names the columns by custom."""
    marked = next((count for count, row in enumerate(rows) if not row.is_marked() or _is_band(row)), len(rows))
    if marked == len(rows) or marked > MOST_ROWS:  # the marks tell nothing apart
        marked, likely = 0, True
    if len(rows) < 2 or not (marked or _opens_with_names(rows, likely)):
        return 0
    count = marked or 1
    last = min(MOST_ROWS, len(rows) - 1)
    while count < last and _names_go_on(rows[count - 1], rows[count], rows[count + 1 : count + SAMPLE]):
        count += 1
    return count


def _is_band(row: PlacedRow) -> bool:
    return len(row.cells) > 1 and row.own() == [0] and not row.from_above


def _opens_with_names(rows: Sequence[PlacedRow], likely: bool) -> bool:
    first, below = rows[0], rows[1 : SAMPLE + 1]
    if not may_name(first, below):
        return False
    labelled = all(0 in row.marked or row.cells[0].endswith(":") for row in (first, *below))
    if labelled and len(first.cells) == 2 and 1 not in first.marked:  # a form: each row is a name and its value
        return False
    if likely or (len(first.cells) > 2 and not first.cells[0] and all(first.cells[1:]) and below[0].cells[0]):
        return True
    if len(first.cells) == 2:  # a list of facts mixes words and figures
        columns = ([cell for row in below if (cell := row.cells[column])] for column in (0, 1))
        return all(first.cells) and any(cells and all(map(is_figure, cells)) for cells in columns)
    return any(first.cells[column] for column in figure_columns(below) | figure_columns(below[1:]))


def _names_go_on(above: PlacedRow, row: PlacedRow, below: Sequence[PlacedRow]) -> bool:
    if _is_band(row) or not may_name(row, below):
        return False
    fresh = [column for column in row.own() if column not in row.from_above]
    if row.from_above and any(column in above.from_left for column in fresh):
        return True
    figures = figure_columns(below)
    if not figures or not all(any(map(str.isalnum, row.cells[each])) or "%" in row.cells[each] for each in fresh):
        return False
    if not any(column in figures for column in fresh):
        return False
    if all(_BRACKETED.fullmatch(row.cells[column]) for column in fresh):
        return True
    shared = any(column in above.from_left or not above.cells[column] for column in fresh if column in figures)
    return shared or (not row.cells[0] and all(other.cells[0] for other in below))


def column_headers(rows: Sequence[PlacedRow]) -> list[list[str]]:
    """Each column's headers from the top down."""
    levels = [_spread(row, rows[number + 1 :]) for number, row in enumerate(rows)]
    return [list(dict.fromkeys(filter(None, names))) for names in zip(*levels, strict=True)]


def _spread(row: PlacedRow, lower: Sequence[PlacedRow]) -> list[str]:
    """Saved without its merges, a header stands over the first of its columns only."""
    cells = list(row.cells)
    if not lower or row.from_left:
        return cells
    under = lower[0].cells
    names = [name for name in under if name]
    starts = {under[column] for column in row.own() if under[column]}
    repeated = len(set(names)) < len(names) and len(starts) == 1
    hung_from_the_top = bool(cells[0]) and not under[0]
    if repeated or hung_from_the_top:
        for column in range(1, len(cells)):
            if not cells[column] and under[column] and under[column - 1]:
                cells[column] = cells[column - 1]
        if repeated and not hung_from_the_top:  # a last column, such as a total, may belong to no group
            cells = [cell if row.cells[at] or names.count(under[at]) > 1 else "" for at, cell in enumerate(cells)]
    return cells


def column_units(columns: list[list[str]], caption: str, figures: set[int]) -> list[str]:
    """Only a column of figures has a unit: the one in its lowest header that has any, or else the caption's."""
    stated = _BRACKETED.search(caption[-45:])
    common = stated[1].removeprefix("in ") if stated and _SCALE.search(stated[1]) else ""
    units = []
    for column, headers in enumerate(columns):
        found = (match[match.lastindex or 0] for name in reversed(headers) if (match := _UNIT.search(name[-50:])))
        own = next((unit for unit in found if not _NO_UNIT.fullmatch(unit) or "000" in unit), "")
        units.append((own or (common if column else "")) if column in figures else "")
    return units

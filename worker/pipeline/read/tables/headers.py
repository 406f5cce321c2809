"""Which rows of a table name its columns, and what each column is called.

In doubt, none does, since a wrong name is worse than none.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from worker.pipeline.read.tables.cells import PlacedRow, is_figure, is_period

MOST_ROWS = 6
LONGEST_NAME = 150
SAMPLE = 50
"""The rows that are looked at to tell what a column holds."""
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]]$")
_UNIT = re.compile(r"[(\[](?:[Ii]n )?([^()\[\]]{1,40})[)\]]$|(?:^| )(‰|%|[A-Z]{0,3}[$€£¥]\S{0,9})$")
_NAME_SIGN = re.compile(r"[\w%‰$€£¥]")
_DATE_OR_RANGE = re.compile(r"\d+ ?[-–] ?\d+|[<>≤≥] ?\d+|\d{1,4}([-/.])\d\d?\1\d{2,4}")
_MONEY = re.compile(r"%|[A-Z]{0,3}[$€£¥] ?(?:['’]?000|[A-Za-z]{1,9})?")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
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
    """Whether it holds nothing but names. A year, a date or a range is one, unless its column holds more of them."""
    for column in row.own():
        cell = row.cells[column]
        if len(cell) > LONGEST_NAME:
            return False
        if is_figure(cell):
            alike = is_period if is_period(cell) else _DATE_OR_RANGE.fullmatch
            cells = [other.cells[column] for other in below[:SAMPLE] if other.cells[column]]
            if not alike(cell) or (sum(bool(alike(each)) for each in cells) > len(cells) / 2 and not _is_series(row)):
                return False
    return True


def _is_series(row: PlacedRow) -> bool:
    years = [int(row.cells[each][:4]) for each in row.own() if is_period(row.cells[each])]
    steps = {later - earlier for earlier, later in pairwise(years)}
    return len(years) > 2 and len(steps) == 1 and 0 < abs(steps.pop()) <= 10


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
    if marked == 1 and len(rows[0].cells) == 2 and rows[0].cells[0] and not may_name(rows[0], rows[1:]):
        return 0  # a list of facts, in a format that demands a header
    if not marked and len(rows) == len(rows[0].cells) == 2 and rows[1].number > rows[0].number + 1:
        return 0  # two facts, set apart
    count = marked or 1
    last = min(MOST_ROWS, len(rows) - 1)
    while count < last and _names_go_on(rows[:count], rows[count], rows[count + 1 : count + SAMPLE]):
        count += 1
    return count


def _is_band(row: PlacedRow) -> bool:
    return len(row.cells) > 1 and row.own() == [0] and not row.from_above


def _opens_with_names(rows: Sequence[PlacedRow], likely: bool) -> bool:
    first, below = rows[0], [row for row in rows[1 : SAMPLE + 1] if row.cells != rows[0].cells]
    if not below or not may_name(first, below):
        return False
    labelled = all(0 in row.marked or row.cells[0].endswith(":") for row in (first, *below))
    if labelled and len(first.cells) == 2 and 1 not in first.marked:  # a form: each row is a name and its value
        return False
    if likely or (len(first.cells) > 2 and not first.cells[0] and all(first.cells[1:]) and below[0].cells[0]):
        return True
    if len(first.cells) == 2:  # a list of facts mixes words and figures
        columns = ([cell for row in below if (cell := row.cells[column])] for column in (0, 1))
        return bool(first.cells[1]) and any(cells and all(map(is_figure, cells)) for cells in columns)
    return any(first.cells[column] for column in _value_columns(below))


def _value_columns(below: Sequence[PlacedRow]) -> set[int]:
    """The first of these rows may yet turn out to be headers."""
    return figure_columns(below) | figure_columns(below[len(below) // 2 :])


def _names_go_on(head: Sequence[PlacedRow], row: PlacedRow, below: Sequence[PlacedRow]) -> bool:
    if _is_band(row) or not may_name(row, below):
        return False
    is_complete = all(head[-1].cells) and len(set(head[-1].cells)) == len(head[-1].cells)
    if is_complete and not row.from_above and row.cells[0] and sum(map(is_figure, row.cells)) == 1:
        return False  # a first row of data, whose one figure only looks like a year
    under_years = [cell for above, cell in zip(head[-1].cells, row.cells, strict=False) if is_period(above)]
    if row.cells[0] and not row.from_above and under_years and all(map(is_period, under_years)):
        return False  # under 2024, 2000 is an amount
    fresh = [column for column in row.own() if column not in row.from_above]
    if row.from_above and any(column in head[-1].from_left for column in fresh):
        return True
    values = [column for column in _value_columns(below) if column in fresh]
    if not values:
        return False
    names = [row.cells[column] for column in values]
    if all(_BRACKETED.fullmatch(name) or is_period(name) or _MONEY.fullmatch(name) for name in names):
        return True
    if not any(_NAME_SIGN.search(name) for name in names):  # dashes stand for missing values
        return False
    if len(values) > 1 and 0 in values and not any(map(is_figure, names)):  # units, as instruments write them
        return True
    told_apart = {
        tuple(each.cells[column] for each in head) for column in values if any(each.cells[column] for each in head)
    }
    labelled = sum(bool(other.cells[0]) for other in below) > 0.7 * len(below)
    return len(told_apart) < len(values) or (labelled and (not row.cells[0] or row.cells[0][0] in "(["))


def column_headers(rows: Sequence[PlacedRow]) -> list[list[str]]:
    """Each column's headers from the top down."""
    levels = [_spread(row, rows[number + 1 :]) for number, row in enumerate(rows)]
    return [list(dict.fromkeys(name for name in names if name.strip("-–—"))) for names in zip(*levels, strict=True)]


def _spread(row: PlacedRow, lower: Sequence[PlacedRow]) -> list[str]:
    """Saved without its merges, a header stands over only one of its columns. The names beneath tell which they are."""
    cells = list(row.cells)
    if not lower or row.from_left:
        return cells
    under = lower[0].cells
    if cells[0] and not under[0] and (len(row.own()) > 2 or cells[1]):  # names with no second level hang from the top
        for column in range(1, len(cells)):
            if not cells[column] and _are_alike(under[column - 1], under[column]):
                cells[column] = cells[column - 1]
        return cells
    for run in _runs(under):
        if len(names := {cells[column] for column in run} - {""}) == 1:
            cells[run[0] : run[-1] + 1] = [*names] * len(run)
    return cells


def _are_alike(name: str, other: str) -> bool:
    """The second line of a name that wraps starts in lower case, unlike the name beside it."""
    return bool(name and other) and name[0].islower() == other[0].islower()


def _runs(names: list[str]) -> list[list[int]]:
    """Neighbouring columns that belong together: each round of names that repeat, or a series of years."""
    counts = Counter(filter(None, names))
    runs: list[list[int]] = []
    seen: set[str] = set()
    for column, name in enumerate(names):
        if counts[name] > 1 or _YEAR.search(name):
            if not runs or runs[-1][-1] < column - 1 or name in seen:
                runs.append([])
                seen = set()
            runs[-1].append(column)
            seen.add(name)
    return runs


def column_units(columns: list[list[str]], caption: str, figures: set[int]) -> list[str]:
    """Only a column of figures has a unit: that in its lowest header with one, or else in the corner or the caption."""
    above = (*columns[0], caption) if columns and 0 not in figures else (caption,)
    stated = (found[1] for text in above if (found := _BRACKETED.search(text[-45:])) and _SCALE.search(found[1]))
    common = re.sub(r"^[Ii]n ", "", next(stated, ""))
    units = []
    for column, headers in enumerate(columns):
        own_units = (match[match.lastindex or 0] for name in reversed(headers) if (match := _UNIT.search(name[-50:])))
        own = next((unit for unit in own_units if not _NO_UNIT.fullmatch(unit) or "000" in unit), "")
        units.append((own or (common if column else "")) if column in figures else "")
    return units

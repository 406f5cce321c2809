"""Which of a table's lines name its columns, and which columns each name stands over. In doubt, none does."""

import re
from collections.abc import Sequence
from itertools import pairwise

from worker.pipeline.read.pdf.rows import TextRow, are_aligned, is_amount, rule_between, rules_between
from worker.pipeline.read.pdf.sheet import Column, PrintedLine, Rule
from worker.pipeline.read.pdf.table_columns import cut_at_gutters, under
from worker.pipeline.read.tables.cells import is_figure, is_period
from worker.pipeline.read.tables.headers import LONGEST_NAME

_NAME = re.compile(r"[\w%#$€£]")
MOST_LINES = 7
SAMPLE = 30

Reach = tuple[int, int]
"""The first and last column that a name stands over."""


def header_lines(rows: list[TextRow], rules: list[Rule], *, grid: bool) -> tuple[int, bool]:
    """How many there are, and whether something sets them apart; if not, they merely come first in a grid."""
    full = [row for row in rows if row.has_cells]
    if len(full) < 2 or _is_form(full):
        return 0, False
    labels_end = min(row.cells[0].right for row in full[1:])
    left, right = min(row.cells[0].right for row in full), max(row.cells[-1].left for row in full)
    first = rows.index(full[0]) + 1
    ruled = [at for at in range(first, len(rows)) if rule_between(rows[at - 1], rows[at], rules, left, right)]
    count = _run_of_names(rows, first, labels_end, ruled)
    band = next((at for at in ruled if at >= count), len(rows))
    if band <= MOST_LINES and band < len(rows) and not any(row.has_values for row in rows[first:band]):
        records = sum(row.has_cells and row.cells[0].left < labels_end for row in rows[:band])
        count = band if records < 3 or all(row.is_bold for row in rows[:band]) else count
    head, body = rows[:count], [row for row in rows[count : count + SAMPLE] if row.has_cells]
    if not body or count > MOST_LINES or any(len(cell.text) > LONGEST_NAME for row in head for cell in row.cells):
        return 0, False
    bold = any(row.is_bold for row in head if row.has_cells) and sum(row.is_bold for row in body) <= len(body) / 2
    underlined = count in ruled and len(ruled) <= max(1, (len(full) - 1) / 2)
    if not all(_NAME.search(cell.text) for row in head for cell in row.cells):
        return 0, False
    if any(row.has_values for row in head):
        apart = bold or count in ruled or head[-1].cells[0].left > labels_end
        return (count, True) if apart and all(_is_scale(row, body) for row in head if row.has_values) else (0, False)
    no_corner = full[0].cells[0].left > labels_end and len(full[0].cells) == len(body[0].cells) - 1
    if bold or underlined or no_corner or _stands_over_figures(head, body):
        return count, True
    return (count, False) if grid and count in ruled and len(full[0].cells) > 2 else (0, False)


def _is_form(full: list[TextRow]) -> bool:
    """Each row is a name and its value."""
    return (
        all(len(row.cells) == 2 for row in full)
        and not full[0].cells[1].bold
        and all(row.cells[0].bold or row.cells[0].text.endswith(":") for row in full)
    )


def _run_of_names(rows: list[TextRow], count: int, labels_end: float, ruled: list[int]) -> int:
    """The first row with cells, and the rows under it that go on with its names."""
    while count < min(len(rows) - 1, MOST_LINES) and not rows[count].has_values:
        below = [row for row in rows[count + 1 : count + SAMPLE] if row.has_cells]
        if not below or not _names_go_on(rows[:count], rows[count], below, labels_end, ruled=count in ruled):
            break
        count += 1
    return count


def _names_go_on(head: list[TextRow], row: TextRow, below: list[TextRow], labels_end: float, *, ruled: bool) -> bool:
    above, labelled = head[-1], row.cells[0].left < labels_end
    names = row.cells[labelled:]
    if row.baseline - above.baseline < 0.85 * row.size:  # names of one line and of two, centred on each other
        return True
    if not names:
        return above.is_bold == row.is_bold and row.cells[0].text.islower() and not ruled
    if above.is_bold and row.is_bold and not below[-1].is_bold:
        return True
    if all(cell.text[0] in "([" or cell.text == "%" for cell in names):  # units
        return True
    upper = {round(cell.left) for other in head for cell in other.cells if cell.left >= labels_end}
    has_corner = any(other.cells[0].left < labels_end for other in head)
    if len(names) > len(upper) and not (labelled and has_corner):  # several names under each name above
        return True
    if ruled or (above.is_bold and labelled):
        return False
    if labelled:
        return not has_corner and len(below) > 1 and all(other.has_values for other in below)
    # The first row's cell of several lines may start higher than its label.
    nearer = row.baseline - above.baseline < below[0].baseline - row.baseline + 1
    return row.has_cells or (nearer and above.is_bold == row.is_bold and len(names[0].text) < 30)


def _is_scale(row: TextRow, body: list[TextRow]) -> bool:
    """Figures name columns if they are whole numbers that rise, over figures of another kind or with no label."""
    figures = [cell.text for cell in row.cells if is_figure(cell.text)]
    if len(figures) < 2 or not all(is_amount(cell.text) for cell in row.cells[1:]):
        return False
    if not all(text.isdecimal() and len(text) < 9 for text in figures):
        return False
    rising = all(int(one) < int(other) for one, other in pairwise(figures))
    below = [cell.text for other in body for cell in other.cells[1:]]
    other_kind = sum(text.isdecimal() for text in below) < len(below) / 4
    return rising and (other_kind or row.is_bold or row.cells[0].left > max(other.cells[0].right for other in body))


def _stands_over_figures(head: list[TextRow], body: list[TextRow]) -> bool:
    names = [row for row in head if row.has_cells][-1].cells
    years = [int(cell.text[:4]) for cell in names if is_period(cell.text)]
    steps = {after - year for year, after in pairwise(years)}
    no_corner = len(names) < len(body[0].cells)
    for at, name in enumerate(names):
        cells = [cell.text for row in body for cell in row.cells if name.left < cell.right and cell.left < name.right]
        cells = cells or [row.cells[at].text for row in body if len(row.cells) == len(names)]
        cells = [text for text in cells if any(map(str.isalnum, text))]
        amounts = sum(map(is_amount, cells))
        if not cells or amounts < (len(cells) if len(names) == len(body[0].cells) == 2 else 0.6 * len(cells)):
            continue
        if is_period(name.text):
            # "Founded, 1990, 1985" is a row of values.
            in_order = bool(steps) and (min(steps) > 0 or steps == {-1} or no_corner or len(head) > 1)
            if in_order and sum(map(is_period, cells)) <= len(cells) / 2:
                return True
        elif (not is_amount(name.text) and any(map(str.isalpha, name.text))) or name.text == "%":
            return True
    return False


def lowest_names(head: list[TextRow]) -> list[PrintedLine]:
    """The header's fullest row, and the names on either side of it that stand at another height."""
    names = list(max(reversed(head), key=lambda row: len(row.cells)).cells) if head else []
    for cell in (cell for row in reversed(head) for cell in row.cells):
        if cell.right < names[0].left:
            names.insert(0, cell)
        elif cell.left > names[-1].right:
            names.append(cell)
    return names


def column_names(head: list[TextRow], columns: list[Column], rules: list[Rule], walls: list[Rule]) -> list[list[str]]:
    """Each column's names from the top down. Empty if some name cannot be given its place."""
    stacks: list[list[tuple[Reach, TextRow, list[PrintedLine]]]] = [[] for _ in columns]
    for number in reversed(range(len(head))):
        row = head[number]
        cells = [part for cell in row.cells for part in cut_at_gutters(cell, columns)]
        lower = [" ".join(line.text for entry in stack for line in entry[2]) for stack in stacks]
        below = rules_between(row, head[number + 1], rules) if number + 1 < len(head) else []
        reaches = _reaches(cells, columns, lower, below, walls)
        if reaches is None:
            return []
        for cell, reach in zip(cells, reaches, strict=True):
            for stack in stacks[reach[0] : reach[1] + 1]:
                wrapped = stack and stack[0][0] == reach
                if wrapped and not rule_between(row, stack[0][1], rules, cell.left, cell.right):
                    stack[0] = reach, row, [cell, *stack[0][2]]
                else:
                    stack.insert(0, (reach, row, [cell]))
    return [["\n".join(line.text for line in entry[2]) for entry in stack] for stack in stacks]


def _reaches(
    cells: list[PrintedLine], columns: list[Column], lower: list[str], rules: list[Rule], walls: list[Rule]
) -> list[Reach] | None:
    drawn = [_ruled_reach(cell, cells, columns, rules, walls) for cell in cells]
    touched = [under(cell, columns) for cell in cells]
    reaches = [ruled or ((found[0], found[-1]) if found else None) for ruled, found in zip(drawn, touched, strict=True)]
    if any(lower) and not all(drawn):
        groups = [
            at for at, found in enumerate(touched) if not found or (found != [0] and any(lower[n] for n in found))
        ]
        spread = _spread([cells[at] for at in groups], columns, lower) if groups else None
        for at, reach in zip(groups, spread or (), strict=False):
            reaches[at] = reach
    elif not any(lower) and any(len(found) > 1 and not ruled for ruled, found in zip(drawn, touched, strict=True)):
        reaches = [_nearest(cell, found, columns) for cell, found in zip(cells, touched, strict=True)]
        if len(cells) < sum(map(len, touched)) and len(cells) < len(columns) - 1:
            return None
    placed = [reach for reach in reaches if reach]
    in_order = len(placed) == len(cells) and all(one[1] < other[0] for one, other in pairwise(placed))
    return placed if in_order else None


def _nearest(cell: PrintedLine, found: list[int], columns: list[Column]) -> Reach | None:
    """A long name may reach a little into the next column."""
    shares = {
        at: (min(cell.right, columns[at].right) - max(cell.left, columns[at].left))
        / max(1, min(columns[at].right - columns[at].left, cell.right - cell.left))
        for at in found
    }
    mostly = [at for at in found if shares[at] > 0.5 or len(found) == 1]
    return (mostly[0], mostly[0]) if len(mostly) == 1 else None


def _ruled_reach(
    cell: PrintedLine, cells: list[PrintedLine], columns: list[Column], rules: list[Rule], walls: list[Rule]
) -> Reach | None:
    """As far as the walls on either side of it, or the short rule beneath it."""
    middle, beside = (cell.left + cell.right) / 2, [rule.at for rule in walls if rule.start < cell.baseline < rule.end]
    bounds = [
        (rule.start, rule.end) for rule in rules if rule.start < middle < rule.end and rule.start > columns[0].right
    ]
    if beside:
        start = max((at for at in beside if at < middle), default=columns[0].left - 1)
        end = min((at for at in beside if at > middle), default=columns[-1].right + 1)
        # Between two walls may stand several columns that have none, each with its own name.
        inner = {round(rule.at / 4) for rule in walls if start + 4 < rule.at < end - 4}
        underlined = any(rule.start < middle < rule.end for rule in rules)
        if underlined or len(inner) >= len(_between(start, end, columns)) - 1:
            bounds.insert(0, (start, end))
    for start, end in bounds:
        inside = _between(start, end, columns)
        if inside and len(_between(start, end, cells)) == 1:
            return inside[0], inside[-1]
    return None


def _between(start: float, end: float, things: Sequence[Column | PrintedLine]) -> list[int]:
    return [at for at, each in enumerate(things) if start < (each.left + each.right) / 2 < end]


def _spread(cells: list[PrintedLine], columns: list[Column], lower: list[str]) -> list[Reach] | None:
    """For names over groups of columns with no rule to show how far they reach. None if each names one column."""
    touched = [under(cell, columns) for cell in cells]
    # The names beneath repeat once for each group.
    distinct = len({cell.text for cell in cells}) == len(cells) > 1
    for start in range(min(3, len(columns)) if distinct else 0):
        for width in range((len(columns) - start) // len(cells), 1, -1):
            groups = [(at, at + width - 1) for at in range(start, start + width * len(cells), width)]
            alike = len({tuple(lower[first : last + 1]) for first, last in groups}) == 1
            if alike and all(_is_over(cell, group, columns) for cell, group in zip(cells, groups, strict=True)):
                return groups
    reaches: list[Reach] = []
    for at, (cell, found) in enumerate(zip(cells, touched, strict=True)):
        low = reaches[-1][1] + 1 if reaches else 1
        high = next((other[0] for other in touched[at + 1 :] if other), len(columns))
        fits = [
            (first, last)
            for first in range(low, min(high, low + 30))
            for last in range(first, min(high, first + 30))
            if set(found) <= set(range(first, last + 1)) and _is_centred(cell, columns[first], columns[last])
        ]
        years = [fit for fit in fits if all(is_period(name) for name in lower[fit[0] : fit[1] + 1])]
        single = len(found) == 1 and are_aligned(cell, columns[found[0]])
        if years:
            reaches.append(max(years, key=lambda fit: fit[1] - fit[0]))
        elif len(cells) == 1 and (1, len(columns) - 1) in fits and not single:
            reaches.append((1, len(columns) - 1))
        elif fits and not single:
            reaches.append(min(fits, key=lambda fit: fit[1] - fit[0]))
        elif len(found) == 1:
            reaches.append((found[0], found[0]))
        else:
            return None
    return reaches


def _is_over(cell: PrintedLine, group: Reach, columns: list[Column]) -> bool:
    start = columns[group[0] - 1].right if group[0] else -1e9
    end = columns[group[1] + 1].left if group[1] + 1 < len(columns) else 1e9
    return start < cell.left and cell.right < end


def _is_centred(cell: PrintedLine, first: Column, last: Column) -> bool:
    offset = abs(cell.left + cell.right - first.left - last.right) / 2
    return offset < max(cell.size, 0.12 * (last.right - first.left))

"""Where on a page the tables are: inside ruled grids, and wherever cells line up."""

from bisect import bisect_left
from itertools import combinations, pairwise
from statistics import median

from worker.pipeline.read.pdf.drawings import TOUCHING
from worker.pipeline.read.pdf.order import is_running_text
from worker.pipeline.read.pdf.rows import CAPTION, TextRow, are_aligned, is_amount, rows_of, rules_between
from worker.pipeline.read.pdf.sheet import Box, PrintedLine, Rule, Sheet
from worker.pipeline.read.tables.cells import is_period

MOST_RULES = 1500


def grids(sheet: Sheet) -> list[tuple[list[TextRow], list[Rule]]]:
    """The rows of each table that has rules between its columns, and those rules."""
    found, free = [], sheet.lines
    for box, verticals in _frames(sheet):
        walls = [rule for rule in verticals if box.left + 5 < rule.at < box.right - 5]
        inside = [line for line in free if _holds(box, line)] if walls else []
        rows = rows_of(inside, walls)
        top, bottom = (min(rule.start for rule in walls), max(rule.end for rule in walls)) if rows else (0, 0)
        # A title and notes may stand inside the frame.
        while rows and not rows[0].has_cells and rows[0].baseline < top:
            del rows[0]
        while rows and not rows[-1].has_cells and rows[-1].baseline > bottom:
            del rows[-1]
        if _fills_grid(rows, walls, sheet.horizontals):
            rows = _row_above(rows[0], box, free, walls) + rows
            for cell in (cell for row in rows for cell in row.cells):  # what overflows a wall takes no room beyond it
                beyond = (
                    rule.at for rule in walls if cell.left + 2 < rule.at and rule.start < cell.baseline < rule.end
                )
                cell.right = min(cell.right, next(beyond, cell.right + 1) - 1)
            found += [(part, walls) for part in _cut_at_headers(rows)]
            taken = {line for row in rows for line in row.lines}
            free = [line for line in free if line not in taken]
    return found


def _cut_at_headers(rows: list[TextRow]) -> list[list[TextRow]]:
    """One grid may hold several tables."""
    starts, full = [0], list[TextRow]()
    for number, row in enumerate(rows):
        if row.has_cells:
            if full and _is_new_header(rows, number, full, False, []):
                starts.append(number)
                full = []
            full.append(row)
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _holds(box: Box, line: PrintedLine) -> bool:
    return box.top < line.baseline - 0.3 * line.size < box.bottom and box.left - 5 < line.left < box.right - 2


def _frames(sheet: Sheet) -> list[tuple[Box, list[Rule]]]:
    """The bounds of each set of rules that touch, with its vertical ones."""
    if not 0 < len(sheet.verticals) < MOST_RULES or len(sheet.horizontals) > MOST_RULES:
        return []
    horizontals, sets = sheet.horizontals, list[tuple[set[Rule], list[Rule]]]()
    for vertical in sheet.verticals:
        start, end = (bisect_left(horizontals, (at,)) for at in (vertical.start - 4, vertical.end + 4))
        met = {rule for rule in horizontals[start:end] if rule.start - TOUCHING < vertical.at < rule.end + TOUCHING}
        if met:
            touched = [each for each in sets if each[0] & met]
            sets = [each for each in sets if not each[0] & met]
            sets.append((met.union(*(each[0] for each in touched)), [vertical, *(v for e in touched for v in e[1])]))
    frames = []
    for across, down in sets:
        top, bottom = min(rule.start for rule in down), max(rule.end for rule in down)
        box = Box(min(rule.start for rule in across), top, max(rule.end for rule in across), bottom)
        frames.append((box, sorted(down)))
    return sorted(frames, key=lambda frame: frame[0].bottom - frame[0].top)


def _fills_grid(rows: list[TextRow], walls: list[Rule], horizontals: list[Rule]) -> bool:
    """A chart has rules too, and so has a page with a line between its columns of prose."""
    places = sorted({rule.at for rule in walls})
    sides: dict[int, list[PrintedLine]] = {}
    for cell in (cell for row in rows for cell in row.cells):
        sides.setdefault(bisect_left(places, (cell.left + cell.right) / 2), []).append(cell)
    if len(sides) < max(2, len(places) / 2) or any(line.is_field for row in rows for line in row.lines):
        return False
    crossed = sum(
        cell.left + 2 < rule.at < cell.right - 2 and rule.start < cell.baseline < rule.end
        for side in sides.values()
        for cell in side[:20]
        for rule in walls
    )
    bands = 1 + sum(bool(rules_between(above, below, horizontals)) for above, below in pairwise(rows))
    prose = len(rows) > 6 * bands and sum(map(is_running_text, sides.values())) > 1
    return not prose and crossed <= len(rows) / 2 and (len(rows) > 1 or len(sides) > len(places))


def _row_above(first: TextRow, box: Box, lines: list[PrintedLine], walls: list[Rule]) -> list[TextRow]:
    """A header that stands outside the frame."""
    strip = Box(box.left, box.top - 1.2 * first.size, box.right, box.top)
    rows = rows_of([line for line in lines if _holds(strip, line)], [])
    places = sorted({rule.at for rule in walls})
    sides = [(bisect_left(places, cell.left), bisect_left(places, cell.right)) for row in rows for cell in row.cells]
    fits = len(rows) == 1 and len(set(sides)) == len(sides) >= max(2, len(places))
    return rows if fits and all(start == end for start, end in sides) else []


def aligned_runs(lines: list[PrintedLine], sheet: Sheet, *, code: bool) -> list[list[TextRow]]:
    """The rows of each table in one column of a page. With `code`, a typewriter's face marks a program's text."""
    rows = rows_of(lines, [])
    runs, start, floor = [], 0, 0
    while start < len(rows):
        if not rows[start].has_cells or rows[start].is_item:
            start += 1
            continue
        end = _end(rows, start, sheet.horizontals)
        run = rows[start:end]
        is_code = code and all(line.monospaced for row in run for line in row.lines)
        if not is_code and _lines_up(run) and not _is_beside_prose(run):
            runs.append(rows[_start(rows, start, end, floor, sheet) : end])
            start = floor = end
        else:
            start += 1 if len(run) < 8 else len(run) // 2
    return runs


def _end(rows: list[TextRow], start: int, rules: list[Rule]) -> int:
    full, end, steps = [rows[start]], start + 1, list[float]()
    for number in range(start + 1, len(rows)):
        above, row = rows[number - 1], rows[number]
        step, usual = row.baseline - above.baseline, median(steps[-9:]) if steps else 0
        if step > max((2.8 if steps else 3.6) * row.size, 1.3 * usual) or CAPTION.match(row.cells[0].text):
            break
        if row.size > 1.25 * full[-1].size:
            break
        model = max(full[-12:], key=lambda each: len(each.cells))
        if row.has_cells and not (row.is_item and not are_aligned(row.cells[1], model.cells[1])):
            if not _shares_gaps(row, full[-12:]) or _is_new_header(rows, number, full, step > 1.3 * usual > 0, rules):
                break
            full.append(row)
            end = number + 1
        elif _is_wrapped(row, above, full[-12:], model, step):
            close = step < 1.6 * row.size or any(abs(cell.left - row.cells[0].left) < 1 for cell in above.cells)
            if close and end == number:
                end += 1
            elif number - end > 6:
                break
        elif number - end > 1 or not _may_name_group(row.cells[0], model):
            break
        steps.append(step)
    return end


def _may_name_group(line: PrintedLine, model: TextRow) -> bool:
    runs_across = line.right > model.cells[1].left and len(line.words) > 8
    return len(line.text) <= 80 and not line.text.endswith(".") and not runs_across


def _is_wrapped(row: TextRow, above: TextRow, full: list[TextRow], model: TextRow, step: float) -> bool:
    """Whether a line by itself keeps to one column."""
    cell = row.cells[0]
    if any(sum(each.left < cell.right and cell.left < each.right for each in other.cells) > 1 for other in full[-3:]):
        return False
    if cell.left > model.cells[0].right:
        return any(
            are_aligned(cell, each) or 0 < cell.left - each.left < 2 * row.size
            for other in full
            for each in other.cells
        )
    goes_on = not cell.text[0].isupper() or step < 0.9 * row.size
    return goes_on and step < 1.5 * row.size and abs(row.size - above.size) < 0.5 and cell.right < model.cells[1].left


def _shares_gaps(row: TextRow, full: list[TextRow]) -> bool:
    """Whether the blanks between its cells run on down from the rows above, or theirs run on through it."""
    for other in full[-4:]:
        up, down = _passing(row, other), _passing(other, row)
        under_header = len(full) < 4 and not other.has_values
        if (max(up, down) > 0.7 and min(up, down) > 0) or (under_header and down == 1):
            return True
    return False


def _passing(row: TextRow, other: TextRow) -> float:
    """The share of the blanks between its cells that no cell of `other` closes."""
    starts = [cell.left for cell in other.cells]
    closed = 0
    for cell, after in pairwise(row.cells):
        at = bisect_left(starts, cell.right + 1)
        closed += at > 0 and after.left - 1 < other.cells[at - 1].right
    return 1 - closed / (len(row.cells) - 1)


def _is_new_header(rows: list[TextRow], number: int, full: list[TextRow], spaced: bool, rules: list[Rule]) -> bool:
    """Words among figures may be a row of values, so something else must set a second table's header apart."""
    row, last = rows[number], full[-1]
    below = [other for other in rows[number + 1 : number + 4] if other.has_cells]
    if len(full) < 2 or row.has_values or not below or not all(any(map(str.isalnum, c.text)) for c in row.cells[1:]):
        return False
    if row.is_bold and not last.is_bold and not below[-1].is_bold:
        return last.has_values or full[0].is_bold
    worded = not any(is_amount(cell.text) and not is_period(cell.text) for cell in row.cells)
    if not (worded and last.has_values and any(other.has_values for other in below)):
        return False
    parted = spaced or not rows[number - 1].has_cells or len(rules_between(rows[number - 1], row, rules)) > 1
    distinct = len({cell.text.lower() for cell in row.cells}) == len(row.cells) >= len(below[0].cells) - 1
    no_label = row.cells[0].left > last.cells[0].right
    like_first = row.cells[0].text == full[0].cells[0].text and not full[0].has_values
    years = all(is_period(cell.text) for cell in row.cells[1:]) and not any(is_period(c.text) for c in last.cells)
    only_figures = len(full) > 2 and len(below) > 1 and all(other.has_values for other in (*full[-2:], *below[:2]))
    return like_first or (distinct and ((parted and only_figures and not full[0].has_values) or (no_label and years)))


def _lines_up(run: list[TextRow]) -> bool:
    full = [row for row in run if row.has_cells]
    if len(full) < 2 or sum(row.is_item for row in full) > len(full) - 1:
        return False

    def matches(row: TextRow, others: list[TextRow]) -> bool:
        met = [any(are_aligned(cell, each) for other in others for each in other.cells) for cell in row.cells]
        return sum(met) >= max(2, 0.7 * len(met))

    aligned = sum(matches(row, full[max(0, at - 3) : at]) for at, row in enumerate(full))
    headed = len(full) == 2 and full[1].has_values and not full[0].has_values and len(full[1].cells) > 2
    return aligned >= max(1, (len(full) - 2) / 2) or (headed and len(full[1].cells) - len(full[0].cells) in (0, 1))


def _is_beside_prose(run: list[TextRow]) -> bool:
    """Notes in a margin, or a paragraph beside a box."""
    if any(len(row.cells) > len(row.lines) for row in run) or run[0].is_bold:
        return False
    edges = {round(cell.left) for row in run[:3] for cell in row.cells}
    sides = [[cell for row in run for cell in row.cells if abs(cell.left - edge) < 2] for edge in edges]
    return any(len(side) > max(3, 0.8 * len(run)) and is_running_text(side) for side in sides) and not any(
        row.has_values for row in run
    )


def _start(rows: list[TextRow], start: int, end: int, floor: int, sheet: Sheet) -> int:
    """Above the first row with cells may stand a name over several columns, or the first line of one name."""
    full = [row for row in rows[start:end] if row.has_cells]
    left, right = min(row.cells[0].left for row in full), max(row.cells[-1].right for row in full)
    labels_end = min(row.cells[0].right for row in full)
    names = sorted((cell for row in full[:2] if not row.has_values for cell in row.cells), key=lambda cell: cell.left)
    first = start
    while first > max(floor, start - 3) and names:
        row, below = rows[first - 1], rows[first]
        cell, step = row.cells[0], (below.baseline - row.baseline) / row.size
        rules = rules_between(row, below, sheet.horizontals)
        if step > 2.4 or row.size > 1.1 * below.size or any(rule.start < labels_end for rule in rules):
            break
        if CAPTION.match(cell.text) or cell.text.endswith(":") or len(cell.text) > 60 or cell.right > right + row.size:
            break
        wrapped = step < 1.45 and any(are_aligned(cell, name, 0.8) for name in below.cells)
        wrapped &= sum(name.left < cell.right and cell.left < name.right for name in below.cells) < 2
        over_years = sum(is_period(name.text) for name in names) > 1 and not row.size > below.size
        middles = (left + right) / 2, (sheet.box.left + sheet.box.right) / 2
        is_title = any(abs((cell.left + cell.right) / 2 - middle) < 2 * row.size for middle in middles)
        names_columns = rules or wrapped or (not is_title and (over_years or _spans(cell, below.cells)))
        if step > 0.85 and (cell.left < labels_end or not names_columns):
            break
        first -= 1
    return first


def _spans(cell: PrintedLine, names: list[PrintedLine]) -> bool:
    middle = (cell.left + cell.right) / 2
    return any(abs((one.left + other.right) / 2 - middle) < cell.size for one, other in combinations(names[:30], 2))

"""Which of a table's lines make one row, and which column each of their cells is in."""

from dataclasses import dataclass, field
from itertools import pairwise

from worker.pipeline.read.pdf.rows import TextRow, is_amount, rule_between, rules_between
from worker.pipeline.read.pdf.sheet import HYPHEN, Column, PrintedLine, Rule
from worker.pipeline.read.pdf.table_columns import cut_at_gutters, under
from worker.pipeline.read.tables.cells import is_figure


@dataclass(eq=False)
class BodyRow:
    first: TextRow
    last: TextRow
    cells: dict[int, list[PrintedLine]]
    """The lines of each cell, by the column in which it starts."""
    spans: dict[int, int] = field(default_factory=dict)
    """The last column of each cell that spans several."""
    sure: bool = True
    from_above: set[int] = field(default_factory=set)

    def take(self, other: "BodyRow") -> None:
        for column, lines in other.cells.items():
            self.cells[column] = [*self.cells.get(column, []), *lines]
        self.last, self.spans, self.sure = other.last, self.spans | other.spans, self.sure and other.sure

    @property
    def is_record(self) -> bool:
        return 0 in self.cells and len(self.cells) > 1


def body_rows(body: list[TextRow], columns: list[Column], rules: list[Rule], walls: list[Rule]) -> list[BodyRow]:
    lines = [_placed(row, columns, walls) for row in body]
    middles = [(column.left + column.right) / 2 for column in columns]
    ruled = [_is_ruled(above, below, rules, middles) for above, below in pairwise(body)]
    for parted in (ruled, _spaced(body)):
        if any(parted) and _each_is_one_row(bands := _bands(lines, parted), columns):
            rows = [_merged(band) for band in bands]
            break
    else:
        rows = _line_by_line(lines, columns, ruled)
    _fill_down(rows, middles, rules, grid=bool(walls))
    _doubt_after_words(rows)
    return rows


def _is_ruled(above: TextRow, below: TextRow, rules: list[Rule], middles: list[float]) -> bool:
    """In any column, since a cell that spans rows leaves a gap in the rule."""
    for rule in rules_between(above, below, rules):
        underlines = any(cell.left - 1 < rule.start and rule.end < cell.right + 1 for cell in above.cells)
        if not underlines and any(rule.start < middle < rule.end for middle in middles):
            return True
    return False


def _placed(row: TextRow, columns: list[Column], walls: list[Rule]) -> BodyRow:
    placed = BodyRow(row, row, {})
    beside = [rule.at for rule in walls if rule.start < row.baseline - 0.3 * row.size < rule.end]
    cells = [part for cell in row.cells for part in (cut_at_gutters(cell, columns) if row.has_cells else [cell])]
    for cell in cells:
        found = under(cell, columns) or [min(range(len(columns)), key=lambda at: abs(columns[at].left - cell.left))]
        if walls:
            found = _between_walls(cell, cells, columns, beside, walls) or found
        elif len(cells) == 1 and len(found) > 1 and (found[0] == 0 or cell.bold):
            found = list(range(len(columns)))
        elif len(found) > 1:
            # Words may run on into an empty column. Figures that do so may belong to either.
            overflows = not is_amount(cell.text) and cell.left < columns[found[0]].left + 2 * cell.size
            placed.sure &= overflows and not is_figure(cell.words[-1].text)
            found = found[:1]
        if found[0] in placed.cells:
            placed.sure &= not (is_figure(cell.text) and is_figure(placed.cells[found[0]][-1].text))
        placed.cells.setdefault(found[0], []).append(cell)
        if len(found) > 1:
            placed.spans[found[0]] = found[-1]
    return placed


def _between_walls(
    cell: PrintedLine, cells: list[PrintedLine], columns: list[Column], beside: list[float], walls: list[Rule]
) -> list[int]:
    """A cell spans the columns whose walls are left out in its row."""
    inner = cell.left + min(2 * cell.size, (cell.right - cell.left) / 2)
    start, end = (
        max((at for at in beside if at < inner), default=-1e9),
        min((a for a in beside if a > inner), default=1e9),
    )
    inside = [at for at, column in enumerate(columns) if start < (column.left + column.right) / 2 < end]
    alone = sum(start < other.left + 1 < end for other in cells) == 1
    return inside if len(inside) == 1 or (alone and any(start + 4 < rule.at < end - 4 for rule in walls)) else []


def _spaced(body: list[TextRow]) -> list[bool]:
    """Where rows stand further apart than the lines of a cell."""
    steps = [(below.baseline - above.baseline) / max(above.size, below.size) for above, below in pairwise(body)]
    leading = min((step if step > 0.9 else 2 * step for step in steps if step > 0.45), default=0)
    return [step > 1.1 * leading and leading < 1.6 for step in steps]


def _bands(lines: list[BodyRow], parted: list[bool]) -> list[list[BodyRow]]:
    bands = [lines[:1]]
    for line, apart in zip(lines[1:], parted, strict=True):
        if apart:
            bands.append([])
        bands[-1].append(line)
    return bands


def _each_is_one_row(bands: list[list[BodyRow]], columns: list[Column]) -> bool:
    """Rules and blanks may as well part groups of rows."""
    pairs = [pair for band in bands for pair in pairwise(line for line in band if line.is_record)]
    if any(_repeats_figures(*pair) for band in bands for pair in pairwise(band)):
        return False
    headed = sum(len(band) > 1 and list(band[0].cells) == [0] and _is_new_label(band[0], band[1]) for band in bands)
    return headed + sum(not _wraps(*pair, columns) for pair in pairs) <= len(bands) / 3


def _is_new_label(above: BodyRow, line: BodyRow) -> bool:
    apart = line.first.baseline - above.last.baseline > 0.9 * line.first.size
    return apart and line.is_record and not line.cells[0][0].text[0].islower()


def _repeats_figures(above: BodyRow, line: BodyRow) -> bool:
    """A figure is never wrapped, though its error may stand under it in brackets."""
    return any(
        is_amount(lines[0].text) and is_figure(lines[0].text) and is_figure(above.cells[column][-1].text)
        for column, lines in line.cells.items()
        if column in above.cells and (line.is_record or lines[0].text[0] not in "([±")
    )


def _wraps(above: BodyRow, line: BodyRow, columns: list[Column]) -> bool:
    """Whether each of its cells goes on from one above that had no room for the next word."""
    for column, (cell, *_) in line.cells.items():
        if column not in above.cells:
            return False
        last, word = above.cells[column][-1], cell.words[0]
        width = (word.right - word.left) * len(word.text.split(" ")[0]) / len(word.text)
        room = columns[column].right - columns[column].left - (last.right - last.left)
        if not last.text.endswith((HYPHEN, "-", ",")) and (
            room > width + last.size or " " not in last.text + cell.text
        ):
            return False
    return not _repeats_figures(above, line)


def _merged(band: list[BodyRow]) -> BodyRow:
    for line in band[1:]:
        band[0].take(line)
    return band[0]


def _line_by_line(lines: list[BodyRow], columns: list[Column], ruled: list[bool]) -> list[BodyRow]:
    rows = lines[:1]
    labels = [line.cells[0][0].text for line in lines if line.is_record]
    capitals = sum(label[0].islower() for label in labels) <= len(labels) / 2
    for line, apart in zip(lines[1:], ruled, strict=True):
        if not apart and _goes_on(rows[-1], line, columns, capitals=capitals):
            rows[-1].take(line)
        else:
            rows.append(line)
    return rows


def _goes_on(row: BodyRow, line: BodyRow, columns: list[Column], *, capitals: bool) -> bool:
    """With `capitals`, most labels start with one."""
    step = (line.first.baseline - row.last.baseline) / line.first.size
    if _repeats_figures(row, line) or row.spans or line.spans:
        return False
    if step < 0.85:
        return True
    if 0 not in line.cells:
        complete = len(line.cells) == len(columns) - 1 > 1
        return step < 1.7 and (_wraps(row, line, columns) or not complete) and len(row.cells) > 1
    if 0 not in row.cells or step > 1.7:
        return False
    label, before = line.cells[0][0], row.cells[0]
    lower = capitals and (label.text[0].islower() or label.text[0] in "(&") and not before[0].text[0].islower()
    if len(row.cells) == 1:  # a long label may have its figures beside its last line
        return (lower or before[-1].text.endswith((HYPHEN, ","))) and not before[-1].text.endswith(":")
    figures = any(is_amount(lines[0].text) for column, lines in line.cells.items() if column)
    hanging = label.left > before[0].left + 2 and len(line.cells) < len(row.cells) and not figures
    return (lower and len(line.cells) < len(row.cells)) or ((hanging or lower) and _wraps(row, line, columns))


def _fill_down(rows: list[BodyRow], middles: list[float], rules: list[Rule], *, grid: bool) -> None:
    """A cell spans the rows that no rule parts in its column. A label that is left blank before words is a ditto."""
    for column, middle in enumerate(middles if grid else ()):
        parted = [
            rule_between(above.last, row.first, rules, middle, middle)
            or not any(rule_between(above.last, row.first, rules, at, at) for at in middles)
            for above, row in pairwise(rows)
        ]
        for band in _bands(rows, parted):
            filled = [row.cells[column] for row in band if column in row.cells]
            if 0 < len(filled) < len(band) and (len(filled) == 1 or any(parted)):
                for row in band:
                    row.cells[column] = [line for lines in filled for line in lines]
                    row.from_above |= set() if row is band[0] else {column}
    for above, row in pairwise(rows):
        worded = all(not is_amount(lines[0].text) for lines in row.cells.values()) or (
            1 in row.cells and not is_amount(row.cells[1][0].text) and any(map(str.isalpha, row.cells[1][0].text))
        )
        if 0 not in row.cells and above.is_record and worded and not grid:
            row.cells[0] = above.cells[0]
            row.from_above.add(0)


def _doubt_after_words(rows: list[BodyRow]) -> None:
    """One row of different words amid figures may be the header of a second table, with nothing to set it apart."""
    records = [row for row in rows if len(row.cells) > 1]
    texts = [{column: lines[0].text for column, lines in row.cells.items() if column} for row in records]
    worded = [at for at, row in enumerate(texts) if not any(map(is_amount, row.values()))]
    if len(worded) == 1 and 1 < (at := worded[0]) < len(records) - 2:
        words = {text for text in texts[at].values() if text[0].isalpha()}
        others = (text for row in texts[:at] + texts[at + 1 :] for text in row.values())
        if len(words) == len(texts[at]) == len(texts[at + 1]) > 1 and all(map(is_amount, others)):
            for row in rows[rows.index(records[at]) :]:
                row.sure = False

"""The cells of one sheet, of any spreadsheet format, parted into the tables that stand on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise

from worker.pipeline.read.document import LONGEST_NAME, Block, Document, heading
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.office.headers import office_table, text_of
from worker.pipeline.read.tables import RawCell
from worker.pipeline.read.tables.cells import MAX_CELLS, WIDEST_SPAN, is_figure

SAMPLE_ROWS = 50
Cells = dict[int, RawCell | str]
"""By column. Only cells with text are held, since one stray cell may lie a million rows down."""


@dataclass(frozen=True)
class Area:
    """Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Worksheet:
    rows: dict[int, Cells] = field(default_factory=dict)
    merges: list[Area] = field(default_factory=list)
    tables: list[Area] = field(default_factory=list)
    """Those that the author has declared as such, with a header row."""
    _count: int = 0

    def put(self, row: int, column: int, text: str, *, set_apart: bool) -> None:
        self._count += 1
        _check_cells(self._count)
        self.rows.setdefault(row, {})[column] = RawCell(text, header=True) if set_apart else text

    def blocks(self) -> list[Block]:
        for table in self.tables:
            cells = self.rows.get(table.top, {})
            for column in cells:
                if table.left <= column <= table.right:
                    cells[column] = RawCell(text_of(cells[column]), header=True)
        merges = {(area.top, area.left): area for area in self.merges if area.left in self.rows.get(area.top, ())}
        return [block for region in self._regions() for block in office_table(_laid_out(region, merges))]

    def _regions(self) -> Iterator[dict[int, Cells]]:
        """Tables side by side are parted here. The table builder parts those that stand one above the other."""
        starts: dict[int, list[int]] = {}
        for table in self.tables:
            starts.setdefault(table.top, []).append(table.left)
        whole: dict[int, Cells] = {}
        for band in self._bands():
            cuts = _cuts(band, {left for number in band for left in starts.get(number, ())})
            if whole and (cuts or (min(band) in starts and any(len(cells) > 1 for cells in whole.values()))):
                yield whole
                whole = {}
            if not cuts:
                whole |= band
                continue
            sides: list[dict[int, Cells]] = [{} for _ in range(len(cuts) + 1)]
            for number, cells in band.items():
                for column, cell in cells.items():
                    sides[bisect_right(cuts, column)].setdefault(number, {})[column] = cell
            yield from sides
        if whole:
            yield whole

    def _bands(self) -> Iterator[dict[int, Cells]]:
        """Runs of rows with no blank one among them."""
        for _, run in groupby(enumerate(sorted(self.rows)), key=lambda pair: pair[1] - pair[0]):
            yield {number: self.rows[number] for _, number in run}


def sheet_heading(name: str, *, hidden: bool) -> Block:
    return heading(f"{name} (hidden sheet)" if hidden else name, 1)


def workbook_document(blocks: list[Block], stored_title: str) -> Document:
    """A line above the first table makes a better title than a sheet's name such as Sheet1."""
    line = next((block.text for block in blocks[1:2] if block.kind == "paragraph"), "")
    document = Document(blocks)
    document.title = stored_title or (line if len(line) < LONGEST_NAME else "")
    return document


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UnreadableError(f"a sheet of more than {MAX_CELLS:,} cells", "split it", kind="too_large")


def _cuts(band: dict[int, Cells], declared: set[int]) -> list[int]:
    """The columns at which another table starts. An empty column may also be a mere spacer within one table."""
    used = sorted({column for cells in band.values() for column in cells})
    runs = [[column for _, column in run] for _, run in groupby(enumerate(used), key=lambda pair: pair[1] - pair[0])]
    sample = list(islice(band.values(), SAMPLE_ROWS))
    cuts = {column for column in declared if column > used[0]}
    for left, right in pairwise(runs):
        if len(band) > 1 and len(left) > 1 and len(right) > 1 and _stand_alone(sample, left, right):
            cuts.add(right[0])
    return sorted(cuts)


def _stand_alone(rows: list[Cells], left: list[int], right: list[int]) -> bool:
    """The right side must have labels of its own, and differ from a mere continuation in one more way."""

    def texts(column: int) -> list[str]:
        return [text_of(cells[column]) for cells in rows if column in cells]

    def has_figures(columns: list[int]) -> bool:
        return any(2 * sum(map(is_figure, cells)) >= len(cells) > 0 for cells in map(texts, columns))

    def extent(columns: list[int]) -> list[int]:
        return [number for number, cells in enumerate(rows) if sum(column in cells for column in columns) > 1]

    left_rows, right_rows = extent(left), extent(right)
    if len(left_rows) < 2 or len(right_rows) < 2:
        return False
    names = rows[left_rows[0]].get(left[0]), rows[right_rows[0]].get(right[0])
    if names[0] and names[0] == names[1] and not is_figure(text_of(names[0])):
        return True
    if has_figures(right[:1]):
        return right_rows[-1] > left_rows[-1]
    uneven = (left_rows[0], left_rows[-1]) != (right_rows[0], right_rows[-1])
    return uneven or (has_figures(left[1:]) and has_figures(right[1:]))


def _laid_out(region: dict[int, Cells], merges: dict[tuple[int, int], Area]) -> list[list[RawCell | str]]:
    """Without empty columns, and with one empty row for each gap."""
    numbers = list(region)
    columns = sorted({column for cells in region.values() for column in cells})
    _check_cells(len(numbers) * len(columns))
    count_unpacked(len(numbers) * len(columns))
    covered_until = dict.fromkeys(columns, -1)
    rows: list[list[RawCell | str]] = []
    for at, (number, cells) in enumerate(region.items()):
        if at and number - 1 > max(numbers[at - 1], *covered_until.values()):
            rows.append([])
        row: list[RawCell | str] = []
        for place, column in enumerate(columns):
            if covered_until[column] >= number:
                continue
            cell = cells.get(column, "")
            if cell and merges and (area := merges.get((number, column))):
                across = min(WIDEST_SPAN, bisect_right(columns, area.right) - place)
                down = bisect_left(numbers, area.bottom + 1) - at
                cell = RawCell(text_of(cell), across, down, not isinstance(cell, str))
                covered_until |= dict.fromkeys(columns[place : place + across], area.bottom)
            row.append(cell)
        rows.append(row)
    return rows

"""A table from the lines that make it up, and from its parts on several pages."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from worker.pipeline.read.document import Block
from worker.pipeline.read.pdf.bidi import runs_leftward
from worker.pipeline.read.pdf.rows import TextRow, is_amount, rules_between
from worker.pipeline.read.pdf.sheet import Box, Column, Rule, Sheet
from worker.pipeline.read.pdf.spelling import Spelling
from worker.pipeline.read.pdf.table_body import BodyRow, body_rows
from worker.pipeline.read.pdf.table_columns import columns_of, under
from worker.pipeline.read.pdf.table_header import column_names, header_lines, lowest_names
from worker.pipeline.read.tables import RawCell, table_blocks

_SHORT_LEADER = re.compile(r" \.{2,}$")
_BLANK_SIGNS = frozenset("-–—✓✔✗×☐☒…")
_FORMULA = re.compile(r"(?:^| )[=∼≈](?: |$)|[;{}]$")
_SPACED_SIGN = re.compile(r"(?<=^\$) |(?<=\d) (?=\)$)")


@dataclass(eq=False)
class PdfTable:
    sheet: Sheet
    """Of its last part, as are `lines`, `walls` and `columns`."""
    lines: list[TextRow]
    walls: list[Rule]
    columns: list[Column]
    names: list[list[str]]
    """Each column's, from the top down, with their line breaks. Empty if they are not known."""
    headed: bool
    """Whether something sets its first lines apart as a header."""
    rows: list[tuple[int, BodyRow]]
    """Each with its page."""
    ocr: bool
    top: float
    """Of its first part."""

    @property
    def box(self) -> Box:
        cells = [cell for line in self.lines for cell in line.cells]
        left, right = min(cell.left for cell in cells), max(cell.right for cell in cells)
        return Box(left, cells[0].top, right, cells[-1].bottom)

    def is_plausible(self) -> bool:
        """The parts of a formula, a chart's labels and a program's spaced-out letters line up too."""
        rows = [[" ".join(line.text for line in lines) for lines in row.cells.values()] for _, row in self.rows]
        texts = [text for row in rows for text in row]
        if self.names:
            ruled = any(rules_between(self.lines[0], self.lines[-1], self.sheet.horizontals))
            return len(rows) > 1 or ruled or any(map(is_amount, texts))
        signs = sum(not any(map(str.isalnum, text)) and text not in _BLANK_SIGNS for text in texts)
        formulas = sum(any(_FORMULA.search(text) for text in row) for row in rows)
        full = [row for row in rows if len(row) > 1]
        filled = sum(map(len, full)) / max(1, len(full) * len(self.columns))
        if self.walls:
            return filled > 0.3
        unsure = sum(any(len(under(cell, self.columns)) > 1 for cell in line.cells) for line in self.lines)
        strays = sum(
            len(line.cells) > len({tuple(under(cell, self.columns)) for cell in line.cells}) for line in self.lines
        )
        if unsure + strays > len(self.lines) / 5:
            return False
        return len(full) > 1 and filled > 0.62 and signs <= len(texts) / 10 and formulas < len(rows) / 2

    def take(self, part: "PdfTable") -> bool:
        """Adds the part on the next page, if that repeats the header, or has none and keeps to the same columns."""
        if self.names and _flat(part.names) == _flat(self.names):
            rows = part.rows
        elif part.headed or (columns := self._columns_for(part)) is None:
            return False
        else:
            part = replace(part, columns=columns)
            rows = _rows(part.sheet, part.lines, columns, part.walls)
        self.rows += rows
        self.sheet, self.lines, self.walls, self.columns = part.sheet, part.lines, part.walls, part.columns
        self.ocr |= part.ocr
        return True

    def _columns_for(self, part: "PdfTable") -> list[Column] | None:
        """Facing pages may have different margins."""
        for shift in (0, part.columns[0].left - self.columns[0].left):
            columns = [Column(column.left + shift, column.right + shift) for column in self.columns]
            found = [under(column, columns) for column in part.columns]
            if any(len(each) != 1 for each in found) or len({each[0] for each in found}) < len(found):
                continue
            pairs = [(column, columns[each[0]]) for column, each in zip(part.columns, found, strict=True)]
            offsets = [(one.left - other.left, one.right - other.right) for one, other in pairs]
            aligned = all(min(abs(left), abs(right), abs(left + right) / 2) < 4 for left, right in offsets)
            if aligned and (len(found) == len(columns) or (not shift and len(found) > len(columns) / 2)):
                for own, column in pairs:
                    column.widen(own)
                rows = _rows(part.sheet, part.lines, columns, part.walls)
                before, after = _kinds(self.rows[-20:]), _kinds(rows[:20])
                if all(before[at] & kinds for at, kinds in after.items() if at in before):
                    return columns
        return None

    def blocks(self, caption: str, spelling: Spelling) -> list[Block]:
        """Without a block for the caption."""
        depth = max(map(len, self.names), default=0)
        # A name that has none under it stands in every level.
        head = [
            [
                RawCell(spelling.unwrapped(names[min(level, len(names) - 1)].split("\n")) if names else "")
                for names in self.names
            ]
            for level in range(depth)
        ]
        body = [self._cells(row, spelling) for _, row in self.rows]
        if runs_leftward([cell.text for row in (*head, *body[:20]) for cell in row]):
            head, body = [row[::-1] for row in head], [row[::-1] for row in body]
        blocks = table_blocks(
            [*head, *body],
            caption=caption,
            header_rows=depth,
            unsure_rows={number for number, (_, row) in enumerate(self.rows, depth) if not row.sure},
            pages=[self.rows[0][0]] * depth + [page for page, _ in self.rows],
        )[bool(caption) :]
        for block in blocks:
            block.ocr = self.ocr
        return blocks

    def _cells(self, row: BodyRow, spelling: Spelling) -> list[RawCell]:
        cells, column = [], 0
        while column < len(self.columns):
            lines = row.cells.get(column, [])
            text = spelling.unwrapped(_SHORT_LEADER.sub("", line.text) for line in lines)
            last = row.spans.get(column, column)
            last = min([last, *(other - 1 for other in row.cells if other > column)])
            # A bold label with nothing beside it opens a group.
            marked = len(row.cells) == 1 and bool(lines) and lines[0].bold
            cells.append(RawCell(_SPACED_SIGN.sub("", text), across=last - column + 1, header=marked))
            column = last + 1
        return cells


def table_of(sheet: Sheet, lines: list[TextRow], walls: list[Rule]) -> PdfTable:
    count, headed = header_lines(lines, sheet.horizontals, grid=bool(walls))
    head, body = lines[:count], lines[count:]
    columns = columns_of(body, lowest_names(head), walls)
    names = column_names(head, columns, sheet.horizontals, walls) if head else []
    rows = _rows(sheet, body, columns, walls)
    if not _tell_apart(names, rows, certain=bool(walls) or count == 1):
        columns = columns_of(lines, [], walls)
        names, rows = [], _rows(sheet, lines, columns, walls)
    return PdfTable(sheet, lines, walls, columns, names, headed, rows, sheet.ocr, lines[0].cells[0].top)


def _rows(sheet: Sheet, lines: list[TextRow], columns: list[Column], walls: list[Rule]) -> list[tuple[int, BodyRow]]:
    rows = body_rows(lines, columns, sheet.horizontals, walls)
    _mark_indented_groups(rows, len(columns))
    return [(sheet.page, row) for row in rows]


def _mark_indented_groups(rows: list[BodyRow], width: int) -> None:
    """A label with nothing beside it opens a group if the rows under it are indented."""
    for row, below in pairwise(rows):
        if list(row.cells) == [0] and below.is_record and 3 < below.cells[0][0].left - row.cells[0][0].left < 30:
            edges = {round(other.cells[0][0].left) for other in rows if other.is_record}
            if len(edges) <= 3:
                row.spans[0] = width - 1


def _tell_apart(names: list[list[str]], rows: list[tuple[int, BodyRow]], *, certain: bool) -> bool:
    """A value with no name would seem to belong to the name before it.

    Unless the names' places are `certain`, two columns of one name show that a name above them went astray.
    """
    if not names:
        return False
    if any(
        not names[column]
        for _, row in rows
        for column, lines in row.cells.items()
        if column and is_amount(lines[0].text)
    ):
        return False
    flat = [name for name in _flat(names) if name]
    return certain or len(set(flat)) == len(flat)


def _flat(names: list[list[str]]) -> list[str]:
    return [" ".join(" ".join(each).split()) for each in names]


def _kinds(rows: list[tuple[int, BodyRow]]) -> dict[int, set[bool]]:
    """For each column, whether it holds amounts, words or both."""
    kinds: dict[int, set[bool]] = {}
    for _, row in rows:
        for column, lines in row.cells.items():
            if any(map(str.isalnum, lines[0].text)):
                kinds.setdefault(column, set()).add(is_amount(lines[0].text))
    return kinds

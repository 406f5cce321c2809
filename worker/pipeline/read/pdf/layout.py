"""Each sheet's lines and tables in reading order, with a table that runs over several pages made one."""

import re
from dataclasses import dataclass

from worker.pipeline.read.pdf.order import regions_of
from worker.pipeline.read.pdf.rows import CAPTION, rows_of
from worker.pipeline.read.pdf.sheet import MARKER, PrintedLine, PrintedWord, Sheet, joined
from worker.pipeline.read.pdf.table_regions import aligned_runs, grids
from worker.pipeline.read.pdf.tables import PdfTable, table_of

_CONTINUED = re.compile(r"(^|[(–—,:-] ?|\d )cont(inued|'d|’d|d?\.)(\)|$| on| from| overleaf)", re.I)
_MARK = re.compile(r"[⁰¹²³⁴-⁹*†‡]|\^\w|\d{1,3}\.? ")

Element = PrintedLine | PdfTable


@dataclass(eq=False)
class SheetLayout:
    sheet: Sheet
    elements: list[Element]
    footnotes: list[PrintedLine]


def layouts(sheets: list[Sheet], body_size: float, *, code: bool) -> list[SheetLayout]:
    """With `code`, a typewriter's face marks a program's text."""
    done: list[SheetLayout] = []
    open_table: PdfTable | None = None
    for sheet in sheets:
        layout = _layout(sheet, body_size, code=code)
        if not layout.elements and not layout.footnotes:
            continue
        taken = bool(open_table and sheet.page - open_table.sheet.page == 1 and _continues(open_table, layout))
        last = next((each for each in reversed(layout.elements) if not _is_aside(each)), open_table if taken else None)
        open_table = last if isinstance(last, PdfTable) else None
        done.append(layout)
    return done


def _layout(sheet: Sheet, body_size: float, *, code: bool) -> SheetLayout:
    # While the columns of the page are found, one line stands in for each ruled table.
    stand_ins: dict[PrintedLine, PdfTable] = {}
    lines = sheet.lines
    for rows, walls in grids(sheet):
        table, own = table_of(sheet, rows, walls), {line for row in rows for line in row.lines}
        if not table.is_plausible():
            continue
        box = table.box
        stand_in = PrintedLine([PrintedWord("a table that stands in this place", box.left, box.right)], box.top + 8, 10)
        stand_in.bottom, stand_ins[stand_in] = box.bottom, table
        first = next(line for line in lines if line in own)
        lines = [stand_in if line is first else line for line in lines if line is first or line not in own]
    layout = SheetLayout(sheet, [], [])
    for region in regions_of(lines):
        tables = [stand_ins[line] for line in region if line in stand_ins]
        free = [line for line in region if line not in stand_ins]
        for stretch in _between(free, tables):
            found = (table_of(sheet, rows, []) for rows in aligned_runs(stretch, sheet, code=code))
            tables += filter(PdfTable.is_plausible, found)
        taken = {line for table in tables for row in table.lines for line in row.lines}
        tables.sort(key=lambda table: table.box.top)
        *stretches, last = map(_rejoined, _between([line for line in free if line not in taken], tables))
        for stretch, table in zip(stretches, tables, strict=True):
            layout.elements += [*stretch, table]
        notes = _footnotes(last, sheet, body_size)
        layout.elements += [line for line in last if line not in notes]
        layout.footnotes += notes
    return layout


def _between(lines: list[PrintedLine], tables: list[PdfTable]) -> list[list[PrintedLine]]:
    """Those above the first table, those under it, and so on."""
    tops = [table.box.top for table in tables]
    stretches: list[list[PrintedLine]] = [[] for _ in range(len(tops) + 1)]
    for line in lines:
        stretches[sum(top < line.top for top in tops)].append(line)
    return stretches


def _rejoined(lines: list[PrintedLine]) -> list[PrintedLine]:
    """With the parts of a line as one, also where a marker or a filled-in value was drawn by itself."""
    whole: list[PrintedLine] = []
    waiting: list[int] = []
    for line in lines:
        near = [*waiting[-60:], len(whole) - 1] if whole and not line.is_field else []
        at = next((at for at in reversed(near) if whole[at].beside(line) and whole[at].right < line.left + 2), None)
        if at is None or whole[at].is_field:
            whole.append(line)
            if len(line.words) < 8 and (line.text.endswith(":") or MARKER.fullmatch(line.text)):
                waiting.append(len(whole) - 1)
        else:
            whole[at] = joined([whole[at], line])
            waiting = [each for each in waiting if each != at]
    return whole


def _footnotes(lines: list[PrintedLine], sheet: Sheet, body_size: float) -> list[PrintedLine]:
    """The small print that ends a column low on the page, from the first line that opens with a mark."""
    ordered, small = sorted(lines, key=lambda line: line.baseline), list[PrintedLine]()
    while ordered and ordered[-1].size < 0.93 * body_size:
        small.insert(0, ordered.pop())
    if not ordered or not small or small[-1].baseline < (sheet.box.top + 2 * sheet.box.bottom) / 3:
        return []
    first = next((at for at, line in enumerate(small) if _MARK.match(line.text)), len(small))
    numbered_list = first < len(small) and small[first].text[0].isdecimal() and first > 0
    return [] if numbered_list or (ordered[-1].bold and not first) else small[first:]


def _is_aside(element: Element) -> bool:
    return isinstance(element, PrintedLine) and len(element.text) < 150 and _CONTINUED.search(element.text) is not None


def _continues(table: PdfTable, layout: SheetLayout) -> bool:
    """Moves the rows at the top of the page to the table of the page before, if they go on with it."""
    elements = layout.elements
    start = next((at for at, element in enumerate(elements) if not _is_aside(element)), len(elements))
    first = elements[start] if start < len(elements) else None
    if isinstance(first, PrintedLine):  # one row alone does not show that it is part of a table
        level = [line for line in elements[start : start + 40] if isinstance(line, PrintedLine) and line.beside(first)]
        row = rows_of(level, [])[0]
        fits = row.has_cells and not row.is_item and not CAPTION.match(first.text) and not table.walls
        if not (fits and abs(row.size - table.lines[-1].size) < 0.5 and table.take(table_of(layout.sheet, [row], []))):
            return False
        layout.elements = [element for element in elements[start:] if element not in level]
        return True
    if not (first and table.take(first)):
        return False
    del elements[: start + 1]
    return True

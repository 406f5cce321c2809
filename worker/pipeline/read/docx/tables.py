"""A Word table's cells, with their merges and with what sets its headers apart."""

import re
from collections.abc import Callable, Iterator

from worker.pipeline.read.archive import Element, attribute, child, children, name_of, whole_number
from worker.pipeline.read.document import Block
from worker.pipeline.read.docx.inline import in_margin
from worker.pipeline.read.docx.styles import Styles
from worker.pipeline.read.office.package import is_on, setting
from worker.pipeline.read.office.word_processing import CellContents, cell_text, table_or_contents
from worker.pipeline.read.tables import RawCell

WIDEST = 63
_FIRST_ROW = 0x20


def word_table(node: Element, styles: Styles, read: Callable[[Element], CellContents], caption: str) -> list[Block]:
    rows: list[list[RawCell]] = []
    contents: list[Block] = []
    above: dict[int, RawCell] = {}
    shaded, declared = [], []
    for row in _inside(node, "tr"):
        if child(row, "trPr", "del") is not None:
            continue
        column = _count(setting(row, "trPr", "gridBefore"), 0)
        cells, starts, fills = [RawCell("") for _ in range(column)], {}, []
        for cell in _inside(row, "tc"):
            across = max(1, _count(setting(cell, "tcPr", "gridSpan"), 1))
            blocks, bold = read(cell)
            contents += blocks
            text = cell_text(blocks)
            if setting(cell, "tcPr", "vMerge") in ("", "continue") and column in above:
                starts[column] = above[column]
                above[column].down += 1
            elif setting(cell, "tcPr", "hMerge") in ("", "continue") and cells:
                cells[-1].across += across
            else:
                starts[column] = RawCell(text, across, header=bold)
                cells.append(starts[column])
                fills += [attribute(child(cell, "tcPr", "shd"), "fill").lower() not in ("", "auto", "ffffff")] * bool(
                    text
                )
            column += across
        rows.append(cells)
        above = starts
        shaded.append(bool(fills) and all(fills))
        declared.append(is_on(setting(row, "trPr", "tblHeader")))
    # Some authors mark every row as one to repeat, or shade them all.
    leading = (marks.index(False) if False in marks else 0 for marks in (shaded, declared))
    for cells in rows[: max(*leading, _styles_first_row(node, styles))]:
        for each in cells:
            each.header = True
    return table_or_contents(rows, contents, caption, in_margin=in_margin(node))


def _inside(parent: Element, name: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in controls."""
    for node in children(parent):
        if name_of(node) == name:
            yield node
        elif name_of(node) in ("sdt", "sdtContent", "customXml"):
            yield from _inside(node, name)


def _styles_first_row(table: Element, styles: Styles) -> bool:
    look = child(table, "tblPr", "tblLook")
    flags = attribute(look, "val")
    by_flags = bool(re.fullmatch("[0-9A-Fa-f]{4}", flags) and int(flags, 16) & _FIRST_ROW)
    wanted = is_on(attribute(look, "firstRow")) if attribute(look, "firstRow") else by_flags
    return wanted and styles[setting(table, "tblPr", "tblStyle") or ""].sets_first_row_apart


def _count(value: str | None, default: int) -> int:
    return max(0, min(whole_number(value, default), WIDEST))

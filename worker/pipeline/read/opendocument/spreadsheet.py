"""OpenDocument spreadsheets, which store each cell's text as it is shown."""

from copy import copy, deepcopy

from worker.pipeline.read.archive import Element, attribute, child, children, descendants, name_of
from worker.pipeline.read.document import Block, Document, note
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.office.asides import FORMULAS
from worker.pipeline.read.office.runs import as_drawn
from worker.pipeline.read.office.sheets import Area, Worksheet, sheet_heading, workbook_document
from worker.pipeline.read.office.word_processing import cell_text
from worker.pipeline.read.opendocument.inline import ParagraphReader
from worker.pipeline.read.opendocument.package import Package
from worker.pipeline.read.opendocument.styles import TextStyle
from worker.pipeline.read.opendocument.text import TABLE, TextReader, extent, page_margins

MOST_COLUMNS = 16_384
_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def read_ods(content: bytes) -> Document:
    package = Package(content)
    blocks: list[Block] = []
    margins = {
        attribute(page, "name"): page_margins([page], package, "header") + page_margins([page], package, "footer")
        for page in descendants(package.common, "master-page")
    }
    reader = _SheetReader(package, margins)
    for node in package.archive.elements("content.xml", "automatic-styles", "table-column", "table-row", "table"):
        match name_of(node):
            case "automatic-styles":
                package.styles.add(deepcopy(node))
            case "table-column":
                reader.add_columns(node)
            case "table-row":
                reader.add_row(node)
            case _:
                blocks += reader.finish(node)
                reader = _SheetReader(package, margins)
    return package.finished(workbook_document(blocks, package.stored_title()))


class _SheetReader:
    def __init__(self, package: Package, margins: dict[str, list[Block]]) -> None:
        self._package, self._margins = package, margins
        self._sheet, self._row = Worksheet(), 0
        self._column_styles: list[str] = []
        self._beside: list[Block] = []

    def add_columns(self, node: Element) -> None:
        count = min(extent(node, "columns-repeated"), MOST_COLUMNS - len(self._column_styles))
        self._column_styles += [attribute(node, "default-cell-style-name")] * count

    def add_row(self, row: Element) -> None:
        column, down = 0, extent(row, "rows-repeated")
        for cell in row:
            across = extent(cell, "columns-repeated")
            if cell.tag == f"{TABLE}table-cell" and (len(cell) or len(cell.attrib) > 1 or cell.get(f"{TABLE}formula")):
                self._add_cell(cell, column, across, down)
            column += across
        self._row += down

    def _add_cell(self, cell: Element, column: int, across: int, down: int) -> None:
        usual = self._column_styles[column] if column < len(self._column_styles) else ""
        look = self._package.styles.look("table-cell", cell.get(f"{TABLE}style-name", usual))
        if not (text := self._text(cell, look, column)):
            return
        count_unpacked(across * down * len(text))
        for row in range(self._row, self._row + down):
            for each in range(column, column + across):
                self._sheet.put(row, each, text, set_apart=bool(look.bold))
        wide, high = extent(cell, "columns-spanned"), extent(cell, "rows-spanned")
        if wide > 1 or high > 1:
            self._sheet.merges.append(Area(self._row, column, self._row + high - 1, column + wide - 1))

    def _text(self, cell: Element, look: TextStyle, column: int) -> str:
        lines = []
        for node in cell:
            if name_of(node) == "p" and (len(node) or look.struck):
                lines.append(ParagraphReader(node, self._package, look._replace(shift="")).text)
            elif name_of(node) == "p":
                lines.append(as_drawn(node.text or "", look.font or "", self._package.asides))
            elif name_of(node) == "annotation":
                text = cell_text(TextReader(self._package).blocks(node))
                self._beside.append(note(f"Comment on cell {_letters(column)}{self._row + 1}: {text}"))
            else:
                self._beside += self._drawn(node)
        if lines or look.struck:
            return "\n".join(lines).strip()
        value = next(filter(None, (attribute(cell, name) for name in _VALUES)), "")
        if not value and cell.get(f"{TABLE}formula") and attribute(cell, "value-type") != "string":
            self._package.asides.unread[FORMULAS] += 1
        return value

    def _drawn(self, frame: Element) -> list[Block]:
        """A chart draws cells that are read anyway."""
        is_chart = attribute(child(frame, "object"), "notify-on-update-of-ranges")
        return [] if is_chart else TextReader(self._package).drawn(frame)

    def finish(self, table: Element) -> list[Block]:
        shapes = [block for frame in children(child(table, "shapes")) for block in self._drawn(frame)]
        blocks = self._sheet.blocks() + self._beside + shapes
        styles = self._package.styles.chain("table", attribute(table, "style-name"))
        hidden = any(attribute(child(style, "table-properties"), "display") == "false" for style in styles)
        page = next(filter(None, (attribute(style, "master-page-name") for style in styles)), "")
        blocks += self._margins.get(page, []) if blocks else []
        return [sheet_heading(attribute(table, "name"), hidden=hidden), *map(copy, blocks)] if blocks else []


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)

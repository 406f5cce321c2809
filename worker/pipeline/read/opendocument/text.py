"""OpenDocument texts as they are shown, with tracked changes taken as accepted."""

from collections.abc import Iterator
from copy import copy
from typing import TypeVar

from worker.pipeline.read.archive import (
    Element,
    all_text,
    attribute,
    child,
    children,
    descendants,
    name_of,
    whole_number,
)
from worker.pipeline.read.characters import note_mark
from worker.pipeline.read.document import Block, Document, code, heading, item, note, quotation
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.office.asides import CHARTS, OBJECTS
from worker.pipeline.read.office.number_formats import shown_number
from worker.pipeline.read.office.word_processing import (
    Flow,
    cell_text,
    comment,
    is_clause,
    margin_notes,
    paragraphs,
    table_or_contents,
    text_document,
)
from worker.pipeline.read.opendocument.inline import ParagraphReader
from worker.pipeline.read.opendocument.lists import Count
from worker.pipeline.read.opendocument.package import Package
from worker.pipeline.read.opendocument.styles import Styles, TextStyle
from worker.pipeline.read.tables import RawCell, table_blocks

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
T = TypeVar("T")
_CELL_BYTES = 200
"""About what an empty cell costs in memory."""
_UNSHOWN = ("tracked-changes", "table-of-content", "illustration-index", "table-index", "alphabetical-index", "forms")


def read_odt(content: bytes) -> Document:
    package = Package(content)
    pages = descendants(package.common, "master-page")
    reader = TextReader(package)
    # Before the body's styles are added, since both parts number their own from P1.
    headers, footers = (page_margins(pages, package, kind) for kind in ("header", "footer"))
    root = package.archive.xml("content.xml")
    package.styles.add(root)
    reader.controls = {attribute(node, "id"): node for form in descendants(root, "form") for node in children(form)}
    body = reader.blocks(child(root, "body"))
    return package.finished(text_document(headers, body, footers, reader.by_style, package.stored_title()))


def page_margins(pages: list[Element], package: Package, kind: str) -> list[Block]:
    """The headers or the footers of these page styles."""
    nodes = (node for page in pages for node in children(page, f"{kind}-first", kind, f"{kind}-left"))
    shown = (node for node in nodes if attribute(node, "display") != "false")
    return margin_notes(block for node in shown for block in TextReader(package).blocks(node))


class TextReader:
    def __init__(self, package: Package) -> None:
        self.controls: dict[str, Element] = {}
        self.by_style: dict[str, str] = {}
        """The first text in each style, such as Title or Author."""
        self._package, self._styles = package, package.styles
        self._outline = Count()
        self._lists: dict[str, Count] = {}
        """By the list's id, and the latest of each style."""
        self._flow = Flow()

    def blocks(self, parent: Element | None) -> list[Block]:
        return self._flow.running_text(self._contents(children(parent)))

    def _contents(self, nodes: list[Element]) -> Iterator[list[Block]]:
        for node in nodes:
            match name_of(node):
                case "p" | "h":
                    yield self._paragraph(node)
                case "list":
                    yield from self._list(node, self._count_for(node), "", 1)
                case "table":
                    yield self._table(node)
                case "frame" | "custom-shape":
                    self._flow.beside += self.drawn(node)
                    yield []
                case name if name not in _UNSHOWN and attribute(node, "display") != "none":
                    yield from self._contents(children(node))

    def _paragraph(self, node: Element, label: str = "", depth: int = 0) -> list[Block]:
        """With a `depth`, it opens an item of a list."""
        line = ParagraphReader(node, self._package, TextStyle(), self.controls)
        self._flow.bold &= line.bold
        for each in line.beside:
            self._flow.beside += self._aside(each)
        names = self._styles.names(attribute(node, "style-name"))
        level = max(1, whole_number(attribute(node, "outline-level"), 1)) if name_of(node) == "h" else 0
        if level and not depth and attribute(node, "is-list-header") != "true":
            label = self._outline.next_label(self._styles.lists.get(""), level, attribute(node, "start-value"))
        if not line.text.strip():
            return []
        text = f"{label} {line.text}" if label else line.text
        if (level or ("title" in names and "subtitle" not in names)) and not is_clause(text, numbered=bool(label)):
            blocks = [heading(text, min(6, level or 1))]
        elif depth or label:
            blocks = [item(text, depth or level, ordered=bool(label))]
        elif "preformatted text" in names:
            blocks = [code(text)]
        else:
            blocks = [quotation(text)] if "quotations" in names else paragraphs(text)
        blocks = [block for block in blocks if block.text]
        for block in blocks[:1]:
            block.links = line.links
            self.by_style = dict.fromkeys(names & {"title", "author", "date"}, block.text) | self.by_style
        return blocks

    def _count_for(self, node: Element) -> Count:
        style = f"style {attribute(node, 'style-name')}"
        continued = attribute(node, "continue-list") or style * (attribute(node, "continue-numbering") == "true")
        count = self._lists.get(continued) if continued else None
        self._lists[style] = self._lists[attribute(node, "id")] = count = count or Count()
        return count

    def _list(self, node: Element, count: Count, style: str, depth: int) -> Iterator[list[Block]]:
        style = attribute(node, "style-name") or style
        for entry in children(node, "list-item", "list-header"):
            for number, each in enumerate(children(entry, "p", "h", "list")):
                if name_of(each) == "list":
                    yield from self._list(each, count, style, depth + 1)
                elif not number and name_of(entry) == "list-item":
                    own = self._styles.lists.get(attribute(entry, "style-override") or style or "\0")
                    yield self._paragraph(each, count.next_label(own, depth, attribute(entry, "start-value")), depth)
                else:
                    blocks = self._paragraph(each)
                    for block in blocks:
                        block.depth = depth
                    yield blocks

    def _table(self, table: Element) -> list[Block]:
        rows: list[list[RawCell]] = []
        contents: list[Block] = []
        for row in _rows(table):
            cells = []
            for cell in children(row, "table-cell"):
                blocks, bold = self._flow.cell(self._contents(children(cell)))
                contents += blocks
                header = bold or name_of(row.getparent()) == "table-header-rows"
                text, across, down = cell_text(blocks), extent(cell, "columns-spanned"), extent(cell, "rows-spanned")
                cells += _repeated(RawCell(text, across, down, header), extent(cell, "columns-repeated"), len(text))
            size = sum(len(cell.text) + _CELL_BYTES for cell in cells)
            rows += _repeated(cells, extent(row, "rows-repeated") if any(cell.text for cell in cells) else 1, size)
        return table_or_contents(rows, contents, in_margin=self._package.in_margin(table))

    def _aside(self, node: Element) -> list[Block]:
        if name_of(node) == "annotation":
            text = cell_text(self.blocks(node))
            return [comment(all_text(child(node, "creator")), text)] if text else []
        if name_of(node) == "note":
            mark = note_mark(all_text(child(node, "note-citation")))
            return [note(f"{mark} {cell_text(self.blocks(child(node, 'note-body')))}")]
        return self.drawn(node)

    def drawn(self, frame: Element) -> list[Block]:
        """What a frame or a shape holds."""
        unread = self._package.asides.unread
        if child(frame, "object") is None:
            if child(frame, "object-ole") is not None:
                unread[OBJECTS] += 1
            elif child(frame, "image") is not None:
                self._package.count_picture(frame)
            return self.blocks(frame)
        root = self._package.object_in(frame)
        if (chart := child(root, "body", "chart", "chart")) is not None:
            blocks = _chart(chart)
            unread[CHARTS] += not blocks
            return blocks
        if root is None or not children(child(root, "body"), "text", "spreadsheet"):
            unread[OBJECTS] += 1
            return []
        # Its links lead to other objects than this file's, so they are not followed.
        for node in descendants(root, "object"):
            node.attrib.clear()
        inner = copy(self._package)
        inner.styles = Styles()
        inner.styles.add(root)
        return TextReader(inner).blocks(child(root, "body"))


def extent(node: Element, what: str) -> int:
    """How many rows or columns it spans, or stands for."""
    stated = node.get(f"{TABLE}number-{what}")
    return max(1, whole_number(stated, 1)) if stated else 1


def _repeated(thing: T, times: int, size: int) -> list[T]:
    count_unpacked((times - 1) * (size + _CELL_BYTES))
    return [thing] * times


def _rows(parent: Element) -> Iterator[Element]:
    for node in children(parent, "table-row", "table-rows", "table-header-rows", "table-row-group"):
        yield from [node] if name_of(node) == "table-row" else _rows(node)


def _chart(chart: Element) -> list[Block]:
    def shown(cell: Element) -> str:
        try:
            value = attribute(cell, "value")
            return "" if value.lower() == "nan" else shown_number(float(value), "")
        except ValueError:
            return " ".join(map(all_text, descendants(cell, "p")))

    rows = [[shown(cell) for cell in children(row)] for table in children(chart, "table") for row in _rows(table)]
    caption = f"Chart: {' '.join(map(all_text, children(child(chart, 'title'), 'p')))}".removesuffix(": ")
    return table_blocks(rows, caption=caption, header_rows=1) if len(rows) > 1 else []

"""The cells of an HTML table that holds data."""

from lxml.html import HtmlElement

from worker.pipeline.read.characters import one_line
from worker.pipeline.read.document import Block
from worker.pipeline.read.html.tree import HEADINGS, text_of
from worker.pipeline.read.tables import RawCell, RawRow, table_blocks

LONGEST_UNNAMED_CELL = 600
_SECTION_ORDER = {"thead": 0, "tfoot": 2}


def data_table(node: HtmlElement) -> list[Block]:
    """Nothing if the table only lays out the page."""
    if node.get("role") == "presentation" or next(node.iterdescendants("table"), None) is not None:
        return []
    rows = sorted(node.iter("tr"), key=lambda row: _SECTION_ORDER.get(row.getparent().tag, 1))
    cells = [list(row.iterchildren("td", "th")) for row in rows]
    if max(map(len, cells), default=0) < 2 or _has_loose_text(node, rows):
        return []
    raw: list[RawRow] = []
    first, headed, longest = True, False, 0
    for row, own, left in zip(rows, cells, _rows_left_in_section(rows), strict=True):
        texts = [one_line(text_of(cell)) for cell in own]
        filled = [cell for cell, text in zip(own, texts, strict=True) if text]
        # Bold marks a header only where one is expected: further down it marks totals.
        set_apart = row.getparent().tag == "thead" or ((first or len(filled) == 1) and all(map(_is_bold, filled)))
        if first and len(filled) > 1:
            first, headed = False, set_apart
        raw.append(
            [
                RawCell(text, _span(cell, "colspan") or 1, _down(cell, left), set_apart or cell.tag == "th")
                for cell, text in zip(own, texts, strict=True)
            ]
        )
        longest = max([longest, *map(len, texts)])
    if not headed and (longest > LONGEST_UNNAMED_CELL or next(node.iter("pre", *HEADINGS), None) is not None):
        return []
    return table_blocks(raw, caption=" ".join(map(text_of, node.iter("caption"))))


def _has_loose_text(node: HtmlElement, rows: list[HtmlElement]) -> bool:
    """After a table that was never closed, the rest of the page stands in it but in no cell."""
    frames = [node, *node.iterchildren("thead", "tbody", "tfoot"), *rows]
    strays = (child for frame in frames for child in frame if child.tag in ("p", "div", "ul", "ol", *HEADINGS))
    return any(child.find(".//td") is None and child.text_content().strip() for child in strays)


def _rows_left_in_section(rows: list[HtmlElement]) -> list[int]:
    left = [1] * len(rows)
    for number in range(len(rows) - 2, -1, -1):
        if rows[number].getparent() is rows[number + 1].getparent():
            left[number] = left[number + 1] + 1
    return left


def _is_bold(cell: HtmlElement) -> bool:
    if cell.tag == "th":
        return True
    bold = "".join(each.text_content() for each in cell.iter("b", "strong"))
    return bool(bold) and bold.split() == cell.text_content().split()


def _down(cell: HtmlElement, rows_left: int) -> int:
    """A span ends with its section, and 0 means all of it."""
    return min(_span(cell, "rowspan") or rows_left, rows_left)


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1

"""The cells of an HTML table that holds data."""

from lxml.html import HtmlElement

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.document import Block
from worker.pipeline.read.html.tree import HEADINGS, text_of
from worker.pipeline.read.tables import RawCell, RawRow, table_blocks
from worker.pipeline.read.tables.cells import are_names, is_figure

LONGEST_UNNAMED_CELL = 600
_SECTION_ORDER = {"thead": 0, "tfoot": 2}


def data_table(node: HtmlElement) -> list[Block]:
    """Nothing if the table only lays out the page."""
    if node.get("role") == "presentation":
        return []
    _flatten_small_tables(node)
    if next(node.iterdescendants("table"), None) is not None:
        return []
    rows = sorted(node.iter("tr"), key=lambda row: _SECTION_ORDER.get(row.getparent().tag, 1))
    cells = [list(row.iterchildren("td", "th")) for row in rows]
    if max(map(len, cells), default=0) < 2 or _has_loose_text(node, rows):
        return []
    raw: list[RawRow] = []
    first, headed, longest, above = True, False, 0, list[str]()
    for row, own, left in zip(rows, cells, _rows_left_in_section(rows), strict=True):
        texts = [_cell_text(cell) for cell in own]
        filled = [cell for cell, text in zip(own, texts, strict=True) if text]
        # Bold marks a header only where one is expected: further down it marks totals.
        expected = first or len(filled) == 1 or (all(map(_is_bold, filled)) and _follows_figures(texts, above))
        emphasis = ("b", "strong", "i", "em", "u") if len(filled) == 1 else ("b", "strong")
        set_apart = row.getparent().tag == "thead" or (expected and all(_is_bold(cell, emphasis) for cell in filled))
        above = texts if len(filled) > 1 else above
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


def _cell_text(cell: HtmlElement) -> str:
    """With a line break only where the page shows one."""
    if not len(cell):
        return normalised(cell.text or "")
    return "\n".join(filter(None, map(normalised, text_of(cell, "\0").split("\0"))))


def _follows_figures(texts: list[str], above: list[str]) -> bool:
    return are_names([text for text in texts if text]) and any(map(is_figure, above))


def _has_loose_text(node: HtmlElement, rows: list[HtmlElement]) -> bool:
    """After a table that was never closed, the rest of the page stands in it but in no cell."""
    frames = [node, *node.iterchildren("thead", "tbody", "tfoot"), *rows]
    strays = (child for frame in frames for child in frame if child.tag in ("p", "div", "ul", "ol", *HEADINGS))
    return any(child.find(".//td") is None and child.text_content().strip() for child in strays)


def _flatten_small_tables(node: HtmlElement) -> None:
    """Under a row of headers, a table in a cell only arranges that cell."""
    inner = list(node.iterdescendants("table"))
    if (
        inner
        and node.xpath("(tr|thead/tr|tbody/tr)[1][count(th) > 1]")
        and all(len(text_of(each)) < 200 for each in inner)
    ):
        for part in [part for each in inner for part in each.iter("table", "thead", "tbody", "tr", "td", "th")]:
            part.tag = "div"


def _rows_left_in_section(rows: list[HtmlElement]) -> list[int]:
    left = [1] * len(rows)
    for number in range(len(rows) - 2, -1, -1):
        if rows[number].getparent() is rows[number + 1].getparent():
            left[number] = left[number + 1] + 1
    return left


def _is_bold(cell: HtmlElement, tags: tuple[str, ...] = ("b", "strong")) -> bool:
    if cell.tag == "th":
        return True
    bold = "".join(each.text_content() for each in cell.iter(*tags))
    return bool(bold) and bold.split() == cell.text_content().split()


def _down(cell: HtmlElement, rows_left: int) -> int:
    """A span ends with its section, and 0 means all of it."""
    return min(_span(cell, "rowspan") or rows_left, rows_left)


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1

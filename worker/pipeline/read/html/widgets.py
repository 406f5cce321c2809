"""What a page shows by other means than text and table tags: icons in cells, tick boxes, grids of plain elements."""

from lxml.html import HtmlElement

from worker.pipeline.read.symbols import TICKED, UNTICKED

LONGEST_LABEL = 40
_TABLE_TAGS = {
    "rowgroup": "tbody",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}


def write_widgets(root: HtmlElement, source: str) -> None:
    if "columnheader" in source or "gridcell" in source or 'role="cell"' in source:
        for grid in root.xpath("//*[@role='table' or @role='grid'][not(self::table)]"):
            _make_table(grid)
    for table in root.iter("table"):
        if table.find(".//th") is not None and table.find(".//table") is None:
            _write_cells(table)
        _take_caption(table)
    for box in root.iter("input"):
        if box.get("type") == "checkbox" and box.xpath("ancestor::*[position() < 3][self::li or self::td]"):
            box.tail = f"{UNTICKED if box.get('checked') is None else TICKED} {box.tail or ''}"


def _make_table(grid: HtmlElement) -> None:
    grid.tag = "table"
    for node in grid.xpath(".//*[@role]"):
        node.tag = _TABLE_TAGS.get(node.get("role"), node.tag)
        for span in ("colspan", "rowspan"):
            if stated := node.get(f"aria-{span}"):
                node.set(span, stated)


def _write_cells(table: HtmlElement) -> None:
    """An icon or a field is often all that a cell holds. An icon that is a link only leads on."""
    for field in list(table.iter("input", "select")):
        if field.tag == "select":
            field.tail = " ".join(field.xpath(".//option[@selected]/text()")) + (field.tail or "")
        elif field.get("type", "text") in ("text", "number", "date"):
            field.tail = field.get("value", "") + (field.tail or "")
    for cell in table.iter("td", "th"):
        if len(cell) and not cell.text_content().strip() and cell.find(".//a") is None:
            icons = cell.iter("img", "svg", "i", "span")
            labels = (icon.get("alt") or icon.get("aria-label") or icon.get("title") for icon in icons)
            cell.text = next((label for label in labels if label and len(label) <= LONGEST_LABEL), None)


def _take_caption(table: HtmlElement) -> None:
    """A picture's caption is left out of an article, but a table's holds its subject and units."""
    figure = next(table.iterancestors("figure"), None)
    if figure is not None and (caption := figure.find("figcaption")) is not None and table not in caption.iter("table"):
        caption.tag, caption.tail = "caption", None
        caption.attrib.clear()
        table.insert(0, caption)

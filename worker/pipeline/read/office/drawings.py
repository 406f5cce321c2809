"""Shapes, tables, charts and diagrams in DrawingML, which slides are made of and which documents and sheets hold."""

from collections.abc import Callable
from math import inf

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
from worker.pipeline.read.document import Block, item, paragraph
from worker.pipeline.read.numerals import numeral
from worker.pipeline.read.office.asides import OBJECTS
from worker.pipeline.read.office.charts import chart_blocks
from worker.pipeline.read.office.equations import office_equation
from worker.pipeline.read.office.headers import office_table
from worker.pipeline.read.office.package import PackagePart, is_on
from worker.pipeline.read.office.runs import TextRun, as_drawn, joined
from worker.pipeline.read.symbols import PRIVATE
from worker.pipeline.read.tables import RawCell

UNITS_PER_CM = 360_000
_NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def text_blocks(body: Element | None, part: PackagePart, *, bulleted: bool = False) -> list[Block]:
    """`bulleted` is for a shape whose paragraphs have bullets unless they say otherwise."""
    blocks: list[Block] = []
    counts: dict[int, int] = {}
    for node in children(body, "p"):
        if not (text := _line(node, part)).strip():
            continue
        options = child(node, "pPr")
        depth = min(8, max(0, whole_number(attribute(options, "lvl")))) + 1
        numbering = child(options, "buAutoNum")
        counts = {level: count for level, count in counts.items() if level < depth + (numbering is not None)}
        if numbering is not None:
            counts[depth] = counts.get(depth, whole_number(attribute(numbering, "startAt"), 1) - 1) + 1
            label = numeral(counts[depth], _NUMBER_STYLES.get(attribute(numbering, "type")[:7], "1"))
            block = item(text, depth, ordered=True, label=label)
        elif child(options, "buNone") is None and (bulleted or children(options, "buChar", "buBlip")):
            block = item(text, depth)
        else:
            block = paragraph(text)
        for anchor in descendants(node, "hlinkClick"):
            if (link := part.link(anchor)) and link.external:
                block.links.append((all_text(child(anchor.getparent().getparent(), "t")), link.target))
        blocks.append(block)
    return blocks


def plain_text(body: Element | None, part: PackagePart) -> str:
    return "\n".join(_line(node, part) for node in children(body, "p")).strip()


def _line(node: Element, part: PackagePart) -> str:
    runs = []
    for each in children(node):
        name, options = name_of(each), child(each, "rPr")
        if name == "br":
            runs.append(TextRun("\n"))
        elif name not in ("r", "fld"):
            runs += [TextRun(office_equation(found), equation=True) for found in descendants(each, "oMath")]
        elif attribute(options, "strike") in ("", "noStrike"):
            usual, signs = (attribute(child(options, font), "typeface") for font in ("latin", "sym"))
            pieces = enumerate(PRIVATE.split(all_text(child(each, "t"))))
            text = "".join(as_drawn(piece, (odd % 2 and signs) or usual, part.package.asides) for odd, piece in pieces)
            height = whole_number(attribute(options, "baseline").rstrip("%"))
            runs.append(TextRun(text, "raised" if height > 0 else "lowered" if height else ""))
    return joined(runs)


def graphic_blocks(
    frame: Element, part: PackagePart, read_chart: Callable[[PackagePart], list[Block]] = chart_blocks
) -> list[Block]:
    """The tables, charts, diagrams and embedded files in a frame."""
    asides, blocks = part.package.asides, []

    def linked(target: PackagePart, read: Callable[[PackagePart], list[Block]]) -> list[Block]:
        return asides.attempt(target.name, lambda: read(target))

    for node in descendants(frame, "tbl", "chart", "relIds", "oleObj", "contentPart"):
        match name_of(node):
            case "tbl":
                blocks += _table(node, part)
            case "chart":
                blocks += linked(part.part_at(node), read_chart)
            case "relIds":
                blocks += linked(part.part_at(node, "dm"), _diagram)
            case "oleObj":
                blocks += part.embedded(node)
            case _:  # handwriting
                asides.unread[OBJECTS] += 1
    return blocks


def count_picture(picture: Element, part: PackagePart) -> None:
    """One that states no size fills a placeholder or a range of cells, and so is no icon."""
    extent = child(picture, "spPr", "xfrm", "ext")
    width, height = (whole_number(attribute(extent, side)) / UNITS_PER_CM or inf for side in ("cx", "cy"))
    part.package.asides.picture(width, height)


def _table(node: Element, part: PackagePart) -> list[Block]:
    def on(element: Element | None, name: str) -> bool:
        return is_on(attribute(element, name) or None)

    options, rows = child(node, "tblPr"), []
    for number, row in enumerate(children(node, "tr")):
        cells = []
        for column, cell in enumerate(children(row, "tc")):
            if not (on(cell, "hMerge") or on(cell, "vMerge")):
                bold = all(on(child(run, "rPr"), "b") for run in descendants(cell, "r") or [None])
                header = bold or (not number and on(options, "firstRow")) or (not column and on(options, "firstCol"))
                across, down = (whole_number(attribute(cell, span), 1) for span in ("gridSpan", "rowSpan"))
                cells.append(RawCell(plain_text(child(cell, "txBody"), part), across, down, header))
        rows.append(cells)
    return office_table(rows)


def _diagram(part: PackagePart) -> list[Block]:
    """SmartArt, as the nested list from which it is drawn."""
    texts = {attribute(node, "modelId"): plain_text(child(node, "t"), part) for node in descendants(part.root, "pt")}
    below: dict[str, list[str]] = {}
    for link in sorted(descendants(part.root, "cxn"), key=lambda link: whole_number(attribute(link, "srcOrd"))):
        if attribute(link, "type") in ("", "parOf"):
            below.setdefault(attribute(link, "srcId"), []).append(attribute(link, "destId"))
    inner = {point for points in below.values() for point in points}
    pending = [(point, 1) for point in sorted(texts, key=inner.__contains__)[::-1]]
    blocks = []
    while pending:
        point, depth = pending.pop()
        if (text := texts.pop(point, None)) is not None:
            blocks += [item(text, depth)] if text else []
            pending += [(each, depth + bool(text)) for each in reversed(below.get(point, []))]
    return blocks

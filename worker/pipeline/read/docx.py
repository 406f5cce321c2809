"""Word documents: paragraphs, headings, tables and notes, with tracked changes taken as accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from worker.pipeline.read.characters import raised
from worker.pipeline.read.document import Block, Document, code, heading, paragraph
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.tables import table_blocks

MAX_UNPACKED = 50_000_000
_NOT_SHOWN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt", "{*}pPrChange", "{*}rPrChange", "{*}tabs")
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile("source code|preformatted|^code$")

Element = Any


def read_docx(content: bytes) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            main = next((name for name in package.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
            if main is None:
                raise UnreadableError("a ZIP archive or an Office file other than DOCX")
            names = (main, "word/footnotes.xml", "word/endnotes.xml", "word/styles.xml", "docProps/core.xml")
            *texts, styles, properties = (_part(package, name) for name in names)
    except (zipfile.BadZipFile, etree.XMLSyntaxError):
        raise UnreadableError("a damaged or incomplete DOCX or ZIP file") from None
    by_id = {_attribute(style, "styleId"): style for style in styles.iter("{*}style")}
    blocks = [block for part in texts for block in _blocks(part, by_id)]
    return Document(blocks, properties.findtext("{*}title") or "")


def _part(package: zipfile.ZipFile, name: str) -> Element:
    if name not in package.namelist():
        return etree.Element("missing")
    with package.open(name) as file:
        data = file.read(MAX_UNPACKED + 1)
    if len(data) > MAX_UNPACKED:
        raise UnreadableError(f"a DOCX whose text unpacks to more than {MAX_UNPACKED // 1_000_000} MB")
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    etree.strip_elements(root, *_NOT_SHOWN)
    return root


def _attribute(node: Element, name: str) -> str:
    """Word's two dialects use two namespaces."""
    return next((value for key, value in node.items() if key.rpartition("}")[2] == name), "")


def _value(node: Element, path: str) -> str | None:
    found = node.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return None if found is None else _attribute(found, "val")


def _blocks(parent: Element, styles: dict[str, Element]) -> Iterator[Block]:
    for node in parent.iterchildren("{*}*"):
        name = etree.QName(node).localname
        if name == "p":
            boxes = list(node.iter("{*}txbxContent"))
            for box in boxes:
                box.getparent().remove(box)
            yield from _paragraph(node, styles)
            for box in boxes:
                yield from _blocks(box, styles)
        elif name == "tbl" and (blocks := _table(node)):
            yield from blocks
        else:
            yield from _blocks(node, styles)


def _paragraph(node: Element, styles: dict[str, Element]) -> list[Block]:
    text, style_id = _text(node), _value(node, "pPr/pStyle") or ""
    style = styles.get(style_id)
    name = ((None if style is None else _value(style, "name")) or style_id).lower()
    outline = _value(node, "pPr/outlineLvl") or (None if style is None else _value(style, "pPr/outlineLvl"))
    if numbered := re.fullmatch(r"heading ?([1-9])|title", name):
        return [heading(text, min(6, int(numbered[1] or 1)))]
    if outline and outline in "012345":
        return [heading(text, int(outline[0]) + 1)]
    if re.fullmatch(r"toc ?\d", name):
        return []
    if _CODE_STYLE.search(name):
        return [code(text)]
    return [paragraph(line) for line in re.split(r"\n(?![a-z])", text)]


def _text(node: Element) -> str:
    parts = []
    for run in node.iter("{*}r"):
        if all(_value(run, f"rPr/{mark}") in (None, "0", "false") for mark in ("vanish", "strike", "dstrike")):
            names = ((etree.QName(child).localname, child) for child in run.iterchildren("{*}*"))
            text = "".join(child.text or "" if name == "t" else _MARKS.get(name, "") for name, child in names)
            parts.append(raised(text) if _value(run, "rPr/vertAlign") == "superscript" else text)
    return "".join(parts)


def _table(node: Element) -> list[Block]:
    """Nothing for a table that only frames or lays out text."""
    rows: list[list[str]] = []
    for row in node.iterchildren("{*}tr"):
        cells = [""] * _count(_value(row, "trPr/gridBefore"), 0)
        for cell in row.iter("{*}tc"):
            text = " ".join(map(_text, cell.iter("{*}p")))
            if _value(cell, "tcPr/vMerge") in ("", "continue") and rows and len(cells) < len(rows[-1]):
                text = rows[-1][len(cells)]
            cells += [text] * _count(_value(cell, "tcPr/gridSpan"), 1)
        rows.append(cells)
    if len(rows) < 2 or max(map(len, rows)) < 2 or next(node.iterdescendants("{*}tbl"), None) is not None:
        return []
    # Authors seldom mark a header row, so the first row is one unless it holds figures or prose.
    marked = _value(node, "tr/trPr/tblHeader") is not None
    if marked or not any(len(cell) > 80 or re.fullmatch(r"(?!(19|20)\d\d$)\W?\d[\d.,% ]*", cell) for cell in rows[0]):
        return table_blocks(rows, header_rows=1)
    return table_blocks(rows, header_rows=0)


def _count(value: str | None, default: int) -> int:
    return min(int(value), 63) if value and value.isdecimal() else default

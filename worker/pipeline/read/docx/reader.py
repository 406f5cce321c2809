"""Word documents as they are shown, with tracked changes taken as accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from lxml import etree

from worker.pipeline.read.archive import Element, attribute, child, children, descendants, name_of, whole_number
from worker.pipeline.read.characters import note_mark
from worker.pipeline.read.document import Block, Document, code, heading, item, note, quotation
from worker.pipeline.read.docx.inline import ParagraphReader, is_unfilled
from worker.pipeline.read.docx.numbering import NUMBER_STYLES, Label, Numbering
from worker.pipeline.read.docx.styles import Options, Style, Styles, options
from worker.pipeline.read.docx.tables import word_table
from worker.pipeline.read.numerals import numeral
from worker.pipeline.read.office.asides import Asides, length_in_cm
from worker.pipeline.read.office.drawings import count_picture, graphic_blocks
from worker.pipeline.read.office.package import Package, PackagePart, is_on, setting
from worker.pipeline.read.office.runs import as_drawn
from worker.pipeline.read.office.word_processing import (
    CellContents,
    Flow,
    cell_text,
    comment,
    is_clause,
    margin_notes,
    paragraphs,
    text_document,
)

_NOT_ACCEPTED = ("{*}moveFrom", "{*}pPrChange", "{*}rPrChange", "{*}tcPrChange", "{*}trPrChange", "{*}sectPrChange")
_HEADING_STYLE = re.compile("heading ?([1-9])|title")
_CODE_STYLE = re.compile("source code|preformatted|^code$")
_QUOTATION_STYLE = re.compile("(intense )?quote|block text|quotations")
_CONTENTS_STYLE = re.compile(r"toc ?\d|table of figures")
_TICKS = "☐☑☒✓✗"


def read_docx(content: bytes) -> Document:
    package = Package(content)
    usual = next(name for name in package.archive.names if re.fullmatch(r"word/document\d*\.xml", name))
    reader = _Reader(package.main_part(usual))
    body = reader.blocks(_accepted(reader.main), reader.main)
    headers, footers = reader.margins("header"), reader.margins("footer")
    return package.finished(text_document(headers, body, footers, reader.by_style, package.stored_title()))


def _accepted(part: PackagePart) -> Element:
    root = part.root
    left_over: list[Element] = []
    for node in descendants(root, "p"):
        # Where a paragraph's end was deleted, what is left of it joins the next.
        following = node.getnext()
        deleted = children(child(node, "pPr", "rPr"), "del", "moveFrom")
        if deleted and following is not None and following.tag == node.tag:
            left_over += (each for each in node if name_of(each) != "pPr")
            node.getparent().remove(node)
        elif left_over:
            node[:0], left_over = left_over, []
    for node in descendants(root, "del"):
        if name_of(node.getparent()) != "trPr":
            node.getparent().remove(node)
    etree.strip_elements(root, *_NOT_ACCEPTED)
    return root


class _Reader:
    def __init__(self, main: PackagePart) -> None:
        self.main = main
        self.by_style: dict[str, str] = {}
        """The first text in each style, such as Title or Author."""
        self._asides: Asides = main.package.asides
        self._styles = Styles(self._beside("styles"))
        self._numbering = Numbering(self._beside("numbering"), self._styles)
        self._settings = self._beside("settings")
        self._last_section = child(main.root, "body", "sectPr")
        self._notes = self._notes_by_id()
        self._note_counts: Counter[str] = Counter()
        self._flow = Flow()

    def _part(self, kind: str) -> PackagePart:
        return next(iter(self.main.linked(kind)), PackagePart(self.main.package, f"word/{kind}.xml"))

    def _beside(self, kind: str) -> Element:
        return self._part(kind).root if self._part(kind).name in self.main.package.archive else etree.Element("missing")

    def _notes_by_id(self) -> dict[tuple[str, str], tuple[Element, PackagePart]]:
        notes: dict[tuple[str, str], tuple[Element, PackagePart]] = {}
        for kind in ("footnote", "endnote", "comment"):
            if (part := self._part(f"{kind}s")).name in self.main.package.archive:
                notes |= {(kind, attribute(node, "id")): (node, part) for node in children(_accepted(part), kind)}
        return notes

    def blocks(self, parent: Element, part: PackagePart) -> list[Block]:
        return self._flow.running_text(self._contents(parent, part))

    def margins(self, kind: str) -> list[Block]:
        """The page headers or footers that are shown, each line once."""
        parts: dict[str, PackagePart] = {}
        for section in descendants(self.main.root, "sectPr"):
            shown = {
                "first": is_on(setting(section, "titlePg")),
                "even": is_on(setting(self._settings, "evenAndOddHeaders")),
            }
            for reference in children(section, f"{kind}Reference"):
                if shown.get(attribute(reference, "type"), True):
                    part = self.main.part_at(reference)
                    parts.setdefault(part.name, part)
        read = (self._asides.attempt(name, partial(self._margin, part)) for name, part in parts.items())
        return margin_notes(block for blocks in read for block in blocks)

    def _margin(self, part: PackagePart) -> list[Block]:
        return self.blocks(_accepted(part), part)

    def _contents(self, parent: Element, part: PackagePart) -> Iterator[list[Block]]:
        """The blocks of each paragraph and table."""
        caption = ""
        for node in children(parent):
            match name_of(node):
                case "p":
                    blocks, style = self._paragraph(node, part)
                    following = node.getnext()
                    if "caption" in style.names and following is not None and name_of(following) == "tbl":
                        caption = cell_text(blocks)
                    else:
                        yield blocks
                case "tbl":
                    yield word_table(node, self._styles, partial(self._cell, part=part), caption)
                    caption = ""
                case "altChunk":
                    self._flow.beside += part.embedded(node)
                    yield []
                case name if not name.endswith("Pr") and not (name == "sdt" and is_unfilled(node)):
                    yield from self._contents(node, part)

    def _cell(self, cell: Element, part: PackagePart) -> CellContents:
        return self._flow.cell(self._contents(cell, part))

    def _paragraph(self, node: Element, part: PackagePart) -> tuple[list[Block], Style]:
        own = options(child(node, "pPr"))
        style = self._styles[own.get("pStyle", "")]
        look = style.paragraph | own
        label = self._numbering.next_label(look, own.get("pStyle", ""))
        if _CONTENTS_STYLE.fullmatch(style.names[0]):
            return [], style
        line = ParagraphReader(node, style.run, self._styles, part, self._mark)
        self._flow.bold &= line.bold
        for drawing in line.drawings:
            self._flow.beside += self._drawn(drawing, part)
        blocks = [block for block in _typed(line.text, label, style, look) if block.text] if line.text.strip() else []
        if blocks:
            blocks[0].links = line.links
            self.by_style.setdefault(style.names[0], blocks[0].text)
        return blocks, style

    def _mark(self, reference: Element, typed: str) -> str:
        """The note itself is set after the paragraph, under the same mark."""
        kind = name_of(reference).removesuffix("Reference")
        if not (found := self._notes.pop((kind, attribute(reference, "id")), None)):
            return typed
        mark = "" if kind == "comment" else note_mark(typed or self._next_note_number(kind))
        if text := cell_text(self.blocks(*found)).removeprefix(typed).strip():
            self._flow.beside.append(note(f"{mark} {text}") if mark else comment(attribute(found[0], "author"), text))
        return mark

    def _next_note_number(self, kind: str) -> str:
        stated = child(self._last_section, f"{kind}Pr"), child(self._settings, f"{kind}Pr")
        style, start = (
            next(filter(None, (setting(each, name) for each in stated)), "") for name in ("numFmt", "numStart")
        )
        self._note_counts[kind] += 1
        number = self._note_counts[kind] + whole_number(start, 1) - 1
        return numeral(number, NUMBER_STYLES.get(style or ("lowerRoman" if kind == "endnote" else ""), "1"))

    def _drawn(self, drawing: Element, part: PackagePart) -> list[Block]:
        blocks = []
        while (box := next(drawing.iter("{*}txbxContent"), None)) is not None:
            blocks += self.blocks(box, part)
            box.getparent().remove(box)
        blocks += graphic_blocks(drawing, part)
        for node in descendants(drawing, "OLEObject", "textpath", "pic", "imagedata"):
            if name_of(node) == "OLEObject":
                blocks += part.embedded(node)
            elif text := attribute(node, "string"):  # a watermark or WordArt
                blocks.append(note(text))
            elif name_of(node) == "pic" and part is self.main:
                count_picture(node, part)
            elif name_of(node) == "imagedata" and part is self.main and name_of(drawing) == "pict":  # from older Word
                sides = dict(re.findall(r"(?<![\w-])(width|height):([^;]+)", attribute(node.getparent(), "style")))
                self._asides.picture(*(length_in_cm(sides.get(side, "")) for side in ("width", "height")))
        return blocks


def _typed(text: str, label: Label | None, style: Style, look: Options) -> list[Block]:
    name = style.names[0]
    if label and label.bullet:
        tick = as_drawn(label.text, label.font, Asides())
        text = f"{tick} {text}" if tick and tick in _TICKS else text
    elif label:  # part of the text, since other clauses refer to it
        text = f"{label.text} {text}"
    outline = whole_number(look.get("outlineLvl"), 9)
    if named := _HEADING_STYLE.fullmatch(name):
        outline = int(named[1] or 1) - 1
    if 0 <= outline < 9 and not is_clause(text, numbered=label is not None):
        return [heading(text, min(6, outline + 1))]
    if label and (label.text or label.bullet):
        return [item(text, label.depth, ordered=not label.bullet)]
    if _CODE_STYLE.search(name):
        return [code(text)]
    return [quotation(text)] if _QUOTATION_STYLE.fullmatch(name) else paragraphs(text)

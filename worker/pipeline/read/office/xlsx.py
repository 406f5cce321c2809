"""Excel workbooks: every sheet, with each value as its cell shows it and each formula as its saved value."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial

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
from worker.pipeline.read.document import Block, Document, note
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.office.asides import FORMULAS, OBJECTS, Asides
from worker.pipeline.read.office.charts import sheet_chart_blocks
from worker.pipeline.read.office.drawings import count_picture, graphic_blocks, text_blocks
from worker.pipeline.read.office.number_formats import BUILT_IN, shown_number
from worker.pipeline.read.office.package import Package, PackagePart, is_on, setting
from worker.pipeline.read.office.runs import PAGE_NUMBER, Shift, TextRun, as_drawn, joined
from worker.pipeline.read.office.sheets import Area, Worksheet, sheet_heading, workbook_document
from worker.pipeline.read.office.word_processing import margin_notes

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_AREA = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7}):\$?([A-Z]{1,3})\$?(\d{1,7})")
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Z&])')
_SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}


@dataclass(frozen=True)
class _Font:
    name: str = ""
    struck: bool = False
    bold: bool = False
    shift: Shift = ""


@dataclass(frozen=True)
class _CellFormat:
    code: str = ""
    font: _Font = _Font()


_Text = tuple[tuple[str, _Font | None], ...]
"""A piece without a font of its own has that of the cell."""


@dataclass(frozen=True)
class _Workbook:
    strings: list[_Text]
    styles: dict[str, _CellFormat]
    from_1904: bool
    never_calculated: bool
    asides: Asides


def read_xlsx(content: bytes) -> Document:
    package = Package(content)
    part = package.main_part("xl/workbook.xml")
    shared = (node for each in part.linked("sharedStrings") for node in package.archive.elements(each.name, "si"))
    workbook = _Workbook(
        strings=[_pieces(node) for node in shared],
        styles=next((_styles(each.root) for each in part.linked("styles")), {}),
        from_1904=attribute(child(part.root, "workbookPr"), "date1904") in ("1", "true"),
        never_calculated=attribute(child(part.root, "calcPr"), "fullCalcOnLoad") in ("1", "true"),
        asides=package.asides,
    )
    blocks = []
    for node in children(child(part.root, "sheets")):
        name = attribute(node, "name")
        if found := package.asides.attempt(name, partial(_sheet, part.part_at(node), workbook)):
            blocks += [sheet_heading(name, hidden=attribute(node, "state") in ("hidden", "veryHidden")), *found]
    return package.finished(workbook_document(blocks, package.stored_title()))


def _styles(root: Element) -> dict[str, _CellFormat]:
    stated = children(child(root, "numFmts"))
    codes = BUILT_IN | {whole_number(attribute(each, "numFmtId")): attribute(each, "formatCode") for each in stated}
    fonts = dict(enumerate(children(child(root, "fonts"))))
    styles = {}
    for number, node in enumerate(children(child(root, "cellXfs"))):
        font = fonts.get(whole_number(attribute(node, "fontId")))
        code = codes.get(whole_number(attribute(node, "numFmtId")), "")
        styles[str(number)] = _CellFormat(code, _font(font))
    return styles


def _pieces(node: Element | None) -> _Text:
    """Phonetic hints stand in other elements, and are left out."""
    pieces = []
    for each in children(node, "t", "r"):
        text, font = all_text(child(each, "t")) if len(each) else each.text or "", child(each, "rPr")
        if "_x" in text:
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16) or 32), text)
        pieces.append((text, None if font is None else _font(font)))
    return tuple(pieces)


def _font(node: Element | None) -> _Font:
    name, shift = setting(node, "name") or setting(node, "rFont") or "", _SHIFTS.get(setting(node, "vertAlign"), "")
    return _Font(name, is_on(setting(node, "strike")), is_on(setting(node, "b")), shift)


def _written(pieces: _Text, usual: _Font, asides: Asides) -> str:
    if len(pieces) == 1 and pieces[0][1] is None:
        return "" if usual.struck else as_drawn(pieces[0][0], usual.name, asides)
    fonts = ((text, own or usual) for text, own in pieces)
    return joined(TextRun(as_drawn(text, font.name, asides), font.shift) for text, font in fonts if not font.struck)


def _sheet(part: PackagePart, workbook: _Workbook) -> list[Block]:
    sheet, number = Worksheet(), 0
    margins: list[Block] = []
    objects: list[Block] = []
    for node in part.package.archive.elements(part.name, "row", "mergeCell", "headerFooter", "oleObjects"):
        match name_of(node):
            case "row":
                number = whole_number(node.get("r"), number + 1)
                _put_row(node, number, sheet, workbook)
            case "mergeCell":
                sheet.merges += _areas(node)
            case "headerFooter":
                margins += map(_margin, node)
            case _:
                # Each is listed twice, for newer and for older programs.
                for each in {part.link(each): each for each in descendants(node, "oleObject")}.values():
                    objects += part.embedded(each)
    workbook.asides.unread[OBJECTS] += len(part.linked("ctrlProp"))  # tick boxes and other controls
    for table in part.linked("table"):
        sheet.tables += _areas(table.root) if attribute(table.root, "headerRowCount") != "0" else []
    blocks = sheet.blocks() + objects + _comments(part)
    for drawing in part.linked("drawing"):
        blocks += _drawn(drawing)
    return blocks + margin_notes(margins) if blocks else []


def _margin(node: Element) -> Block:
    """A page header or footer, without its codes for fonts, places and page numbers."""
    signs = {"&&": "&", "&P": PAGE_NUMBER, "&N": PAGE_NUMBER, "&L": " ", "&C": " ", "&R": " "}
    return note(joined([TextRun(_PRINT_CODE.sub(lambda code: signs.get(code[0], ""), all_text(node)))]))


def _put_row(row: Element, number: int, sheet: Worksheet, workbook: _Workbook) -> None:
    column, size, plain = 0, 0, _CellFormat()
    for cell in row:
        letters = cell.get("r", "").rstrip("0123456789")
        column = _column(letters[:3]) if letters else column + 1
        style = workbook.styles.get(cell.get("s", "0"), plain)
        if len(cell) and (text := _value(cell, style, workbook).strip()):
            size += len(text)
            sheet.put(number, column, text, set_apart=style.font.bold)
    count_unpacked(size)  # one long shared string may fill every cell


def _value(cell: Element, style: _CellFormat, workbook: _Workbook) -> str:
    kind, saved, formula = cell.get("t", "n"), None, False
    for node in cell:
        if node.tag.endswith("}v"):
            saved = node.text or ("" if kind == "str" else None)
        elif node.tag.endswith("}f"):
            formula = True
        elif node.tag.endswith("}is"):
            return _written(_pieces(node), style.font, workbook.asides)
    # Libraries that cannot calculate save 0, and ask the program that opens the file to do so.
    if formula and (saved is None or (saved == "0" and workbook.never_calculated)):
        workbook.asides.unread[FORMULAS] += 1
        return ""
    if not saved:
        return ""
    if kind == "s":
        index = whole_number(saved, -1)
        if not 0 <= index < len(workbook.strings):
            raise UnreadableError("damaged: a cell points to a text that the workbook does not hold")
        return _written(workbook.strings[index], style.font, workbook.asides)
    if style.font.struck:
        return ""
    if kind == "b":
        return "FALSE" if saved in ("0", "false") else "TRUE"
    with suppress(ValueError):
        if kind == "n":
            return shown_number(float(saved), style.code, from_1904=workbook.from_1904)
        if kind == "d" and style.code:
            since = datetime.fromisoformat(saved).replace(tzinfo=None) - datetime(1899, 12, 30)  # noqa: DTZ001
            return shown_number(since.total_seconds() / 86400, style.code)
    return saved


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _areas(node: Element) -> list[Area]:
    found = _AREA.fullmatch(attribute(node, "ref"))
    return [Area(int(found[2]), _column(found[1]), int(found[4]), _column(found[3]))] if found else []


def _comments(sheet: PackagePart) -> list[Block]:
    """A thread of comments is also saved as a plain comment, for older programs."""
    asides = sheet.package.asides
    threads = [node for part in sheet.linked("threadedComment") for node in children(part.root, "threadedComment")]
    texts = [(attribute(node, "ref"), all_text(child(node, "text"))) for node in threads]
    threaded = {place for place, _ in texts}
    for node in (node for part in sheet.linked("comments") for node in descendants(part.root, "comment")):
        if attribute(node, "ref") not in threaded:
            texts.append((attribute(node, "ref"), _written(_pieces(child(node, "text")), _Font(), asides)))
    return [note(f"Comment on cell {place}: {text}") for place, text in texts if text.strip()]


def _drawn(drawing: PackagePart) -> list[Block]:
    """Text boxes, diagrams and charts."""
    for picture in descendants(drawing.root, "pic"):
        count_picture(picture, drawing)
    blocks = [block for body in descendants(drawing.root, "txBody") for block in text_blocks(body, drawing)]
    return blocks + graphic_blocks(drawing.root, drawing, read_chart=sheet_chart_blocks)

"""Reads a PDF with PDFium: each page's text layer, or else its picture, or the reason why neither could be read."""

import re
import threading
from collections import defaultdict
from contextlib import closing
from functools import cache
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ledger.records.base import sha256
from ledger.records.snapshots import NoticeKind
from worker.pipeline.read.characters import normalised
from worker.pipeline.read.document import Block, Document, paragraph
from worker.pipeline.read.identity import OPENING_BLOCKS, identify
from worker.pipeline.read.notices import UnreadableError, notice
from worker.pipeline.read.office.asides import CM_A_POINT, Asides
from worker.pipeline.read.pdf import ocr
from worker.pipeline.read.pdf.blocks import blocks_of
from worker.pipeline.read.pdf.drawings import Drawings, drawings_of
from worker.pipeline.read.pdf.forms import annotations_of, filled_in
from worker.pipeline.read.pdf.glyphs import UNMAPPED, Glyphs
from worker.pipeline.read.pdf.margins import has_only_margins, remove_line_numbers, remove_running_heads
from worker.pipeline.read.pdf.scans import picture_of, scanned_sheet
from worker.pipeline.read.pdf.sheet import Sheet, is_real, turned
from worker.pipeline.read.pdf.text_layer import sheets_of
from worker.pipeline.read.references import doi_among, doi_on_its_own, listed_authors

MAX_PAGES = 3000
STAMP = 100
"""A scanned page may have so many characters of real text, such as a stamp; and in its margins any number."""
LETTERS_AS_SHAPES = 2000
"""A page with no text and more segments of paths than this may have its letters drawn as outlines."""
_PDFIUM = threading.Lock()  # the library is not thread-safe
_NO_TITLE = re.compile(r"untitled|^microsoft |^powerpoint|\.\w{2,4}$|\d{7}|^\S*$", re.I)


class _PageNotice(NamedTuple):
    kind: NoticeKind
    cause: str
    remedy: str = ""


_EMPTY = _PageNotice("empty", "an empty PDF")
_BLANK = _PageNotice("empty", "a picture in which OCR found no text", "if it does show text, scan it again")
_ILLEGIBLE = _PageNotice(
    "unsupported", "text that OCR could not make out", "scan it more clearly, or make a copy with a text layer"
)


def read_pdf(content: bytes) -> Document:
    with _PDFIUM, closing(_open(content)) as pdf:
        if (count := len(pdf)) > MAX_PAGES:
            raise UnreadableError(f"a PDF of more than {MAX_PAGES:,} pages", "split it", kind="too_large")
        pages = _Pages(pdf, content)
        title, author, subject = (_stated(pdf, name) for name in ("Title", "Author", "Subject"))
        with closing(pages.recogniser):
            sheets = [sheet for number in range(count) for sheet in pages.sheets(number)]
    for sheet in sheets:
        remove_line_numbers(sheet)
    heads = remove_running_heads(sheets)
    blocks = blocks_of(sheets)
    if not blocks:
        # Pages that wait for OCR come first, since the file is read again for their sake.
        ranks = {fault: (fault.kind == "needs_ocr", len(numbers)) for fault, numbers in pages.faults.items()}
        kind, cause, remedy = max(ranks, key=ranks.__getitem__, default=_EMPTY)
        raise UnreadableError(f"a PDF with {cause}" if pages.faults else cause, remedy, kind=kind)
    notices = [
        notice(kind, f"{cause} on {_listed(numbers)}", remedy, pages=numbers)
        for (kind, cause, remedy), numbers in pages.faults.items()
    ]
    document = Document(blocks, _title(title, blocks), pages=count, notices=notices)
    _identify(document, heads, author)
    _add_reference(document, [*heads, subject], author)
    return pages.asides.added_to(document)


class _Pages:
    def __init__(self, pdf: pdfium.PdfDocument, content: bytes) -> None:
        self._pdf, self._digest, self._scans = pdf, cache(lambda: sha256(content)), 0
        self.recogniser, self.asides = ocr.Recogniser(), Asides()
        self.faults: dict[_PageNotice, list[int]] = defaultdict(list)
        """With the pages, from 1, that each kept from being read whole."""

    def sheets(self, number: int) -> list[Sheet]:
        try:
            with closing(self._pdf[number]) as page, closing(page.get_textpage()) as characters:
                glyphs, drawings = Glyphs(characters), drawings_of(page)
                size = len("".join(glyphs.text.split()))
                pictured = sum(width * height for width, height in drawings.pictures)
                covered = pictured >= 0.6 * page.get_width() * page.get_height()
                if len(UNMAPPED.findall(glyphs.text)) > 0.3 * size:
                    return self._scanned(page, number, "fonts that do not say which letters they draw", [])
                sheets = _text_sheets(page, number, glyphs, drawings)
                for sheet in sheets:  # a scanner's own OCR lies unseen over its picture
                    sheet.ocr = covered and drawings.invisible_texts > drawings.texts / 2
                drawn = pictured or drawings.segments > LETTERS_AS_SHAPES
                stamped = covered and (size < STAMP or all(map(has_only_margins, sheets[:1])))
                if (stamped or (drawn and not size)) and not any(sheet.ocr for sheet in sheets):
                    return self._scanned(page, number, "scanned text", sheets)
                for width, height in () if covered else drawings.pictures:  # what covers a page lies behind its text
                    self.asides.picture(width * CM_A_POINT, height * CM_A_POINT)
                return sheets
        except pdfium.PdfiumError:
            self.faults[_PageNotice("damaged", "damaged content")].append(number + 1)
            return []

    def _scanned(self, page: pdfium.PdfPage, number: int, what: str, sheets: list[Sheet]) -> list[Sheet]:
        """`sheets` has the little real text of the page, which stays unless OCR finds much more."""
        self._scans += 1
        if not ocr.installed():
            fault = _PageNotice("needs_ocr", f"{what}, which needs OCR", ocr.INSTALL)
        elif self._scans > ocr.MOST_PAGES:
            fault = _PageNotice(
                "too_large", f"{what} beyond the {ocr.MOST_PAGES} pages that OCR reads", "split the file"
            )
        else:
            try:
                found = self.recogniser.page(f"{self._digest()} {number}", lambda: picture_of(page))
            except ocr.OcrError as error:
                fault = _PageNotice("needs_ocr", f"{what} left unread ({error})", error.remedy)
            else:
                sheet, left_out = scanned_sheet(number, found)
                if _length([sheet]) > 1.3 * _length(sheets):
                    sheets = [sheet]
                if _length(sheets) and not left_out:
                    return sheets
                fault = _ILLEGIBLE if left_out else _BLANK
        self.faults[fault].append(number + 1)
        return sheets


def _length(sheets: list[Sheet]) -> int:
    return sum(len(line.text) for sheet in sheets for line in sheet.lines)


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("an encrypted PDF, which needs a password", kind="encrypted") from None
        raise UnreadableError("a damaged or incomplete PDF") from None
    pdf.init_forms()
    return pdf


def _text_sheets(page: pdfium.PdfPage, number: int, glyphs: Glyphs, drawings: Drawings) -> list[Sheet]:
    annotations = annotations_of(page)
    drawings.struck = annotations.strikes
    sheets = sheets_of(number, page.get_bbox(), glyphs, drawings)
    if annotations.values:
        turns = next(iter(sheets), 0)
        sheet = sheets.setdefault(turns, Sheet(number, turned(page.get_bbox(), turns), []))
        sheet.lines = filled_in(
            sheet.lines, [(turned(place, turns), value) for place, value in annotations.values if is_real(*place)]
        )
    return list(sheets.values())


def _listed(pages: list[int]) -> str:
    """As in "pages 2, 5-9"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda each: each[1] - each[0])]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"page{'s' * (len(pages) > 1)} {', '.join(spans[:10])}{' and others' * (len(spans) > 10)}"


def _stated(pdf: pdfium.PdfDocument, name: str) -> str:
    try:
        return normalised(pdf.get_metadata_value(name))
    except UnicodeError:
        return ""


def _title(stated: str, blocks: list[Block]) -> str:
    if not _NO_TITLE.search(stated):
        return stated
    opening = [block for block in blocks[:OPENING_BLOCKS] if block.page == blocks[0].page and block.kind == "heading"]
    return min(opening, key=lambda block: block.level).text if opening else ""


def _identify(document: Document, running_heads: list[str], author: str) -> None:
    """The stored author is often the name of an account, so it counts only if the document shows it too."""
    identify(document)
    heads = Document([paragraph(text) for text in running_heads])
    identify(heads)
    shown = " ".join([*running_heads, *(block.text for block in document.blocks[:OPENING_BLOCKS])])
    name = author.split(",")[0].strip()
    is_shown = len(name) > 2 and name[0].isupper() and re.search(rf"\b{re.escape(name)}(?![a-z])", shown)
    document.issuer = document.issuer or heads.issuer or (author if is_shown else "")
    document.dated, document.version = document.dated or heads.dated, document.version or heads.version


def _add_reference(document: Document, about: list[str], author: str) -> None:
    """Stored authors count only if the first page shows each of them."""
    first_page = [block.text for block in document.blocks if block.page == document.blocks[0].page]
    stored, reference = listed_authors(author), document.reference
    shown = set(re.findall(r"[^\W\d_]+", " ".join(first_page)))
    names = [re.findall(r"[^\W\d_]+", each.name) for each in stored]
    if all(words[1:] and shown.issuperset(words) for words in names):
        reference.authors = reference.authors or stored
    reference.doi = reference.doi or doi_among(about) or doi_on_its_own(first_page)

"""A PDF's text by PDFium: each page's lines with their places, or the reason why there are none."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing, suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from worker.pipeline.read.characters import one_line, raised
from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.pdf_layout import (
    CELL_GAP,
    HYPHEN,
    RIGHT_TO_LEFT,
    PdfLine,
    Piece,
    in_reading_order,
    rejoined,
    without_margins,
)
from worker.pipeline.read.pdf_paragraphs import paragraphs

MAX_PAGES = 3000
_PDFIUM = threading.Lock()  # the library is not thread-safe
_LINE = re.compile(f"[^\r\n{HYPHEN}]+{HYPHEN}?")
_WORD = re.compile(r"\S+")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_SHAPED = re.compile("[\u2f00-\u2fdf\ufb1d-\ufdff\ufe70-\ufefc]+")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|sfbx|-medi|\.b\b", re.I)
_LOOSE_ACCENT = re.compile("([¨´ˆ˜˚ˇ])([aeiouyıncszrAEIOUNCSZ])")
_ACCENTS = dict(zip("¨´ˆ˜˚ˇ", "\u0308\u0301\u0302\u0303\u030a\u030c", strict=True))
_NO_TITLE = re.compile(r"untitled|^microsoft |^powerpoint|\.\w{2,4}$|\d{7}|^\S*$", re.I)

Box = tuple[float, float, float, float]


def read_pdf(content: bytes) -> Document:
    with _PDFIUM, closing(_open(content)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError(f"a PDF of more than {MAX_PAGES:,} pages; split it")
        pages, faults = zip(*(_page(pdf, number) for number in range(len(pdf))), strict=True)
        title = ""
        with suppress(UnicodeError):
            title = pdf.get_metadata_value("Title")
    if not any(pages):
        raise UnreadableError(Counter(filter(None, faults) if any(faults) else ["an empty PDF"]).most_common(1)[0][0])
    blocks = paragraphs([in_reading_order(lines) for lines in without_margins(pages)])
    if _NO_TITLE.search(title):
        opening = [block for block in blocks if block.page == 0 and block.kind == "heading"]
        title = min(opening, key=lambda block: block.level).text if opening else ""
    return Document(blocks, title, pages=len(pages))


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("an encrypted PDF, which needs a password") from None
        raise UnreadableError("a damaged or incomplete PDF") from None


def _page(pdf: pdfium.PdfDocument, number: int) -> tuple[list[PdfLine], str]:
    """Its lines, or why it has none."""
    try:
        with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
            text = _text(characters)
            size = len("".join(text.split()))
            if size < 100 and _is_picture(page, covering=0.7 if size else 0):
                return [], "a scanned PDF with no text layer; it needs OCR"
            if len(_UNMAPPED.findall(text)) > 0.3 * size:
                return [], "a PDF whose fonts do not say which letters they draw; it needs OCR"
            return _lines(page, characters, text), ""
    except pdfium.PdfiumError:
        return [], "a damaged PDF: no page could be read"


def _is_picture(page: pdfium.PdfPage, covering: float) -> bool:
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        if (right - left) * (top - bottom) >= covering * page.get_width() * page.get_height():
            return True
    return False


def _text(characters: pdfium.PdfTextPage) -> str:
    """One character for each of PDFium's, so that an offset finds its box."""
    count = characters.count_chars()
    text: str = characters.get_text_range()
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(count))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)

    def as_read(word: re.Match[str]) -> str:
        """A Hebrew or Arabic word that does not start on its right was stored as drawn, which is backwards."""
        first, last = (characters.get_charbox(index, loose=True) for index in (word.start(), word.end() - 1))
        return word[0][::-1] if first[0] <= last[0] and _turns(characters, word.start()) == 0 else word[0]

    return RIGHT_TO_LEFT.sub(as_read, text.replace("\x02", HYPHEN))


def _lines(page: pdfium.PdfPage, characters: pdfium.PdfTextPage, text: str) -> list[PdfLine]:
    found = [(words, _turns(characters, words[0][0])) for line in _LINE.finditer(text) if (words := _words(line))]
    upright = Counter(turns for words, turns in found for _ in words).most_common(1)
    lines = []
    for words, turns in found:
        if turns == upright[0][0]:  # the rest are stamps and watermarks
            _, top, _, bottom = _turned(page.get_bbox(), turns)
            lines.append(_line(characters, text, words, turns, top, bottom))
    return rejoined([line for line in lines if line.text])


def _words(line: re.Match[str]) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(line.string, *line.span())]


def _turns(characters: pdfium.PdfTextPage, index: int) -> float:
    """Quarter turns of the baseline; a half for slanted text."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    return round(math.atan2(matrix.b, matrix.a) / math.pi * 4) % 8 / 2


def _turned(box: Box, turns: float) -> Box:
    """Left, top, right and bottom as the reader holds the page, with y growing downwards."""
    left, bottom, right, top = box
    for _ in range(int(turns)):
        left, bottom, right, top = bottom, -right, top, -left
    return left, -top, right, -bottom


def _line(
    characters: pdfium.PdfTextPage, text: str, words: list[tuple[int, int]], turns: float, top: float, bottom: float
) -> PdfLine:
    handle, rectangle = characters.raw, raw.FS_RECTF()

    def box(index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
        return _turned((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), turns)

    longest = max(words, key=lambda word: word[1] - word[0])
    middle = (longest[0] + longest[1]) // 2
    size, (_, line_top, _, line_bottom) = _font_size(characters, middle), box(middle)
    pieces: list[Piece] = []
    for start, end in words:
        first, last, word = box(start), box(end - 1), text[start:end]
        left, right = min(first[0], last[0]), max(first[2], last[2])
        if word[-1].isdigit() or word[0].isdigit() or word[-2:-1].isdigit():
            word = "".join(
                raised(letter) if letter.isdigit() and _is_raised(box(index), line_top, line_bottom) else letter
                for index, letter in enumerate(word, start)
            )
        if pieces and max(left - pieces[-1].right, pieces[-1].left - right) < CELL_GAP * size:
            piece = pieces[-1]
            piece.text, piece.left, piece.right = f"{piece.text} {word}", min(piece.left, left), max(piece.right, right)
        else:
            pieces.append(Piece(word, left, right))
    for piece in pieces:
        piece.text = _mended(piece.text)
    bold = all(_is_bold(characters, index) for index in (middle, words[0][0], words[-1][0]))
    place = ((line_top + line_bottom) / 2 - top) / (bottom - top or 1)
    return PdfLine([piece for piece in pieces if piece.text], line_top, line_bottom, size, bold, place)


def _is_raised(box: Box, top: float, bottom: float) -> bool:
    height = bottom - top
    return box[3] - box[1] < 0.85 * height and box[3] < bottom - 0.25 * height


def _font_size(characters: pdfium.PdfTextPage, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    return round(abs(float(raw.FPDFText_GetFontSize(characters, index))) * math.hypot(matrix.c, matrix.d), 1) or 10


def _is_bold(characters: pdfium.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(characters, index, name, len(name), None)
    return bool(_BOLD.search(name.value))


def _mended(text: str) -> str:
    """Letters in place of the shapes that were drawn for them."""
    broken = text.endswith((HYPHEN, "\xad"))
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNMAPPED.sub("", text))
        if not re.search(r"´(s|t|re)\b", text):  # there it stands for an apostrophe
            text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    return one_line(text) + HYPHEN * broken

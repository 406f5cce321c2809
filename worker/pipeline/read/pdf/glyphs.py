"""A page's characters by PDFium, as spans: a word, or the part of one that has its own baseline.

Each call into PDFium costs more than all else, so a word is measured by its first and last character, and is taken
apart only where those differ.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.office.asides import Asides
from worker.pipeline.read.office.runs import as_drawn
from worker.pipeline.read.pdf.sheet import HYPHEN, Box, is_real, turned

UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_LEADER = re.compile(r"\.{5,}|(?:\. ){4,}\.(?!\d)|[…·]{3,}|_{4,}")
_DIGIT = re.compile("[0-9]")
_SHAPED = re.compile("[\u2f00-\u2fdf\ufb1d-\ufdff\ufe70-\ufefc]+")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|sfbx|-medi|\.b\b", re.I)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|(cm|sf)(sl|i)?tt", re.I)
_LOOSE_ACCENT = re.compile("([¨´ˆ˜˚ˇ])([aeiouyıncszrAEIOUNCSZ])")
_ACCENTS = dict(zip("¨´ˆ˜˚ˇ", "\u0308\u0301\u0302\u0303\u030a\u030c", strict=True))
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_SIGN_FONT = re.compile(r"(symbol|webdings|wingdings)\W?([23])?", re.I)
_PRIVATE_BULLETS = frozenset("\uf0b7\uf0a7\uf0d8\uf0fc\uf076")


class Typesetting(NamedTuple):
    turns: int | None
    """Quarter turns of the baseline; None for text that is slanted, or has no real place."""
    baseline: float
    size: float
    bold: bool
    monospaced: bool


@dataclass(slots=True)
class Span:
    start: int
    end: int
    left: float
    right: float
    style: Typesetting


class Glyphs:
    def __init__(self, characters: pdfium.PdfTextPage) -> None:
        self._handle, self._rectangle, self._matrix = characters.raw, raw.FS_RECTF(), raw.FS_MATRIX()
        self._doubles = [ctypes.c_double() for _ in range(4)]
        self._name = ctypes.create_string_buffer(128)
        self._faces: dict[bytes, tuple[bool, bool]] = {}
        count = characters.count_chars()
        text: str = characters.get_text_range()
        if len(text) != count:
            codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(count))
            text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        text = _PRIVATE.sub(self._sign, text)
        self.text = _LEADER.sub(lambda leader: " " * len(leader[0]), text.replace("\x02", HYPHEN))
        """One character for each of PDFium's, so that an offset finds its box. Dot leaders are blanks."""

    def _sign(self, found: re.Match[str]) -> str:
        """Word gives the signs of a symbol font their private codes, also in a PDF."""
        raw.FPDFText_GetFontInfo(self._handle, found.start(), self._name, len(self._name), None)
        font = _SIGN_FONT.search(self._name.value.decode("latin-1"))
        return as_drawn(found[0], " ".join(filter(None, font.groups())), Asides()) if font else found[0]

    def spans(self) -> Iterator[Span]:
        text, style, reached, height = self.text, Typesetting(0, math.inf, 10, False, False), 0.0, 0.0
        edges = self._rectangle
        for found in _WORD.finditer(text):
            start, end = found.span()
            left, baseline = self._origin(start, style.turns)
            if style.turns:
                _, top, right, bottom = self.box(end - 1, style.turns)
            else:
                raw.FPDFText_GetLooseCharBox(self._handle, end - 1, edges)
                top, right, bottom = -edges.top, edges.right, -edges.bottom
            size = style.size
            alike = baseline == style.baseline and -1 < left - reached < 0.7 * size
            if alike and (style.bold or style.monospaced):
                alike = self._face(start) == (style.bold, style.monospaced)
            if not alike or abs(bottom - top - height) > 0.2 * size:
                turns, style = style.turns, self._style(start)
                if style.turns != turns:
                    left, (_, top, right, bottom) = self._origin(start, style.turns)[0], self.box(end - 1, style.turns)
                height = bottom - top
            even = 0 <= bottom - style.baseline < 0.27 * style.size or self._is_level(end - 1, style)
            if found[0].isalpha() and even and left < right:
                yield Span(start, end, left, right, style)
            elif even and self._is_plain(start, end, style):
                span = Span(start, end, left, right, style)
                yield span if left < right else self.part(span, start, end)
            else:
                yield from self._parts(start, end)
            reached = right

    def _is_plain(self, start: int, end: int, style: Typesetting) -> bool:
        """A raised mark may stand before the stop or the bracket that ends the word, and a raised digit anywhere."""
        if end - start > 2 and self.text[end - 1] in ".,;:)" and not self._is_level(end - 2, style):
            return False
        return not any(self._lift(digit.start(), style) for digit in _DIGIT.finditer(self.text, start, end))

    def _is_level(self, index: int, style: Typesetting) -> bool:
        return abs(self._origin(index, style.turns)[1] - style.baseline) < 0.05 * style.size

    def _origin(self, index: int, turns: int | None) -> tuple[float, float]:
        x, y, _, _ = self._doubles
        raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return turned((x.value, y.value, x.value, y.value), turns)[:2] if turns else (x.value, -y.value)

    def _face(self, index: int) -> tuple[bool, bool]:
        """Whether it is bold, and whether it is monospaced."""
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        if (name := self._name.value) not in self._faces:
            self._faces[name] = bool(_BOLD.search(name)), bool(_MONOSPACED.search(name))
        return self._faces[name]

    def box(self, index: int, turns: int | None) -> Box:
        edges = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, index, edges)
        if not turns:
            return Box(edges.left, -edges.top, edges.right, -edges.bottom)
        return turned((edges.left, edges.bottom, edges.right, edges.top), turns)

    def part(self, span: Span, start: int, end: int) -> Span:
        first, last = self.box(start, span.style.turns), self.box(end - 1, span.style.turns)
        return Span(start, end, min(first.left, last.left), max(first.right, last.right), span.style)

    def _style(self, index: int) -> Typesetting:
        handle, matrix = self._handle, self._matrix
        raw.FPDFText_GetMatrix(handle, index, matrix)
        size = float(raw.FPDFText_GetFontSize(handle, index))
        angle = math.atan2(matrix.b * size, matrix.a * size) / math.pi * 2
        turns = round(angle) % 4 if math.isfinite(angle) and abs(angle - round(angle)) < 0.15 else None
        size = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / (math.hypot(matrix.a, matrix.b) or 1)
        size = round(size, 1) if 1.5 < size < 1000 else 10
        baseline = self._origin(index, turns)[1]
        if not is_real(baseline):
            turns, baseline = None, 0
        return Typesetting(turns, baseline, size, *self._face(index))

    def _lift(self, index: int, style: Typesetting) -> float:
        """How far above the baseline a digit's ink ends, in font sizes; 0 if it stands on it."""
        left, right, bottom, top = self._doubles
        raw.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        ink = turned((left.value, bottom.value, right.value, top.value), style.turns or 0)
        lift = (style.baseline - ink.bottom) / style.size
        return lift if abs(lift) > 0.07 else 0

    def _parts(self, start: int, end: int) -> Iterator[Span]:
        styles, style = [], self._style(start)
        for index in range(start, end):
            if not self._is_level(index, style):
                style = self._style(index)
            # A font's own superior figures are set on the baseline, and only their ink is raised.
            lift = self._lift(index, style) if _DIGIT.match(self.text[index]) else 0
            superior = lift > 0.2
            baseline = style.baseline - 0.35 * style.size
            styles.append(style._replace(baseline=baseline, size=0.7 * style.size) if superior else style)
        for _, group in groupby(styles, key=lambda style: (style.turns, round(style.baseline), style.size)):
            same = list(group)
            yield self.part(Span(start, end, 0, 0, same[0]), start, start + len(same))
            start += len(same)


def mended(word: str) -> str:
    """Letters in place of the shapes that were drawn for them."""
    if word.isascii() and word.isprintable():
        return word
    if word in _PRIVATE_BULLETS:
        return "•"
    broken = word.endswith((HYPHEN, "\xad"))
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    # To leave out a glyph that names no letter would make 50 g of 50 µg.
    word = UNMAPPED.sub("\ufffd" if any(map(str.isalnum, word)) else "", word)
    word = _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
    if not re.search(r"´(s|t|re)\b", word):  # there it stands for an apostrophe
        word = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], word)
    return normalised(word) + HYPHEN * broken

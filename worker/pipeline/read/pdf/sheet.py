"""What stands on a page. Places are in points as the reader holds the page, with y growing downwards."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from worker.pipeline.read.pdf.bidi import in_logical_order

HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at a line's end."""
WIDE_GAP = 1.1
"""In font sizes: a wider space parts columns or cells, not words."""
FARTHEST = 1e6
BULLETS = "•‣◦▪●■○➢➤►✓❖"
MARKER = re.compile(rf"[{BULLETS}–*-]|\(?\d{{1,3}}[.)]|\(\w{{1,4}}\)|[a-z][.)]|\[\d+\]")
"""What opens an item of a list."""


Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, in the PDF's own space."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rule(NamedTuple):
    """A straight line along one axis."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class PrintedWord:
    text: str
    left: float
    right: float
    bold: bool = False


@dataclass(eq=False, slots=True)
class PrintedLine:
    words: list[PrintedWord]
    """From left to right."""
    baseline: float
    size: float
    monospaced: bool = False
    is_field: bool = False
    """A form's label with its value, which is a paragraph by itself."""
    left: float = field(init=False)
    right: float = field(init=False)
    top: float = field(init=False)
    bottom: float = field(init=False)
    text: str = field(init=False)
    gaps: list[float] = field(init=False)
    """After each word but the last, in font sizes."""
    widest_gap: float = field(init=False)
    pieces: list["PrintedLine"] = field(init=False, repr=False)
    """Its stretches with no wide gap in them."""

    def __post_init__(self) -> None:
        words, size = self.words, self.size
        self.left, self.right = words[0].left, words[-1].right
        self.top, self.bottom = self.baseline - 0.8 * size, self.baseline + 0.2 * size
        texts = [word.text for word in words]
        self.text = text if (text := " ".join(texts)).isascii() else " ".join(in_logical_order(texts))
        self.gaps = [(after.left - word.right) / size for word, after in pairwise(words)]
        self.widest_gap = max(self.gaps, default=0)
        wide = self.widest_gap > WIDE_GAP
        self.pieces = self.cut([at for at, gap in enumerate(self.gaps, 1) if gap > WIDE_GAP]) if wide else [self]

    @property
    def prose(self) -> str:
        """Its text, in which two figures that stand apart cannot be taken for one."""
        if len(self.pieces) == 1:
            return self.text
        text = self.pieces[0].text
        for piece, after in pairwise(self.pieces):
            text += (
                f" | {after.text}"
                if piece.text[-1].isdigit() and after.text.lstrip("-−(")[:1].isdigit()
                else f" {after.text}"
            )
        return text if "|" in text else self.text

    @property
    def bold(self) -> bool:
        return self.words[0].bold and all(word.bold for word in self.words)

    def cut(self, before: list[int]) -> list["PrintedLine"]:
        if not before:
            return [self]
        return [self.with_words(self.words[start:end]) for start, end in pairwise([0, *before, len(self.words)])]

    def with_words(self, words: list[PrintedWord]) -> "PrintedLine":
        return PrintedLine(words, self.baseline, self.size, self.monospaced, self.is_field)

    def beside(self, other: "PrintedLine") -> bool:
        return abs(self.baseline - other.baseline) < 0.35 * min(self.size, other.size)


@dataclass(slots=True)
class Column:
    """Of a table."""

    left: float
    right: float

    def widen(self, other: "PrintedLine | Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


@dataclass(eq=False)
class Sheet:
    """The text of a page that runs in one direction. A sideways table on an upright page is a sheet of its own."""

    page: int
    box: Box
    lines: list[PrintedLine]
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    """Both in order of `at`."""
    ocr: bool = False


def joined(lines: list[PrintedLine]) -> PrintedLine:
    """Lines that stand beside each other, as one."""
    if len(lines) == 1:
        return lines[0]
    main = max(lines, key=lambda line: line.right - line.left)
    words = sorted((word for line in lines for word in line.words), key=lambda word: word.left)
    return PrintedLine(words, main.baseline, main.size, main.monospaced, any(line.is_field for line in lines))


def is_real(*places: float) -> bool:
    """A damaged file can put things at infinity, or at no number at all."""
    return all(abs(place) < FARTHEST for place in places)


def turned(rectangle: Rectangle, turns: int) -> Box:
    """For text whose baseline is turned by so many quarters."""
    left, bottom, right, top = rectangle
    for _ in range(turns):
        left, bottom, right, top = bottom, -right, top, -left
    return Box(left, -top, right, -bottom)

"""The order in which a PDF page's lines are read, and which of them are running heads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at a line's end."""
RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0621-\u065f\u0671-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]+")
CELL_GAP = 1.1
"""In font sizes: a wider space parts columns or cells, not words."""
MARGIN = 0.12
"""The share of the page's height, at the top and at the bottom, where running heads stand."""
_PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]{1,6})( ?(of|/) ?\d+)?\W*", re.I)


@dataclass(slots=True)
class Piece:
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True)
class PdfLine:
    pieces: list[Piece]
    top: float
    bottom: float
    size: float
    bold: bool
    place: float
    """0 at the top of the page, 1 at its bottom."""

    @cached_property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @cached_property
    def left(self) -> float:
        return min(piece.left for piece in self.pieces)

    @cached_property
    def right(self) -> float:
        return max(piece.right for piece in self.pieces)


def rejoined(lines: list[PdfLine]) -> list[PdfLine]:
    """PDFium starts a new line after some superscripts."""
    whole: list[PdfLine] = []
    for line in lines:
        before = whole[-1] if whole else line
        gap = (line.left - before.right) / before.size
        if whole and abs(line.bottom - before.bottom) < 0.3 * before.size and -0.3 < gap < CELL_GAP / 2:
            end, start = before.pieces[-1], line.pieces[0]
            joined = Piece(end.text + " " * (gap > 0.15) + start.text, end.left, start.right)
            whole[-1] = replace(before, pieces=[*before.pieces[:-1], joined, *line.pieces[1:]])
        else:
            whole.append(line)
    return whole


def without_margins(pages: Sequence[list[PdfLine]]) -> list[list[PdfLine]]:
    """Without page numbers, and the lines that recur at the same place near the edge of many pages."""

    def mark(line: PdfLine) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.top / 10)

    def at_edge(lines: list[PdfLine]) -> list[PdfLine]:
        if len(lines) < 4:
            return []
        ordered = sorted(lines, key=lambda line: line.top)
        apart = ordered[-1].top - ordered[-2].bottom > ordered[-1].size
        return [line for line in ordered[:3] + ordered[-3:] if min(line.place, 1 - line.place) < MARGIN] + (
            ordered[-1:] if apart and _PAGE_NUMBER.fullmatch(ordered[-1].text) else []
        )

    edges = [at_edge(lines) for lines in pages]
    seen = Counter(key for lines in edges for key in {mark(line) for line in lines})
    often = max(2, min(4, len(pages) / 3))
    # Rows of figures look alike once their digits are masked, and a table's head recurs for good reason.
    gone = {
        id(line)
        for lines in edges
        for line in lines
        if (seen[mark(line)] >= often and len(line.pieces) < 3)
        or _PAGE_NUMBER.fullmatch(line.text)
        or (seen[mark(line)] >= often and min(line.place, 1 - line.place) < MARGIN / 2)
    }
    return [[line for line in lines if id(line) not in gone] for lines in pages]


def in_reading_order(lines: list[PdfLine]) -> list[PdfLine]:
    """Column by column where the page has columns of prose; elsewhere as the file lists them."""
    apart: list[PdfLine] = []
    for line in lines:
        # A file that draws its columns row by row gives one line for both.
        across = len(line.pieces) > 1 and all(_is_wordy(piece.text) for piece in line.pieces)
        apart += [replace(line, pieces=[piece]) for piece in line.pieces] if across else [line]
    gutters = _gutters(apart)
    return _ordered([part for line in apart for part in _split_at(line, gutters)])


def _is_wordy(text: str) -> bool:
    return len(text) >= 20 or len(text.encode()) >= 30


def _gutters(lines: list[PdfLine]) -> list[float]:
    """Left edges at which many lines of prose start beside another."""
    prose = [line for line in lines if len(line.pieces) == 1 and _is_wordy(line.text)]
    ends: dict[int, float] = {}
    for line in prose:
        ends[round(line.top)] = min(line.right, ends.get(round(line.top), line.right))
    starts = Counter(round(line.left) for line in prose if line.left > ends[round(line.top)])
    return sorted(left - 2 for left, count in starts.items() if count >= 2)


def _split_at(line: PdfLine, gutters: list[float]) -> list[PdfLine]:
    """Parts a paragraph's short last line from its neighbour in the next column."""
    sides: dict[int, list[Piece]] = {}
    if len(line.pieces) == 1 or len(line.pieces) > len(gutters) + 1:
        return [line]
    for piece in line.pieces:
        sides.setdefault(sum(piece.left > gutter for gutter in gutters), []).append(piece)
    return [replace(line, pieces=pieces) for pieces in sides.values()]


def _ordered(lines: list[PdfLine]) -> list[PdfLine]:
    if columns := _columns(lines):
        return [line for column in columns for line in _ordered(column)]
    # Cut the page into bands at whatever spans the columns, such as a title or a wide table.
    bands: list[list[PdfLine]] = []
    for row in _rows(lines):
        if bands and _gap(bands[-1] + row) is not None and (_gap(bands[-1]) is not None or _gap(row) is None):
            bands[-1] += row
        else:
            bands.append(row)
    if len(bands) < 2 or not any(map(_columns, bands)):
        return lines
    listed = {id(line): number for number, line in enumerate(lines)}
    return [line for band in bands for line in _ordered(sorted(band, key=lambda line: listed[id(line)]))]


def _rows(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Top down, parted wherever a white strip crosses the page."""
    rows: list[list[PdfLine]] = []
    reached = 0.0
    for line in sorted(lines, key=lambda line: line.top):
        if rows and line.top < reached:
            rows[-1].append(line)
            reached = max(reached, line.bottom)
        else:
            rows.append([line])
            reached = line.bottom
    return rows


def _gap(lines: list[PdfLine]) -> float | None:
    """The leftmost place where a white strip runs down through all the lines."""
    reached = None
    for line in sorted(lines, key=lambda line: line.left):
        if reached is not None and line.left - reached > 0.4 * line.size:
            return line.left
        reached = line.right if reached is None else max(reached, line.right)
    return None


def _columns(lines: list[PdfLine]) -> list[list[PdfLine]]:
    if (gap := _gap(lines)) is None:
        return []
    sides = [[line for line in lines if line.left < gap], [line for line in lines if line.left >= gap]]
    if any(sum(_is_wordy(line.text) for line in side) < max(2, len(side) / 3) for side in sides):
        return []
    leftward = sum(bool(RIGHT_TO_LEFT.search(line.text)) for line in lines) > len(lines) / 2
    return sides[::-1] if leftward else sides

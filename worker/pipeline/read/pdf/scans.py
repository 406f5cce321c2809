"""A page without a text layer: its picture for OCR, and a sheet from what OCR finds in it."""

import math
from statistics import median

import pypdfium2 as pdfium

from worker.calls.shared import Json
from worker.pipeline.read.characters import normalised
from worker.pipeline.read.pdf.ocr import Picture
from worker.pipeline.read.pdf.sheet import Box, PrintedLine, PrintedWord, Sheet, joined

LONG_SIDE = 1600
"""In pixels, whatever the page's size: about 140 to the inch on A4."""
LEAST_CONFIDENCE = 0.8
_POINTS = 800 / LONG_SIDE


def picture_of(page: pdfium.PdfPage) -> Picture:
    # The engine enlarges a narrow picture until its short side has some hundreds of pixels, so it gets a white margin.
    import numpy as np

    grey = page.render(scale=LONG_SIDE / max(*page.get_size(), 1), grayscale=True).to_numpy()
    grey = grey.reshape(grey.shape[:2])
    grey = np.pad(grey, [(0, max(0, LONG_SIDE // 2 - side)) for side in grey.shape], constant_values=255)
    return Picture(grey.shape[0], grey.shape[1], grey.tobytes())


def scanned_sheet(page: int, found: Json) -> tuple[Sheet, bool]:
    """And whether a line was left out because the engine was unsure of it. A speck is no line."""
    texts = [(normalised(text), score, corners) for text, score, corners in found["lines"]]
    readable = found["confidence"] >= LEAST_CONFIDENCE
    kept = [(text, corners) for text, score, corners in texts if readable and text and score >= LEAST_CONFIDENCE]
    left_out = any(score < LEAST_CONFIDENCE and _length(corners) > 3 * _height(corners) for _, score, corners in texts)
    slopes = [_slope(corners) for _, corners in kept if _length(corners) > 5 * _height(corners)]
    skew = median(slopes) if slopes else 0
    usual = median(_height(corners) for _, corners in kept) if kept else 0
    lines = sorted((_line(text, corners, skew, usual) for text, corners in kept), key=lambda line: line.baseline)
    box = Box(0, 0, found["width"] * _POINTS, found["height"] * _POINTS)
    return Sheet(page, box, _in_order(lines), ocr=True), left_out


def _length(corners: list[list[float]]) -> float:
    return math.dist(corners[0], corners[1])


def _height(corners: list[list[float]]) -> float:
    return math.dist(corners[0], corners[3])


def _slope(corners: list[list[float]]) -> float:
    return math.atan2(corners[1][1] - corners[0][1], corners[1][0] - corners[0][0])


def _line(text: str, corners: list[list[float]], skew: float, usual: float) -> PrintedLine:
    """The engine's box is loose, and its height varies with the letters in it, so near sizes count as one."""
    xs = [(x * math.cos(skew) + y * math.sin(skew)) * _POINTS for x, y in corners]
    ys = [(y * math.cos(skew) - x * math.sin(skew)) * _POINTS for x, y in corners]
    height = _height(corners)
    size = max(1, 0.8 * _POINTS * (usual if height < 1.45 * usual else height))
    left, right = min(xs) + 0.15 * size, max(xs) - 0.15 * size
    return PrintedLine([PrintedWord(text, left, max(right, left + 1))], sum(ys) / 4 + 0.3 * size, round(size, 1))


def _in_order(lines: list[PrintedLine]) -> list[PrintedLine]:
    """Row by row, as a file would draw them; a row's close parts are one line."""
    rows: list[list[PrintedLine]] = []
    for line in lines:
        if rows and line.beside(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [piece for row in rows for piece in joined(row).pieces]

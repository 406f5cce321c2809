"""What a page draws besides text: straight lines, dots and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from worker.pipeline.read.pdf.sheet import Rectangle, Rule, is_real, turned

MOST_PATHS = 20_000
MOST_SEGMENTS = 60_000
"""On one page. Only a map or a chart has more."""
DEEPEST_FORM = 8
THICKEST_RULE = 3.0
TOUCHING = 3.0


@dataclass
class Drawings:
    strokes: list[Rectangle] = field(default_factory=list)
    dots: list[Rectangle] = field(default_factory=list)
    """Small shapes, such as the bullets that a browser draws."""
    struck: list[Rectangle] = field(default_factory=list)
    """What an annotation strikes out."""
    pictures: list[tuple[float, float]] = field(default_factory=list)
    """The width and height of each."""
    paths: int = 0
    segments: int = 0
    texts: int = 0
    invisible_texts: int = 0
    """Counted only on a page with a picture."""

    def rules(self, turns: int) -> tuple[list[Rule], list[Rule]]:
        """The horizontal ones and the vertical ones, each stroke by itself."""
        horizontals, verticals = [], []
        for left, top, right, bottom in (turned(stroke, turns) for stroke in self.strokes if is_real(*stroke)):
            if right - left > bottom - top:
                horizontals.append(Rule((top + bottom) / 2, left, right))
            else:
                verticals.append(Rule((left + right) / 2, top, bottom))
        for left, top, right, bottom in (turned(box, turns) for box in self.struck if is_real(*box)):
            horizontals.append(Rule(top + 0.55 * (bottom - top), left, right))
        return sorted(horizontals), sorted(verticals)


def drawings_of(page: pdfium.PdfPage) -> Drawings:
    found, texts = Drawings(), []
    for kind, handle, matrix in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, None, 0):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(handle)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _bounds(handle, matrix)
            found.pictures.append((right - left, top - bottom))
        elif kind == raw.FPDF_PAGEOBJ_PATH and found.paths < MOST_PATHS:
            found.paths += 1
            _add_path(found, handle, matrix)
    found.texts = len(texts)
    if found.pictures:
        modes = map(raw.FPDFTextObj_GetTextRenderMode, texts)
        found.invisible_texts = sum(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)
    return found


def continuous(rules: list[Rule], level: float = TOUCHING) -> list[Rule]:
    """A table's rule is often drawn cell by cell. `rules` are in order; those within `level` are at one height."""
    levels: list[list[Rule]] = []
    for rule in rules:
        if levels and rule.at - levels[-1][0].at < level:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    whole: list[Rule] = []
    for alike in levels:
        for number, rule in enumerate(sorted(alike, key=lambda rule: rule.start)):
            if number and rule.start < whole[-1].end + TOUCHING:
                whole[-1] = whole[-1]._replace(end=max(rule.end, whole[-1].end))
            else:
                whole.append(rule)
    return sorted(whole)


def _objects(
    holder: Any, count: Any, get: Any, matrix: pdfium.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, Any, pdfium.PdfMatrix | None]]:
    """Each with its kind, and the matrix of the forms that it stands in."""
    for number in range(count(holder)):
        handle = get(holder, number)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield kind, handle, matrix
        elif depth < DEEPEST_FORM:
            inner = _matrix(handle, matrix)
            yield from _objects(handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner, depth + 1)


def _matrix(handle: Any, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _bounds(handle: Any, matrix: pdfium.PdfMatrix | None) -> Rectangle:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *edges)
    left, bottom, right, top = (edge.value for edge in edges)
    bounds: Rectangle = matrix.on_rect(left, bottom, right, top) if matrix else (left, bottom, right, top)
    return bounds


def _add_path(found: Drawings, handle: Any, outer: pdfium.PdfMatrix | None) -> None:
    left, bottom, right, top = bounds = _bounds(handle, outer)
    short, long = sorted((right - left, top - bottom))
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(handle, filled, stroked)
    if not (filled.value or stroked.value):
        return
    if 2 < short <= long < min(8, 1.3 * short):
        found.dots.append(bounds)
    elif short <= THICKEST_RULE:
        found.strokes += [bounds] * (long > THICKEST_RULE)
    elif found.segments < MOST_SEGMENTS:
        for points in _outlines(found, handle, _matrix(handle, outer)):
            edges = pairwise(points) if stroked.value else [points]
            found.strokes += filter(_is_straight, map(_around, edges))


def _outlines(found: Drawings, handle: Any, matrix: pdfium.PdfMatrix) -> list[list[tuple[float, float]]]:
    """The stretches of a path that have no curve in them."""
    outlines: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    count = min(raw.FPDFPath_CountSegments(handle), MOST_SEGMENTS)
    found.segments += count
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(handle, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return [points for points in outlines if len(points) > 1]


def _around(points: Any) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _is_straight(rectangle: Rectangle) -> bool:
    short, long = sorted((rectangle[2] - rectangle[0], rectangle[3] - rectangle[1]))
    return short <= min(THICKEST_RULE, long / 5) and long > THICKEST_RULE

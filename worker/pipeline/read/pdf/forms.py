"""What was put on a page afterwards: the values of a form's fields, typed text, and strike-outs."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.pdf.sheet import Box, PrintedLine, PrintedWord, Rectangle
from worker.pipeline.read.symbols import TICKED, UNTICKED

MOST_ANNOTATIONS = 2000
"""On one page."""
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_TICKS = (UNTICKED, TICKED)


@dataclass
class Annotations:
    values: list[tuple[Rectangle, str]] = field(default_factory=list)
    """An empty field has its place here too."""
    strikes: list[Rectangle] = field(default_factory=list)


def annotations_of(page: pdfium.PdfPage) -> Annotations:
    found, edges = Annotations(), raw.FS_RECTF()
    for number in range(min(raw.FPDFPage_GetAnnotCount(page), MOST_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            raw.FPDFAnnot_GetRect(annotation, edges)
            (left, right), (bottom, top) = sorted((edges.left, edges.right)), sorted((edges.bottom, edges.top))
            place = left, bottom, right, top
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                found.strikes += _quadrilaterals(annotation) or [place]
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                found.values.append((place, _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))))
            elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
                found.values.append((place, _value(page.formenv.raw, annotation)))
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _quadrilaterals(annotation: Any) -> list[Rectangle]:
    found, points = [], raw.FS_QUADPOINTSF()
    for number in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), MOST_ANNOTATIONS)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, number, points)
        xs, ys = (points.x1, points.x2, points.x3, points.x4), (points.y1, points.y2, points.y3, points.y4)
        found.append((min(xs), min(ys), max(xs), max(ys)))
    return found


def _value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return _TICKS[bool(raw.FPDFAnnot_IsChecked(form, widget))]
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(min(raw.FPDFAnnot_GetOptionCount(form, widget), MOST_ANNOTATIONS))
        if chosen := [number for number in options if raw.FPDFAnnot_IsOptionSelected(form, widget, number)]:
            return ", ".join(_string(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, number)) for number in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))


def _string(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(size := get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return normalised(buffer.raw.decode("utf-16-le", "ignore"))


def filled_in(lines: list[PrintedLine], values: list[tuple[Box, str]]) -> list[PrintedLine]:
    """With each value by its label: the words before it, after it if it is a tick, or else above it."""
    lines, boxes = list(lines), [box for box, _ in values]
    for box, value in sorted(values, key=lambda each: each[0].left):
        if not value:
            continue
        height = min(box.bottom - box.top, 24)
        level = [line for line in lines if box.top < line.baseline - 0.3 * line.size < box.top + height]
        in_grid = _has_neighbour(box, boxes, level)
        if (line := _label_beside(box, value, level, in_grid=in_grid)) is not None:
            lines[lines.index(line) : lines.index(line) + 1] = _inserted(line, box, value)
        elif not in_grid and (above := _label_above(box, lines)):
            line, label = above
            others = [piece for piece in line.pieces if piece is not label]
            lines[lines.index(line) : lines.index(line) + 1] = sorted(
                [*others, _labelled(label, value)], key=lambda piece: piece.left
            )
        else:
            size = level[0].size if level else min(10, max(4, height))
            baseline = level[0].baseline if level else box.top + height / 2 + 0.3 * size
            right = max(box.left + 1, min(box.right - size, box.left + size * len(value) / 2))
            after = max((at + 1 for at, line in enumerate(lines) if line.baseline <= baseline), default=0)
            lines.insert(after, PrintedLine([PrintedWord(value, box.left + 1, right)], baseline, size))
    return lines


def _has_neighbour(box: Box, boxes: list[Box], level: list[PrintedLine]) -> bool:
    """Whether it is a cell of a table: another field stands beside it with no words between, and one above or below."""

    def adjoins(other: Box) -> bool:
        start, end = min(box.right, other.right), max(box.left, other.left)
        return not any(start - 1 < word.left < end for line in level for word in line.words)

    height = box.bottom - box.top
    beside = any(other is not box and abs(other.top - box.top) < 2 and adjoins(other) for other in boxes)
    return beside and any(
        abs(other.left - box.left) < 2 and 2 < abs(other.top - box.top) < 1.5 * height for other in boxes
    )


def _label_beside(box: Box, value: str, level: list[PrintedLine], *, in_grid: bool) -> PrintedLine | None:
    if in_grid:
        return None
    if value in _TICKS:
        after = [(word.left - box.right, line) for line in level for word in line.words if word.left > box.left]
        if after and (nearest := min(after, key=lambda each: each[0]))[0] < 2 * nearest[1].size:
            return nearest[1]
    # A label in the corner of the field's own box counts too.
    before = [(word.left, line) for line in level for word in line.words if word.left < box.left + line.size]
    line = max(before, key=lambda each: each[0])[1] if before else None
    return None if line is None or (line.is_field and line.right < box.left and value not in _TICKS) else line


def _inserted(line: PrintedLine, box: Box, value: str) -> list[PrintedLine]:
    """The line with the value in its blank. Another field's label further along starts a line of its own."""
    before = [word for word in line.words if word.left < box.left + (value not in _TICKS) * line.size]
    after = line.words[len(before) :]
    if value in _TICKS and after and after[0].left - box.right < 2 * line.size:
        words = [*before, PrintedWord(value, box.left, after[0].left - 0.3 * line.size), *after]
        return [PrintedLine(_closed_up(words), line.baseline, line.size, is_field=True)]
    if after and (after[0].text[0].islower() or not after[0].text[0].isalnum()) and after[-1].text[-1] != ":":
        return [line.with_words([*before, PrintedWord(value, before[-1].right + 1, after[0].left - 1), *after])]
    return [_labelled(line.with_words(before), value), *([line.with_words(after)] if after else [])]


def _closed_up(words: list[PrintedWord]) -> list[PrintedWord]:
    ends = [*(word.left for word in words[1:]), words[-1].right]
    return [PrintedWord(word.text, word.left, end, word.bold) for word, end in zip(words, ends, strict=True)]


def _label_above(box: Box, lines: list[PrintedLine]) -> tuple[PrintedLine, PrintedLine] | None:
    """The line, and its piece."""
    near = [
        (line, piece)
        for line in lines
        if -line.size < box.top - line.baseline < 1.5 * line.size and not line.is_field
        for piece in line.pieces
        if piece.left < box.right and abs(piece.left - box.left) < 3 * line.size
    ]
    return max(near, key=lambda each: each[0].baseline, default=None)


def _labelled(label: PrintedLine, value: str) -> PrintedLine:
    in_sentence = len(label.words) > 8 or not label.text[-1].isalnum()
    text = f"{label.text} {value}" if in_sentence and label.text[-1] != ")" else f"{label.text}: {value}"
    return PrintedLine([PrintedWord(text, label.left, label.right)], label.baseline, label.size, is_field=True)

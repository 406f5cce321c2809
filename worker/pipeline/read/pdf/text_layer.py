"""From a page's spans to its lines: without what is struck out, and with what is raised kept raised."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from worker.pipeline.read.characters import lowered, raised
from worker.pipeline.read.pdf.bidi import RIGHT_TO_LEFT, Glyph, glyphs_in_place, runs_leftward, word_as_read
from worker.pipeline.read.pdf.drawings import Drawings, continuous
from worker.pipeline.read.pdf.glyphs import Glyphs, Span, Typesetting, mended
from worker.pipeline.read.pdf.sheet import FARTHEST, Box, PrintedLine, PrintedWord, Rectangle, Rule, Sheet, turned

_LATIN_OR_ONE = re.compile("[A-Za-z]+|.")
STRIKE_HEIGHTS = 0.14, 0.5
"""Above the baseline, in font sizes. An underline is lower, and the rule above a row is higher."""


def sheets_of(page: int, bounds: Rectangle, glyphs: Glyphs, drawings: Drawings) -> dict[int, Sheet]:
    """By their quarter turns, the fullest first."""
    directions: dict[int, list[Span]] = defaultdict(list)
    for span in glyphs.spans():
        if span.style.turns is not None and abs(span.left) + abs(span.right) < FARTHEST:  # slanted text is a watermark
            directions[span.style.turns].append(span)
    sheets: dict[int, Sheet] = {}
    for turns, spans in sorted(directions.items(), key=lambda each: -len(each[1])):
        horizontals, verticals = drawings.rules(turns)
        horizontals = continuous(horizontals, 0.3)  # finely, since an underlined insertion may follow a deletion
        spans, strikes = _unstruck(spans, horizontals, glyphs)
        lines = [line for run in _runs(spans) if (line := _line(run, glyphs, struck=bool(strikes)))]
        if sheets and len(lines) < 2:  # a stamp in the margin
            continue
        lines = _with_bullets(lines, [turned(dot, turns) for dot in drawings.dots])
        rules = continuous([rule for rule in horizontals if rule not in strikes])
        sheets[turns] = Sheet(page, turned(bounds, turns), lines, rules, continuous(verticals))
    return sheets


def _unstruck(spans: list[Span], rules: list[Rule], glyphs: Glyphs) -> tuple[list[Span], set[Rule]]:
    """The spans that are left, and the rules that struck out the others."""
    ordered = sorted(spans, key=lambda span: span.style.baseline) if rules else []
    baselines = [span.style.baseline for span in ordered]
    low, high = STRIKE_HEIGHTS
    crossing: dict[int, list[Rule]] = defaultdict(list)
    for rule in rules:
        crossed = [
            span
            for span in ordered[bisect_left(baselines, rule.at + 0.5) : bisect_left(baselines, rule.at + 12)]
            if low < (span.style.baseline - rule.at) / span.style.size < high
            and min(span.right, rule.end) - max(span.left, rule.start) > 0.15 * span.style.size
        ]
        if crossed:
            # A grid line or a stripe behind the text runs on far beyond it.
            bare = max(0, min(span.left for span in crossed) - rule.start)
            bare += max(0, rule.end - max(span.right for span in crossed))
            if bare < max(crossed[0].style.size, 0.25 * (rule.end - rule.start)):
                for span in crossed:
                    crossing[span.start].append(rule)
    left = [part for span in spans for part in _spared(span, crossing.get(span.start), glyphs)] if crossing else spans
    return left, {rule for found in crossing.values() for rule in found}


def _spared(span: Span, strikes: list[Rule] | None, glyphs: Glyphs) -> list[Span]:
    def is_struck(index: int) -> bool:
        box = glyphs.box(index, span.style.turns)
        return any(rule.start < (box.left + box.right) / 2 < rule.end for rule in strikes or ())

    if not strikes:
        return [span]
    stretches = [list(group) for struck, group in groupby(range(span.start, span.end), is_struck) if not struck]
    return [glyphs.part(span, indexes[0], indexes[-1] + 1) for indexes in stretches]


def _runs(spans: list[Span]) -> list[list[Span]]:
    """Spans that follow each other on one baseline, or a little above or below it."""
    runs: list[list[Span]] = []
    main: Typesetting | None = None
    for span in spans:
        style = span.style
        if style is main or (main and _goes_on(main, runs[-1][-1], span)):
            runs[-1].append(span)
            if style is not main and (_outgrows(style, main) or (style.size == main.size and not _shift(main, style))):
                main = style
        else:
            runs.append([span])
            main = style
    return runs


def _outgrows(style: Typesetting, main: Typesetting) -> bool:
    return style.size > 1.1 * main.size


def _goes_on(main: Typesetting, last: Span, span: Span) -> bool:
    small, large = sorted((main.size, span.style.size))
    rise, gap = abs(main.baseline - span.style.baseline), span.left - last.right
    if rise < 0.15 * small:
        return True
    return small > 0.45 * large and rise < 0.62 * large and -large < gap < (0.6 if small < 0.9 * large else 0.2) * large


def _shift(main: Typesetting, style: Typesetting) -> int:
    """1 if raised, -1 if lowered."""
    rise = (main.baseline - style.baseline) / main.size
    if style.size < 0.9 * main.size:
        return 1 if rise > 0.15 else -1 if rise < -0.07 else 0
    return 1 if rise > 0.22 else -1 if rise < -0.22 else 0


def _main_style(run: list[Span], *, level: bool) -> Typesetting:
    """That of the longest word, unless that is a raised mark."""
    first = run[0].style
    if level and first.size == run[-1].style.size == run[len(run) // 2].style.size:
        return first
    main = max(run, key=lambda span: span.end - span.start).style
    if level:
        return main
    largest = max(run, key=lambda span: span.style.size).style
    if _outgrows(largest, main):
        return largest if _shift(largest, main) else main
    return first if first.size == main.size and len(run) < 4 else main


def _line(run: list[Span], glyphs: Glyphs, *, struck: bool) -> PrintedLine | None:
    level = len({span.style.baseline for span in run}) == 1
    main, written = _main_style(run, level=level), glyphs.text[run[0].start : run[-1].end]
    if not written.isascii() and RIGHT_TO_LEFT.search(written):
        words = _two_way_words(run, main, glyphs, leftward=runs_leftward(written.split()))
    elif level and len(texts := written.split()) == len(run) and not struck:  # nearly every line
        words = [
            PrintedWord(text, span.left, span.right, span.style.bold) for text, span in zip(texts, run, strict=True)
        ]
    else:
        words = _words(run, main, glyphs.text)
    if not (written.isascii() and written.isprintable()):
        for word in words:
            word.text = mended(word.text)
        words = [word for word in words if word.text]
    words.sort(key=attrgetter("left"))
    return PrintedLine(words, main.baseline, main.size, all(span.style.monospaced for span in run)) if words else None


def _marked(run: list[Span], main: Typesetting, text: str) -> Iterator[tuple[Span, str]]:
    """Each span, with its text if that is raised or lowered. A mark such as "14, 15" is one span."""
    for shift, group in groupby(run, lambda span: span.style.baseline != main.baseline and _shift(main, span.style)):
        if not shift:
            yield from ((span, "") for span in group)
            continue
        spans = list(group)
        mark = "".join(
            mended(text[each.start : each.end]) + " " * (text[each.end : each.end + 1] == " ") for each in spans
        )
        if mark := (raised if shift > 0 else lowered)(mark.strip()).strip():
            yield Span(spans[0].start, spans[-1].end, spans[0].left, spans[-1].right, spans[0].style), mark


def _words(run: list[Span], main: Typesetting, text: str) -> list[PrintedWord]:
    words: list[PrintedWord] = []
    end, after_mark = -1, False
    for span, mark in _marked(run, main, text):
        word = mark or text[span.start : span.end]
        # PDFium breaks the line at some raised marks, and a struck-out part leaves a hole in its word.
        widest = 0.5 if span.start == end else 0.15 if mark or after_mark else None
        if widest and words and -1 < (span.left - words[-1].right) / main.size < widest:
            words[-1].text += word
            words[-1].right = max(words[-1].right, span.right)
        else:
            words.append(PrintedWord(word, span.left, span.right, span.style.bold))
        end, after_mark = span.end, bool(mark)
    return words


def _two_way_words(run: list[Span], main: Typesetting, glyphs: Glyphs, *, leftward: bool) -> list[PrintedWord]:
    """PDFium's order and spaces cannot be trusted here, so the letters go by where they stand."""
    characters = []
    for span, mark in _marked(run, main, glyphs.text):
        if mark:
            characters.append((mark, span.left, span.right))
        for found in () if mark else _LATIN_OR_ONE.finditer(glyphs.text, span.start, span.end):
            boxes = [glyphs.box(index, main.turns) for index in range(*found.span())]
            characters.append((found[0], min(box.left for box in boxes), max(box.right for box in boxes)))
    groups: list[list[Glyph]] = []
    reached = -math.inf
    for glyph in glyphs_in_place(characters):
        if glyph.left - reached > 0.17 * main.size:
            groups.append([])
        groups[-1].append(glyph)
        reached = max(reached, glyph.right)
    words, bold = [], all(span.style.bold for span in run)
    for group in groups:
        texts = [glyph.text for glyph in group]
        text = word_as_read(texts) if leftward or RIGHT_TO_LEFT.search("".join(texts)) else "".join(texts)
        words.append(PrintedWord(text, group[0].left, max(glyph.right for glyph in group), bold))
    return words


def _with_bullets(lines: list[PrintedLine], dots: list[Box]) -> list[PrintedLine]:
    if not 0 < len(dots) <= len(lines):  # more are the points of a chart
        return lines

    def marked(line: PrintedLine) -> PrintedLine:
        for dot in dots:
            level = line.top < dot.top and dot.bottom < line.baseline + 1
            if level and 0 < line.left - dot.right < 1.1 * line.size:
                return line.with_words([PrintedWord("•", dot.left, dot.right), *line.words])
        return line

    return [marked(line) for line in lines]

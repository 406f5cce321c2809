"""What stands around the text: running heads, page numbers and line numbers."""

import re
from collections import Counter
from itertools import pairwise

from worker.pipeline.read.pdf.sheet import PrintedLine, PrintedWord, Sheet

MARGIN = 0.12
"""The share of the page's height, at the top and at the bottom, where running heads stand."""
_PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]{1,6})( ?(of|/) ?\d+)?\W*", re.I)
_NUMBER = re.compile(r"\b(?:\d{1,6}|[ivx]{1,6})\b")

Mark = tuple[str, int, int]


def remove_running_heads(sheets: list[Sheet]) -> list[str]:
    """Removes page numbers, and lines that recur near the edge of many pages. Returns the texts of the latter."""
    edges = [[(line, _marks(line, sheet.page)) for line in _at_edge(sheet)] for sheet in sheets]
    seen = Counter(mark for edge in edges for mark in {mark for _, marks in edge for mark in marks})
    often = max(2, min(4, len(sheets) / 3))
    heads: dict[str, None] = {}
    for sheet, edge in zip(sheets, edges, strict=True):
        gone = [line for line, marks in edge if any(seen[mark] >= often for mark in marks)]
        heads |= dict.fromkeys(piece.text for line in gone for piece in line.pieces)
        kept = [line for line in sheet.lines if line not in gone]
        gone += [line for line, _ in edge if _is_page_number(line, kept)]
        lowest = max(kept, key=lambda line: line.baseline, default=None)
        if lowest and len(kept) > 3 and _is_page_number(lowest, kept) and _stands_apart([lowest], kept, 1):
            gone.append(lowest)
        sheet.lines = [line for line in sheet.lines if line not in gone]
    return list(heads)


def has_only_margins(sheet: Sheet) -> bool:
    return all(_depth(line, sheet) < MARGIN for line in sheet.lines)


def _depth(line: PrintedLine, sheet: Sheet) -> float:
    """How far it stands from the top or the bottom, as a share of the page's height."""
    top, bottom = sheet.box.top, sheet.box.bottom
    return min(line.baseline - top, bottom - line.top) / (bottom - top or 1)


def _is_page_number(line: PrintedLine, lines: list[PrintedLine]) -> bool:
    alone = _PAGE_NUMBER.fullmatch(line.text) and not any(other.beside(line) for other in lines if other is not line)
    return bool(alone) and len(line.pieces) == 1


def _marks(line: PrintedLine, page: int) -> list[Mark]:
    """What another page's line must share. Rows of figures look alike too, but no figure in them counts the pages."""
    level, masked = round(line.baseline / 10), _NUMBER.sub("0", line.text)
    counters = [int(number) - page if number.isdigit() else 0 for number in _NUMBER.findall(line.text)]
    counted = len(counters) < 3 or len(line.pieces) < 4
    return [(line.text, level, 0), *((masked, level, counter) for counter in counters if counted)]


def _at_edge(sheet: Sheet) -> list[PrintedLine]:
    """The outermost lines, as far as a blank line or more parts them from the rest."""
    ordered = sorted(sheet.lines, key=lambda line: line.baseline)
    found: list[PrintedLine] = []
    for inwards in (ordered, ordered[::-1]):
        for count in range(min(6, len(ordered)), 0, -1):
            outer, last = inwards[:count], inwards[count - 1]
            share = _depth(last, sheet)
            near = abs(last.baseline - inwards[0].baseline) < 4 * last.size
            if share < MARGIN and near and _stands_apart(outer, inwards[count : count + 1], 0.6):
                if share > MARGIN / 2 and _heads_columns(last, inwards[count : count + 1]):
                    continue
                found += outer
                break
    return found if len(ordered) > 1 else []


def _heads_columns(line: PrintedLine, rest: list[PrintedLine]) -> bool:
    """A table's header recurs for good reason."""
    return len(line.pieces) > 1 and any(
        len(other.pieces) > 1 and abs(other.baseline - line.baseline) < 3 * line.size for other in rest
    )


def _stands_apart(outer: list[PrintedLine], lines: list[PrintedLine], sizes: float) -> bool:
    last = outer[-1]
    return all(abs(line.baseline - last.baseline) > (1 + sizes) * last.size for line in lines if line not in outer)


def remove_line_numbers(sheet: Sheet) -> None:
    """As manuscripts, bills and court papers have them, in either margin."""
    for side in (0, -1):
        numbered = [line for line in sheet.lines if _is_count(line.words[side].text)]
        if len(numbered) < 3:
            continue
        edges = Counter(round(_edge(line.words[side], inner) / 3) for line in numbered for inner in (0, 1))
        place = 3 * edges.most_common(1)[0][0]
        numbered = [line for line in numbered if line.words[side].left - 6 < place < line.words[side].right + 6]
        numbered.sort(key=lambda line: line.baseline)
        if _counts_lines(numbered, sheet.lines, side):
            gone = set(numbered)
            rest = ((line, _without(line, side) if line in gone else line.words) for line in sheet.lines)
            sheet.lines = [line if words is line.words else line.with_words(words) for line, words in rest if words]


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 5 and not 1800 < int(text) < 2100


def _edge(word: PrintedWord, inner: int) -> float:
    return word.right if inner else word.left


def _without(line: PrintedLine, side: int) -> list[PrintedWord]:
    return line.words[:-1] if side else line.words[1:]


def _counts_lines(numbered: list[PrintedLine], lines: list[PrintedLine], side: int) -> bool:
    """The first column of a table counts too, but has a header above it, and cells beside it in place of prose."""
    numbers = [line.words[side] for line in numbered]
    steps = Counter(int(after.text) - int(number.text) for number, after in pairwise(numbers))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    if step not in (1, 5, 10) or count < max(2, 0.8 * (len(numbers) - 1)):
        return False
    start, end = min(number.left for number in numbers), max(number.right for number in numbers)
    top, bottom, own = numbered[0].top - 2 * numbered[0].size, numbered[-1].bottom, set(numbered)
    rest = (
        (line, _without(line, side) if line in own else line.words) for line in lines if top < line.baseline < bottom
    )
    text = sorted((line.with_words(words) for line, words in rest if words), key=lambda line: line.baseline)
    if not text or any(line.right > start if side else line.left < end for line in text):
        return False
    if sum(len(line.pieces) == 1 and len(line.text) > 25 for line in text) < len(text) / 2:
        return False
    wrapped = sum(not line.text[0].isupper() for line in text[1:]) >= len(text) / 4
    beside_blanks = sum(not any(map(number.beside, text)) for number in numbered) > len(numbered) / 5
    counts_every_line = len(text) < 1.5 * step * len(numbered)
    return (wrapped and counts_every_line and len(text) > 3) or beside_blanks or (step > 1 and len(text) > 3 * count)

"""Lines of text as the rows and cells that a table would have."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from worker.pipeline.read.pdf.sheet import MARKER, Column, PrintedLine, Rule, joined
from worker.pipeline.read.tables.cells import is_figure, is_period

CELL_GAP = 0.75
"""In font sizes. Even a typewriter's space is narrower."""
MOST_COLUMNS = 100
CAPTION = re.compile(r"(?:tab(?:\.|le|leau|elle|ell?a|el|la)|cuadro|exhibit|таблица|表) ?[A-Z]?[-.]?[\dIVX]+\b", re.I)
_AMOUNT = re.compile(r"[-+−–(<>≤≥~≈±]{0,2} ?[$€£¥₹]? ?[.,]?\d")
_SECTION_NUMBER = re.compile(r"\d{1,2}|[A-Z\d]{1,2}(\.\d{1,2})+\.?")


@dataclass(eq=False)
class TextRow:
    """All that stands on one baseline."""

    lines: list[PrintedLine]
    cells: list[PrintedLine]
    """From left to right."""
    baseline: float
    size: float

    @property
    def has_cells(self) -> bool:
        return len(self.cells) > 1

    @property
    def has_values(self) -> bool:
        """Whether it holds a figure that is not a year."""
        return any(is_figure(cell.text) and not is_period(cell.text) for cell in self.cells)

    @property
    def is_bold(self) -> bool:
        """A header's corner is often left plain."""
        return all(cell.bold for cell in self.cells[len(self.cells) > 2 :])

    @property
    def is_item(self) -> bool:
        """A list's item or a numbered heading, whose marker stands apart."""
        if len(self.cells) != 2 or is_figure(self.cells[1].text):
            return False
        marker, rest = self.cells
        numbered = _SECTION_NUMBER.fullmatch(marker.text) and (
            rest.bold or ("." in marker.text and len(rest.text) > 40)
        )
        return bool(numbered or MARKER.fullmatch(marker.text))


def is_amount(text: str) -> bool:
    """A figure, with or without a unit after it."""
    return len(text) < 30 and _AMOUNT.match(text) is not None


def rows_of(lines: list[PrintedLine], verticals: list[Rule]) -> list[TextRow]:
    """Top down."""
    levels: list[list[PrintedLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if levels and line.beside(levels[-1][0]):
            levels[-1].append(line)
        else:
            levels.append([line])
    rows: list[TextRow] = []
    for row in (_row(level, verticals) for level in levels):
        if len(rows) > 1 and _is_centred_between(rows[-2], rows[-1], row):
            middle, first = rows.pop(), rows[-1]
            first.lines, first.cells = first.lines + middle.lines, sorted(first.cells + middle.cells, key=_left)
        rows.append(row)
    return rows


def _left(cell: PrintedLine) -> float:
    return cell.left


def _is_centred_between(above: TextRow, row: TextRow, below: TextRow) -> bool:
    """Cells of one line are often centred beside cells of two. They count as standing beside the first."""
    up, down = row.baseline - above.baseline, below.baseline - row.baseline
    if max(up, down) > 1.4 * row.size or abs(up - down) > 0.3 * row.size:
        return False
    others = above.cells + below.cells
    return not any(cell.left < other.right and other.left < cell.right for cell in row.cells for other in others)


def _row(lines: list[PrintedLine], verticals: list[Rule]) -> TextRow:
    whole = joined(lines)
    walls = [rule.at for rule in verticals if rule.start < whole.baseline - 0.3 * whole.size < rule.end]
    if whole.is_field or (not walls and whole.widest_gap < 0.45):
        return TextRow(lines, [whole], whole.baseline, whole.size)
    words, gaps = whole.words, whole.gaps
    justified = _is_justified(whole)
    cuts = []
    for number, (word, after) in enumerate(pairwise(words), 1):
        gap = gaps[number - 1]
        # A word that overflows its cell belongs where it starts.
        walled = bisect_left(walls, word.left + 2) != bisect_left(walls, after.left + 2)
        if word.text == "$" and words[-1].text != "$":  # accounts set the sign at the column's left edge
            apart = not is_amount(after.text) and after.text not in "-–—" and gap > CELL_GAP
        elif after.text == "$" and words[-1].text != "$" and is_figure(word.text):
            apart = True
        elif after.text in ("%", ")") and is_amount(word.text):
            apart = gap > 2
        else:
            in_sentence = word.text[-1] in ".,;" and number > 1 and after.text[0].isalpha()
            least = 2 * CELL_GAP if in_sentence else CELL_GAP
            figures = gap > 0.45 and not whole.monospaced and is_figure(word.text) and is_figure(after.text)
            apart = figures or (gap > least and not justified and not (number == 1 and _is_bullet(word.text, gap)))
        if walled or apart:
            cuts.append(number)
    return TextRow(lines, whole.cut(cuts if len(cuts) < MOST_COLUMNS else []), whole.baseline, whole.size)


def _is_justified(line: PrintedLine) -> bool:
    """Its spaces can be wide, but then all of them are."""
    least, most = min(line.gaps, default=0), line.widest_gap
    stretched = most < 1.15 * least < 1.15 or (0.4 < least < CELL_GAP and most < 3.2 * least and not line.monospaced)
    return (
        stretched and len(line.words) > 3 and sum(word.text[0].islower() for word in line.words) > len(line.words) / 3
    )


def _is_bullet(text: str, gap: float) -> bool:
    return gap < 2.5 and len(text) == 1 and MARKER.fullmatch(text) is not None and text not in "-–"


def are_aligned(one: PrintedLine, other: PrintedLine | Column, tolerance: float = 0) -> bool:
    """By their left edges, right edges or middles."""
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2) < (tolerance or max(2, 0.35 * one.size))


def rule_between(above: TextRow, below: TextRow, rules: list[Rule], left: float, right: float) -> bool:
    """Whether one runs all the way from `left` to `right`."""
    return any(rule.start < left + 3 and right - 3 < rule.end for rule in rules_between(above, below, rules))


def rules_between(above: TextRow, below: TextRow, rules: list[Rule]) -> list[Rule]:
    start, end = (bisect_left(rules, (row.baseline - 0.3 * row.size,)) for row in (above, below))
    return rules[start:end]

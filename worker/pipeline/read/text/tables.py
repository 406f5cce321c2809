"""Tables typed in plain text: with tabs, with bars, or with columns lined up by spaces."""

import re
from itertools import pairwise

from worker.pipeline.read.document import Block
from worker.pipeline.read.tables import RawCell, RawRow, table_blocks
from worker.pipeline.read.tables.cells import is_figure

WIDEST_LINE = 300
_RULE = re.compile(r"[-=+|: ─━═┼╪├┤┬┴┌┐└┘│]*")
_BAR = re.compile(r"[|│]")
_GAP = re.compile(r"\S(?: {2,}|\t| ?[|│] ?)\S")
_LEADER = re.compile(r"(?: ?\.){4,}")
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)]) \S")
_MARKER = re.compile(r"[-*+•‣◦▪●]|\(?\w{1,3}[.)]|\[\w+\]")


def may_be_row(line: str) -> bool:
    return bool(_GAP.search(line) or _LEADER.search(line)) or "\t" in line.strip(" ") or _is_rule(line)


def typed_table(lines: list[str]) -> list[Block]:
    """Nothing unless the lines agree on their columns."""
    filled = [line for line in lines if not _is_rule(line)]
    if len(filled) < 2:
        return []
    rows = _parted(filled) or _lined_up(filled)
    if not rows or all(_ITEM.match(line) for line in filled):
        return []
    if all(_MARKER.fullmatch(row[0].strip()) or not row[0].strip() for row in rows):
        return []
    ruled = next((number for number, line in enumerate(lines[1:-1], 1) if _is_rule(line)), 0)
    names = sum(not _is_rule(line) for line in lines[:ruled])
    raw: list[RawRow] = list(rows)
    if names == 1 and not any(is_figure(cell.strip()) and len(cell.strip()) != 4 for cell in rows[0]):
        raw[0] = [RawCell(cell, header=True) for cell in rows[0]]
    return table_blocks(raw, header_likely="\t" in filled[0] and len(rows[0]) > 2 and all(rows[0]))


def _is_rule(line: str) -> bool:
    return (
        _RULE.fullmatch(line) is not None
        and len(line.strip(" |│")) > 2
        and any(map(line.__contains__, ("--", "==", "─", "━", "═")))
    )


def _parted(lines: list[str]) -> list[list[str]]:
    barred = [_BAR.split(line.strip()) for line in lines]
    if len(barred[0]) > 1 and all(len(row) == len(barred[0]) for row in barred):
        return barred if any(row[0] for row in barred) else [row[1:] for row in barred]
    tabbed = [line.split("\t") for line in lines]
    if len(tabbed[0]) > 1 and all(len(row) == len(tabbed[0]) for row in tabbed):
        return tabbed
    return []


def _lined_up(lines: list[str]) -> list[list[str]]:
    """Columns are parted where every line has two spaces."""
    lines = [_LEADER.sub(lambda dots: " " * len(dots[0]), line.expandtabs()).rstrip() for line in lines]
    width = max(map(len, lines))
    if len(lines) < 3 or width > WIDEST_LINE:
        return []
    inked = "".join(
        "x" if "".join(letters).strip() else " " for letters in zip(*(line.ljust(width) for line in lines), strict=True)
    )
    edges = [0, *(gap.end() for gap in re.finditer(r"(?<=x) {2,}(?=x)", inked)), width]
    rows = [[line[start:end].strip() for start, end in pairwise(edges)] for line in lines]
    # A second column that runs on in lower case is a description that wraps, and a wide gap is a missed column.
    wraps = any(not row[0] and row[-1][:1].islower() and sum(map(bool, row)) == 1 for row in rows)
    return rows if len(edges) > 2 and not wraps and not any("  " in cell for row in rows for cell in row) else []

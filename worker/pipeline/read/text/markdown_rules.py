"""Markdown's tables and formulas, which its standard would cut short or strip of their signs."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from worker.pipeline.read.tables.cells import are_names

TYPED_TABLE = "typed-table"
"""The class of a listing that holds a table drawn with dashes."""
_RULE_ROW = re.compile(r"(?=.*\|)\|?(?>(?:\s*+:?-++:?\s*+(?:\||$))+)")
_DRAWN_RULE = re.compile(r"\+(?>(?:[-=:]++\+)+)|-{2,}+(?>(?: ++-{2,}+)+)")
_BAR = re.compile(r"(?<!\\)\|")
_HOLDS_BARS = re.compile(r"`[^`]++`|\[\[[^\[\]]++\]\]")
_FORMULA = re.compile(
    r"\$\$[^$]{1,2000}+\$\$|\$(?=\S)[^$\n`]{1,300}+(?<=[^\s\\])\$(?!\d)|\\\([^\n`]{1,300}?\\\)|\\\[[^`]{1,300}?\\\]"
)
_TEX = re.compile(r"^\$\$|\^|\\[A-Za-z,;!%{]|\w\*\w")
LONGEST_FORMULA = 50
"""In lines."""


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Every cell is kept, however many the header has."""
    if start + 1 >= end or not _goes_on(state, start + 1) or state.is_code_block(start):
        return False
    first, second = _line(state, start), _line(state, start + 1)
    piped = "|" in first and bool(_RULE_ROW.fullmatch(second))
    if not (piped or _DRAWN_RULE.fullmatch(second) or (first[:1] == "+" and _DRAWN_RULE.fullmatch(first))):
        return False
    if silent:
        return piped
    stop = start + 2
    while stop < end and _goes_on(state, stop) and (not piped or _is_row(state, stop, end)):
        stop += 1
    if piped:
        _push_rows(state, [_line(state, number) for number in range(start, stop)])
    else:
        token = state.push("code_block", "code", 0)
        token.content, token.attrs = state.getLines(start, stop, state.blkIndent, True), {"class": TYPED_TABLE}
    state.line = stop
    return True


def formula_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Or a line of it that starts with a minus would become an item of a list."""
    if _line(state, start) != "$$":
        return False
    stop = next((at for at in range(start + 1, min(end, start + LONGEST_FORMULA)) if "$$" in _line(state, at)), None)
    if stop is not None and not silent:
        _push_text(state, "p", " ".join(_line(state, number) for number in range(start, stop + 1)))
        state.line = stop + 1
    return stop is not None


def formula(state: StateInline, silent: bool) -> bool:
    """TeX stays as it is typed, or `1\\,500` would become 1,500."""
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if not found or not _TEX.search(found[0]):
        return False
    if not silent:
        state.push("text", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()


def _goes_on(state: StateBlock, number: int) -> bool:
    return state.sCount[number] >= state.blkIndent and not state.isEmpty(number)


def _is_row(state: StateBlock, number: int, end: int) -> bool:
    return not any(rule(state, number, end, True) for rule in state.md.block.ruler.getRules("blockquote"))


def _push_rows(state: StateBlock, lines: list[str]) -> None:
    """A rule further down stands under the next table's header, or else above a total."""
    width = len(_cells(lines[0], 0))
    state.push("table_open", "table", 1)
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if number and _RULE_ROW.fullmatch(line):
            continue
        cells = _cells(line, width)
        header = not number or (bool(_RULE_ROW.fullmatch(below)) and are_names(cells))
        width = len(cells) if header else width
        state.push("tr_open", "tr", 1)
        for cell in cells:
            _push_text(state, "th" if header else "td", cell)
        state.push("tr_close", "tr", -1)
    state.push("table_close", "table", -1)


def _cells(line: str, width: int) -> list[str]:
    """Authors forget to escape the bars in code and in wiki links."""
    cells = _BAR.split(line.removeprefix("|"))
    if not cells[-1]:
        cells.pop()
    if len(cells) > width > 0:
        return _cells(_HOLDS_BARS.sub(lambda found: _BAR.sub(r"\\|", found[0]), line), 0)
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _push_text(state: StateBlock, tag: str, text: str) -> None:
    state.push(f"{tag}_open", tag, 1)
    token = state.push("inline", "", 0)
    token.content, token.children = text, []
    state.push(f"{tag}_close", tag, -1)

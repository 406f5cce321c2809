"""The numbers of lists, clauses and headings. Word does not store them, but counts them as it shows the text."""

import re
from typing import NamedTuple

from worker.pipeline.read.archive import Element, attribute, child, children, whole_number
from worker.pipeline.read.docx.styles import Options, Styles
from worker.pipeline.read.numerals import numeral
from worker.pipeline.read.office.package import is_on, setting

LEVELS = 9
LONGEST_PATTERN = 100
NUMBER_STYLES = {"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class Label(NamedTuple):
    text: str
    depth: int
    bullet: bool
    font: str


class _List(NamedTuple):
    definition: str
    """Lists that share it count on from each other."""
    levels: dict[int, Element]
    restarts: dict[int, int]
    """The numbers at which levels start again when this list is first used."""


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {attribute(node, "abstractNumId"): node for node in children(root, "abstractNum")}
        self._nodes = {attribute(node, "numId"): node for node in children(root, "num")}
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def next_label(self, paragraph: Options, style_id: str) -> Label | None:
        """Call it once for each paragraph, in order."""
        key = paragraph.get("numId", "")
        if key not in self._nodes:
            return None
        if key not in self._lists:
            self._lists[key] = self._list(self._nodes[key])
        definition, levels, restarts = self._lists[key]
        by_style = next((number for number, node in levels.items() if setting(node, "pStyle") == style_id), 0)
        level = whole_number(paragraph.get("ilvl"), by_style)
        if level not in levels:
            return None
        counts = self._counts.setdefault(definition, {})

        def start(level: int) -> int:
            return whole_number(setting(levels.get(level), "start"), 1)

        for outer in range(level):
            counts.setdefault(outer, restarts.pop(outer, start(outer)))
        counts[level] = restarts.pop(level, counts.get(level, start(level) - 1) + 1)
        for inner in range(level + 1, LEVELS):
            if level < whole_number(setting(levels.get(inner), "lvlRestart"), LEVELS):
                counts.pop(inner, None)
        node = levels[level]

        def written(found: re.Match[str]) -> str:
            shown = int(found[1]) - 1
            kind = setting(levels.get(shown), "numFmt") or ""
            style = "1" if is_on(setting(node, "isLgl")) and kind != "decimalZero" else NUMBER_STYLES.get(kind, "1")
            return "" if kind in ("none", "bullet") else numeral(counts.get(shown, start(shown)), style)

        text = re.sub("%([1-9])", written, (setting(node, "lvlText") or "")[:LONGEST_PATTERN])
        font = attribute(child(node, "rPr", "rFonts"), "ascii")
        return Label(text.strip(), level + 1, setting(node, "numFmt") == "bullet", font)

    def _list(self, node: Element) -> _List:
        key = setting(node, "abstractNumId") or ""
        if style := setting(self._definitions.get(key), "numStyleLink"):
            key = setting(self._nodes.get(self._styles[style].paragraph.get("numId", "")), "abstractNumId") or key
        levels = {_level(each): each for each in children(self._definitions.get(key), "lvl")}
        restarts = {}
        for override in children(node, "lvlOverride"):
            levels |= {_level(override): each for each in children(override, "lvl")}
            if start := setting(override, "startOverride"):
                restarts[_level(override)] = whole_number(start, 1)
        return _List(key, levels, restarts)


def _level(node: Element) -> int:
    return whole_number(attribute(node, "ilvl")) % LEVELS

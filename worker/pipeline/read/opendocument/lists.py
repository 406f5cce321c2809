"""The numbers of an OpenDocument text's lists and headings, which are counted as the text is shown."""

from dataclasses import dataclass, field

from worker.pipeline.read.archive import Element, attribute, children, name_of, whole_number
from worker.pipeline.read.numerals import numeral

LEVELS = 10


@dataclass
class Count:
    """Of one list, with those nested in it and those that continue it."""

    _numbers: dict[int, int] = field(default_factory=dict)

    def next_label(self, style: Element | None, depth: int, start: str = "") -> str:
        """Empty for a bullet. `start` is a number that the item states for itself."""
        levels = {whole_number(attribute(node, "level")): node for node in children(style)}
        depth = min(depth, LEVELS)

        def first(level: int) -> int:
            return whole_number(attribute(levels.get(level), "start-value"), 1)

        number = whole_number(start, self._numbers.get(depth, first(depth) - 1) + 1)
        self._numbers = {level: self._numbers.get(level, first(level)) for level in range(1, depth)} | {depth: number}
        node = levels.get(depth)
        if node is None or name_of(node).endswith(("bullet", "image")) or not attribute(node, "num-format"):
            return ""
        shown = range(max(1, depth + 1 - whole_number(attribute(node, "display-levels"), 1)), depth + 1)
        styles = {level: attribute(levels.get(level), "num-format") for level in shown}
        numbers = ".".join(numeral(self._numbers[level], style) for level, style in styles.items() if style)
        return attribute(node, "num-prefix")[:50] + numbers + attribute(node, "num-suffix")[:50]

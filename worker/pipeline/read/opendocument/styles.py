"""An OpenDocument file's styles, each with all that it inherits."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from worker.pipeline.read.archive import Element, attribute, child, descendants, name_of
from worker.pipeline.read.office.runs import Shift

LONGEST_CHAIN = 20


class TextStyle(NamedTuple):
    """What a style says of text. None leaves it as it is around it."""

    hidden: bool | None = None
    struck: bool | None = None
    bold: bool | None = None
    shift: Shift | None = None
    font: str | None = None

    def inside(self, outer: "TextStyle") -> "TextStyle":
        return TextStyle._make(around if own is None else own for own, around in zip(self, outer, strict=True))


class Styles:
    def __init__(self) -> None:
        self.lists: dict[str, Element] = {}
        """The outline's numbering has the empty name."""
        self._nodes: dict[tuple[str, str], Element] = {}
        self.look = cache(self._look)
        self.names = cache(self._names)

    def add(self, root: Element) -> None:
        for node in descendants(root, "style", "list-style", "outline-style"):
            if name_of(node) == "style":
                self._nodes[attribute(node, "family"), attribute(node, "name")] = node
            else:
                self.lists[attribute(node, "name") if name_of(node) == "list-style" else ""] = node
        self.look.cache_clear()
        self.names.cache_clear()

    def chain(self, family: str, name: str) -> list[Element]:
        """The style and those that it is based on."""
        chain: list[Element] = []
        while (node := self._nodes.get((family, name))) is not None and len(chain) < LONGEST_CHAIN:
            chain.append(node)
            name = attribute(node, "parent-style-name")
        return chain

    def _names(self, name: str) -> set[str]:
        names = [name, *(attribute(node, "parent-style-name") for node in self.chain("paragraph", name))]
        return {each.replace("_20_", " ").lower() for each in names}

    def _look(self, family: str, name: str) -> TextStyle:
        nodes = [child(node, "text-properties") for node in self.chain(family, name)]
        display, line, weight, position, font = (
            _first(nodes, key)
            for key in ("display", "text-line-through-style", "font-weight", "text-position", "font-name")
        )
        return TextStyle(
            hidden=None if display is None else display == "none",
            struck=None if line is None else line != "none",
            bold=None if weight is None else weight in ("bold", "600", "700", "800", "900"),
            shift=None if position is None else _shift(position),
            font=font and font.removesuffix("1"),  # a second face of the same font is listed as Symbol1
        )


def _first(nodes: Iterable[Element | None], key: str) -> str | None:
    return next(filter(None, (attribute(node, key) for node in nodes)), None)


def _shift(position: str) -> Shift:
    height = position.partition(" ")[0]
    if not height.strip("-0.%"):
        return ""
    return "lowered" if height == "sub" or height[0] == "-" else "raised"

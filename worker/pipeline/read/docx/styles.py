"""A Word document's styles, each with all that it inherits."""

from dataclasses import dataclass, field

from worker.pipeline.read.archive import Element, attribute, child, children, name_of
from worker.pipeline.read.office.package import setting

LONGEST_CHAIN = 20
Options = dict[str, str]
"""Formatting by its element's name, such as {"strike": "", "vertAlign": "superscript"}."""


@dataclass(frozen=True)
class Style:
    names: tuple[str, ...] = ("",)
    """Its own, and then those of the styles that it is based on. In lower case, and English in every language."""
    paragraph: Options = field(default_factory=dict)
    run: Options = field(default_factory=dict)
    sets_first_row_apart: bool = False


class Styles:
    def __init__(self, root: Element) -> None:
        self._nodes = {attribute(node, "styleId"): node for node in children(root, "style")}
        self._known: dict[str, Style] = {}

    def __getitem__(self, key: str) -> Style:
        if key not in self._known:
            self._known[key] = self._resolved(key)
        return self._known[key]

    def _resolved(self, key: str) -> Style:
        chain: list[Element] = []
        node = self._nodes.get(key)
        while node is not None and len(chain) < LONGEST_CHAIN:
            chain.append(node)
            node = self._nodes.get(setting(node, "basedOn") or "\0")
        paragraph, run = (
            {name: value for node in reversed(chain) for name, value in options(child(node, kind)).items()}
            for kind in ("pPr", "rPr")
        )
        names = tuple((setting(node, "name") or "").lower() for node in chain) or (key.lower(),)
        parts = (attribute(part, "type") for node in chain for part in children(node, "tblStylePr"))
        return Style(names, paragraph, run, "firstRow" in parts)


def options(node: Element | None) -> Options:
    found: Options = {}
    for each in () if node is None else node:
        name = name_of(each)
        if name == "numPr":
            found |= options(each)
        elif name != "rFonts":
            found[name] = attribute(each, "val")
        elif font := attribute(each, "asciiTheme") or attribute(each, "ascii") or attribute(each, "hAnsi"):
            found["font"] = font
    return found

"""From an HTML tree to blocks, in the order of the page."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.document import Block, Kind, code, heading
from worker.pipeline.read.html.tables import data_table
from worker.pipeline.read.html.tree import BLOCK_TAGS, HEADINGS, text_of
from worker.pipeline.read.numerals import numeral

LONGEST_TERM = 200
_NOTE_ROLES = frozenset("note doc-footnote doc-endnote doc-endnotes doc-notice doc-tip".split())
_NOTE_CLASSES = frozenset("admonition callout caution footnote footnotes important note tip warning".split())
_FOOTNOTES = re.compile("footnote|endnote")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,6}")

Placed = tuple[HtmlElement, Block]
"""A block with the element that holds it."""


class _Setting(NamedTuple):
    """An open block element, and what the elements around it make of its text."""

    node: HtmlElement
    kind: Kind = "paragraph"
    depth: int = 0


@dataclass
class _Walk:
    settings: list[_Setting]
    placed: list[Placed] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    after_break: bool = False
    item: tuple[Kind, str] | None = None
    """The kind and label of a list item that has no text yet."""
    numbers: dict[HtmlElement, int] = field(default_factory=dict)

    def enter(self, node: HtmlElement, tag: str) -> None:
        _, kind, depth = self.settings[-1]
        if node.attrib and _is_note(node):
            kind = "note"
        elif tag == "blockquote" and kind != "note":
            kind = "quotation"
        if tag == "li" and kind != "quotation" and not (kind == "note" and self._in_footnotes()):
            parent, depth = node.getparent(), depth + 1
            self.item = (
                ("step", self._label(node, parent)) if parent is not None and parent.tag == "ol" else ("item", "")
            )
        self.settings.append(_Setting(node, kind, depth))

    def leave(self) -> None:
        self.flush()
        if self.settings.pop().node.tag == "li":
            self.item = None

    def add(self, block: Block) -> None:
        node, kind, block.depth = self.settings[-1]
        if block.kind == "heading" and _labels_a_note(node):
            block = Block(block.text, links=block.links, depth=block.depth)
        if block.kind == "paragraph":
            block.kind, block.label = self.item or (kind, "")
            self.item = None
        self.placed.append((node, block))

    def flush(self, *, at_break: bool = False) -> None:
        text = normalised("".join(self.parts)) if self.parts else ""
        if text and self.after_break and text[0].islower() and self.placed[-1][1].text[-1] not in ".!?:":
            wrapped = self.placed[-1][1]  # a <br> in mid-sentence only wraps the line
            wrapped.text += f" {text}"
            wrapped.links += self.links
        elif text:
            self.add(Block(text, links=self.links))
        if text:
            self.links = []
        self.parts, self.after_break = [], at_break and bool(text)

    def _in_footnotes(self) -> bool:
        return any(_FOOTNOTES.search(f"{node.get('class')} {node.get('role')}") for node, _, _ in self.settings[-4:])

    def _label(self, node: HtmlElement, steps: HtmlElement) -> str:
        step = 1 if steps.get("reversed") is None else -1
        if steps not in self.numbers:
            self.numbers[steps] = _number(steps.get("start"), 1 if step > 0 else len(steps.findall("li")))
        number = _number(node.get("value"), self.numbers[steps])
        self.numbers[steps] = number + step
        return f"{numeral(number, steps.get('type', '1'))}."


def blocks_in(root: HtmlElement) -> list[Placed]:
    walk = _Walk([_Setting(root)])
    events = etree.iterwalk(root, events=("start", "end"))
    for event, node in events:
        tag = node.tag
        if event == "end":
            if tag in BLOCK_TAGS:
                walk.leave()
            if node.tail and node is not root:
                walk.parts.append(node.tail)
            continue
        if tag in BLOCK_TAGS:
            walk.flush()
            walk.enter(node, tag)
            if whole := _whole(node, tag):
                whole[-1].links = walk.links + [_link(anchor) for anchor in node.iter("a") if anchor.get("href")]
                walk.links = []
                for block in whole:
                    if block.text:
                        walk.add(block)
                events.skip_subtree()
                continue
        elif tag == "br":
            walk.flush(at_break=True)
        elif tag == "a" and node.get("href"):
            walk.links.append(_link(node))
        if node.text:
            walk.parts.append(node.text)
    walk.flush()
    if next(root.iter("dd"), None) is not None:
        _tie_to_terms(walk.placed)
    return walk.placed


def _is_note(node: HtmlElement) -> bool:
    marked = node.get("role") in _NOTE_ROLES or not _NOTE_CLASSES.isdisjoint(node.get("class", "").split())
    return marked and node.tag not in ("body", "main", "article")


def _labels_a_note(node: HtmlElement) -> bool:
    """Such as "Tip". As a heading it would end the section that goes on after the note."""
    box = node.getparent()
    return node.tag != "h1" and box is not None and _is_note(box) and list(box.iter(*HEADINGS)) == [node]


def _number(written: str | None, usual: int) -> int:
    return int(written) if written and _WHOLE_NUMBER.fullmatch(written) else usual


def _tie_to_terms(placed: list[Placed]) -> None:
    """A definition seldom repeats its subject, so its term serves as its heading."""
    latest: dict[HtmlElement, Block | None] = {}
    for node, block in placed:
        entry = node if node.tag == "dd" else next(node.iterancestors("dd"), None)
        block.term = None if entry is None else latest.get(entry.getparent())
        if node.tag == "dt":
            latest[node.getparent()] = block if block.kind == "paragraph" and len(block.text) <= LONGEST_TERM else None


def _link(anchor: HtmlElement) -> tuple[str, str]:
    return normalised(anchor.text_content() if len(anchor) else anchor.text or ""), anchor.get("href")


def _whole(node: HtmlElement, tag: str) -> list[Block]:
    """The blocks of an element that is read in one piece."""
    if tag == "pre":
        return [code(text_of(node, "\n"))]
    if tag in HEADINGS:
        text = text_of(node)
        # An unclosed heading swallows the paragraphs after it.
        return [] if len(text) > 300 and node.find(".//p") is not None else [heading(text, int(tag[1]))]
    return data_table(node) if tag == "table" else []

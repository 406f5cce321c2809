"""Make a page's text say what its styles show: what is struck out, raised, lowered or never seen."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.characters import lowered, note_mark, raised
from worker.pipeline.read.html.mathml import write_formulas
from worker.pipeline.read.html.tree import holds_blocks, set_text

NEVER_TEXT = (
    "script style noscript template svg canvas iframe object video audio select textarea datalist map "
    "annotation annotation-xml rt rp title".split()
)
MOST_SELECTORS = 100
LONGEST_SHIFTED = 40
_EFFECT = re.compile(
    r"text-decoration(?:-line)?\s*:[\w ]*(?P<del>line-through)|vertical-align\s*:\s*(?:(?P<sup>super)|(?P<sub>sub))\b",
    re.I,
)
_ANY_EFFECT = re.compile(r"line-through|vertical-align\s*:\s*su|strike-?through|su(?:per|b)script")
_BY_CLASS = {
    **dict.fromkeys(("line-through", "text-decoration-line-through", "strikethrough", "strike-through"), "del"),
    "superscript": "sup",
    "subscript": "sub",
}
_SHIFTABLE = frozenset(("span", "font", "a", "small", "i", "b", "em"))
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


def as_shown(root: HtmlElement, source: str) -> None:
    """Struck-out words go: without their line, an old price or a deleted clause would read as valid."""
    write_formulas(root, source)
    # An unclosed <s> swallows the paragraphs after it.
    for node in list(root.iter("s", "strike")):
        if not holds_blocks(node):
            node.tag = "del"
    if _ANY_EFFECT.search(source):
        for node, effect in list(_styled(root)):
            _apply(node, effect)
    etree.strip_elements(root, *NEVER_TEXT, "del", with_tail=False)
    for node in reversed(list(root.iter("sup", "sub"))):
        _write_shifted(node)
    if "noteref" in source:
        _write_note_marks(root)


def is_hidden(node: HtmlElement) -> bool:
    style = node.get("style")
    return node.get("hidden") not in (None, "until-found") or bool(style and _HIDDEN.search(style))


def drop(node: HtmlElement) -> None:
    """What stood between two digits leaves its sign or a space, so that they do not become one number."""
    parent, before = node.getparent(), node.getprevious()
    if parent is not None:
        left = (parent.text or "") if before is None else before.tail or before.text or ""
        after = node.getnext()
        right = node.tail or ("" if after is None else after.text or "")
        if left[-1:].isdigit() and right[:1].isdigit():
            node.tail = (node.text if node.text in ("/", "⁄", ".", ",") else " ") + (node.tail or "")
        node.drop_tree()


def _styled(root: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    for selector, effect in islice(_rules(root), MOST_SELECTORS):
        with suppress(SelectorError, etree.XPathError, ValueError, RecursionError):
            yield from ((node, effect) for node in root.xpath(HTMLTranslator().css_to_xpath(selector)))
    for node in root.xpath("//*[@style or @class]"):
        yield from ((node, found.lastgroup or "") for found in _EFFECT.finditer(node.get("style", "")))
        yield from ((node, _BY_CLASS[name]) for name in node.get("class", "").split() if name in _BY_CLASS)


def _rules(root: HtmlElement) -> Iterator[tuple[str, str]]:
    """Only the page's own style sheets are seen."""
    for sheet in root.iter("style"):
        if _ANY_EFFECT.search(sheet.text or ""):
            for rule in _COMMENT.sub("", sheet.text).split("}"):
                selectors, _, declarations = rule.rpartition("{")
                if (found := _EFFECT.search(declarations)) and "{" not in selectors:
                    names = selectors.rpartition(";")[2].split(",")
                    yield from ((name, found.lastgroup or "") for name in names if "::" not in name and len(name) < 200)


def _apply(node: HtmlElement, effect: str) -> None:
    if effect == "del" and node.tag in ("td", "th", "tr"):  # the other cells must stay in their columns
        for cell in list(node.iter("td", "th")):
            set_text(cell, "")
    elif effect == "del" and node.tag not in ("html", "body", "s", "strike"):
        node.tag = "del"
    elif effect != "del" and node.tag in _SHIFTABLE and next(node.iter("sup", "sub"), None) is None:
        inner = node.makeelement(effect)
        inner.text, node.text = node.text, None
        inner.extend(list(node))
        node.append(inner)


def _write_note_marks(root: HtmlElement) -> None:
    """Books leave it to the reading program to raise a note's mark, and to number the note."""
    notes = {f"#{node.get('id')}": node for node in root.iter("aside")}
    for anchor in root.iter("a"):
        if "noteref" in f"{anchor.get('role')} {anchor.get('epub:type')}" and not holds_blocks(anchor):
            label = anchor.text_content().strip().strip("[]")
            set_text(anchor, note_mark(label))
            note = notes.pop(anchor.get("href"), None)
            if note is not None and not note.text_content().lstrip(" \n[").startswith(label):
                first = next(note.iter("p"), note)
                first.text = f"{note_mark(label)} {first.text or ''}"


def _write_shifted(node: HtmlElement) -> None:
    if holds_blocks(node) or len(text := node.text_content()) > LONGEST_SHIFTED:
        node.text = f" {node.text or ''}"
        return
    parent = node.getparent()
    marks = [anchor for anchor in node.iter("a") if "#" in anchor.get("href", "")]
    if parent.tag == "a" and "#" in parent.get("href", "") and parent.text_content().strip() == text.strip():
        marks = [node]
    if node.tag == "sup" and marks:
        if not text.lstrip().startswith(("[", "(")):
            for mark in marks:
                set_text(mark, note_mark(mark.text_content()))
            if node.text and node is not marks[0]:
                node.text = raised(node.text)
    elif (shifted := raised(text) if node.tag == "sup" else lowered(text)) != text:
        set_text(node, shifted)

"""Make a page's text say what its styles show: what is struck out, raised, lowered or never seen."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.characters import LONGEST_SHIFTED, lowered, note_mark, raised
from worker.pipeline.read.html.digits import keep_digits_apart
from worker.pipeline.read.html.mathml import write_formulas
from worker.pipeline.read.html.tree import holds_blocks, set_text
from worker.pipeline.read.html.widgets import write_widgets
from worker.pipeline.read.symbols import PICTURE_FONTS, drawn_in

NEVER_TEXT = (
    "script style noscript template svg canvas iframe object video audio select textarea datalist map "
    "annotation annotation-xml rt rp title".split()
)
MOST_SELECTORS = 100
_EFFECT = re.compile(
    r"text-decoration(?:-line)?\s*:[^;{}]{0,60}?(?P<del>line-through)"
    r"|(?:vertical-align|font-variant-position)\s*:\s*(?:(?P<sup>super)|(?P<sub>sub))\b",
    re.I,
)
_ANY_EFFECT = re.compile(r"line-through|(?:align|position)\s*:\s*su|strike-?through|su(?:per|b)script")
_UNDECORATED = re.compile(r"text-decoration(?:-line)?\s*:\s*none", re.I)
_FOR_ALL_SCREENS = re.compile(r"\s*@(?:media\s+(?:only\s+)?(?:screen|all)|layer[^{]*)\s*", re.I)
_FONT = re.compile(r"font-family\s*:([^;,]*)", re.I)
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
    lower = source.lower()
    if _ANY_EFFECT.search(lower):
        effects = list(_styled(root))
        spared = {node for node, effect in effects if effect == "none"}
        for node, effect in effects:
            if effect != "none" and not (effect == "del" and node in spared):
                _apply(node, effect)
    if "symbol" in lower or "dings" in lower:
        _write_symbols(root)
    if "pagebreak" in source:  # a printed book's page number, which may fall in mid-sentence
        for node in list(root.iter("span", "a")):
            if "pagebreak" in f"{node.get('role')} {node.get('epub:type')}" and len(node.text_content()) < 10:
                set_text(node, " " * bool(node.text_content()))
    write_widgets(root, source)
    keep_digits_apart(root, source)
    etree.strip_elements(root, *NEVER_TEXT, "del", with_tail=False)
    for node in reversed(list(root.iter("sup", "sub"))):
        _write_shifted(node)
    if "noteref" in source:
        _write_note_marks(root)


def is_hidden(node: HtmlElement) -> bool:
    style = node.get("style")
    return node.get("hidden") not in (None, "until-found") or bool(style and _HIDDEN.search(style))


def drop_hidden(root: HtmlElement) -> None:
    for node in filter(is_hidden, root.xpath("//*[@style or @hidden]")):
        drop(node)


def drop(node: HtmlElement) -> None:
    """What stood between two digits leaves its sign or a space, so that they do not become one number."""
    parent, before = node.getparent(), node.getprevious()
    if node.tag in ("td", "th") and "visibility" in node.get("style", ""):  # it still takes up its column
        set_text(node, "")
    elif parent is not None:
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
        if not _ANY_EFFECT.search((sheet.text or "").lower()) or sheet.get("media") == "print":
            continue
        struck: set[str] = set()
        conditional = False
        for rule in _COMMENT.sub("", sheet.text).split("}"):
            *around, selectors, declarations = ["", *rule.split("{")]
            if "{" not in rule or around[1:]:  # a block of rules ends, or begins
                conditional = not all(_FOR_ALL_SCREENS.fullmatch(each.rpartition(";")[2]) for each in around[1:])
            names = [name.strip() for name in selectors.rpartition(";")[2].split(",") if "::" not in name]
            names = [name for name in names if len(name) < 200 and not conditional]
            if found := _EFFECT.search(declarations):
                struck.update(names if found["del"] and len(struck) < MOST_SELECTORS else ())
                yield from ((name, found.lastgroup or "") for name in names)
            elif _UNDECORATED.search(declarations):  # a narrower rule takes the line away again
                yield from ((name, "none") for name in names if any(each in name for each in struck))


def _write_symbols(root: HtmlElement) -> None:
    """Word and Outlook write µ as an m in the font Symbol."""
    for node in root.xpath("//*[@face or @style]"):
        stated = _FONT.search(node.get("style", ""))
        font = (stated[1] if stated else node.get("face", "").partition(",")[0]).strip(" '\"").lower()
        if font in PICTURE_FONTS and not holds_blocks(node):
            for each in (node, *node.xpath(".//*[not(@face or @style)]")):
                each.text = each.text and drawn_in(font, each.text)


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
        runs_on = shifted[-1].isalpha() and (node.tail or "")[:1].isdigit()
        set_text(node, shifted + " " * runs_on)

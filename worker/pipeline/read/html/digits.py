"""Digits that only a tag parts. Word processors cut a number anywhere, but 37 and a note's 14 are not 3714."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.characters import note_mark, raised
from worker.pipeline.read.html.tree import BLOCK_TAGS, set_text

_ONLY_TAGS_BETWEEN = re.compile(
    r"\d[.,]?(?>(?:</?(?:a|b|i|em|strong|font|span|small|cite|label|button)\b[^<>]*+>){1,12})[-−]?\d", re.I
)
_LIFTED = re.compile(
    r"(?<![\w-])(?:top\s*:\s*-|bottom\s*:\s*[0.]*[1-9]|vertical-align\s*:\s*(?:(?:text-)?top|\+?[0.]*[1-9]))", re.I
)
_NOTE_CLASS = re.compile(
    r"(?:foot|end|side)note|(?<![a-z])(?:note(?:ref)?|cite|citation|fn(?:ref)?|x?ref(?:erence)?)s?(?![a-z])", re.I
)
_RAISED_CLASS = re.compile(r"(?<![a-z])(?:sup|super|exp|exponent|power)(?![a-z])", re.I)
_GENERATED_CLASS = re.compile(r"[A-Za-z]{1,4}\d+|Char(?:Override|acterStyle)\S*|GramE|SpellE")
_MARK = re.compile(r"[-−]?\d[\d,–\- ]{0,19}")
_ENDS_IN_NUMBER = re.compile(r"[\d\]][.,]?$")


def keep_digits_apart(root: HtmlElement, source: str) -> None:
    if not _ONLY_TAGS_BETWEEN.search(source):
        return
    sheets = " ".join(sheet.text or "" for sheet in root.iter("style"))
    lifted = {
        name
        for selectors, _, declarations in (rule.rpartition("{") for rule in sheets.split("}"))
        if _LIFTED.search(declarations)
        for name in re.findall(r"\.([\w-]+)", selectors)
    }
    before, left = "", root
    for node, in_tail, text in _pieces(root):
        owner = node.getparent() if in_tail else node
        if _ENDS_IN_NUMBER.search(before) and _MARK.match(text):
            opened, closed = _up_to_common(owner, left), _up_to_common(left, owner)
            if not in_tail and not len(node) and (mark := _as_mark(text, opened, before, lifted)):
                set_text(node, text := mark)
            elif before[-1].isdigit() and text[0].isdigit() and _are_set_apart(opened, closed):
                setattr(node, "tail" if in_tail else "text", f" {text}")
        elif before[-1:].isalpha() and text[:1].isdigit() and not in_tail and _are_columns(node, left):
            node.text = f" {text}"
        before, left = text and (before + text)[-2:], owner


def _pieces(root: HtmlElement) -> Iterator[tuple[HtmlElement, bool, str]]:
    """Each run of text outside code, and an empty one where a line ends."""
    events = etree.iterwalk(root, events=("start", "end"))
    for event, node in events:
        if node.tag in BLOCK_TAGS or node.tag in ("br", "code", "sup", "sub"):
            yield node, False, ""
        if event == "end":
            if node.tail and node is not root:
                yield node, True, node.tail
        elif node.tag in ("pre", "code", "sup", "sub", "style", "script"):
            events.skip_subtree()
        elif node.text:
            yield node, False, node.text


def _up_to_common(node: HtmlElement, other: HtmlElement) -> list[HtmlElement]:
    """The elements around `node` that are not around `other`."""
    shared = {other, *other.iterancestors()}
    return [each for each in (node, *node.iterancestors()) if each not in shared]


def _as_mark(text: str, opened: list[HtmlElement], before: str, lifted: set[str]) -> str:
    if not _MARK.fullmatch(text):
        return ""
    classes = " ".join(each.get("class", "") for each in opened)
    linked = any(each.tag in ("cite", "button") or each.get("href") for each in opened)
    if linked or _NOTE_CLASS.search(classes):
        return note_mark(text) + " " * text.endswith(" ")
    styled = any(_LIFTED.search(each.get("style", "")) for each in opened) or not lifted.isdisjoint(classes.split())
    return raised(text) if (styled and before[-1].isdigit()) or _RAISED_CLASS.search(classes) else ""


def _are_set_apart(opened: list[HtmlElement], closed: list[HtmlElement]) -> bool:
    """By a look that an unseen style sheet gives, or as the columns of a row."""

    def looks(nodes: list[HtmlElement]) -> set[str]:
        names = {name for node in nodes for name in node.get("class", "").split()}
        tags = {node.tag for node in nodes} & {"a", "small", "label", "button"}
        return {name for name in names if not _GENERATED_CLASS.fullmatch(name)} | tags

    return looks(opened) != looks(closed) or bool(opened and closed and _are_columns(opened[-1], closed[-1]))


def _are_columns(node: HtmlElement, before: HtmlElement) -> bool:
    pair, row = (node, before), node.getparent()
    bare = all(each.tag == "span" and not {"style", "lang"} & set(each.attrib) for each in pair)
    return (
        bare
        and node.getprevious() is before
        and row.tag in ("div", "li")
        and max(len(each.text_content()) for each in pair) > 1
    )

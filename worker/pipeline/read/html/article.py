"""Which of a page's blocks are its article.

The extractors only vote. The text always comes from the page's own blocks in their own order, so that headings,
lists and tables survive an extractor that drops or moves them.
"""

import re
import warnings
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from worker.pipeline.read.characters import SENTENCE_END, normalised
from worker.pipeline.read.document import Block
from worker.pipeline.read.html.markup import Placed, blocks_in
from worker.pipeline.read.html.tree import main_region, parse_html

PROSE = 80
"""Bytes of UTF-8 from which a block counts as a paragraph; a Chinese one needs fewer characters."""
_TEXT_TAGS = frozenset(("p", "li", "dd", "dt", "blockquote", "table"))
_RUNNING_TEXT = frozenset(("paragraph", "item", "step", "quotation", "note"))
_LABEL = re.compile(
    r"\W*(advert(isement|ising)?|anzeige|publicidade?|sponsored|(\d+ )?comments|loading|share( this\b.{0,25})?"
    r"|(image|photo|slide) \d+ (of|/) \d+|(story|article) continues.{0,30}|continue reading.{0,10})\W*",
    re.I,
)
_POINTER = re.compile(
    r"\W*((related|read|see|more|also|watch|tags?|filed)\b[\w ]{0,20}:"
    r"|(click here|sign up|subscribe|follow (us|him|her|me)|like us)\b)",
    re.I,
)


class Article(NamedTuple):
    blocks: list[Block]
    bylines: Sequence[str] = ()
    """The short lines above its first paragraph, which are no part of its text."""


def main_text(root: HtmlElement, title: str) -> Article:
    placed = blocks_in(root)
    if _is_plain(placed):
        return Article([block for _, block in placed])
    if manual := _as_manual(root, placed):
        return Article(manual)
    votes = _with_other_sections(placed, _under_the_headline(placed, _votes(placed, _by_readability(root)), title))
    if _weight(placed, votes) < 0.2 * _weight(placed, [True] * len(placed)):
        second = _votes(placed, _by_trafilatura(root))
        if _weight(placed, second) > 2 * _weight(placed, votes):
            votes = second
    if not _weight(placed, votes):
        return Article([block for _, block in placed if block.kind not in _RUNNING_TEXT or _linked(block) < 0.8])
    return _trimmed(_completed(placed, votes), title)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _linked(block: Block) -> float:
    """A heading's link to itself does not count."""
    leaving = (words for words, address in block.links if block.kind != "heading" or not address.startswith("#"))
    return sum(map(len, leaving)) / len(block.text) if block.links else 0


def _is_prose(block: Block) -> bool:
    limit = 0.8 if SENTENCE_END.search(block.text[-5:]) else 0.5
    return len(block.text[:PROSE].encode()) >= PROSE and block.kind != "heading" and _linked(block) < limit


def _weight(placed: list[Placed], votes: list[bool]) -> int:
    return sum(len(block.text) for (_, block), vote in zip(placed, votes, strict=True) if vote and _is_prose(block))


def _is_plain(placed: list[Placed]) -> bool:
    """With its furniture gone, the page has nothing left that an extractor could rightly remove."""
    loose = sum(
        _linked(block) > 0.5 or (block.kind in _RUNNING_TEXT and node.tag not in _TEXT_TAGS and len(block.text) < PROSE)
        for node, block in placed
    )
    return loose <= len(placed) / 50


def _as_manual(root: HtmlElement, placed: list[Placed]) -> list[Block]:
    """Extractors are made for news, and drop the short entries between listings or in a list of definitions."""
    inside = set(main_region(root).iter())
    own = [(node, block) for node, block in placed if node in inside]
    technical = sum(block.kind == "code" or (node.tag == "dt" and not block.links) for node, block in own) >= 3
    links = sum(len(block.text) for _, block in own if _linked(block) > 0.8)
    return [block for _, block in own] if technical and links < 0.1 * sum(len(block.text) for _, block in own) else []


def _by_readability(root: HtmlElement) -> str:
    from readability import Document
    from readability.readability import Unparseable

    page = Document(root)
    page._parse = deepcopy  # the tree is clean already, and its own cleaning takes half of its time
    try:
        return str(parse_html(page.summary()).text_content())
    except Unparseable:
        return ""


def _by_trafilatura(root: HtmlElement) -> str:
    with warnings.catch_warnings(action="ignore"):  # about SOCKS proxies, for downloads that it never makes here
        from trafilatura import extract

    return extract(deepcopy(root), fast=True, include_comments=False) or ""


def _votes(placed: list[Placed], extracted: str) -> list[bool]:
    kept = normalised(extracted).replace(" ", "")

    def is_kept(block: Block) -> bool:
        text = "".join((" ".join(block.table.rows[-1].cells(block.text)) if block.table else block.text).split())
        return text[:60] in kept or text[-60:] in kept

    return [is_kept(block) for _, block in placed]


def _frame(placed: list[Placed], votes: list[bool]) -> tuple[int, int, HtmlElement]:
    """The first and the last paragraph voted for, and the element that holds both."""
    firsts: dict[str, int] = {}  # pages repeat their opening words in teasers and in data for search engines
    for number, (_, block) in enumerate(placed):
        if votes[number] and _is_prose(block):
            firsts.setdefault(block.text, number)
    sure = list(firsts.values())
    one, other = placed[sure[0]][0], placed[sure[-1]][0]
    above = {other, *other.iterancestors()}
    return sure[0], sure[-1], next((node for node in one.iterancestors() if node in above), one)


def _under_the_headline(placed: list[Placed], votes: list[bool], title: str) -> list[bool]:
    """A short article can lose the vote to the other articles that are shown beside it."""
    headline = next(
        (node for node, block in placed if node.tag == "h1" and _letters(block.text) in _letters(title)), None
    )
    if headline is None or (own := _nearest_article(headline)) is None:
        return votes
    inside = set(own.iter())
    ours = [node in inside and _linked(block) < 0.5 for node, block in placed]
    voted = [node for (node, block), vote in zip(placed, votes, strict=True) if vote and _is_prose(block)]
    return (
        ours
        if _weight(placed, ours) > 250
        and inside.isdisjoint(voted)
        and all(_nearest_article(node) is not None for node in voted)
        else votes
    )


def _with_other_sections(placed: list[Placed], votes: list[bool]) -> list[bool]:
    """Extractors look for one body of text, so of a page in many sections they keep the wordiest."""
    if not _weight(placed, votes):
        return votes
    first, _, frame = _frame(placed, votes)
    above = [frame, *frame.iterancestors()]
    region = next((node for node in above if node.tag in ("article", "main") or node.get("role") == "main"), None)
    inside = set((above[-1] if region is None else region).iter())
    usual, sections, open_section = _lineage(placed[first][0]), set(), None
    added = [False] * len(placed)
    for number, (node, block) in enumerate(placed):
        if block.kind == "heading":
            open_section = number if _linked(block) < 0.5 and node in inside else None
        elif open_section is not None and not votes[number] and node in inside and _is_prose(block):
            alike = _lineage(node) == usual
            if alike or (region is not None and node.tag != "div" and _nearest_article(node) in (None, region)):
                added[number] = True
                sections.add(open_section)
    if len(sections) < 2 or _weight(placed, added) < 0.25 * _weight(placed, votes):
        return votes
    return [vote or more for vote, more in zip(votes, added, strict=True)]


def _nearest_article(node: HtmlElement) -> HtmlElement | None:
    return next(node.iterancestors("article"), None)


def _lineage(node: HtmlElement) -> set[tuple[str, str]]:
    """The same for paragraphs that one template set, however deeply their sections nest."""
    return {(above.tag, re.sub(r"\d+", "", above.get("class", ""))) for above in node.iterancestors()}


def _completed(placed: list[Placed], votes: list[bool]) -> list[Placed]:
    first, last, frame = _frame(placed, votes)
    inside = set(frame.iter())

    def belongs(number: int) -> bool:
        node, block = placed[number]
        if block.kind not in _RUNNING_TEXT:
            return node in inside
        quoted = node.tag == "blockquote" or next(node.iterancestors("blockquote"), None) is not None
        beside = node.tag in _TEXT_TAGS and frame in (node.getparent(), node.getparent().getparent())
        return node in inside and (votes[number] or quoted or (beside and _linked(block) < 0.5))

    while first and belongs(first - 1):
        first -= 1
    while first and _is_section_title(placed[first - 1][1]):
        first -= 1
    while last + 1 < len(placed) and belongs(last + 1):
        last += 1
    return [
        (node, block)
        for number, (node, block) in enumerate(placed[first : last + 1], first)
        if block.kind not in _RUNNING_TEXT or belongs(number) or (node.tag in _TEXT_TAGS and _linked(block) < 0.5)
    ]


def _is_section_title(block: Block) -> bool:
    """As opposed to a teaser that is set as a heading."""
    return block.kind == "heading" and _linked(block) < 0.5 and (len(block.text) < PROSE or block.text[-1] != ".")


def _trimmed(placed: list[Placed], title: str) -> Article:
    """Without the labels and the pointers to other pages that stand among the paragraphs."""
    blocks = [block for node, block in placed if not _is_aside(node, block)] or [block for _, block in placed]
    while blocks[1:] and (blocks[-1].kind == "heading" or _linked(blocks[-1]) > 0.8):
        blocks.pop()
    start = next((number for number, block in enumerate(blocks) if _is_prose(block)), 0)
    # Above the first paragraph stand bylines and dates, and the headline, which is kept as the title.
    opening = [
        block
        for number, block in enumerate(blocks[:start])
        if (block.kind not in _RUNNING_TEXT or SENTENCE_END.search(block.text) or len(block.text) > 50 or start > 4)
        and not (_letters(block.text) == _letters(title) and block.level < 2)
    ]
    kept = opening + blocks[start:]
    # A summary is often set twice, for wide screens and for narrow ones.
    kept[1:] = [block for above, block in pairwise(kept) if block.text != above.text or not _is_prose(block)]
    return Article(kept, [block.text for block in blocks[:start] if block not in opening])


def _is_aside(node: HtmlElement, block: Block) -> bool:
    if block.kind in ("code", "table"):
        return False
    if block.kind in _RUNNING_TEXT and _LABEL.fullmatch(block.text):
        return True
    return (
        _linked(block) > 0.2
        and len(block.text) < 250
        and block.kind in _RUNNING_TEXT
        and bool(
            _POINTER.match(block.text) or (_linked(block) > 0.95 and node.tag == "p" and len(block.text.split()) > 6)
        )
    )

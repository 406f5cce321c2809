"""Which of a page's blocks are its article.

The extractors only vote. The text always comes from the page's own blocks in their own order, so that headings,
lists and tables survive an extractor that drops or moves them.
"""

from copy import deepcopy

from lxml.html import HtmlElement

from worker.reading.document import Block, one_line
from worker.reading.markup import Placed, blocks_in, parse_html

PROSE = 80
"""Characters from which a block counts as a paragraph."""


def main_text(root: HtmlElement, title: str) -> list[Block]:
    placed = blocks_in(root)
    if _is_plain(placed):
        return [block for _, block in placed]
    votes = _votes(placed, _by_readability(root))
    if _weight(placed, votes) < 0.3 * _weight(placed, [True] * len(placed)):
        second = _votes(placed, _by_trafilatura(root))
        if _weight(placed, second) > 2 * _weight(placed, votes):
            votes = second
    if not _weight(placed, votes):
        return [block for _, block in placed if block.kind != "text" or _linked(block) < 0.8]
    return _completed(placed, votes, title)


def _linked(block: Block) -> float:
    return sum(len(words) for words, _ in block.links) / len(block.text)


def _is_prose(block: Block) -> bool:
    return len(block.text) >= PROSE and block.kind != "heading" and _linked(block) < 0.5


def _weight(placed: list[Placed], votes: list[bool]) -> int:
    return sum(len(block.text) for (_, block), vote in zip(placed, votes, strict=True) if vote and _is_prose(block))


def _is_plain(placed: list[Placed]) -> bool:
    """With its furniture gone, the page has nothing left that an extractor could rightly remove."""
    loose = [
        block
        for node, block in placed
        if block.kind == "text" and (_linked(block) > 0.5 or (node.tag not in _TEXT_TAGS and len(block.text) < PROSE))
    ]
    return len(loose) <= len(placed) / 50


_TEXT_TAGS = frozenset(("p", "li", "dd", "dt", "blockquote", "table"))


def _by_readability(root: HtmlElement) -> str:
    from readability import Document
    from readability.readability import Unparseable

    try:
        return str(parse_html(Document(root).summary()).text_content())
    except Unparseable:
        return ""


def _by_trafilatura(root: HtmlElement) -> str:
    from trafilatura import extract

    return extract(deepcopy(root), fast=True, include_comments=False) or ""


def _votes(placed: list[Placed], extracted: str) -> list[bool]:
    kept = one_line(extracted).replace(" ", "")
    squeezed = (
        block.text.replace(" ", "") if block.kind != "code" else "".join(block.text.split()) for _, block in placed
    )
    return [text[:60] in kept or text[-60:] in kept for text in squeezed]


def _completed(placed: list[Placed], votes: list[bool], title: str) -> list[Block]:
    sure = [n for n, (_, block) in enumerate(placed) if votes[n] and _is_prose(block)]
    first, last = sure[0], sure[-1]
    frame = _common_ancestor(placed[first][0], placed[last][0])
    inside = set(frame.iter())
    while first and placed[first - 1][0] in inside and (votes[first - 1] or placed[first - 1][1].kind != "text"):
        first -= 1
    while (
        last + 1 < len(placed)
        and placed[last + 1][0] in inside
        and (votes[last + 1] or placed[last + 1][1].kind != "text")
    ):
        last += 1
    blocks = [
        block
        for (node, block), vote in zip(placed[first : last + 1], votes[first : last + 1], strict=True)
        if block.kind != "text" or vote or (node.tag in _TEXT_TAGS and _linked(block) < 0.5)
    ]
    while blocks[-1].kind == "heading":
        blocks.pop()
    return blocks


def _common_ancestor(one: HtmlElement, other: HtmlElement) -> HtmlElement:
    above = {other, *other.iterancestors()}
    return next((node for node in one.iterancestors() if node in above), one)

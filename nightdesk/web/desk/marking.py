"""A stored text, or a part of it, in pieces of which some are marked."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ledger.history import words
from ledger.records.snapshots import Snapshot

Span = tuple[int, int]
LineKind = Literal["heading", "code", "row", "item", "prose"]
REACH = 20_000
"""Characters that are shown on either side of a place. A book would make a page too slow to open."""
SNIPPET = 300


class Piece(NamedTuple):
    text: str
    is_marked: bool
    is_target: bool = False


@dataclass(frozen=True)
class TextLine:
    kind: LineKind
    pieces: list[Piece]
    page: int | None
    """The page of a PDF that begins with it."""


@dataclass(frozen=True)
class Excerpt:
    lines: list[TextLine]
    earlier: int | None
    later: int | None
    """The places around which the neighbouring excerpts lie."""


def excerpt(snapshot: Snapshot, at: int, quote: Span | None = None, search: str = "") -> Excerpt:
    """The text around `at`, with a quote or the words of a search marked. The first mark from `at` on is the target."""
    text = snapshot.text
    at = min(at, len(text))
    start, end = max(0, at - REACH), min(len(text), at + REACH)
    if quote and start <= quote[0] < end:
        end = max(end, min(quote[1], len(text)))
    if start:
        start = text.rfind("\n", max(0, start - 2000), start) + 1 or start
    if (line_end := text.find("\n", end, end + 2000)) >= 0:
        end = line_end
    found = [(start + x, start + y) for x, y in words.places(search, text[start:end])] if search else []
    marks = _joined([quote] if quote else found)
    target = next((left for left, _ in marks if left >= at), -1)
    lines, page = [], None
    for kind, span in _lines(snapshot, start, end):
        page, before = snapshot.page_at(span[0]), page
        lines.append(TextLine(kind, _pieces(text, span, marks, target), page if page != before else None))
    return Excerpt(lines, max(0, start - REACH) if start else None, end + REACH if text[end:].strip() else None)


def marked(text: str, search: str) -> list[Piece]:
    return _pieces(text, (0, len(text)), _joined(words.places(search, text)))


def snippet(text: str, search: str) -> tuple[int, list[Piece]]:
    """The part of `text` that has the most of a search's words, and where the first of them stands."""
    marks = _joined(words.places(search, text))

    def worth(mark: Span) -> int:
        return len({text[x:y].lower() for x, y in marks if mark[0] <= x < mark[0] + SNIPPET // 2})

    at = max(marks, key=worth, default=(0, 0))[0]
    start = max(0, at - SNIPPET // 4)
    if (line_break := text.rfind("\n", start, at)) >= 0:
        start = line_break + 1
    elif start:
        start = max(start, text.find(" ", start, at) + 1)
    end = min(len(text), start + SNIPPET)
    if end < len(text) and (space := text.rfind(" ", at + SNIPPET // 2, end)) >= 0:
        end = space
    before = [Piece("… ", False)] if start and text[start - 1] != "\n" else []
    pieces = [x._replace(text=re.sub(r"\n+", " · ", x.text)) for x in _pieces(text, (start, end), marks)]
    return at, [*before, *pieces, *([Piece(" …", False)] if end < len(text) else [])]


def _lines(snapshot: Snapshot, start: int, end: int) -> Iterator[tuple[LineKind, Span]]:
    headings, done = {each.start for each in snapshot.headings}, start
    code = [(left, right) for left, right in snapshot.code if left < end and start < right]
    for line in re.compile(r"[^\n]+").finditer(snapshot.text, start, end):
        at = line.start()
        if at < done:
            continue
        if until := next((right for left, right in code if left <= at < right), None):
            done = max(min(until, end), line.end())
            yield "code", (at, done)
        elif at in headings:
            yield "heading", line.span()
        elif block := snapshot.block_at(at):
            is_item = any(item.start == at for item in block.items)
            yield "item" if is_item else "row" if block.kind == "table" else "prose", line.span()
        else:
            yield "prose", line.span()


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _pieces(text: str, span: Span, marks: list[Span], target: int = -1) -> list[Piece]:
    (done, end), pieces = span, []
    for left, right in marks[bisect_right(marks, done, key=lambda mark: mark[1]) :]:
        if left >= end:
            break
        start, stop = max(left, done), min(right, end)
        pieces += [Piece(text[done:start], False), Piece(text[start:stop], True, start == target)]
        done = stop
    return [piece for piece in (*pieces, Piece(text[done:end], False)) if piece.text]

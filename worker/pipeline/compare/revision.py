"""Two versions of a text, and what became of each sentence of the first."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import partial_ratio_alignment

from ledger.records.report import Difference
from ledger.records.snapshots import Snapshot
from worker.language.detection import detect
from worker.language.naming import names
from worker.language.parsed_text import ParsedText, parse_text
from worker.language.sentences import sentence_spans
from worker.language.terms import terms
from worker.pipeline.analyse.wording import is_label
from worker.pipeline.compare.openers import Openers
from worker.pipeline.compare.statements import bare, cells, differences, share_kept

Span = tuple[int, int]
SHORTLIST = 12
"""Reading a sentence closely is slow, so only those that share the most terms are read."""
LONGEST = 2000
"""Characters of a sentence that are read closely. Text without stops is taken quote by quote."""
FIGURES, SAME_HEADING, SAME_PLACE = 0.75, 0.2, 0.05
"""All of a sentence's figures weigh less than one word: a row is known by its label, and its values may move."""
ALIKE = 0.75
"""The share of their frame that two rows of a table or two years of a series have in common."""
MOST, SOME, TRACE = 0.6, 0.33, 0.1
"""Shares of a sentence's words that its counterpart must keep: with nothing else in its favour; if it stands in the
same place or has the same figures; and if both."""


@dataclass(frozen=True)
class SentenceEdit:
    old: Span
    new: Span | None
    """None if the new text does not say it."""
    differences: list[Difference] = field(default_factory=list)
    reworded: bool = False


@dataclass(eq=False, repr=False)
class _ComparedSentence:
    number: int
    span: Span
    text: str
    heading: str
    language: str
    twin: "_ComparedSentence | None" = None
    """The same words under the same heading, in the other text."""
    gap: int = 0
    """How many sentences before it the two texts share, in the same order."""
    within: tuple[int, ...] = ()
    """How far it stands from the shared sentences on either side."""
    siblings: "list[_ComparedSentence] | None" = None
    """Other rows of its table or series, once they have been looked for."""

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text, self.language))

    @cached_property
    def says(self) -> ParsedText:
        return parse_text(bare(self.text[:LONGEST], self.language), self.language)

    @cached_property
    def marks(self) -> frozenset[str]:
        """What tells it from its neighbours: words, dates, numbers that name something, and a row's first cell."""
        says = self.says
        found = {f"@{each.date}" for each in says.quantities if each.date != (None, None, None)}
        found |= {f"#{each.value}" for each in says.quantities if not each.is_date and is_label(each, says.text)}
        found |= {word.lower for word in says.words[1:] if len(word.written) == 1 and word.written.isupper()}
        return says.terms | found | self.key

    @cached_property
    def key(self) -> frozenset[str]:
        row = list(cells(self.says.text).values())
        return frozenset({f"|{row[0]}"} if row[1:] else ())

    @cached_property
    def frame(self) -> frozenset[str]:
        """What it would share with the other rows of its table or series."""
        if self.key:
            return frozenset(cells(self.says.text))
        return self.says.terms - {word.term for name in names(self.says) for word in name}

    @cached_property
    def figures(self) -> frozenset[str]:
        return frozenset(f"{q.base_value:.12g}{q.dimension}" for q in self.says.quantities if not q.is_date)

    def is_in_place_of(self, other: "_ComparedSentence") -> bool:
        return self.gap == other.gap and any(abs(a - b) <= 1 for a, b in zip(self.within, other.within, strict=False))

    def resembles(self, other: "_ComparedSentence") -> bool:
        shared, most = len(self.frame & other.frame), max(len(self.frame), len(other.frame))
        alike = bool(self.figures and other.figures) and shared >= max(1, most - 1)
        return alike or (shared > 0 and shared >= ALIKE * most)


class Revision:
    def __init__(self, old: Snapshot, new: Snapshot, *, unrelated: bool = False) -> None:
        """Of `unrelated` texts, where a sentence stands tells nothing."""
        self.old, self.new, self._language = old, new, detect(old.text[:4000])
        self._before, self._after = _sentences(old, self._language), _sentences(new, self._language)
        _align(self._before, self._after, by_place=not unrelated)
        self._removed = [each for each in self._before if not each.twin]
        self._added = [each for each in self._after if not each.twin]

    def edits(self, start: int, end: int) -> list[SentenceEdit]:
        """Of the sentences that lie in this span of the old text, less any that is only a date stamp."""
        first = max(0, bisect_right(self._before, start, key=lambda each: each.span[0]) - 1)
        last = bisect_right(self._before, end - 1, key=lambda each: each.span[0])
        within = [each for each in self._before[first:last] if each.span[1] > start]
        return [
            self._edit_of(each, start, end) for each in within if each.twin or each.says.words or each.says.quantities
        ]

    def _edit_of(self, old: _ComparedSentence, start: int, end: int) -> SentenceEdit:
        span = max(start, old.span[0]), min(end, old.span[1])
        if old.twin and span == old.span:
            return SentenceEdit(span, old.twin.span)
        if span != old.span:
            part = self.old.text[span[0] : span[1]]
            if (at := self.new.text.find(part, old.twin.span[0] if old.twin else 0)) >= 0:
                return SentenceEdit(span, (at, at + len(part)))
            if old.span[1] - old.span[0] > LONGEST:
                return self._fate_of_piece(span)
        for new in self._partners(old):
            if edit := self._judged(old, self._with_its_parts(old, new)):
                return edit
        return self._said_elsewhere(old) or SentenceEdit(old.span, None)

    def _fate_of_piece(self, span: Span) -> SentenceEdit:
        """Of a piece of a text without stops: the stretch of the new text that is most like it."""
        part = self.old.text[span[0] : span[1]]
        if not (found := partial_ratio_alignment(part, self.new.text, score_cutoff=100 * ALIKE)):
            return SentenceEdit(span, None)
        start = self.new.text.rfind(" ", 0, found.dest_start + 1) + 1
        end = max(found.dest_end, self.new.text.find(" ", found.dest_end - 1))
        changed = differences(part, self.new.text[start:end], self._language, self._openers.is_name)
        return SentenceEdit(span, (start, end), changed, reworded=not changed)

    def _partners(self, old: _ComparedSentence) -> Iterable[_ComparedSentence]:
        """The added sentences that may have taken its place, the likeliest first."""
        for new in _ranked(old, self._added)[:3]:
            if not self._is_another_row(old, new) and not self._is_taken(old, new):
                yield new

    def _is_another_row(self, old: _ComparedSentence, new: _ComparedSentence) -> bool:
        """Among sentences that are alike, it has nothing of what told this one apart."""
        if old.is_in_place_of(new) and old.figures and old.figures == new.figures and old.heading == new.heading:
            return False
        if old.key and new.key and old.key != new.key:
            return True
        for sibling in self._siblings(old):
            own = (old.marks | {f"§{old.heading}"}) - sibling.marks - {f"§{sibling.heading}"}
            if own and own.isdisjoint(new.marks | {f"§{new.heading}"}) and sibling.resembles(new):
                return True
        return False

    def _siblings(self, old: _ComparedSentence) -> list[_ComparedSentence]:
        if old.siblings is None:
            old.siblings = [each for each in _shortlist(old, self._before) if each is not old and each.resembles(old)]
        return old.siblings

    def _is_taken(self, old: _ComparedSentence, new: _ComparedSentence) -> bool:
        """It is the counterpart of another sentence, and has not been merged with this one."""
        rival = next((each for each in _ranked(new, self._removed) if not self._is_another_row(each, new)), old)
        if rival is old or _ranked(rival, self._added)[0] is not new:
            return False
        own = old.marks - rival.marks
        return not own or len(own & new.marks) < MOST * len(own)

    def _with_its_parts(self, old: _ComparedSentence, new: _ComparedSentence) -> list[_ComparedSentence]:
        """With the neighbours that hold the rest of it, if it has been split."""
        parts = [new]
        for step in (1, -1, 1, -1):
            number = parts[-1].number + 1 if step > 0 else parts[0].number - 1
            if not 0 <= number < len(self._after) or (other := self._after[number]).twin:
                continue
            marks = old.marks.difference(*(part.marks for part in parts))
            lacks_figures = sum(len(part.figures) for part in parts) < len(old.figures)
            first, second = (parts[-1], other) if step > 0 else (other, parts[0])
            least = 2 if "\n" in self.new.text[first.span[1] : second.span[0]] else 1
            gains = len(marks & other.marks) >= least or (lacks_figures and other.figures & old.figures)
            if gains and not other.key and not self._is_taken(old, other):
                parts = [*parts, other] if step > 0 else [other, *parts]
        return parts

    def _judged(self, old: _ComparedSentence, parts: list[_ComparedSentence]) -> SentenceEdit | None:
        """None if they have too little in common to be one statement."""
        text, span = " ".join(part.says.text for part in parts), (parts[0].span[0], parts[-1].span[1])
        if text == old.says.text:
            return SentenceEdit(old.span, span)
        found = differences(old.says.text, text, self._language, self._openers.is_name)
        kept, in_place = share_kept(old.says, parse_text(text, self._language)), any(map(old.is_in_place_of, parts))
        is_row = bool(old.key) and old.key == parts[0].key
        only_lost = bool(found) and not any(each.new for each in found)
        least = MOST if only_lost else (MOST, SOME, TRACE)[in_place + (bool(old.says.quantities) and not found)]
        is_cut = in_place and all(map(old.says.holds, parse_text(text, self._language).content)) and kept >= SOME
        return SentenceEdit(old.span, span, found, reworded=not found) if kept >= least or is_row or is_cut else None

    def _said_elsewhere(self, old: _ComparedSentence) -> SentenceEdit | None:
        """The page may have said it twice."""
        # Without a name of its own, it spoke of what its heading named.
        is_orphan = not names(old.says) and all(each.heading != old.heading for each in self._after)
        has_siblings = any(each.text != old.text or is_orphan for each in self._siblings(old))
        for other in _ranked(old, self._after)[:3]:
            if has_siblings and (other.heading != old.heading or not old.marks <= other.marks):
                continue
            edit = self._judged(old, [other])
            if edit and not edit.differences and share_kept(old.says, other.says) >= ALIKE:
                return edit
        return None

    @cached_property
    def _openers(self) -> Openers:
        return Openers(f"{self.old.text}\n{self.new.text}")


def _sentences(page: Snapshot, language: str) -> list[_ComparedSentence]:
    return [
        _ComparedSentence(
            number, (start, end), " ".join(page.text[start:end].split()), page.heading_at(start), language
        )
        for number, (start, end) in enumerate(sentence_spans(page.text, language))
    ]


def _align(before: list[_ComparedSentence], after: list[_ComparedSentence], *, by_place: bool) -> None:
    """Give each sentence its twin, if it has one, and its gap."""
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(each.text, len(numbers)) for each in side] for side in (before, after))
    headings = [{each.heading for each in side} for side in (before, after)]
    anchors = []
    for block in Indel.editops(first, second).as_matching_blocks():
        for old, new in zip(before[block.a : block.a + block.size], after[block.b : block.b + block.size], strict=True):
            renamed = old.heading not in headings[1] and new.heading not in headings[0]
            if old.heading == new.heading or renamed:
                old.twin, new.twin = new, old
                anchors.append((old.number, new.number))
    by_place = by_place and bool(anchors or not _is_another_page(before, after))
    for side, sentences in enumerate((before, after)):
        places = [-1, *(anchor[side] for anchor in anchors), len(sentences)]
        for each in sentences:
            each.gap = bisect_right(places, each.number)
            each.within = (each.number - places[each.gap - 1], places[each.gap] - each.number) if by_place else ()
    moved: dict[tuple[str, str], list[_ComparedSentence]] = {}
    for new in (each for each in reversed(after) if not each.twin):
        moved.setdefault((new.heading, new.text), []).append(new)
    for old in (each for each in before if not each.twin):
        if twins := moved.get((old.heading, old.text)):
            old.twin = twins.pop()
            old.twin.twin = old


def _is_another_page(before: list[_ComparedSentence], after: list[_ComparedSentence]) -> bool:
    """As after a redirect. Of a text of a sentence or two, a rewording may keep as few words."""
    first, second = (frozenset(term for each in side for term in each.terms) for side in (before, after))
    return min(len(before), len(after)) > 2 and _dice(first, second) < SOME


def _shortlist(one: _ComparedSentence, others: list[_ComparedSentence]) -> list[_ComparedSentence]:
    def likeness(other: _ComparedSentence) -> float:
        return _dice(one.terms, other.terms) + _bonus(one, other)

    return nlargest(SHORTLIST, others, key=likeness)


def _ranked(one: _ComparedSentence, others: list[_ComparedSentence]) -> list[_ComparedSentence]:
    def likeness(other: _ComparedSentence) -> float:
        shared = len(one.marks & other.marks) + FIGURES * _dice(one.figures, other.figures)
        return 2 * shared / (len(one.marks) + len(other.marks) + 2 * FIGURES) + _bonus(one, other)

    return sorted(_shortlist(one, others), key=lambda other: (-likeness(other), abs(other.number - one.number)))


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1


def _bonus(a: _ComparedSentence, b: _ComparedSentence) -> float:
    return SAME_HEADING * (a.heading == b.heading) + SAME_PLACE * (a.gap == b.gap) / (1 + len(a.terms) / 4)

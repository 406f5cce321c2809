"""Two versions of a text, and what became of each sentence of the first.

Shared words only choose a sentence's counterpart. Whether that says the same is for `differences`.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest

from rapidfuzz.fuzz import partial_ratio_alignment

from ledger.records.report import Difference
from ledger.records.snapshots import Snapshot
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.language.relation import in_setting
from worker.language.sentences import sentence_spans
from worker.language.terms import terms
from worker.pipeline.compare.differences import bare, cells, differences

Span = tuple[int, int]
SHORTLIST = 12
"""Reading a sentence closely is slow, so only those that share the most terms are read."""
LONGEST = 2000
"""Characters of a sentence that are read closely. Text without stops is taken quote by quote."""
COUNTERPART, CANDIDATE = 0.5, 0.2
"""The likeness that a sentence needs to be shown as another's new form, and to be tried as its rewording."""


@dataclass(frozen=True)
class SentenceEdit:
    old: Span
    new: Span | None
    """None if the new text does not say it."""
    differences: list[Difference] = field(default_factory=list)
    reworded: bool = False


@dataclass(eq=False, repr=False)
class _Sentence:
    number: int
    span: Span
    text: str
    headings: tuple[str, ...]
    language: str
    twin: "_Sentence | None" = None
    """The same words under the same headings, in the other text."""

    @cached_property
    def says(self) -> str:
        return bare(self.text[:LONGEST], self.language)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text, self.language))

    @cached_property
    def marks(self) -> frozenset[str]:
        """What tells it from its neighbours: all but its amounts, which may move."""
        text = self.says
        for each in reversed(quantities(text, self.language)):
            text = text if each.is_date or each.is_label else text[: each.start] + text[each.end :]
        row = list(cells(self.says).values())
        return frozenset([*terms(text, self.language), *(f"|{key}" for key in row[:1] if row[1:])])


class Revision:
    def __init__(self, old: Snapshot, new: Snapshot, *, unrelated: bool = False) -> None:
        """Of `unrelated` texts, the headings are not compared."""
        self.old, self.new, self._language = old, new, detect(old.text[:4000])
        self._before, self._after = (_sentences(page, self._language, headed=not unrelated) for page in (old, new))
        waiting: dict[tuple[tuple[str, ...], str], list[_Sentence]] = {}
        for sentence in reversed(self._after):
            waiting.setdefault((sentence.headings, sentence.text), []).append(sentence)
        for sentence in self._before:
            if twins := waiting.get((sentence.headings, sentence.text)):
                sentence.twin = twins.pop()
                sentence.twin.twin = sentence
        self._added = [each for each in self._after if not each.twin]

    def edits(self, start: int, end: int) -> list[SentenceEdit]:
        """Of the sentences that lie in this span of the old text, less any that is only a date stamp."""
        first = max(0, bisect_right(self._before, start, key=lambda each: each.span[0]) - 1)
        last = bisect_right(self._before, end - 1, key=lambda each: each.span[0])
        within = [each for each in self._before[first:last] if each.span[1] > start]
        return [self._edit_of(each, start, end) for each in within if each.twin or terms(each.says, self._language)]

    def _edit_of(self, old: _Sentence, start: int, end: int) -> SentenceEdit:
        span = max(start, old.span[0]), min(end, old.span[1])
        if old.twin:
            return SentenceEdit(span, old.twin.span if span == old.span else self._found_again(span, old.twin.span))
        if span != old.span and old.span[1] - old.span[0] > LONGEST:
            return self._fate_of_piece(span)
        candidates = [each for each in _nearest(old, self._added)[:3] if _likeness(old, each) >= CANDIDATE]
        own = [each for each in candidates if self._belongs_to(each, old)]
        repeated = [each for each in self._after if each.twin and each.text == old.text][:1]
        for parts in [*(form for each in own[:1] for form in self._forms(old, each)), *zip([*candidates, *repeated])]:
            if not (edit := self._compared(old, parts)).differences:
                return edit
        if own and _likeness(old, own[0]) >= COUNTERPART:
            return self._compared(old, self._forms(old, own[0])[-1])
        return SentenceEdit(old.span, None)

    def _found_again(self, span: Span, within: Span) -> Span:
        at = self.new.text.find(self.old.text[span[0] : span[1]], *within)
        return (at, at + span[1] - span[0]) if at >= 0 else within

    def _fate_of_piece(self, span: Span) -> SentenceEdit:
        """Of a piece of a text without stops: the stretch of the new text that is most like it."""
        part = self.old.text[span[0] : span[1]]
        if not (found := partial_ratio_alignment(part, self.new.text, score_cutoff=75)):
            return SentenceEdit(span, None)
        if found.score == 100:
            return SentenceEdit(span, (found.dest_start, found.dest_end))
        start = self.new.text.rfind(" ", 0, found.dest_start + 1) + 1
        end = max(found.dest_end, self.new.text.find(" ", found.dest_end - 1))
        changed = differences(part, self.new.text[start:end], self._language)
        return SentenceEdit(span, (start, end), changed, reworded=not changed)

    def _belongs_to(self, new: _Sentence, old: _Sentence) -> bool:
        """Among the rows of a table or the years of a series, it is nearer to this one than to any other."""
        nearness = _likeness(old, new)
        for rival in (each for each in _nearest(new, self._before) if each is not old):
            if (rival.marks, rival.headings) == (old.marks, old.headings):
                if not rival.twin and self._is_nearer(rival, old, new):
                    return False
            elif _likeness(rival, new) >= nearness and not (rival.twin and new.text == old.text):
                return False
        return True

    def _is_nearer(self, rival: _Sentence, old: _Sentence, new: _Sentence) -> bool:
        """Sentences that differ only in their figures are paired in their order."""
        removed = [each for each in self._before if not each.twin and each.marks == old.marks]
        added = [each for each in self._added if each.marks == new.marks]
        return abs(removed.index(rival) - added.index(new)) < abs(removed.index(old) - added.index(new))

    def _forms(self, old: _Sentence, new: _Sentence) -> list[tuple[_Sentence, ...]]:
        """The counterpart, then with a neighbour that holds more of the old sentence, as if it had been split."""
        forms: list[tuple[_Sentence, ...]] = [(new,)]
        for other in self._after[max(0, new.number - 1) : new.number + 2]:
            is_free = other is not new and not other.twin and other.headings == new.headings and not cells(other.says)
            if is_free and (old.terms - new.terms) & other.terms and self._belongs_to(other, old):
                forms.append((new, other) if new.number < other.number else (other, new))
        return forms

    def _compared(self, old: _Sentence, parts: tuple[_Sentence, ...]) -> SentenceEdit:
        text, span = " ".join(part.says for part in parts), (parts[0].span[0], parts[-1].span[1])
        nearby = self._before[max(0, old.number - 1) : old.number + 2]
        beside = " ".join(each.says for each in nearby if not each.twin and each.headings == old.headings)
        found = differences(old.says, text, self._language, beside) or self._moved(old, parts[0])
        return SentenceEdit(old.span, span, found, reworded=not found and text != old.says)

    def _moved(self, old: _Sentence, new: _Sentence) -> list[Difference]:
        """The same words under another heading may mean something else."""
        before, after = ([each for each in a.headings if each not in b.headings] for a, b in ((old, new), (new, old)))
        if not (before or after):
            return []
        first, second = in_setting(old.says, before), in_setting(old.says, after)
        # Both headings still standing, it has moved from one to the other. Else one may only have been renamed.
        renamed = not any(each.headings == old.headings for each in self._after)
        if renamed and not differences(first, second, self._language):
            return []
        return [Difference(kind="meaning", old=" › ".join(before), new=" › ".join(after))]


def _sentences(page: Snapshot, language: str, *, headed: bool) -> list[_Sentence]:
    found = []
    for number, (start, end) in enumerate(sentence_spans(page.text, language)):
        headings = tuple(bare(each, language) for each in page.headings_at(start)) if headed else ()
        found.append(_Sentence(number, (start, end), " ".join(page.text[start:end].split()), headings, language))
    return found


def _nearest(one: _Sentence, others: list[_Sentence]) -> list[_Sentence]:
    shortlist = nlargest(SHORTLIST, others, key=lambda x: (_dice(one.terms, x.terms), one.headings == x.headings))
    return sorted(shortlist, key=lambda other: (-_likeness(one, other), abs(other.number - one.number)))


def _likeness(a: _Sentence, b: _Sentence) -> float:
    """A shared heading only settles a tie."""
    return _dice(a.marks, b.marks) + 0.01 * (a.headings == b.headings)


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1

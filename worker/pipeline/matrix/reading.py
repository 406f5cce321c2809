"""Fill a row's cells from its pages, without a language model; and choose the clues that one is shown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from ledger.records.matrix import Cell, Clue
from ledger.records.sources import SourcesById
from queue_specs.matrix import Column
from worker.language.names import names
from worker.language.quantities import quantities
from worker.language.relation import NoJudgeError
from worker.language.terms import index_terms
from worker.pipeline.analyse.values import comparable
from worker.pipeline.matrix.clues import Spot, spots
from worker.pipeline.matrix.judging import Backed, Judge, is_its_label, looked_up
from worker.pipeline.matrix.ownership import ownership
from worker.pipeline.matrix.settling import settle
from worker.pipeline.matrix.subjects import Subject
from worker.pipeline.matrix.values import Typed, typed, wants_a_year, whole_words
from worker.pipeline.matrix.wording import Wording
from worker.pipeline.select.editions import is_dated_later
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.readers import Readers

RANKED, READ, READ_OF_A_PAGE, OPENINGS = 24, 8, 4, 2
"""For each cell: the clues that the reranker sees, those then read, and the pages' openings among those."""
LEAST_MARGIN, USUAL_MARGIN = -3.0, 2.0
BARS = ((10.0, 0.9), (USUAL_MARGIN, 0.95), (LEAST_MARGIN, 0.98))
"""By how much the span reader prefers a value to there being none, and the entailment that the value then needs."""
NO_DATE = 0.18
"""By how much a column's name is nearer to "where" or "who" than to "when", if a date cannot be its value."""
_WHEN_OR_ELSE = (("when", "date"), ("where", "who"))
MOST_TRIED = 3
NO_SOURCE, NOT_SAID = "No source that was read speaks of it.", "No value in the sources on it passed the check."
ONLY_NAMESAKES = "What was read seems to be about something else of that name. Say in brackets what the row is."


class _Candidate(NamedTuple):
    margin: float
    spot: Spot
    value: Typed | None
    """None for a yes, a no or a choice, which is not in the text and is left to the judge."""


@dataclass
class RowReader:
    subject: Subject
    origins: Mapping[int, Origin]
    sources: SourcesById
    language: str
    readers: Readers
    _spots: list[Spot] = field(default_factory=list)
    _shown: list[list[Spot]] = field(default_factory=list)
    _why_empty: str = NO_SOURCE

    def cells(self, columns: Sequence[Column]) -> dict[str, Cell]:
        owners = ownership(self.subject, self.origins, {n: self.sources[n].site for n in self.origins})
        if owners.namesakes:
            reason = f"The name could mean {' or '.join(owners.namesakes[:3])}. Write the row as one of those."
            return {column.name: Cell(state="not_found", reason=reason) for column in columns}
        self._spots = spots(self.subject, self.origins, owners)
        self._why_empty = NOT_SAID if self._spots else ONLY_NAMESAKES if owners.met_a_namesake else NO_SOURCE
        return {column.name: self._cell(Wording.of(self.subject, column, self.language)) for column in columns}

    def clues(self) -> list[Clue]:
        """After `cells`: each column's best in turn."""
        ordered = dict.fromkeys(spot for rank in zip_longest(*self._shown) for spot in rank if spot)
        return [self._clue(spot) for spot in ordered]

    def _cell(self, wording: Wording) -> Cell:
        labelled = [spot for spot in self._spots if spot.label and is_its_label(wording, spot.label)]
        passed = looked_up(wording, map(self._clue, labelled[:RANKED]))
        ranked = self._ranked(wording, {each.clue.evidence.source for each in passed})
        self._shown.append([*labelled[:READ], *ranked])
        try:
            passed += self._read(wording, ranked)
        except NoJudgeError as error:
            if not passed:
                return Cell(state="failed", reason=f"No model could judge its sources. {error}")
        return settle(passed, self.sources) or Cell(state="not_found", reason=self._why_empty)

    def _ranked(self, wording: Wording, settled: set[int]) -> list[Spot]:
        asked = set(index_terms(f"{wording.column.name} {wording.question}")) - set(index_terms(self.subject.name))
        asked |= set(index_terms(" ".join(wording.column.choices)))
        shared = {spot: len(asked & terms) for spot, terms in self._terms.items() if spot.source not in settled}
        openings = [spot for spot in self._openings if spot in shared]
        by_words = sorted(shared, key=lambda spot: (-shared[spot], not spot.is_own))
        listed = list(dict.fromkeys([*openings[: RANKED // 3], *by_words]))[:RANKED]
        is_foreign = any(self.origins[spot.source].language != "en" for spot in listed) or wording.language != "en"
        if listed[READ_OF_A_PAGE:] and (reranker := self.readers.reranker(multilingual=is_foreign)):
            # Every clue is about the subject, so its name would only favour those that repeat it.
            question = f"{wording.topic} {wording.column.question}".strip()
            listed.sort(key=lambda spot: -reranker.score(question, f"{spot.label} {spot.text}".strip()))
        return list(dict.fromkeys([*listed[:2], *openings[:OPENINGS], *listed]))

    def _read(self, wording: Wording, ranked: list[Spot]) -> list[Backed]:
        """One value for each page, its surest. A page does not dispute itself, but tells of other times and things."""
        read, passed = list[Spot](), dict[int, Backed]()
        for spot in ranked:
            if len(read) < READ and sum(each.source == spot.source for each in read) < READ_OF_A_PAGE:
                read.append(spot)
        found = [candidate for spot in read for candidate in self._candidates(wording, spot)]
        found = [each for each in found if not (each.value and self._is_a_stray_date(wording, each.value))]
        found.sort(key=lambda each: (not each.spot.is_own, -each.margin))
        # To miss an amendment is to give a value that no longer holds, so those get a second hearing.
        for is_second in (False, True):
            for margin, spot, value in found:
                if spot.source in passed or (is_second and not self._may_amend(spot, value, passed.values())):
                    continue
                bar = BARS[0][1] if is_second else next(bar for least, bar in BARS if margin >= least)
                judge, clue = Judge(self.subject, wording, bar), self._clue(spot)
                backed = judge.value(value, clue) if value else judge.option(clue)
                if backed and (is_second or judge.holds_when_reworded(backed)):
                    passed[spot.source] = backed
        return list(passed.values())

    def _may_amend(self, spot: Spot, value: Typed | None, passed: Iterable[Backed]) -> bool:
        """A figure of the same measure, in a later one of the asker's files about the subject."""
        origin = self.origins[spot.source]
        figures = quantities(value.written) if value and origin.path and spot.is_own else []
        return any(
            is_dated_later(origin.dated(spot.start), each.clue.evidence.dated) and own.unit and comparable(own, other)
            for each in passed
            for own in figures
            for other in quantities(each.value.written)
        )

    def _candidates(self, wording: Wording, spot: Spot) -> Iterator[_Candidate]:
        column, language = wording.column, self.origins[spot.source].language
        if column.type in ("yes_no", "choice"):
            yield _Candidate(USUAL_MARGIN, spot, None)
            return
        wants_a_figure = column.type != "text" or wants_a_year(column)
        figures = [whole_words(spot.text, x.start, x.end) for x in quantities(spot.text, language) if not x.is_label]
        pieces = [spot.text] * bool(spot.label) + figures * wants_a_figure
        if reader := self.readers.span_reader() if language == wording.language == "en" else None:
            name = self.subject.name
            lead_in = f"The {spot.label} of {name} is " if spot.label else f"{name}: " * spot.is_own
            span = reader.read(wording.question, lead_in, spot.text)
            if span and span.margin >= LEAST_MARGIN:
                written = whole_words(spot.text, span.start, span.end)
                is_short = bool(spot.label) or len(written) < len(spot.text) - 1
                if is_short and (value := typed(column, written, language, spot.unit)):
                    yield _Candidate(span.margin, spot, value)
                    return
        elif not (wants_a_figure or spot.label):
            pieces = names(spot.text)
        values = filter(None, (typed(column, each, language, spot.unit) for each in pieces))
        yield from (_Candidate(LEAST_MARGIN, spot, value) for value in islice(values, MOST_TRIED))

    def _is_a_stray_date(self, wording: Wording, value: Typed) -> bool:
        """Both the reader and the judge take "born 4 June 1962" for a birthplace, if the text gives no other."""
        is_a_date = any(each.is_date and each.written == value.written for each in quantities(value.written))
        if not (is_a_date and wording.column.type == "text" and (embedder := self.readers.embedder())):
            return False
        when, other = (max(embedder.similarity(wording.topic, x) for x in pair) for pair in _WHEN_OR_ELSE)
        return other - when > NO_DATE

    def _clue(self, spot: Spot) -> Clue:
        return spot.clue(self.origins[spot.source])

    @cached_property
    def _terms(self) -> dict[Spot, set[str]]:
        return {spot: set(index_terms(f"{spot.label} {spot.text}")) for spot in self._spots}

    @cached_property
    def _openings(self) -> list[Spot]:
        """A text says first what a thing is, in words that no column has."""
        return list({x.source: x for x in reversed(self._spots) if x.is_own and not x.label}.values())[::-1]

"""Fill a row's cells from its pages, without a language model; and choose the clues that one is shown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from ledger.records.matrix import Cell, Clue
from ledger.records.sources import SourcesById
from queue_specs.matrix import Column
from worker.language.names import names
from worker.language.quantities import quantities
from worker.language.relation import NoJudgeError
from worker.language.terms import index_terms
from worker.pipeline.matrix.clues import Spot, spots
from worker.pipeline.matrix.judging import READ_ALONE, Backed, Judge, by_its_label, is_its_label
from worker.pipeline.matrix.ownership import ownership
from worker.pipeline.matrix.settling import settle
from worker.pipeline.matrix.subjects import Subject
from worker.pipeline.matrix.values import Typed, typed, wants_a_year, whole_words
from worker.pipeline.matrix.wording import Wording
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.readers import Readers

RANKED, READ, READ_OF_A_PAGE, OPENINGS = 24, 6, 3, 2
"""For each cell: the clues that the reranker sees, those then read, and the pages' openings among those."""
LEAST_MARGIN = 2.0
"""By how much the span reader must prefer a value to there being none."""
MOST_GUESSES = 4
NO_SOURCE, NOT_SAID = "No source that was read speaks of it.", "The sources on it do not say."


@dataclass
class RowReader:
    subject: Subject
    origins: Mapping[int, Origin]
    sources: SourcesById
    language: str
    readers: Readers
    _shown: list[list[Spot]] = field(default_factory=list)

    def cells(self, columns: Sequence[Column]) -> dict[str, Cell]:
        owners = ownership(self.subject, self.origins, {n: self.sources[n].site for n in self.origins})
        if owners.namesakes:
            reason = f"The name could mean {' or '.join(owners.namesakes[:3])}. Write the row as one of those."
            return {column.name: Cell(state="not_found", reason=reason) for column in columns}
        self._spots = spots(self.subject, self.origins, owners)
        return {column.name: self._cell(Wording.of(self.subject, column, self.language)) for column in columns}

    def clues(self) -> list[Clue]:
        """After `cells`: each column's best in turn."""
        ordered = dict.fromkeys(spot for rank in zip_longest(*self._shown) for spot in rank if spot)
        return [self._clue(spot) for spot in ordered]

    def _cell(self, wording: Wording) -> Cell:
        labelled = [spot for spot in self._spots if spot.label and is_its_label(wording, spot.label)]
        passed = [
            by_its_label(value, self._clue(spot), wording)
            for spot in labelled[:RANKED]
            if (value := typed(wording.column, spot.text, self.origins[spot.source].language, spot.unit))
        ]
        ranked = self._ranked(wording)
        self._shown.append([*labelled[:READ], *ranked])
        settled = {each.clue.evidence.source for each in passed}
        try:
            passed += self._read(wording, [spot for spot in ranked if spot.source not in settled])
        except NoJudgeError as error:
            if not passed:
                return Cell(state="failed", reason=f"No model could judge its sources. {error}")
        return settle(passed, self.sources) or Cell(state="not_found", reason=NOT_SAID if self._spots else NO_SOURCE)

    def _ranked(self, wording: Wording) -> list[Spot]:
        asked = set(index_terms(f"{wording.column.name} {wording.question}")) - set(index_terms(self.subject.name))
        asked |= set(index_terms(" ".join(wording.column.choices)))
        shared = {spot: len(asked & terms) for spot, terms in self._terms.items()}
        by_words = sorted(shared, key=lambda spot: (-shared[spot], not spot.is_own))
        listed = list(dict.fromkeys([*self._openings, *by_words]))[:RANKED]
        is_foreign = any(self.origins[spot.source].language != "en" for spot in listed) or wording.language != "en"
        if listed[READ_OF_A_PAGE:] and (reranker := self.readers.reranker(multilingual=is_foreign)):
            # Every clue is about the subject, so its name would only favour those that repeat it.
            question = f"{wording.topic} {wording.column.question}".strip()
            listed.sort(key=lambda spot: -reranker.score(question, f"{spot.label} {spot.text}".strip()))
        return list(dict.fromkeys([*listed[:2], *self._openings[:OPENINGS], *listed]))

    def _read(self, wording: Wording, ranked: list[Spot]) -> list[Backed]:
        """One value for each page, its surest. A page does not dispute itself, but tells of other times and things."""
        judge, read, passed = Judge(self.subject, wording, READ_ALONE), list[Spot](), list[tuple[float, Backed]]()
        for spot in ranked:
            if len(read) < READ and sum(each.source == spot.source for each in read) < READ_OF_A_PAGE:
                read.append(spot)
        found = [(margin, spot, value) for spot in read for margin, value in self._candidates(wording, spot)]
        for margin, spot, value in sorted(found, key=lambda each: (not each[1].is_own, -each[0])):
            if all(each.clue.evidence.source != spot.source for _, each in passed):
                clue = self._clue(spot)
                backed = judge.value(value, clue) if value else judge.option(clue)
                passed += [(margin, backed)] if backed else []
        return [each for _, each in passed]

    def _candidates(self, wording: Wording, spot: Spot) -> Iterator[tuple[float, Typed | None]]:
        """With how sure the reader is. A yes, a no or a choice is not in the text, and is left to the judge."""
        column, language = wording.column, self.origins[spot.source].language
        if column.type in ("yes_no", "choice"):
            yield 0, None
            return
        reader = self.readers.span_reader() if language == wording.language == "en" else None
        if reader:
            lead_in = (
                f"The {spot.label} of {self.subject.name} is " if spot.label else f"{self.subject.name}: " * spot.is_own
            )
            span = reader.read(wording.question, lead_in, spot.text)
            found = (
                [(span.margin, whole_words(spot.text, span.start, span.end))]
                if span and span.margin >= LEAST_MARGIN
                else []
            )
        else:
            wants_a_figure = column.type != "text" or wants_a_year(column)
            pieces = [x.shown for x in quantities(spot.text, language)] if wants_a_figure else names(spot.text)
            found = [(0.0, each) for each in ([spot.text] if spot.label else pieces) if each in spot.text][
                :MOST_GUESSES
            ]
        yield from ((margin, x) for margin, written in found if (x := typed(column, written, language, spot.unit)))

    def _clue(self, spot: Spot) -> Clue:
        return spot.clue(self.origins[spot.source])

    @cached_property
    def _terms(self) -> dict[Spot, set[str]]:
        return {spot: set(index_terms(f"{spot.label} {spot.text}")) for spot in self._spots}

    @cached_property
    def _openings(self) -> list[Spot]:
        """A text says first what a thing is, in words that no column has."""
        return list({x.source: x for x in reversed(self._spots) if x.is_own and not x.label}.values())[::-1]

"""BM25 over every sentence of a set of pages, each read together with its heading and its section."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ledger.records.snapshots import Snapshot
from worker.pipeline.select.chunking import Chunks, chunks_of, widen

Scores = NDArray[np.float64]
K1, B = 0.4, 0.4
IN_HEADING, IN_NEIGHBOUR, IN_SECTION = 0.8, 0.12, 0.12
"""What a term counts for near a sentence, against 1 in the sentence itself."""
SHORT_HEADING, IN_TITLE = 6, 0.2
"""A heading of up to so many words names what its sentences speak of. A longer one, like a paper's, counts less."""
IN_SECTION_BY_WORDS, DWELLING = 0.2, 0.4
"""Outside English no embedding tells what a section is about, so its other words count for more. So does a term that
sections repeat, as they do their subject, over one that is as rare but said in passing."""
USUAL_LENGTH = 16
KINDRED = 0.5
"""What a word counts for that holds the term, or that the term holds: a compound, or a form that the stemmer missed."""
FULL_QUESTION = 8
"""Terms beyond which no one sentence is expected to hold them all."""


@dataclass(frozen=True)
class Occurrences:
    in_sentence: Scores
    in_heading: Scores
    in_section: Scores
    weight: float
    match: Scores


class SentenceIndex:
    """Sentences are numbered through all the pages."""

    def __init__(self, pages: Mapping[int, Snapshot], language: str) -> None:
        self.pages, self.language = pages, language
        self._chunks = {source: chunks_of(page, language) for source, page in pages.items()}
        self.places = [(source, n) for source, chunks in self._chunks.items() for n in range(len(chunks.sentences))]
        sections: list[int] = []
        self.headings: list[str] = []
        for chunks in self._chunks.values():
            sections += [len(self.headings) + sentence.section for sentence in chunks.sentences]
            self.headings += chunks.headings
        self.section = np.array(sections, dtype=np.intp)
        self.opens_section = np.diff(self.section, prepend=-1) > 0
        lengths = np.array([s.length for chunks in self._chunks.values() for s in chunks.sentences], dtype=float)
        # Being short earns nothing: a fragment would outrank the sentences that say something.
        self._damping = K1 * (1 - B + B * np.maximum(1.0, lengths / USUAL_LENGTH))
        self.short_heading = np.array([len(heading.split()) <= SHORT_HEADING for heading in self.headings], dtype=bool)
        self._vocabulary = "\n".join({term: 0 for chunks in self._chunks.values() for term in chunks.in_sentences})
        self._occurrences: dict[str, Occurrences] = {}

    def __len__(self) -> int:
        return len(self.places)

    def span(self, number: int) -> tuple[int, int, int]:
        source, local = self.places[number]
        sentence = self._chunks[source].sentences[local]
        return source, sentence.start, sentence.end

    def widened(self, number: int) -> tuple[int, int, int]:
        source, local = self.places[number]
        return source, *widen(self.pages[source].text, self._chunks[source].sentences, local)

    def text(self, number: int) -> str:
        source, start, end = self.span(number)
        return self.pages[source].text[start:end]

    def heading(self, number: int) -> str:
        return self.headings[int(self.section[number])]

    def topic(self, number: int) -> tuple[int, int]:
        """The same for sentences on one matter: a section, or a paragraph where no heading but the title is above."""
        source, start, _ = self.span(number)
        page = self.pages[source]
        paragraph = page.text.rfind("\n\n", 0, start) if self.heading(number) == page.title else 0
        return int(self.section[number]), paragraph

    def apart_from(self, source: int, offset: int) -> NDArray[np.bool_]:
        """Which sentences lie outside the section at this place."""
        if source not in self._chunks or not self._chunks[source].sentences:
            return np.ones(len(self), dtype=bool)
        local = bisect_left(self._chunks[source].sentences, offset, key=lambda sentence: sentence.start)
        outside: NDArray[np.bool_] = self.section != self.section[self.places.index((source, local))]
        return outside

    def match(self, wanted: Iterable[str]) -> Scores:
        """For each sentence, BM25 as a share of what a sentence holding every term would get."""
        found = [self.of(term) for term in dict.fromkeys(wanted)]
        if not found:
            return np.zeros(len(self))
        full = sum(term.weight for term in found) * min(1.0, math.sqrt(FULL_QUESTION / len(found)))
        shares: Scores = np.minimum(1.0, np.sum([term.weight * term.match for term in found], axis=0) / full)
        return shares

    def weight(self, wanted: Iterable[str]) -> float:
        return sum(self.of(term).weight for term in dict.fromkeys(wanted))

    def holds(self, number: int, term: str) -> bool:
        found = self.of(term)
        return bool(found.in_sentence[number] or found.in_heading[number])

    def of(self, term: str) -> Occurrences:
        if term not in self._occurrences:
            self._occurrences[term] = self._find(term)
        return self._occurrences[term]

    def _find(self, term: str) -> Occurrences:
        own, headed, above = np.zeros(len(self)), np.zeros(len(self.headings)), np.zeros(len(self.headings))
        forms = {**dict.fromkeys(self._kindred(term), KINDRED), term: 1.0}
        sentences = sections = 0
        for chunks in self._chunks.values():
            _count(chunks, forms, own[sentences:], headed[sections:], above[sections:])
            sentences, sections = sentences + len(chunks.sentences), sections + len(chunks.headings)
        spread = np.minimum(1, np.bincount(self.section, own, len(self.headings)) + headed)
        weight = math.log(1 + (len(spread) + 1) / (spread.sum() + 1))
        english = self.language == "en"
        if not english and own.any():
            weight *= min(4.0, max(1.0, own.sum() / spread.sum())) ** DWELLING
        present = np.minimum(1, own)
        beside = np.zeros(len(self))
        beside[1:] = present[:-1] * ~self.opens_section[1:]
        in_section = np.maximum(spread, above)[self.section]
        count = (
            own
            + (np.where(self.short_heading, IN_HEADING, IN_TITLE) * headed)[self.section]
            + IN_NEIGHBOUR * beside
            + (IN_SECTION if english else IN_SECTION_BY_WORDS) * in_section
        )
        match = np.minimum(1.1, count * (1 + K1) / (count + self._damping))
        return Occurrences(own, headed[self.section], in_section, weight, match)

    def _kindred(self, term: str) -> list[str]:
        if len(term) < 5 or not term.isalpha():
            return []
        root, vocabulary = term[: max(5, len(term) - 2)], self._vocabulary
        forms, at = [term[:size] for size in range(5, len(term))], vocabulary.find(root)
        if self.language in ("de", "nl", "sv"):
            forms += [term[start:] for start in range(3, len(term) - 3)]
        while at >= 0 and len(forms) < 60:
            end = vocabulary.find("\n", at) % (len(vocabulary) + 1)
            forms.append(vocabulary[vocabulary.rfind("\n", 0, at) + 1 : end])
            at = vocabulary.find(root, end)
        return forms


def _count(chunks: Chunks, forms: Mapping[str, float], own: Scores, headed: Scores, above: Scores) -> None:
    for form, worth in forms.items():
        for number in chunks.in_sentences.get(form, ()):
            own[number] += worth
        for number in chunks.in_headings.get(form, ()):
            headed[number] = max(headed[number], worth)
        for number in chunks.above.get(form, ()):
            above[number] = max(above[number], worth)

"""How well sentences answer a brief: BM25 over all of them, then embeddings over the best."""

from dataclasses import dataclass

import numpy as np

from ledger.records.briefs import Brief, Lead
from worker.language.keywords import content_words, shortened
from worker.language.questions import questions
from worker.language.terms import terms
from worker.models.embeddings import Embedder
from worker.pipeline.select.chunking import is_statement
from worker.pipeline.select.cues import DIFFERENCE, SIGNPOST, informativeness, is_pointer
from worker.pipeline.select.figures import gives, has_figure, wanted_figures
from worker.pipeline.select.index import Scores, SentenceIndex
from worker.pipeline.select.leads import mentions, named_sections

MEANING = 0.5
"""The embeddings' share of a score; BM25 has the rest."""
SPECIFIC = 0.65
"""A specific question's share of a score; the run's question has the rest."""
ASIDE = 0.75
"""What is left of the score of a sentence that answers the question but says nothing of the dimension."""
TITLE = 0.5
"""How far a sentence's similarity moves up towards that of a long heading above it."""
OWN_WORDS, NEARER = 0.4, 0.03
"""A sentence belongs to a dimension by holding its own words, or by being nearer to it than to the question."""
LEAST_SIMILARITY = 0.25
ASKED_FIGURE = 1.25
"""The gain for giving the kind of figure that is asked for: "How far?" shares no word with "165 km"."""
NAMED, OPENING = 0.3, 0.5
"""The gain for a section headed by a name in the question, and the further share of it for its opening sentence."""
HOP_BASE, HOP_GAIN, HOP_OPEN = 0.72, 0.75, 0.08
"""Shares of a lead's promise: for being about its name, for answering the rest, and for opening its section."""


@dataclass
class Rating:
    score: float
    via: Lead | None = None
    aside: bool = False
    incomplete: bool = False
    """A signpost or a fragment, which good neighbours make no better."""


def _relative(scores: Scores) -> Scores:
    """As shares of the best, unless even that is weak."""
    return scores / max(0.5, float(scores.max()))


class Rater:
    def __init__(self, brief: Brief, index: SentenceIndex, embedder: Embedder | None) -> None:
        self.brief, self.index, self.embedder = brief, index, embedder
        self.question = shortened(brief.question, brief.language, 16)
        # "Difference" names the kind of answer that is wanted, not its subject.
        self.asked = content_words(DIFFERENCE.sub("", self.question), brief.language)
        self._comparing = bool(DIFFERENCE.search(self.question))
        whole = self._terms(" ".join(self.asked))
        self._whole = index.match(whole)
        if brief.keywords:
            self._whole = np.maximum(self._whole, index.match(whole + self._terms(" ".join(brief.keywords))))
        self._whole += (
            NAMED * named_sections(index, self.question) * (1 + OPENING * index.opens_section) * (1 - self._whole)
        )
        asks = brief.specific_questions or questions(self.question, brief.language)
        self._figures = tuple(kind for ask in asks for kind in wanted_figures(ask))
        self._parts: list[tuple[str, Scores, Scores]] = []
        for specific in brief.specific_questions[:6]:
            text = shortened(specific, brief.language, 16)
            held = self._terms(" ".join(content_words(text, brief.language)))
            if held and held != whole:
                own = [term for term in held if term not in whole] or self._terms(brief.dimension)
                self._parts.append((text, index.match(held), _relative(index.match(own))))

    def rate(self, most: int) -> dict[int, Rating]:
        """Ratings for the sentences that BM25 puts first, and for the best with figures if those are wanted."""
        words = self._whole
        if self._parts:
            best_part = np.max([match * (ASIDE + (1 - ASIDE) * own) for _, match, own in self._parts], axis=0)
            words = np.maximum(ASIDE * words, SPECIFIC * best_part + (1 - SPECIFIC) * words)
        chosen = self._best(words, most)
        if self.brief.statistics:
            chosen += self._best(words, min(80, 3 * self.brief.statistics), figures=True)
        ratings = {number: rating for number in chosen if (rating := self._rate(number))}
        for number, rating in ratings.items():
            telling = self._informativeness(number)
            gain = ASKED_FIGURE if gives(self.index.text(number), self._figures) else 1
            rating.score, rating.incomplete = min(1.0, rating.score * telling * gain), telling == SIGNPOST
        return ratings

    def follow(self, lead: Lead, most: int) -> dict[int, Rating]:
        """Ratings for sentences about a lead's name, by how much of the rest of the question they answer."""
        name = self._terms(lead.name)
        if not name:
            return {}
        link = mentions(self.index, name) * self.index.apart_from(*lead.origin)
        rest = self.index.match(self._terms(" ".join(lead.unanswered)))
        opening = HOP_OPEN * self.index.opens_section * (link == 1)
        ratings = {}
        for number in self._best(link * (HOP_BASE + HOP_GAIN * rest + opening), most):
            fit = self._mixed(rest[number], " ".join([lead.name, *lead.unanswered]), number)
            share = float(link[number] * (HOP_BASE + HOP_GAIN * fit + opening[number]))
            telling = min(1.0, self._informativeness(number))
            ratings[number] = Rating(min(lead.strength, lead.promise * share) * telling, lead)
        return ratings

    def _informativeness(self, number: int) -> float:
        source, _, end = self.index.widened(number)
        last = self.index.pages[source].text[end - 1]
        return informativeness(self.index.text(number), last, comparing=self._comparing)

    def _rate(self, number: int) -> Rating | None:
        closeness = self._similarity(self.question, number)
        if (
            self.embedder
            and max([closeness, *(self._similarity(p[0], number) for p in self._parts)]) < LEAST_SIMILARITY
        ):
            return None
        whole = self._mixed(self._whole[number], self.question, number)
        if not self._parts:
            return Rating(whole)
        on_dimension = [
            (SPECIFIC * self._mixed(match[number], text, number) + (1 - SPECIFIC) * whole)
            * (ASIDE + (1 - ASIDE) * own[number])
            for text, match, own in self._parts
            if own[number] > OWN_WORDS or self._similarity(text, number) > closeness + NEARER
        ]
        if on_dimension:
            return Rating(max(on_dimension))
        return Rating(ASIDE * whole, aside=True) if self.brief.first else None

    def _mixed(self, words: float, text: str, number: int) -> float:
        if not self.embedder:
            return float(words)
        return float((1 - MEANING) * words + MEANING * max(0.0, self._similarity(text, number)))

    def _similarity(self, text: str, number: int) -> float:
        if not self.embedder:
            return 0
        heading, sentence = self.index.heading(number), self.index.text(number)
        if self.index.short_heading[self.index.section[number]]:
            return self.embedder.similarity(text, f"{heading[:120]}: {sentence}")
        # Read together with a long title, every sentence below it would look the same.
        own, title = self.embedder.similarity(text, sentence), self.embedder.similarity(text, heading)
        return own + TITLE * max(0.0, title - own)

    def _best(self, scores: Scores, most: int, *, figures: bool = False) -> list[int]:
        best: list[int] = []
        for number in map(int, np.argsort(-scores, kind="stable")):
            if len(best) == most or scores[number] <= 0:
                break
            text = self.index.text(number)
            if is_statement(text) and not is_pointer(text) and (not figures or has_figure(text)):
                best.append(number)
        return best

    def _terms(self, text: str) -> list[str]:
        return terms(text, self.brief.language)

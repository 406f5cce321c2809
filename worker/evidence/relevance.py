"""How well sentences answer a brief: BM25 over all of them, then embeddings over the best."""

from dataclasses import dataclass

import numpy as np

from ledger.records.briefs import Brief, Lead
from worker.evidence.chunking import is_statement
from worker.evidence.embeddings import Embedder
from worker.evidence.figures import has_figure
from worker.evidence.index import Index, Scores
from worker.evidence.leads import mentions
from worker.text.keywords import content_words, shortened
from worker.text.terms import terms

MEANING = 0.5
"""The embeddings' share of a score; BM25 has the rest."""
SPECIFIC = 0.65
"""A specific question's share of a score; the run's question has the rest."""
ASIDE = 0.75
"""What is left of the score of a sentence that answers the question but says nothing of the dimension."""
LEAST_SIMILARITY = 0.25
HOP_BASE, HOP_GAIN, HOP_OPEN = 0.6, 0.75, 0.08


@dataclass
class Rating:
    score: float
    via: Lead | None = None
    aside: bool = False


class Judge:
    def __init__(self, brief: Brief, index: Index, embedder: Embedder | None) -> None:
        self.brief, self.index, self.embedder = brief, index, embedder
        self.question = shortened(brief.question, brief.language, 16)
        self.asked = content_words(self.question, brief.language)
        whole = self._terms(" ".join(self.asked))
        self._whole = index.match(whole)
        if brief.keywords:
            self._whole = np.maximum(self._whole, index.match(whole + self._terms(" ".join(brief.keywords))))
        self._parts: list[tuple[str, Scores, Scores]] = []
        for specific in brief.specific_questions[:6]:
            text = shortened(specific, brief.language, 16)
            held = self._terms(" ".join(content_words(text, brief.language)))
            if held and held != whole:
                own = [term for term in held if term not in whole] or self._terms(brief.dimension)
                self._parts.append((text, index.match(held), index.match(own)))

    def rate(self, most: int) -> dict[int, Rating]:
        """Ratings for the sentences that BM25 puts first, and for the best with figures if those are wanted."""
        words = self._whole
        if self._parts:
            best_part = np.max([match for _, match, _ in self._parts], axis=0)
            words = np.maximum(ASIDE * words, SPECIFIC * best_part + (1 - SPECIFIC) * words)
        chosen = self._best(words, most)
        if self.brief.statistics:
            chosen += self._best(words, min(80, 3 * self.brief.statistics), figures=True)
        return {number: rating for number in chosen if (rating := self._rate(number))}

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
            fit = self._mixed(rest[number], " ".join([lead.name, *lead.unanswered]), number, HOP_MEANING)
            share = (
                link[number]
                * (HOP_BASE + HOP_GAIN * fit + opening[number])
                * (lead.promise / lead.strength) ** HOP_RARE
            )
            ratings[number] = Rating(lead.strength * min(HOP_CAP, float(share)), lead)
        return ratings

    def _rate(self, number: int) -> Rating | None:
        closeness = self._similarity(self.question, number)
        if (
            self.embedder
            and max([closeness, *(self._similarity(p[0], number) for p in self._parts)]) < LEAST_SIMILARITY
        ):
            return None
        whole = self._mixed(self._whole[number], self.question, number, MEANING)
        if not self._parts:
            return Rating(whole)
        on_dimension = [
            SPECIFIC * self._mixed(match[number], text, number, MEANING) + (1 - SPECIFIC) * whole
            for text, match, own in self._parts
            if own[number] > 0.15 or self._similarity(text, number) > closeness + 0.02
        ]
        if on_dimension:
            return Rating(max(*on_dimension, ASIDE * whole))
        return Rating(ASIDE * whole, aside=True) if self.brief.first else None

    def _mixed(self, words: float, text: str, number: int, meaning: float) -> float:
        if not self.embedder:
            return float(words)
        return float((1 - meaning) * words + meaning * max(0.0, self._similarity(text, number)))

    def _similarity(self, text: str, number: int) -> float:
        if not self.embedder:
            return 0
        return self.embedder.similarity(text, f"{self.index.heading(number)[:120]}: {self.index.text(number)}")

    def _best(self, scores: Scores, most: int, *, figures: bool = False) -> list[int]:
        best: list[int] = []
        for number in map(int, np.argsort(-scores, kind="stable")):
            if len(best) == most or scores[number] <= 0:
                break
            text = self.index.text(number)
            if is_statement(text) and (not figures or has_figure(text)):
                best.append(number)
        return best

    def _terms(self, text: str) -> list[str]:
        return terms(text, self.brief.language)


HOP_MEANING, HOP_RARE, HOP_CAP = 0.5, 1.0, 1.0

"""Choose a dimension's passages: rate sentences, follow their leads, and widen the best into quotes."""

from collections.abc import Mapping

from ledger.records.briefs import Lead, Passage
from worker.language.keywords import is_question
from worker.pipeline.select.briefing import distinct
from worker.pipeline.select.chunking import LONGEST_QUOTE
from worker.pipeline.select.figures import has_figure
from worker.pipeline.select.index import SentenceIndex
from worker.pipeline.select.leads import holds_rare_name, leads_from
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.relevance import Rater, Rating

KEPT = 24
EMBEDDED = {"quick": 18, "comprehensive": 48, "deep": 64}
FOLLOWED = {"quick": 2, "comprehensive": 8, "deep": 8}
"""Leads followed within the pages at hand, before any search for them."""
CLUES = 4
"""The best sentences, whose names are leads."""
ON_TOPIC, ON_TOPIC_BY_WORDS = 0.36, 0.25
"""Unless some sentence scores this much, the pages are about something else."""
NEAR_BEST = 0.5
"""The share of the best score that a passage must reach."""
SECTION_PULL = 0.4
"""How far a score moves towards the best of its section: what stands beside an answer often completes it."""
PER_LEAD = 6
MOST_ASIDES = 4
Span = tuple[int, int, int]
"""A source, a start and an end."""


class Selection:
    def __init__(self, rater: Rater, origins: Mapping[int, Origin], *, lenient: bool) -> None:
        self.index, self.origins, self._rater = rater.index, origins, rater
        self._ratings = rater.rate(EMBEDDED[rater.brief.scope])
        if lenient and not self._ratings:
            self._ratings = {number: Rating(0.01) for number in range(min(5, len(self.index)))}
        self.is_on_topic = bool(lenient or rater.brief.best_so_far or _on_topic(rater, self._ratings))

    def best(self, most: int) -> list[int]:
        return _ranked(self._ratings)[:most]

    def passages(self) -> list[Passage]:
        rater, ratings = self._rater, self._ratings
        best = max([rater.brief.best_so_far, *(rating.score for rating in ratings.values())])
        _pull_sections_together(self.index, ratings)
        _follow_leads(rater, ratings)
        ranked = [number for number in _ranked(ratings) if ratings[number].score >= NEAR_BEST * best]
        return _passages(rater, self.origins, {number: ratings[number] for number in ranked})


def _on_topic(rater: Rater, ratings: Mapping[int, Rating]) -> bool:
    """By words alone a reworded answer scores little, so there a rare name from the question vouches for it."""
    if not ratings:
        return False
    best = _ranked(ratings)[0]
    if rater.embedder:
        return ratings[best].score >= ON_TOPIC
    return ratings[best].score >= ON_TOPIC_BY_WORDS or holds_rare_name(rater.index, best, rater.question)


def _ranked(ratings: Mapping[int, Rating]) -> list[int]:
    return sorted(ratings, key=lambda number: (-ratings[number].score, number))


def _pull_sections_together(index: SentenceIndex, ratings: dict[int, Rating]) -> None:
    best: dict[tuple[int, int], float] = {}
    for number in _ranked(ratings):
        rating = ratings[number]
        if not rating.incomplete:
            rating.score += SECTION_PULL * (best.setdefault(index.topic(number), rating.score) - rating.score)


def _follow_leads(rater: Rater, ratings: dict[int, Rating]) -> None:
    brief = rater.brief

    def follow(lead: Lead, most: int) -> None:
        for number, rating in rater.follow(lead, most).items():
            if number not in ratings or rating.score > ratings[number].score:
                ratings[number] = rating

    for lead in brief.leads:
        follow(lead, PER_LEAD)

    fresh = distinct([lead for number in _ranked(ratings)[:CLUES] for lead in _leads(rater, number, ratings[number])])
    for lead in fresh[: FOLLOWED[brief.scope]]:
        follow(lead, 2 if brief.scope == "quick" else 3)


def _leads(rater: Rater, number: int, rating: Rating) -> list[Lead]:
    if not is_question(rater.brief.question):
        return []
    return leads_from(rater.index, number, rater.asked, rating.score, rating.via)


def _overlap(span: Span, other: Span) -> bool:
    return span[0] == other[0] and span[1] < other[2] and other[1] < span[2]


def _passages(rater: Rater, origins: Mapping[int, Origin], ratings: Mapping[int, Rating]) -> list[Passage]:
    """No two overlap. An earlier cycle's quote comes again only if a lead has shown it to matter more."""
    index, brief = rater.index, rater.brief
    earlier = {(source, start, end): relevance for source, start, end, relevance in brief.quoted}
    chosen: dict[Span, Passage] = {}
    plain, figures, asides = KEPT, 2 * brief.statistics, MOST_ASIDES
    for number, rating in ratings.items():
        own, span = index.span(number), index.widened(number)
        leads = _leads(rater, number, rating) if len(chosen) < 2 * CLUES else []
        if holder := next((passage for other, passage in chosen.items() if _overlap(own, other)), None):
            holder.leads += leads
            continue
        if before := next((other for other in earlier if _overlap(own, other)), None):
            if not (rating.via and rating.score > earlier[before] + 0.02):
                continue
            span = before
        elif any(_overlap(span, other) for other in [*chosen, *earlier]):
            # What it leans on is quoted already, so it goes on the end of that quote if it can.
            span = own
            before = next((other for other in chosen if other[0] == own[0] and 0 <= own[1] - other[2] <= 2), None)
            if (
                before
                and before not in earlier
                and chosen[before].form == "prose"
                and own[2] - before[1] <= LONGEST_QUOTE
            ):
                joined, span = chosen.pop(before), (*before[:2], own[2])
                chosen[span] = origins[span[0]].passage(*span, score=joined.score, leads=joined.leads + leads)
                continue
        if figures and has_figure(index.text(number)):
            figures -= 1
        elif plain and (asides or not rating.aside):
            plain, asides = plain - 1, asides - rating.aside
        else:
            continue
        form = "table" if index.pages[span[0]].table_at(own[1]) else "prose"
        span = own if form == "table" else span
        chosen[span] = origins[span[0]].passage(*span, score=round(rating.score, 4), leads=leads, form=form)
    return sorted(chosen.values(), key=lambda passage: -passage.score)

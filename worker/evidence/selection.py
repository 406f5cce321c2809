"""Choose a dimension's passages: rate sentences, follow their leads, and widen the best into quotes."""

from collections.abc import Mapping

from ledger.records.briefs import Brief, Lead, Passage
from ledger.records.snapshots import Snapshot
from worker.evidence.chunking import LONGEST_QUOTE
from worker.evidence.embeddings import Embedder
from worker.evidence.figures import has_figure
from worker.evidence.index import Index
from worker.evidence.briefing import distinct
from worker.evidence.leads import leads_from
from worker.evidence.relevance import Judge, Rating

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
SECTION_PULL = 0.25
"""How far a score moves towards the best of its section: what stands beside an answer often completes it."""
PER_LEAD = 6


def select(brief: Brief, pages: Mapping[int, Snapshot], embedder: Embedder | None, lenient: bool) -> list[Passage]:
    index = Index(pages, brief.language)
    if not len(index):
        return []
    judge = Judge(brief, index, embedder)
    ratings = judge.rate(EMBEDDED[brief.scope])
    if lenient and not ratings:
        ratings = {number: Rating(0.01) for number in range(min(5, len(index)))}
    best = max([brief.best_so_far, *(rating.score for rating in ratings.values())])
    if not (lenient or brief.best_so_far) and best < (ON_TOPIC if embedder else ON_TOPIC_BY_WORDS):
        return []
    _pull_sections_together(index, ratings)
    _follow_leads(judge, ratings)
    ranked = [number for number in _ranked(ratings) if ratings[number].score >= NEAR_BEST * best]
    return _passages(judge, {number: ratings[number] for number in ranked})


def _ranked(ratings: Mapping[int, Rating]) -> list[int]:
    return sorted(ratings, key=lambda number: (-ratings[number].score, number))


def _pull_sections_together(index: Index, ratings: dict[int, Rating]) -> None:
    best: dict[int, float] = {}
    for number in _ranked(ratings):
        rating = ratings[number]
        rating.score += SECTION_PULL * (best.setdefault(int(index.section[number]), rating.score) - rating.score)


def _follow_leads(judge: Judge, ratings: dict[int, Rating]) -> None:
    index, brief = judge.index, judge.brief

    def follow(lead: Lead, most: int) -> None:
        for number, rating in judge.follow(lead, most).items():
            if number not in ratings or rating.score > ratings[number].score:
                ratings[number] = rating

    for lead in brief.leads:
        follow(lead, PER_LEAD)

    fresh = distinct([lead for number in _ranked(ratings)[:CLUES] for lead in _leads(judge, number, ratings[number])])
    for lead in fresh[: FOLLOWED[brief.scope]]:
        follow(lead, 2 if brief.scope == "quick" else 3)


def _leads(judge: Judge, number: int, rating: Rating) -> list[Lead]:
    return leads_from(judge.index, number, judge.asked, rating.score, rating.via)


def _within(span: tuple[int, int, int], others: list[tuple[int, int, int]]) -> bool:
    return any(span[0] == source and span[1] < end and start < span[2] for source, start, end in others)


def _passages(judge: Judge, ratings: Mapping[int, Rating]) -> list[Passage]:
    """No two overlap, and none repeats what an earlier cycle quoted."""
    index, brief = judge.index, judge.brief
    passages: list[Passage] = []
    taken = list(brief.quoted)
    plain, figures, asides = KEPT, 2 * brief.statistics, 4
    for number, rating in ratings.items():
        if _within(index.span(number), taken):
            continue
        if figures and has_figure(index.text(number)):
            figures -= 1
        elif plain and (asides or not rating.aside):
            plain, asides = plain - 1, asides - rating.aside
        else:
            continue
        source, start, end = index.widened(number)
        page = index.pages[source]
        leads = _leads(judge, number, rating) if len(passages) < 2 * CLUES else []
        if _within((source, start, end), taken):
            # What it leans on is quoted already, so it goes on the end of that quote if it can.
            _, start, end = index.span(number)
            before = next((p for p in passages if p.source == source and 0 <= start - p.end <= 2), None)
            if before and end - before.start <= LONGEST_QUOTE and rating.score >= JOIN * before.score:
                before.end, before.text = end, page.text[before.start : end]
                before.leads += leads
                taken.append((source, start, end))
                continue
        taken.append((source, start, end))
        passages.append(
            Passage(
                source=source,
                snapshot=page.sha256,
                start=start,
                end=end,
                text=page.text[start:end],
                heading=page.heading_at(start),
                page=page.page_at(start),
                score=round(rating.score, 4),
                leads=leads,
            )
        )
    return passages


JOIN = 0.0

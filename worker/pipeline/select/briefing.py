"""What a dimension's researcher is handed in each cycle."""

from collections.abc import Sequence

from ledger.records.analysis import Statistic
from ledger.records.briefs import Brief, Lead, Outline, Query
from ledger.records.findings import Finding
from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.language.asking import Ask, asks_in, shape_of
from worker.language.keywords import is_question


def briefings(
    plan: Plan, outline: Outline, cycle: int = 1, checked: Sequence[Finding] = (), statistics: Sequence[Statistic] = ()
) -> list[Brief]:
    """The planned briefs, with what this cycle is after and what earlier ones have taken."""
    # What the model picked is rated on another scale, and leaves the local engine's choice as it would be.
    checked = [finding for finding in checked if not finding.picked_for]
    shared = {
        "scope": plan.scope,
        "keywords": plan.keywords,
        "statistics": statistics_missing(plan, statistics),
        "quoted": sorted({(e.source, e.start, e.end, f.relevance) for f in checked for e in f.evidence}),
    }

    def own(dimension: str) -> dict[str, object]:
        return {
            "first": dimension == outline.briefs[0].dimension,
            "leads": [q.lead for q in outline.queries if q.lead and (q.dimension, q.cycle) == (dimension, cycle)],
            "best_so_far": max((f.relevance for f in checked if f.passed and f.dimension == dimension), default=0),
        }

    return [brief.model_copy(update={**shared, **own(brief.dimension)}) for brief in outline.briefs]


def asks_of(plan: Plan, language: str) -> list[Ask]:
    """The parts that a report gives a verdict on: the plan's dimensions, or else those of its question."""
    if not plan.dimensions:
        return asks_in(plan.question, language)
    asked = [(each.dimension, text) for each in plan.dimensions for text in each.specific_questions or [each.dimension]]
    return [
        Ask(part, text, text, shape_of(text, language) if is_question(text) else "topic", dimension=name)
        for part, (name, text) in enumerate(asked)
    ]


def asks_for(brief: Brief, plan: Plan, outline: Outline) -> list[Ask]:
    """Those that are its own. One that is no dimension's own may be answered by any dimension's pages."""

    def owns(each: Brief, ask: Ask) -> bool:
        if ask.dimension:
            return ask.dimension == each.dimension
        own = [each.dimension, *each.specific_questions]
        return ask.subject.casefold() == each.dimension.casefold() or any(
            ask.question.casefold() in x.casefold() for x in own
        )

    asks = asks_of(plan, outline.language)
    is_general = brief.dimension not in outline.framing.parts or brief.dimension == outline.briefs[0].dimension
    return [x for x in asks if owns(brief, x) or (is_general and not any(owns(each, x) for each in outline.briefs))]


def parts_of(plan: Plan, outline: Outline) -> list[str]:
    """Those on which the language model gives its verdicts."""
    return outline.framing.parts or list({ask.part: ask.question for ask in asks_of(plan, outline.language)}.values())


def sources_for(brief: Brief, cycle: int, queries: Sequence[Query], sources: Sequence[Source]) -> list[Source]:
    """This cycle's new pages, and the earlier ones that its queries found again: they may hold more than was taken."""
    asked = {q.id for q in queries if (q.dimension, q.cycle) == (brief.dimension, cycle)}
    return [
        source
        for source in sources
        if source.snapshot
        and source.state == "read"
        and brief.dimension in source.chosen_for
        and (source.chosen_for[brief.dimension] == cycle or not asked.isdisjoint(source.ranks))
    ]


def statistics_missing(plan: Plan, statistics: Sequence[Statistic]) -> int:
    verified = sum(statistic.verdict == "verified" for statistic in statistics)
    return max(0, (plan.min_statistics or 0) - verified)


def distinct(leads: list[Lead]) -> list[Lead]:
    """The most promising first, each name once."""
    best: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: -lead.promise):
        best.setdefault(lead.name.lower(), lead)
    return list(best.values())

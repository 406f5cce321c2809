"""Choose which candidates each dimension reads. Relevance leads, and the plan's strategy tilts it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ledger.records.analysis import Statistic
from ledger.records.briefs import Brief, Outline
from ledger.records.findings import Finding
from ledger.records.sources import Source
from queue_specs.plan import Plan, SourceType
from worker.pipeline.select.briefing import statistics_missing

FUSION = 5
TOP_HITS = 3
"""How many of its own best hits a later cycle's query is sure of, if there is room."""
EARLIER = 0.3
"""The weight of an earlier cycle's queries, when their unread hits are drawn on."""
FEW_FINDINGS = 3
DEEP_PAPERS = 2
TILT = {"quick": 1.5, "comprehensive": 0.6, "deep": 1.0}
STATISTICS_TILT = 2.0
WANTED_TYPE, RETRACTED, SAME_SITE = 1.6, 0.2, 0.85


def relevance(rank: int) -> float:
    return 1 / (FUSION + rank)


def best_hits(sources: Sequence[Source]) -> set[int]:
    """The ids of those that no run should go on without: each query's first hit, and the best over all queries."""
    by_agreement = sorted(sources, key=lambda source: -sum(map(relevance, source.ranks.values())))
    return {source.id for place, source in enumerate(by_agreement) if place < TOP_HITS or 1 in source.ranks.values()}


def wanted_types(plan: Plan) -> dict[SourceType, int]:
    """How many sources of each type the run should read at least."""
    return dict.fromkeys(plan.required_source_types, 1) | ({"paper": DEEP_PAPERS} if plan.scope == "deep" else {})


def preference(plan: Plan, source: Source) -> float:
    """A factor on relevance: 1 for an unknown web page."""
    tilt = STATISTICS_TILT if plan.min_statistics else TILT[plan.scope]
    factor = 1 + tilt * (source.reliability - 0.5)
    if source.retracted:
        return RETRACTED
    return max(factor, RETRACTED) * (WANTED_TYPE if source.type in wanted_types(plan) else 1)


def choose(
    sources: Sequence[Source],
    plan: Plan,
    outline: Outline,
    cycle: int = 1,
    checked: Sequence[Finding] = (),
    statistics: Sequence[Statistic] = (),
) -> None:
    """Fill what is free of each dimension's share of this cycle. Calling it again replaces the pages that failed."""
    usable = [source for source in sources if source.state != "failed"]
    liking = {source.id: preference(plan, source) for source in usable}
    nothing_new = all(query.cycle != cycle for query in outline.queries)
    for brief in outline.briefs:
        for source in usable:
            if source.required and brief.dimension not in source.chosen_for:
                _take(source, brief, cycle)
        passed = sum(finding.passed and finding.dimension == brief.dimension for finding in checked)
        wanting = passed < FEW_FINDINGS or nothing_new or statistics_missing(plan, statistics) > 0
        own = [q for q in outline.queries if q.dimension == brief.dimension and (wanting or q.cycle == cycle)]
        weights = {query.id: 1 if query.cycle == cycle else EARLIER for query in own}
        _fill(plan, brief, cycle, usable, liking, weights)


def _fill(
    plan: Plan, brief: Brief, cycle: int, usable: list[Source], liking: dict[int, float], weights: dict[int, float]
) -> None:
    """`liking` is by source, `weights` by query."""
    taken = [s for s in usable if s.chosen_for.get(brief.dimension) == cycle and not s.required]
    scores = {
        source.id: liking[source.id] * sum(weights.get(query, 0) * relevance(r) for query, r in source.ranks.items())
        for source in usable
        if brief.dimension not in source.chosen_for
    }
    free = {source.id: source for source in usable if scores.get(source.id)}

    def take(source: Source | None) -> None:
        if source and source.id in free and len(taken) < brief.max_sources:
            taken.append(free.pop(source.id))
            _take(source, brief, cycle)

    def best(sources: Iterable[Source]) -> Source | None:
        """A site that has had two places gives way a little, since its pages do not confirm each other."""
        places = Counter(source.site for source in taken)
        return max(sources, key=lambda s: scores[s.id] * SAME_SITE ** max(0, places[s.site] - 1), default=None)

    for kind, count in wanted_types(plan).items():
        for _ in range(count - sum(source.type == kind and bool(source.chosen_for) for source in usable)):
            take(best(source for source in free.values() if source.type == kind and not source.retracted))
    # Fusion favours what many queries agree on, and would bury the one page that answers a pointed query.
    asked, pool = [query for query, weight in weights.items() if weight == 1], [*taken, *free.values()]
    own = [
        sorted((s for s in pool if query in s.ranks), key=lambda s: -relevance(s.ranks[query]) * liking[s.id])
        for query in asked
    ]
    for place in range(TOP_HITS if cycle > 1 else 1):
        for hits in own:
            take(hits[place] if place < len(hits) else None)
    while free and len(taken) < brief.max_sources:
        take(best(free.values()))


def _take(source: Source, brief: Brief, cycle: int) -> None:
    source.chosen_for[brief.dimension] = cycle
    source.state = "read" if source.snapshot else "chosen"

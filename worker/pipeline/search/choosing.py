"""Choose which candidates each dimension reads. Relevance leads, and the plan's strategy tilts it."""

from collections import Counter
from collections.abc import Iterable

from ledger.records.briefs import Brief
from ledger.records.dossier import Dossier
from ledger.records.sources import Source
from queue_specs.plan import Plan, SourceType
from worker.pipeline.select.briefing import statistics_missing

FUSION = 5
TOP_HITS = 3
"""How many of its own best hits a follow-up query is sure of, if there is room."""
EARLIER = 0.3
"""The weight of an earlier cycle's queries, when their unread hits are drawn on."""
FEW_FINDINGS = 3
DEEP_PAPERS = 2
TILT = {"quick": 1.5, "comprehensive": 0.6, "deep": 1.0}
STATISTICS_TILT = 2.0
WANTED_TYPE, RETRACTED, SAME_SITE = 1.6, 0.2, 0.85


def relevance(rank: int) -> float:
    return 1 / (FUSION + rank)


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


def choose(dossier: Dossier) -> None:
    """Fill what is free of each dimension's share of this cycle. Calling it again replaces the pages that failed."""
    usable = [source for source in dossier.sources if source.state != "failed"]
    liking = {source.id: preference(dossier.plan, source) for source in usable}
    for brief in dossier.briefs:
        for source in usable:
            if source.required and brief.dimension not in source.chosen_for:
                _take(dossier, brief, source)
        _fill(dossier, brief, usable, liking)


def _fill(dossier: Dossier, brief: Brief, usable: list[Source], liking: dict[int, float]) -> None:
    weights = _query_weights(dossier, brief)
    taken = [s for s in usable if s.chosen_for.get(brief.dimension) == dossier.cycle and not s.required]
    scores = {
        source.id: liking[source.id] * sum(weights.get(query, 0) * relevance(r) for query, r in source.ranks.items())
        for source in usable
        if brief.dimension not in source.chosen_for
    }
    free = {source.id: source for source in usable if scores.get(source.id)}

    def take(source: Source | None) -> None:
        if source and source.id in free and len(taken) < brief.max_sources:
            taken.append(free.pop(source.id))
            _take(dossier, brief, source)

    def best(sources: Iterable[Source]) -> Source | None:
        """A site that has had two places gives way a little, since its pages do not confirm each other."""
        places = Counter(source.site for source in taken)
        return max(sources, key=lambda s: scores[s.id] * SAME_SITE ** max(0, places[s.site] - 1), default=None)

    for kind, count in wanted_types(dossier.plan).items():
        for _ in range(count - sum(source.type == kind and bool(source.chosen_for) for source in usable)):
            take(best(source for source in free.values() if source.type == kind and not source.retracted))
    # Fusion favours what many queries agree on, and would bury the one page that answers a pointed query.
    asked, pool = [query for query, weight in weights.items() if weight == 1], [*taken, *free.values()]
    own = [
        sorted((s for s in pool if query in s.ranks), key=lambda s: -relevance(s.ranks[query]) * liking[s.id])
        for query in asked
    ]
    for place in range(TOP_HITS if dossier.cycle > 1 else 1):
        for hits in own:
            take(hits[place] if place < len(hits) else None)
    while free and len(taken) < brief.max_sources:
        take(best(free.values()))


def _query_weights(dossier: Dossier, brief: Brief) -> dict[int, float]:
    own = [query for query in dossier.queries if query.dimension == brief.dimension]
    passed = sum(finding.passed and finding.dimension == brief.dimension for finding in dossier.checked)
    nothing_new = all(query.cycle != dossier.cycle for query in dossier.queries)
    wanting = passed < FEW_FINDINGS or nothing_new or statistics_missing(dossier) > 0
    return {q.id: 1 if q.cycle == dossier.cycle else EARLIER for q in own if wanting or q.cycle == dossier.cycle}


def _take(dossier: Dossier, brief: Brief, source: Source) -> None:
    source.chosen_for[brief.dimension] = dossier.cycle
    source.state = "read" if source.snapshot else "chosen"

"""What a dimension's researcher is handed in each cycle."""

from ledger.records.briefs import Brief, Lead
from ledger.records.dossier import Dossier
from ledger.records.sources import Source


def briefing(dossier: Dossier, brief: Brief) -> Brief:
    """The planned brief, with what this cycle is after and what earlier ones have taken."""
    queries = [q for q in dossier.queries if (q.dimension, q.cycle) == (brief.dimension, dossier.cycle)]
    found = [f.relevance for f in dossier.checked if f.passed and f.dimension == brief.dimension]
    # A model's failed claim does not use up its quote.
    taken = [f for f in dossier.checked if f.passed or f.author == "source"]
    return brief.model_copy(
        update={
            "scope": dossier.plan.scope,
            "keywords": dossier.plan.keywords,
            "first": brief.dimension == dossier.briefs[0].dimension,
            "statistics": statistics_missing(dossier),
            "leads": [query.lead for query in queries if query.lead],
            "quoted": sorted({(e.source, e.start, e.end, f.relevance) for f in taken for e in f.evidence}),
            "best_so_far": max(found, default=0),
        }
    )


def sources_for(dossier: Dossier, brief: Brief) -> list[Source]:
    """This cycle's new pages, and the earlier ones that its queries found again: they may hold more than was taken."""
    asked = {q.id for q in dossier.queries if (q.dimension, q.cycle) == (brief.dimension, dossier.cycle)}
    return [
        source
        for source in dossier.sources
        if source.snapshot
        and source.state == "read"
        and brief.dimension in source.chosen_for
        and (source.chosen_for[brief.dimension] == dossier.cycle or not asked.isdisjoint(source.ranks))
    ]


def statistics_missing(dossier: Dossier) -> int:
    verified = sum(statistic.verdict == "verified" for statistic in dossier.analysis.statistics)
    return max(0, (dossier.plan.min_statistics or 0) - verified)


def distinct(leads: list[Lead]) -> list[Lead]:
    """The most promising first, each name once."""
    best: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: -lead.promise):
        best.setdefault(lead.name.lower(), lead)
    return list(best.values())

"""A row's searches, and the hits that it reads. They hold the plan's own words and no others."""

from collections.abc import Sequence

from ledger.records.briefs import Query
from ledger.records.sources import Source
from queue_specs.matrix import COLUMNS_A_QUERY
from queue_specs.plan import Plan
from worker.pipeline.matrix.subjects import Subject, kind_in
from worker.pipeline.search.choosing import preference, relevance


def subject_of(plan: Plan, row: str) -> Subject:
    return Subject(row, tuple(plan.row_names), kind_in(plan.question))


def queries_for(plan: Plan, subject: Subject) -> list[Query]:
    named = " ".join(filter(None, [subject.name, subject.qualifier, *plan.keywords[:3]]))
    groups = (plan.columns[at : at + COLUMNS_A_QUERY] for at in range(0, len(plan.columns), COLUMNS_A_QUERY))
    first = named if subject.qualifier else f"{named} {subject.kind}".strip()
    texts = {first: "row"} | {f"{named} {' '.join(x.name.rstrip('?') for x in each)}": "columns" for each in groups}
    return [
        Query(id=number, text=text, dimension=subject.row, purpose=purpose)
        for number, (text, purpose) in enumerate(texts.items(), 1)
    ]


def hits_to_read(plan: Plan, subject: Subject, hits: Sequence[Source]) -> list[Source]:
    """Those that are titled with the name come first."""

    def worth(source: Source) -> tuple[bool, bool, float]:
        fused = preference(plan, source) * sum(map(relevance, source.ranks.values()))
        return subject.is_named_by(source.title), subject.is_mentioned(source.title), fused

    return sorted(hits, key=worth, reverse=True)[: plan.max_sources]

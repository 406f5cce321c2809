"""Plan a run's first cycle without a model."""

from ledger.records.briefs import Brief, Outline, Query
from queue_specs.plan import Dimension, Plan


def outline(plan: Plan) -> Outline:
    briefs = [
        Brief(
            question=plan.question,
            dimension=wanted.dimension,
            specific_questions=wanted.specific_questions,
            max_sources=wanted.max_sources or plan.max_sources,
        )
        for wanted in plan.dimensions or [Dimension(dimension="Overview")]
    ]
    queries = [Query(text=plan.question, dimension=briefs[0].dimension)]
    queries += [Query(text=f"{plan.question} {each.dimension}", dimension=each.dimension) for each in plan.dimensions]
    return Outline(briefs=briefs, queries=queries)

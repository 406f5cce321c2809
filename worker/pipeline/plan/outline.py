"""Plan a run's first cycle without a model."""

from ledger.records.briefs import Brief, Outline
from queue_specs.plan import Dimension, Plan
from worker.language.detection import question_language
from worker.language.keywords import keywords
from worker.pipeline.plan.dimensions import split, whole
from worker.pipeline.plan.queries import first_queries
from worker.pipeline.plan.strategies import STRATEGIES

SECONDS_EACH = 20
"""What one dimension may take in one cycle."""


def outline(plan: Plan) -> Outline:
    language = question_language(plan.question)
    if plan.dimensions:
        dimensions = _given(plan, language)
    elif plan.scope == "quick":
        dimensions = [whole(language)]
    else:
        dimensions = split(plan.question, language, affordable_dimensions(plan))
    briefs = [
        Brief(
            question=plan.question,
            dimension=wanted.dimension,
            specific_questions=wanted.specific_questions,
            max_sources=wanted.max_sources or plan.max_sources,
            context_limit=wanted.context_limit,
            language=language,
            scope=plan.scope,
            keywords=plan.keywords,
            first=not number,
            statistics=plan.min_statistics or 0,
        )
        for number, wanted in enumerate(dimensions)
    ]
    queries = [query for brief in briefs for query in first_queries(plan, brief)]
    return Outline(language=language, briefs=briefs, queries=queries)


def affordable_dimensions(plan: Plan) -> int:
    """How many dimensions can go through every cycle within the plan's time."""
    in_time = int(plan.time_limit / (SECONDS_EACH * plan.max_cycles) + 1e-9)
    return max(1, min(STRATEGIES[plan.scope].most_dimensions, in_time))


def _given(plan: Plan, language: str) -> list[Dimension]:
    """The user's dimensions, each with something specific to ask."""
    about = " ".join(keywords(plan.question, language, 7))
    return [
        given.model_copy(update={"specific_questions": given.specific_questions or [f"{about} {given.dimension}"]})
        for given in plan.dimensions
    ]

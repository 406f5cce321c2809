"""Plan a run's first cycle without a model."""

from ledger.records.briefs import Brief, Outline
from queue_specs.plan import Dimension, Plan
from worker.language.detection import question_language
from worker.language.keywords import keywords
from worker.pipeline.plan.dimensions import split, whole
from worker.pipeline.plan.queries import first_queries
from worker.pipeline.plan.strategies import STRATEGIES

TOKENS_EACH, SECONDS_EACH = 3500, 20
"""What one dimension may take in one cycle."""
RESEARCH_SHARE = 0.7
"""Of the token limit; the rest is for planning, writing and review."""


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
            context_limit=wanted.context_limit or _context_limit(plan, len(dimensions)),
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
    """How many dimensions can go through every cycle within the plan's limits."""
    limits = [STRATEGIES[plan.scope].most_dimensions, plan.time_limit / (SECONDS_EACH * plan.max_cycles)]
    if plan.engine != "local":
        limits.append(RESEARCH_SHARE * plan.token_limit / (TOKENS_EACH * plan.max_cycles))
    return max(1, int(min(limits) + 1e-9))


def _context_limit(plan: Plan, dimensions: int) -> int:
    """The user's dimensions are all kept, so with many of them each shows the model less."""
    usual = STRATEGIES[plan.scope].context_limit
    share = RESEARCH_SHARE * plan.token_limit / (TOKENS_EACH * plan.max_cycles * dimensions)
    return max(400, round(usual * min(1.0, share)))


def _given(plan: Plan, language: str) -> list[Dimension]:
    """The user's dimensions, each with something specific to ask."""
    about = " ".join(keywords(plan.question, language, 7))
    return [
        given.model_copy(update={"specific_questions": given.specific_questions or [f"{about} {given.dimension}"]})
        for given in plan.dimensions
    ]

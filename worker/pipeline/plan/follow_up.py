"""After a follow-up's first cycle, which reads only what is stored: search the web for what that left open."""

from ledger.records.briefs import Outline, Reflection
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.pipeline.plan.coverage import ENOUGH, shortfalls, unmet_demands
from worker.pipeline.plan.model import nearest
from worker.pipeline.select.briefing import parts_of

ANSWERS = 0.9
"""The relevance from which a language model's pick answers its part, and does not only go with the answer."""


def search_for_what_lacks(
    plan: Plan, outline: Outline, progress: Progress, local: Reflection, *, model_has_read: bool
) -> Reflection:
    """`local` is the rules' reflection. Their queries would go on from ones that the web has not yet been asked."""
    open_parts = _open_to_the_model(plan, outline, progress) if model_has_read else _open(outline, progress, local)
    is_short = bool(unmet_demands(shortfalls(plan, progress)))
    if not (open_parts or is_short):
        stop = {"decision": "stop", "reason": "the earlier run's sources answer it", "queries": [], "leads": []}
        return local.model_copy(update=stop)
    dimensions = {nearest(outline, part).dimension for part in open_parts}
    queries = [query for query in outline.queries if is_short or query.dimension in dimensions] or outline.queries
    go_on = {"decision": "continue", "reason": "the earlier run's sources leave it open", "queries": queries}
    return local.model_copy(update=go_on | {"leads": []})


def _open_to_the_model(plan: Plan, outline: Outline, progress: Progress) -> list[str]:
    answered = {n for each in progress.checked if each.passed and each.relevance >= ANSWERS for n in each.picked_for}
    return [part for number, part in enumerate(parts_of(plan, outline)) if number not in answered]


def _open(outline: Outline, progress: Progress, local: Reflection) -> list[str]:
    """Without a short answer, a quote that is only near the point may pass for one, so its words count too."""
    return [
        part.question
        for part in progress.analysis.parts
        if part.state != "answered"
        or not (part.values or local.coverage_by_dimension[nearest(outline, part.question).dimension] >= ENOUGH)
    ] + [outline.briefs[0].question] * (not progress.findings)

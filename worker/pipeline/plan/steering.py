"""After a cycle, a language model sees which parts are open or disputed, and searches for those."""

from typing import Literal

from pydantic import Field

from ledger.records.briefs import Gap, Outline, Query, Reflection
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.language.guard import Known
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, quoted
from worker.pipeline.plan.coverage import shortfalls, unmet_demands
from worker.pipeline.plan.model import nearest
from worker.pipeline.plan.queries import fresh_queries
from worker.pipeline.select.briefing import parts_of
from worker.pipeline.select.showing import listing, request_of

ROOM, MOST_TRIED = 1700, 15
_STEER = """You steer research. For each numbered part, say from the findings so far whether it is answered, still \
open, or disputed between sources. For one that is open or disputed, give 1 or 2 keyword queries that have not been \
tried. Use the terms and names that the findings have taught you."""


class PartProgress(Shape):
    part: int
    state: Literal["answered", "open", "disputed"]
    queries: list[str] = Field([], max_length=2)


class Steering(Shape):
    progress: list[PartProgress] = Field(max_length=20)


def steer(model: Model, plan: Plan, outline: Outline, progress: Progress, local: Reflection) -> Reflection:
    """`local` is the rules' decision, which stands where the model gives none."""
    picked = [each for each in progress.checked if each.picked_for and each.passed]
    lacking = unmet_demands(shortfalls(plan, progress))
    if picked and progress.cycle > 1 and not lacking and all(each.cycle < progress.cycle for each in picked):
        return _decided(local, "this cycle added nothing", [])
    parts, known = parts_of(plan, outline), Known(plan, language=outline.language)
    evidence = sorted(picked, key=lambda each: -each.relevance) or progress.findings
    tried = [query for query in outline.queries if query.purpose != "more candidates"][-MOST_TRIED:]
    task = f"{request_of(plan, outline, parts)}\nTried: {'; '.join(quoted(query.text) for query in tried)}"
    items = listing(evidence, progress.sources, ROOM, abridged=True).items
    if not (answer := model.ask(Prompt("reflection", _STEER, task, Steering, 100 + 60 * len(parts), items))):
        return local
    told = {parts[each.part - 1]: each for each in answer.value.progress if 1 <= each.part <= len(parts)}
    unsettled = {part: each for part, each in told.items() if each.state != "answered"}
    # Any word of its queries may come from what it was shown.
    saw_documents = any(progress.sources[item.source].local for each in evidence for item in each.evidence)
    private = not plan.documents_in_queries and (saw_documents or any(query.private for query in tried))
    queries: list[Query] = []
    for part, each in unsettled.items():
        texts = list(filter(None, map(known.query, each.queries)))
        queries += fresh_queries(plan, outline.queries + queries, nearest(outline, part).dimension, texts)
    queries = [query.model_copy(update={"purpose": "gap", "private": private}) for query in queries]
    ruled = [query for query in local.queries if query.purpose in ("gap", "statistics", "more candidates")]
    if queries:
        gaps = [Gap(dimension=nearest(outline, x).dimension, text=f"Open: {x}", is_told=False) for x in unsettled]
        # The rules' queries hold only words of the plan, so they may go to the web where the model's may not.
        queries += ruled if lacking or (private and plan.providers) else []
        return _decided(
            local.model_copy(update={"gaps": local.gaps + gaps}), "some parts are open or disputed", queries
        )
    if len(told) < len(parts) or unsettled:
        return local
    if lacking and ruled:
        return _decided(local, "each part is answered, but the plan asks for more statistics or sources", ruled)
    return _decided(local, "the model found each part answered", [])


def _decided(local: Reflection, reason: str, queries: list[Query]) -> Reflection:
    decision = "continue" if queries else "stop"
    return local.model_copy(update={"decision": decision, "reason": reason, "queries": queries, "leads": []})

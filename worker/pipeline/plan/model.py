"""Planning and reflection with a model. It adds to what the rules decide, and removes nothing."""

from typing import Literal

from pydantic import Field

from ledger.records.briefs import Brief, Gap, Outline, Query, Reflection
from ledger.records.findings import Finding
from ledger.records.lifecycle import StopReason
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.language.guard import Known, shares_a_term
from worker.language.terms import index_terms
from worker.models.chat.budget import RESERVE
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, quoted, tokens
from worker.pipeline.plan.outline import affordable_dimensions
from worker.pipeline.plan.queries import first_queries
from worker.pipeline.plan.reflection import must_stop

MOST_QUERIES, FEWEST_QUERIES = 5, 3
SHORT_QUESTION = 60
"""Tokens. A quick plan searches such a question as it stands, which saves a call."""
PLANNING_TOKENS, STEERING_TOKENS = 2500, 1800
ROUND_TOKENS = 2400
"""What one dimension's cycle takes besides its source text: instructions, replies and the judging of claims."""
LEAST_CONTEXT = 400

_PLAN = """You plan research on a question. List its dimensions: first those given, under the same names, then \
{new}. For each, give up to 3 specific questions and 3 different keyword queries for a search engine, in the \
language of the question. A name is 1 to 4 words in lower case. Names and questions must not hold any number or \
proper name that the question lacks. Queries hold no URL or operator."""
_STEER = """You steer research on a question, and have the findings so far. Decide whether another round of \
searching would improve the answer, and say why in one sentence. If it would, list what is missing: the number of \
its dimension, one sentence that says what is missing, and a keyword query for a search engine that has not been \
tried. Sentences must not hold any number or proper name that the question lacks."""


class PlannedDimension(Shape):
    name: str
    questions: list[str] = Field([], max_length=3)
    queries: list[str] = Field([], max_length=4)


class ResearchPlan(Shape):
    dimensions: list[PlannedDimension] = Field(max_length=12)


class Missing(Shape):
    dimension: int
    gap: str = ""
    query: str


class Steering(Shape):
    decision: Literal["continue", "stop"]
    reason: str = ""
    missing: list[Missing] = Field([], max_length=4)


def improve_outline(model: Model, plan: Plan, local: Outline) -> Outline:
    better = local.model_copy(deep=True)
    if plan.scope != "quick" or tokens(plan.question) > SHORT_QUESTION:
        free = 0 if plan.dimensions else max(0, affordable_dimensions(plan) - len(local.briefs))
        _add_suggestions(model, plan, better, free)
    # Sized from the plan alone, not from what has been spent, so that a repeated run makes the same prompts.
    research = (1 - RESERVE) * plan.token_limit - PLANNING_TOKENS
    research -= STEERING_TOKENS * (plan.max_cycles - 1) if model.settings.model_steers else 0
    share = int(research / plan.max_cycles / len(better.briefs)) - ROUND_TOKENS
    given = {each.dimension for each in plan.dimensions if each.context_limit}
    for brief in better.briefs:
        if brief.dimension not in given:
            brief.context_limit = min(brief.context_limit, max(LEAST_CONTEXT, share))
    return better


def _add_suggestions(model: Model, plan: Plan, better: Outline, free: int) -> None:
    new = f"up to {free} more if the answer needs them (a single fact needs none)" if free else "no others"
    lines = [f"Given dimensions: {'; '.join(quoted(brief.dimension) for brief in better.briefs)}"]
    lines += [f"Keywords: {quoted(', '.join(plan.keywords))}"] if plan.keywords else []
    task = "\n".join([*lines, f"Question: {quoted(plan.question)}"])
    reply_tokens = 100 + 160 * (len(better.briefs) + free)
    if not (answer := model.ask(Prompt("planning", _PLAN.format(new=new), task, ResearchPlan, reply_tokens))):
        return
    known = Known(plan, language=better.language)
    known.allow_common_words(text for each in answer.value.dimensions for text in (*each.questions, *each.queries))
    for suggested in answer.value.dimensions:
        name = next((b.dimension for b in better.briefs if _same(b.dimension, suggested.name)), None)
        topic = f"{plan.question} {name or ''}"
        texts = [text for text in map(known.query, suggested.queries) if text and shares_a_term(text, topic)]
        if name:
            had = sum(query.dimension == name for query in better.queries)
            better.queries += _new_queries(plan, better.queries, name, texts)[: max(1, MOST_QUERIES - had)]
        elif free and texts and (name := known.label(suggested.name)):
            asked = [text for text in map(known.sentence, suggested.questions) if text and text[-1] in "?？؟"]
            own = {"dimension": name, "specific_questions": asked or texts[:1], "first": False}
            _add_dimension(plan, better, better.briefs[0].model_copy(update=own), texts)
            free -= 1


def _add_dimension(plan: Plan, better: Outline, brief: Brief, texts: list[str]) -> None:
    queries = _new_queries(plan, better.queries, brief.dimension, texts)
    searched = {_terms(query.text) for query in better.queries + queries}
    spare = [query for query in first_queries(plan, brief) if _terms(query.text) not in searched]
    better.briefs.append(brief)
    better.queries += queries + spare[: max(0, FEWEST_QUERIES - len(queries))]


def steer(
    model: Model,
    plan: Plan,
    outline: Outline,
    progress: Progress,
    local: Reflection,
    stop_reason: StopReason | None = None,
) -> Reflection:
    """The limits stand: `max_cycles`, a cycle that added nothing, a quick plan's enough, and major gaps."""
    is_enough = plan.scope == "quick" and local.decision == "stop"
    if must_stop(plan, progress, local, stop_reason) or not progress.findings or is_enough:
        return local
    items = [f"- {quoted(finding.claim)}" for finding in progress.findings]
    task = _steering_task(plan.question, outline, progress.findings)
    if not (answer := model.ask(Prompt("reflection", _STEER, task, Steering, 400, items, room=900))):
        return local
    known, steered = Known(plan, language=outline.language), local.model_copy(deep=True)
    # The model has read the findings, so any word of its queries may come from a local document.
    private = not plan.documents_in_queries and any(source.local for source in progress.cited_sources())
    added: list[Query] = []
    for missing in answer.value.missing:
        if 1 <= missing.dimension <= len(outline.briefs) and (text := known.query(missing.query)):
            name = outline.briefs[missing.dimension - 1].dimension
            for query in _new_queries(plan, outline.queries + local.queries + added, name, [text]):
                added.append(query.model_copy(update={"purpose": "gap", "private": private}))
                if (gap := known.sentence(missing.gap)) and shares_a_term(gap, f"{plan.question} {name}"):
                    steered.gaps.append(Gap(dimension=name, text=gap, severity="minor"))
    why = f": {reason}" if (reason := known.sentence(answer.value.reason)) else ""
    if answer.value.decision == "continue" and added:
        steered.decision, steered.reason = "continue", f"the model asked for another cycle{why}"
        steered.queries += added
        return steered
    if (
        answer.value.decision != "stop"
        or local.decision == "stop"
        or any(gap.severity == "major" for gap in local.gaps)
    ):
        return local
    return local.model_copy(update={"decision": "stop", "reason": f"the model judged it enough{why}", "queries": []})


def _steering_task(question: str, outline: Outline, findings: list[Finding]) -> str:
    def line(number: int, brief: Brief) -> str:
        found = sum(finding.dimension == brief.dimension for finding in findings)
        return f"{number}. {quoted(brief.dimension)} ({found} findings)"

    dimensions = [line(number, brief) for number, brief in enumerate(outline.briefs, 1)]
    tried = "; ".join(quoted(query.text) for query in outline.queries[-12:] if not query.private)
    return "\n".join(["Dimensions:", *dimensions, f"Tried: {tried}", f"Question: {quoted(question)}"])


def _new_queries(plan: Plan, earlier: list[Query], dimension: str, texts: list[str]) -> list[Query]:
    seen, queries = {_terms(query.text) for query in earlier}, []
    for text in texts:
        if _terms(text) not in seen:
            seen.add(_terms(text))
            queries.append(Query(text=text, dimension=dimension, purpose="angle", scholarly=plan.scope == "deep"))
    return queries


def _terms(text: str) -> frozenset[str]:
    return frozenset(index_terms(text))


def _same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold() or bool(_terms(name) and _terms(name) == _terms(other))

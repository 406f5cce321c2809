"""A language model splits the question into parts, and adds queries to those of the rules."""

from pydantic import Field

from ledger.records.briefs import Brief, Framing, Outline
from queue_specs.plan import Plan
from worker.language.guard import Known, visible_line
from worker.language.terms import index_terms
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, quoted, tokens
from worker.pipeline.plan.outline import affordable_dimensions
from worker.pipeline.plan.queries import fresh_queries
from worker.pipeline.select.briefing import parts_of

MOST_PARTS = 6
SHORT_QUESTION = 60
"""Tokens. A quick plan searches such a question as it stands, which saves a call."""
SMALLER_SHARE = 0.8
"""Of the question's length: a longer premise is the question itself."""

_PLAN = """You plan research on a question, as an expert in its field would.
parts: {parts} For each, give 2 or 3 keyword queries in the words that a source would use.
background: up to 3 more queries, for what an expert would check before acting on the answer: limits, risks, \
exceptions, alternatives, later changes.
premises: what the asker states of their own case, copied word for word. Often there is none.
depends_on_today: whether the same sources would give another answer on another day.
Write in the language of the question. Queries hold no URL or operator."""
_SPLIT = f"""what the asker wants to know, as short questions that each stand alone: one for a simple question, and \
at most {MOST_PARTS}. They hold no number or name that the question lacks. Wishes about the report's form or reader \
are not parts."""
_GIVEN = "those that are given, in their order."


class PlannedPart(Shape):
    question: str = ""
    queries: list[str] = Field([], max_length=3)


class ResearchPlan(Shape):
    parts: list[PlannedPart] = Field(max_length=20)
    background: list[str] = Field([], max_length=3)
    premises: list[str] = Field([], max_length=6)
    depends_on_today: bool = False


def improve_outline(model: Model, plan: Plan, local: Outline) -> Outline:
    # A standing plan reuses its replies for good, so it must always learn whether the day matters.
    if plan.scope == "quick" and tokens(plan.question) <= SHORT_QUESTION and not plan.schedule:
        return local
    given = parts_of(plan, local) if plan.dimensions else []
    lines = [f"Question: {quoted(plan.question)}"]
    lines += [f"Instructions for the report: {quoted(plan.instructions)}"] if plan.instructions else []
    lines += [f"Keywords: {quoted(', '.join(plan.keywords))}"] if plan.keywords else []
    lines += [f"Part {number}: {quoted(part)}" for number, part in enumerate(given, 1)]
    instructions, reply_tokens = _PLAN.format(parts=_GIVEN if given else _SPLIT), 250 + 90 * max(len(given), MOST_PARTS)
    if not (answer := model.ask(Prompt("planning", instructions, "\n".join(lines), ResearchPlan, reply_tokens))):
        return local
    better, planned, known = local.model_copy(deep=True), answer.value, Known(plan, language=local.language)
    known.allow_common_words(text for each in planned.parts for text in each.queries)
    questions = given or [known.question(each.question) or "" for each in planned.parts[:MOST_PARTS]]
    better.framing = Framing(
        parts=[] if given else list(dict.fromkeys(filter(None, questions))),
        premises=_stated(plan, planned.premises),
        as_of=str(model.today) * planned.depends_on_today,
    )
    for question, part in zip(questions, planned.parts, strict=False):
        texts = list(filter(None, map(known.query, part.queries)))
        is_one_of_several = texts and better.framing.parts[1:] and len(local.briefs) == 1
        brief = _added(plan, better, question) if question and is_one_of_several else None
        better.queries += fresh_queries(plan, better.queries, (brief or nearest(better, question)).dimension, texts)
    background = list(filter(None, map(known.query, planned.background)))
    better.queries += fresh_queries(plan, better.queries, better.briefs[0].dimension, background)
    return better


def nearest(outline: Outline, part: str) -> Brief:
    """The dimension that has most of a part's words; in doubt, the first."""
    wanted = set(index_terms(part))

    def shared(brief: Brief) -> tuple[bool, int]:
        own = [brief.dimension, *brief.specific_questions]
        return part in own, len(wanted.intersection(index_terms(" ".join(own))))

    return max(outline.briefs, key=shared)


def _added(plan: Plan, outline: Outline, question: str) -> Brief | None:
    if len(outline.briefs) >= affordable_dimensions(plan) or any(x.dimension == question for x in outline.briefs):
        return None
    own = {"dimension": question, "specific_questions": [question], "first": False}
    outline.briefs.append(outline.briefs[0].model_copy(update=own))
    return outline.briefs[-1]


def _stated(plan: Plan, premises: list[str]) -> list[str]:
    said, longest = visible_line(f"{plan.question} {plan.instructions}"), SMALLER_SHARE * len(plan.question)
    exact = (visible_line(each).rstrip(".") for each in premises)
    return list(dict.fromkeys(x for x in exact if x in said and len(index_terms(x)) > 1 and len(x) <= longest))

"""A model rewrites the local draft, one section a call. Review then checks every statement that it wrote."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Literal, TypeVar

from pydantic import Field

from ledger.records.analysis import Analysis, Contradiction
from ledger.records.base import fingerprint
from ledger.records.calculations import Operation
from ledger.records.drafts import Draft, Section, Statement, Working
from ledger.records.findings import Finding
from queue_specs.plan import Plan
from worker.language.guard import Known, one_line
from worker.models.chat.budget import RESERVE
from worker.models.chat.client import Model
from worker.models.chat.memory import Memory
from worker.models.chat.prompts import Prompt, Shape, clip, quoted, tokens

AT_ONCE = 4
SUMMARY_ROOM, QUICK_SUMMARY_ROOM, SECTION_ROOM = 1200, 700, 900
CALL_TOKENS = 1000
"""What a section takes besides its findings: instructions, and the reply."""
REVIEWED = 4
"""A section's findings are paid for about this often: in its prompt, then as quotes in review."""

_RULES = """Use only the numbered findings. Each statement is one sentence, and lists the numbers of the findings \
(at most 3) that bear out all of it; put no citation in its text. Keep their numbers, names and hedges, and add \
nothing. Where findings disagree, say so. A conclusion that no finding states has the kind "inference". For a \
figure worked out from theirs, give the calculation: its operands as they are written, and a unit only to convert to. \
Write in this language: {language}."""
_SUMMARY = "You write the summary of a research report: up to 4 statements, of which the first answers the question."
_SECTION = """You write one section of a research report: a heading of a few words, in sentence case, and up to 6 \
statements that read as a paragraph and do not repeat each other."""


class Sum(Shape):
    operation: Operation
    operands: list[str] = Field(max_length=6)
    unit: str = ""


class Written(Shape):
    text: str = Field(min_length=1)
    findings: list[int] = Field([], max_length=3)
    kind: Literal["observation", "inference"] = "observation"
    calculation: list[Sum] = Field([], max_length=1)
    """A list, since not every server takes a schema with an optional object."""


class Summary(Shape):
    statements: list[Written] = Field(max_length=4)


class Chapter(Shape):
    heading: str = ""
    statements: list[Written] = Field(max_length=6)


Prose = TypeVar("Prose", Summary, Chapter)
_NUMBER = re.compile(r"\[\d+\]")


def improve_draft(
    model: Model, plan: Plan, language: str, analysis: Analysis, local: Draft, memory: Memory | None = None
) -> Draft:
    """Whatever the model does not write stays as it is in `local`."""
    draft, language = local.model_copy(deep=True), plan.language or language
    rules = _RULES.format(language=quoted(language))
    question = f"Question: {clip(quoted(plan.question), 250)}"
    leading = _leading(analysis.findings, local)
    room = QUICK_SUMMARY_ROOM if plan.scope == "quick" else SUMMARY_ROOM
    room = min(room, max(200, int(RESERVE * plan.token_limit - CALL_TOKENS) // REVIEWED))
    summary = Prompt(
        "writing", f"{_SUMMARY} {rules}", question, Summary, 450, _items(leading, analysis.contradictions), room
    )
    if (answer := _ask(model, summary, leading, memory)) is None:
        return local  # a model that cannot write the summary is not asked for more
    if written := _statements(answer.statements):
        # Prose takes the place of plain quotes, but not of a verdict, a sum, a list or a labelled quote.
        first = [each for each in local.summary if each.author == "code"]
        kept = [
            each
            for each in local.summary
            if each.author != "code" and (each.note or each.form in ("item", "step", "code"))
        ]
        draft.summary = [*first, *written, *kept]

    def rewrite(section: Section, items: list[str]) -> None:
        task = f"{question}\nSection: {quoted(section.heading)}"
        prompt = Prompt("writing", f"{_SECTION} {rules}", task, Chapter, 650, items, SECTION_ROOM)
        cited = _cited(analysis.findings, section.statements)
        if written := _ask(model, prompt, cited, memory):
            _take(section, written, cited, plan, language)

    left = RESERVE * plan.token_limit - CALL_TOKENS - REVIEWED * min(room, sum(map(tokens, summary.items))) / 2
    with ThreadPoolExecutor(AT_ONCE if plan.parallel else 1) as pool:
        sections = _affordable(model, plan, analysis, draft, left)
        for done in [pool.submit(copy_context().run, partial(rewrite, *section)) for section in sections]:
            done.result()
    return draft


def _ask(model: Model, prompt: Prompt[Prose], findings: list[Finding], memory: Memory | None) -> Prose | None:
    """A standing question's text is written again only if its findings differ, not if they have other numbers."""
    if not memory:
        return answer.value if (answer := model.ask(prompt)) else None
    said = sorted((_NUMBER.sub("", item), finding.id) for item, finding in zip(prompt.items, findings, strict=True))
    key = fingerprint([prompt.instructions, prompt.task, [text for text, _ in said]])
    if not (note := memory.recall([key]).get(key)):
        if not (answer := model.ask(prompt)):
            return None
        note = {"reply": answer.value.model_dump(), "ids": [number for _, number in said]}
        memory.keep({key: note})
    written = prompt.shape.model_validate(note["reply"])
    now = dict(zip(note["ids"], (number for _, number in said), strict=True))
    for statement in written.statements:
        statement.findings = [now.get(number, 0) for number in statement.findings]
    return written


def _affordable(
    model: Model, plan: Plan, analysis: Analysis, draft: Draft, left: float
) -> list[tuple[Section, list[str]]]:
    """Chosen from the plan alone, not from what has been spent, so that a resumed run makes the same prompts."""
    chosen: list[tuple[Section, list[str]]] = []
    if plan.output_format in ("summary", "brief") or (plan.scope == "quick" and not plan.language):
        return []
    for section in draft.sections:
        if items := _items(_cited(analysis.findings, section.statements), analysis.contradictions):
            left -= CALL_TOKENS + REVIEWED * min(SECTION_ROOM, sum(map(tokens, items)))
            if left < 0 or (plan.scope == "quick" and chosen):
                if plan.language:
                    model.warn("The budget did not cover every section, so some are in their sources' language.")
                break
            chosen.append((section, items))
    return chosen


def _take(section: Section, written: Chapter, cited: list[Finding], plan: Plan, language: str) -> None:
    if not (statements := _statements(written.statements)):
        return
    quotes = [item.quote for finding in cited for item in finding.evidence]
    if plan.language or all(section.heading != each.dimension for each in plan.dimensions):
        known = Known(plan, quotes, language)
        section.heading = known.label(written.heading) or section.heading
    covered = {number for statement in statements for number in statement.findings}
    section.statements = statements + [each for each in section.statements if not covered.issuperset(each.findings)]


def _leading(findings: list[Finding], local: Draft) -> list[Finding]:
    """The local summary's findings, then those that the model itself picked out, then the rest."""
    first = {finding.id for finding in _cited(findings, local.summary)}
    return sorted(findings, key=lambda finding: (finding.id not in first, finding.author != "model"))


def _cited(findings: list[Finding], statements: list[Statement]) -> list[Finding]:
    cited = {number for statement in statements for number in statement.findings}
    return [finding for finding in findings if finding.id in cited]


def _items(findings: list[Finding], contradictions: list[Contradiction]) -> list[str]:
    def line(finding: Finding) -> str:
        pairs = [each.findings for each in contradictions if finding.id in each.findings]
        others = "".join(f" (disputed by [{sum(pair) - finding.id}])" for pair in pairs)
        return f"[{finding.id}] {quoted(finding.claim)}{others}"

    return [line(finding) for finding in findings]


def _statements(written: list[Written]) -> list[Statement]:
    """Their citations are kept as the model gave them, right or wrong: judging those is for review."""
    statements = {}
    for each in written:
        if text := one_line(re.sub(r"\s*\[\d+(?:,\s*\d+)*\](?=[\s.,;。\[]|$)", "", each.text)):
            cited = list(dict.fromkeys(each.findings))
            working = Working.model_validate(dict(each.calculation[0])) if each.calculation else None
            statements[text] = Statement(text=text, findings=cited, kind=each.kind, author="model", working=working)
    return list(statements.values())

"""The last step of the scoring cascade: in one call the model rates the best passages and says what they show."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field

from ledger.records.base import fingerprint
from ledger.records.briefs import Brief, Passage
from ledger.records.findings import Evidence, Finding
from worker.calls.shared import Json
from worker.language.guard import one_line
from worker.language.terms import index_terms
from worker.models.chat.client import Model
from worker.models.chat.memory import Memory
from worker.models.chat.prompts import Prompt, Shape, clip, quoted

MOST_CLAIMS = 6
LONGEST_CLAIM = 400
FEWEST_TERMS = 5
"""A shorter claim says less than its quote, which then stays."""
PROMOTION = 0.25
"""How far a passage that the model rates 1 moves toward the best passage's score."""
OWN_WORDS = 0.5
"""A claim with a greater share of terms that its passages lack was not drawn from them."""

_EXTRACT = f"""You select evidence for research. From the numbered sentences, choose up to {MOST_CLAIMS} that help \
most to answer the question, or none if none does. For each give its number; its relevance, from 0 (off topic) to 1 \
(answers it directly); and one short claim that says what it shows, in the language of that sentence. Keep its \
numbers, names and hedges, and add nothing. If a claim follows only from two sentences together, give both numbers \
and the kind "inference"."""


class Selected(Shape):
    sentences: list[int] = Field(min_length=1, max_length=2)
    relevance: float = Field(ge=0, le=1)
    claim: str = ""
    kind: Literal["observation", "inference"] = "observation"


class Selection(Shape):
    findings: list[Selected] = Field(max_length=MOST_CLAIMS)


Choice = tuple[Selected, list[Passage]]


def improve_findings(
    model: Model,
    brief: Brief,
    passages: list[Passage],
    local: list[Finding],
    memory: Memory | None = None,
    pages: Collection[str] = (),
) -> list[Finding]:
    """All of `local`, some reworded or moved up, and after them what only the model found."""
    choices = _remembered(model, brief, passages, memory, pages) if memory else _asked(model, brief, passages)
    if choices is None:
        return local
    findings = [finding.model_copy() for finding in local]
    best = max((finding.relevance for finding in local), default=0)
    least = min((finding.relevance for finding in local), default=1)
    seen = set()
    for selected, cited in choices:
        claim = one_line(selected.claim)
        used = _drawn_from(claim, cited)
        spans = frozenset((passage.snapshot, passage.start) for passage in used)
        if not used or selected.relevance < model.settings.model_threshold or spans in seen:
            continue
        seen.add(spans)
        finding = next((each for each in findings[: len(local)] if _quotes(each, used)), None)
        if finding:
            finding.relevance += PROMOTION * selected.relevance * (best - finding.relevance)
        else:
            relevance = min(least, *(passage.score for passage in used))
            evidence = [Evidence.of(passage) for passage in used]
            finding = Finding(claim=used[0].text, dimension=brief.dimension, relevance=relevance, evidence=evidence)
            findings.append(finding)
        if claim != one_line(finding.claim) and (len(used) > 1 or len(index_terms(claim)) >= FEWEST_TERMS):
            finding.claim, finding.author = claim, "model"
            finding.kind = "inference" if len(used) > 1 else selected.kind
    return sorted(findings, key=lambda finding: -finding.relevance)


def _asked(model: Model, brief: Brief, passages: list[Passage]) -> list[Choice] | None:
    items = [f"[{number}] {_line(passage)}" for number, passage in enumerate(passages, 1)]
    prompt = Prompt("extraction", _EXTRACT, _task(brief), Selection, 600, items, brief.context_limit)
    if not (passages and (answer := model.ask(prompt))):
        return None
    return [
        (selected, [passages[number - 1] for number in dict.fromkeys(selected.sentences) if number - 1 in answer.shown])
        for selected in answer.value.findings
    ]


def _remembered(
    model: Model, brief: Brief, passages: list[Passage], memory: Memory, pages: Collection[str]
) -> list[Choice]:
    """The model is shown only passages that it has not met, of pages that no earlier run has been through.

    An edit to one page moves the scores of all, and may bring up other passages of the unchanged ones.
    """
    task = _task(brief)

    def key(passage: Passage) -> str:
        return fingerprint([_EXTRACT, task, _line(passage)])

    by_key = {key(passage): passage for passage in reversed(passages)}
    notes = memory.recall([task, *pages, *by_key])
    earlier = {name for name, note in notes.items() if note.get("run", memory.run) != memory.run}
    settled = earlier if task in earlier else set()
    unmet = [passage for passage in passages if key(passage) not in notes and passage.snapshot not in settled]
    if (choices := _asked(model, brief, unmet) if unmet else []) is not None:
        new: dict[str, Json] = {key(passage): {"chosen": []} for passage in unmet}
        for selected, cited in choices:
            if cited:
                new[key(cited[0])]["chosen"].append([selected.model_dump(), list(map(key, cited))])
        memory.keep(new | {name: {"run": memory.run} for name in (task, *pages)})
        notes |= new
    return [
        (Selected.model_validate(selected), [by_key[each] for each in cited])
        for name in dict.fromkeys(map(key, passages))
        for selected, cited in notes.get(name, {}).get("chosen", [])
        if by_key.keys() >= set(cited)
    ]


def _task(brief: Brief) -> str:
    asked = [f"- {quoted(question)}" for question in brief.specific_questions]
    lines = [f"Question: {clip(quoted(brief.question), 250)}", f"Your part of it: {quoted(brief.dimension)}", *asked]
    return clip("\n".join(lines), 400)


def _line(passage: Passage) -> str:
    return quoted(f"({passage.heading[:80]}) {passage.text}" if passage.heading else passage.text)


def _drawn_from(claim: str, cited: list[Passage]) -> list[Passage]:
    """Those that lend the claim a term of their own. The rest would only pose as further sources."""
    wanted = set(index_terms(claim))
    lent = [(wanted.intersection(index_terms(f"{passage.heading} {passage.text}")), passage) for passage in cited]
    missing = set(wanted)
    used: list[Passage] = []
    for terms, passage in sorted(lent, key=lambda pair: -len(pair[0])):
        if len(terms & missing) > (1 if used else 0):
            missing -= terms
            used.append(passage)
    return used if len(claim) <= LONGEST_CLAIM and len(missing) <= OWN_WORDS * len(wanted) else []


def _quotes(finding: Finding, passages: list[Passage]) -> bool:
    return len(passages) == 1 and any(
        item.snapshot == passages[0].snapshot and item.start <= passages[0].start and passages[0].end <= item.end
        for item in finding.evidence
    )

"""Make of a follow-up's question one that can be researched alone. That takes a language model, if it refers back."""

import re
from collections.abc import Sequence
from typing import Literal

from ledger.records.report import FinalReport
from queue_specs.plan import Plan
from worker.language.detection import question_language
from worker.language.guard import Known
from worker.language.keywords import content_words
from worker.language.lexicon import PRONOUNS
from worker.language.names import names
from worker.language.quantities import quantities
from worker.language.questions import has_auxiliary
from worker.language.terms import terms
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, clip, quoted, tokens

LONGEST_ASKED, LONGEST_LINE, ROOM = 300, 150, 1500
"""In tokens. A longer request says what it is about, and rewording it would lose some of it."""
LONGEST_REWORDED = 1500
"""Characters."""

_DEMONSTRATIVE = re.compile(r"(?i)\b(?:that|these|those)\b")
_UNDERSTAND = """The asker has read a report, and now asks a further question. The data holds the report's question, \
then its lines in their order.
reference: "none" if a stranger would understand the further question as it stands; "clear" if it leans on the \
report, and the report shows what is meant; otherwise "unclear".
question: for "clear", the further question reworded for a stranger, in its own language. Name what it refers to as \
the report does. Do not answer it, and add nothing else."""


class Understanding(Shape):
    reference: Literal["none", "clear", "unclear"]
    question: str = ""


def understand(model: Model, plan: Plan, earlier: FinalReport) -> Understanding | None:
    """None if the model fails, or brings in a name, number or address that neither the plan nor the report has."""
    if tokens(plan.question) > LONGEST_ASKED:
        return Understanding(reference="none")
    lines = _within_room([earlier.question, *_lines(earlier)])
    items = [f"[{number}] {line}" for number, line in enumerate(lines, 1)]
    # It is a part of planning, so a limit that it meets does not stop the run before anything is read.
    prompt = Prompt("planning", _UNDERSTAND, f"Further question: {quoted(plan.question)}", Understanding, 400, items)
    if not (answer := model.ask(prompt)):
        return None
    if answer.value.reference != "clear":
        return answer.value
    reworded = Known(plan, lines, question_language(plan.question)).sentence(answer.value.question, LONGEST_REWORDED)
    return Understanding(reference="clear", question=reworded) if reworded else None


def stands_alone(question: str) -> bool:
    """A floor for when no model can judge. It counts words of substance, and wants more if one may point back."""
    language, rest = question_language(question), question
    figures = quantities(question, language)
    for figure in figures:
        rest = rest.replace(figure.written, " ", 1)
    points = (
        PRONOUNS.search(question)
        or _DEMONSTRATIVE.search(question)
        or any(figure.kind == "ordinal" for figure in figures)
    )
    least = 3 if points and not names(question) else 1 if has_auxiliary(question) and not figures else 2
    return len({term for term in terms(" ".join(content_words(rest, language)), language) if len(term) > 1}) >= least


def _lines(report: FinalReport) -> list[str]:
    """In the order in which the asker read them, since "the second one" counts by that."""
    lines = report.summary.splitlines()
    for section in report.sections:
        lines += [section.heading, *(each.text for each in section.statements)]
    return list(dict.fromkeys(filter(str.strip, [*lines, *(each.claim for each in report.findings)])))


def _within_room(lines: Sequence[str]) -> list[str]:
    kept, room = [], ROOM
    for line in (clip(quoted(each), LONGEST_LINE) for each in lines):
        if (room := room - tokens(line)) < 0:
            break
        kept.append(line)
    return kept

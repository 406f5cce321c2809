"""A language model's verdicts, held to what survived of its text."""

import re
from math import isclose

from ledger.records.answers import Part, Series, Value
from ledger.records.calculations import Calculation
from ledger.records.drafts import Draft, Statement
from worker.language.arithmetic import written_result
from worker.language.quantities import quantities
from worker.pipeline.analyse.replies import MOST_NEAREST
from worker.pipeline.write.assignment import Assignment
from worker.pipeline.write.local import quote_of
from worker.render.labels import labels

LONGEST_VALUE = 8
"""Words."""


def with_verdicts(draft: Draft, assignment: Assignment) -> Draft:
    """Code says what was not found, and what a reader should know of the sources."""
    words, parts = labels(assignment.language), [_grounded(n, x, draft, assignment) for n, x in enumerate(draft.parts)]
    missing, summary = [part for part in parts if part.state == "not_found"], draft.summary
    if len(missing) == len(parts):
        summary = [_lack(words["not_found_alone"]), *(summary or _nearest(assignment))]
    else:
        summary = [*summary, *(_lack(words["not_found_part"].format(part.question)) for part in missing)]
    cited = assignment.among(number for each in draft.statements for number in each.findings)
    sites = {assignment.sources[item.source].site for finding in cited for item in finding.evidence}
    gaps = [*draft.gaps, *(gap.text for gap in assignment.gaps if gap.is_told)]
    gaps += [words["one_site"].format(*sites)] if len(sites) == 1 and all(sites) and draft.sections else []
    return draft.model_copy(update={"summary": summary, "parts": parts, "gaps": list(dict.fromkeys(gaps))})


def _grounded(number: int, part: Part, draft: Draft, assignment: Assignment) -> Part:
    cited = assignment.among(n for each in draft.statements for n in each.findings)
    leading = assignment.among(n for each in draft.summary for n in each.findings)
    own = [each for each in cited if number in each.picked_for] if draft.parts[1:] else []
    if part.state == "not_found" or not (findings := own or leading):
        return Part(question=part.question, state="not_found")
    values = [
        x for each in part.values for x in _value(each.text, draft.summary, assignment) if part.state != "disputed"
    ]
    series = [Series(findings=[each.id]) for each in findings]
    return Part(question=part.question, state=part.state, values=values[:1], series=series)


def _value(text: str, opening: list[Statement], assignment: Assignment) -> list[Value]:
    """It must be in the statement that answers, and in that statement's quote or result."""
    within = re.compile(rf"(?<![\w.,]){re.escape(text)}(?![.,]?\w)")
    found = []
    for statement in (x for x in opening[:1] if within.search(x.text) and len(text.split()) <= LONGEST_VALUE):
        holding = [each.id for each in assignment.among(statement.findings) if within.search(each.claim)]
        if statement.calculation and _is_the_result(text, statement.calculation, assignment.language):
            holding = statement.findings
        found += [Value(text=text, findings=holding)] if holding else []
    return found


def _is_the_result(text: str, calculation: Calculation, language: str) -> bool:
    """By value. Words may stand for the sign, as in "12% less"."""
    said, result = quantities(text, language), quantities(written_result(calculation))
    return len(said) == 1 and any(isclose(abs(said[0].value), abs(each.value)) for each in result[:1])


def _lack(text: str) -> Statement:
    return Statement(text=text, findings=[], author="code", basis="not_found", form="caveat", opens_block=True)


def _nearest(assignment: Assignment) -> list[Statement]:
    """What the local engine took for the answer, in case the model missed it."""
    firsts = [n for part in assignment.analysis.parts for each in part.series for n in each.findings[:1]]
    return [quote_of(x).model_copy(update={"note": "nearest"}) for x in assignment.among(firsts)[:MOST_NEAREST]]

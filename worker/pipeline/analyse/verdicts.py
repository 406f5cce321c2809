"""A verdict on each part of the question."""

import math
from itertools import groupby

from ledger.records.answers import Part, Series, overall
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from worker.language.asking import Ask
from worker.language.terms import index_terms
from worker.pipeline.analyse.chains import holder
from worker.pipeline.analyse.replies import HOLDS_ENOUGH, OPENING, quoted_for, reply
from worker.pipeline.select.origins import has_name

ON_THE_TOPIC = 0.45
"""The relevance from which findings answer a request that is no question, such as a topic or a claim."""
MOST_OF_A_TOPIC, NEARLY_AS_RELEVANT = 3, 0.75
SAYS_THE_SAME = 0.7


def verdicts(asks: list[Ask], findings: list[Finding], sources: SourcesById) -> list[Part]:
    """`findings` are numbered, the most useful first."""
    grouped = [list(own) for _, own in groupby(asks, key=lambda ask: ask.part)]
    parts: list[Part] = []
    for own in grouped:
        told = [number for part in parts for number in part.findings]
        parts.append(_part(own, findings, sources, OPENING // len(grouped), told))
    return parts


def _part(asks: list[Ask], findings: list[Finding], sources: SourcesById, room: int, told: list[int]) -> Part:
    whole, *each = asks
    if whole.shape == "topic" or not any(finding.bearings for finding in findings):
        return _on_a_topic(whole, findings, room)
    quoted = quoted_for(whole, findings, sources)
    part = Part(question=whole.question, **dict(reply(whole, quoted, room, told)))
    if (
        not each
        and whole.shape == "value"
        and not part.values
        and part.series
        and part.series[0].role in ("answer", "nearest")
    ):
        return _as_a_chain(whole, part, findings)
    # One passage that names them all, and has the answer, shows that they were not listed to be compared.
    if not each or (part.values and all(has_name(quoted[0].findings[0].claim, ask.subject) for ask in each)):
        return part
    compared = [reply(ask, quoted_for(ask, findings, sources), room // (len(each) + 1)) for ask in each]
    state = overall([one.state for one in compared])
    if state == "not_found":
        return part.model_copy(update={"values": []})
    in_cells = {number for one in compared for number in one.findings}
    names_several = [
        x
        for x in quoted[:1]
        if part.state != "not_found" and sum(has_name(x.findings[0].claim, ask.subject) for ask in each) > 1
    ]
    series = [one.series() for one in names_several if in_cells.isdisjoint(finding.id for finding in one.findings)]
    return Part(question=whole.question, state=state, series=series, compared=compared)


def _as_a_chain(ask: Ask, part: Part, findings: list[Finding]) -> Part:
    """The passage that has the answer comes first, before those that lead to it."""
    if not ask.is_long:
        return part
    first = findings[part.series[0].findings[0] - 1]
    least = max((each.margin for each in first.bearings if each.value and each.held >= HOLDS_ENOUGH), default=-math.inf)
    others = [each for each in findings if each is not first and each.evidence[0].form == "prose"]
    if not (found := holder(ask, [first, *others], least)) or found is first:
        return part
    rest = [each for each in part.series if found.id not in each.findings]
    return part.model_copy(update={"series": [Series(findings=[found.id], role=part.series[0].role), *rest]})


def _on_a_topic(ask: Ask, findings: list[Finding], room: int) -> Part:
    """The best finding, and the next that say something else. A plan's dimension has findings of its own."""
    own = [each for each in findings if each.dimension == ask.dimension] if ask.dimension else findings
    chosen: list[Finding] = []
    for finding in (each for each in own if each.relevance >= NEARLY_AS_RELEVANT * own[0].relevance):
        said, terms = set(index_terms(" ".join(each.claim for each in chosen))), set(index_terms(finding.claim))
        has_room = sum(len(each.claim) for each in (*chosen, finding)) <= 2 * room / 3 and len(chosen) < MOST_OF_A_TOPIC
        if not chosen or (has_room and len(terms & said) < SAYS_THE_SAME * len(terms)):
            chosen.append(finding)
    found = any(each.relevance >= ON_THE_TOPIC for each in own)
    series = [Series(findings=[each.id], role="answer" if found else "nearest") for each in chosen]
    return Part(question=ask.question, state="answered" if found else "not_found", series=series)

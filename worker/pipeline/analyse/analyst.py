"""Turn all the checked findings of a run into its analysis."""

from collections.abc import Mapping

from ledger.records.analysis import Analysis, Contradiction
from ledger.records.answers import Part
from ledger.records.briefs import Outline
from ledger.records.findings import Finding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.pipeline.analyse.confidence import rate
from worker.pipeline.analyse.contradictions import contradictions
from worker.pipeline.analyse.credibility import independent_sources, is_retracted
from worker.pipeline.analyse.merging import merge
from worker.pipeline.analyse.replies import MOST_NEAREST
from worker.pipeline.analyse.statistics import statistics
from worker.pipeline.analyse.themes import themes
from worker.pipeline.analyse.verdicts import verdicts
from worker.pipeline.select.briefing import asks_of
from worker.pipeline.select.origins import asked_names
from worker.pipeline.select.ranking import rank

FURTHER = {"quick": 4, "comprehensive": 7, "deep": 14}
"""Findings beyond those that answer, for each part of a question."""
NEAR_BEST = 0.6


def analyse(
    checked: list[Finding], plan: Plan, outline: Outline, sources: SourcesById, snapshots: Mapping[str, Snapshot]
) -> Analysis:
    """`checked` is left as it is. `snapshots` holds those that it cites."""
    language, asks = outline.language, asks_of(plan, outline.language)
    read = {n: snapshots[each.snapshot] for n, each in sources.items() if each.snapshot and each.snapshot in snapshots}
    stamped = [n for n, page in read.items() if is_retracted(sources[n], page)]
    sources = {**sources, **{n: sources[n].model_copy(update={"retracted": True}) for n in stamped}}
    merged = merge([finding for finding in checked if finding.passed and not finding.picked_for], sources, language)
    merged.sort(key=lambda finding: -finding.relevance)
    ranked = rank(merged, plan, outline, sources)
    everything = _numbered([*ranked, *(finding for finding in merged if not any(finding is each for each in ranked))])
    parts = verdicts(asks, everything, sources)
    shown = [n for part in parts for reply in part.replies for n in reply.findings]
    order = list(dict.fromkeys([*shown, *_supporting(ranked, parts, plan)]))
    reported = len(order)
    everything = _renumbered(everything, [*order, *(each.id for each in everything if each.id not in order)], parts)
    pairs = _disputes(parts)
    if not all(part.unnamed for part in parts):
        found = contradictions(everything, sources, language, reported, asked_names(plan.question, language))
        pairs += [each for each in found if not _is_settled(each, pairs, parts)]
    # One that the ranking dropped comes back if it contradicts one that is reported.
    kept = sorted({*range(1, reported + 1), *(pair.findings[1] for pair in pairs)})
    cut = [finding for finding in everything if finding.id not in kept]
    findings = _renumbered(everything, kept, parts)
    for pair in pairs:
        pair.findings = (pair.findings[0], kept.index(pair.findings[1]) + 1)
    _add_picked(findings, [finding for finding in checked if finding.passed and finding.picked_for])
    cut = [each for each in cut if not any(x.picked_for and x.claim == each.claim for x in findings)]
    for finding in findings:
        finding.independent_sources = independent_sources(finding, sources, snapshots)
    analysis = Analysis(findings=findings, cut=cut, parts=parts, contradictions=pairs, retracted=stamped)
    rate(analysis, sources)
    analysis.themes = themes(analysis, plan, sources)
    analysis.statistics = statistics(findings, checked, sources, plan, language)
    return analysis


def _add_picked(findings: list[Finding], picked: list[Finding]) -> None:
    """What the language model picked stays, whatever the ranking made of it."""
    for pick in sorted(picked, key=lambda each: -each.relevance):
        quote = pick.evidence[0]
        if same := next((x for x in findings if quote.holds(x.evidence[0]) and x.claim == pick.claim), None):
            same.picked_for, same.evidence[0] = sorted({*same.picked_for, *pick.picked_for}), quote
            same.relevance = max(same.relevance, pick.relevance)
        else:
            findings.append(pick.model_copy(update={"id": len(findings) + 1}, deep=True))


def _supporting(ranked: list[Finding], parts: list[Part], plan: Plan) -> list[int]:
    """A topic keeps all that ranks well. A question keeps what serves its answer."""
    if plan.min_statistics or not any(finding.bearings for finding in ranked):
        return [finding.id for finding in ranked]
    if all(part.unnamed for part in parts):
        return [finding.id for finding in ranked[:MOST_NEAREST]]
    best = max(finding.relevance for finding in ranked)
    in_a_list = {
        id(x)
        for x in ranked
        for each in x.bearings
        if each.series != x.evidence[0].start or x.evidence[0].form != "prose"
    }
    serving = [
        finding.id
        for finding in ranked
        if finding.relevance >= NEAR_BEST * best and id(finding) not in in_a_list
        if all(each.is_on_subject and not each.is_disowned for each in finding.bearings)
        if not (finding.bearings and all(each.later_editions for each in finding.bearings))
    ]
    return serving[: FURTHER[plan.scope] * len(parts)]


def _numbered(findings: list[Finding]) -> list[Finding]:
    for number, finding in enumerate(findings, 1):
        finding.id = number
    return findings


def _renumbered(findings: list[Finding], order: list[int], parts: list[Part]) -> list[Finding]:
    new = {old: number for number, old in enumerate(order, 1)}
    for reply in (reply for part in parts for reply in part.replies):
        for numbers in (*(each.findings for each in reply.values), *(each.findings for each in reply.series)):
            numbers[:] = [new[number] for number in numbers]
        for operand in (each for series in reply.series if series.calculation for each in series.calculation.operands):
            operand.finding = new[operand.finding]
    return _numbered([findings[number - 1] for number in order])


def _disputes(parts: list[Part]) -> list[Contradiction]:
    """Answers that differ."""
    return [
        Contradiction(
            findings=(min(pair), max(pair)), kind="implied", reason=f"“{reply.values[0].text}” ≠ “{other.text}”"
        )
        for part in parts
        for reply in part.compared or [part]
        for other in (reply.values[1:] if reply.state == "disputed" else ())
        if len(pair := {reply.values[0].findings[0], other.findings[0]}) == 2
    ]


def _is_settled(pair: Contradiction, known: list[Contradiction], parts: list[Part]) -> bool:
    """It is told already, or one side is shown as an earlier value or a myth, or they are of two compared things."""
    replies = [reply for part in parts for reply in part.replies]
    past = {
        n for reply in replies for each in reply.series if each.role in ("earlier", "disowned") for n in each.findings
    }
    subjects = [{reply.subject for reply in replies if number in reply.findings} for number in pair.findings]
    is_of_two = all(subjects) and subjects[0].isdisjoint(subjects[1])
    return is_of_two or not past.isdisjoint(pair.findings) or any(each.findings == pair.findings for each in known)

"""Judge a finished cycle by rules: what is covered, what is open, and whether to go on."""

from statistics import mean

from ledger.records.briefs import Gap, Outline, Reflection
from ledger.records.lifecycle import StopReason
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.pipeline.plan.coverage import ENOUGH, coverage, dimension_gaps, shortfalls, unmet_demands
from worker.pipeline.plan.next_queries import next_queries, open_leads
from worker.pipeline.plan.queries import has_only_files

SETTLED = 0.72
"""The relevance of a finding that answers by itself, so that the question depends on no further name."""
_CUT_SHORT = {
    "cancelled": "the run was cancelled",
    "time_limit": "the time limit was reached",
    "token_limit": "the token limit was reached",
    "cost_limit": "the cost limit was reached",
    "night_window": "the night's window closed",
    "night_cap": "the night's spending cap was reached",
}


def reflect(plan: Plan, outline: Outline, progress: Progress, stop_reason: StopReason | None = None) -> Reflection:
    briefs, lacking = outline.briefs, shortfalls(plan, progress)
    covered = {brief.dimension: coverage(plan, brief, progress.findings_on(brief)) for brief in briefs}
    gaps = [gap for brief in briefs for gap in dimension_gaps(plan, outline, brief, progress.findings_on(brief))]
    gaps += [
        Gap(dimension=briefs[0].dimension, text=f"No quote answers “{part.question}”", is_told=False)
        for part in progress.analysis.parts
        if part.state in ("not_found", "partly")
    ]
    if progress.findings:
        gaps += [
            Gap(dimension=briefs[0].dimension, text=text, is_told=kind in unmet_demands(lacking))
            for kind, text in lacking.items()
        ]
    # A request with many sides is a survey. Only a single question can hang on a name.
    settled = len(briefs) > 1 or _answered(progress)
    leads = {
        brief.dimension: open_leads(brief, outline.queries, progress)
        if not settled or covered[brief.dimension] < ENOUGH
        else []
        for brief in briefs
    }
    queries = [
        q for brief in briefs for q in next_queries(plan, outline, progress, brief, leads[brief.dimension], lacking)
    ]
    reflection = Reflection(
        cycle=progress.cycle,
        coverage=round(mean(covered.values()), 2),
        coverage_by_dimension=covered,
        gaps=list({gap.text: gap for gap in gaps}.values()),
        contradictions=len(progress.analysis.contradictions),
        leads=list(dict.fromkeys(lead.name for each in leads.values() for lead in each)),
        new_findings=_new_findings(progress),
        decision="continue",
        reason="",
        queries=queries,
    )
    aims = _aims(reflection)
    reason = must_stop(plan, progress.cycle, stop_reason) or _added_nothing(plan, progress, reflection)
    if reason := reason or _is_done(plan, progress, set(lacking)) or _may_stop(plan, reflection, aims, set(lacking)):
        return reflection.model_copy(update={"decision": "stop", "reason": reason, "queries": []})
    return reflection.model_copy(update={"reason": "; ".join(aims) or "too little has been found"})


def must_stop(plan: Plan, cycle: int, stop_reason: StopReason | None) -> str:
    """The limit that forbids another cycle, whoever steers; empty if there is none."""
    if stop_reason:
        return _CUT_SHORT[stop_reason]
    return "the plan allows no further cycle" if cycle >= plan.max_cycles else ""


def _added_nothing(plan: Plan, progress: Progress, reflection: Reflection) -> str:
    # A cycle whose candidates failed, or a first one with hits left unread, has not shown that there is no more.
    failed = any(finding.cycle == progress.cycle and not finding.passed for finding in progress.checked)
    unread = progress.cycle == 1 and any(source.state == "candidate" for source in progress.sources.values())
    if not reflection.new_findings and not ((failed or unread) and "findings" in shortfalls(plan, progress)):
        return "this cycle added nothing"
    return ""


def _is_done(plan: Plan, progress: Progress, lacking: set[str]) -> str:
    """Files were all searched at once, so more queries bring no better ones. On the web a short answer is enough."""
    parts = progress.analysis.parts
    if not parts or any(part.state != "answered" for part in parts) or unmet_demands(lacking):
        return ""
    is_sure = all(part.values for part in parts) and plan.scope != "deep" and progress.cycle > 1
    return "each part of the question is answered" if has_only_files(plan) or is_sure else ""


def _may_stop(plan: Plan, reflection: Reflection, aims: list[str], lacking: set[str]) -> str:
    if plan.scope == "quick" and lacking.isdisjoint({"sources", "findings", "statistics"}):
        return "a quick run has enough sources and a finding"
    if not aims:
        return "the quotes hold most of the question's words, with only minor gaps"
    return "" if reflection.queries else "no query is left to try"


def _answered(progress: Progress) -> bool:
    """Whether the best passage needs no other, since it leaves no word of the question open."""
    passages = [passage for each in progress.passages.values() for passage in each]
    return progress.cycle == 1 and bool(passages) and passages[0].score >= SETTLED and not passages[0].leads


def _aims(reflection: Reflection) -> list[str]:
    purposes = {query.purpose for query in reflection.queries}
    aims = {
        f"coverage is {reflection.coverage:.2f}, below {ENOUGH}": reflection.coverage < ENOUGH,
        "major gaps remain": any(gap.severity == "major" for gap in reflection.gaps),
        "sources disagree on a major point": "contradiction" in purposes,
        "the question may depend on names just learned": "lead" in purposes,
    }
    return [aim for aim, holds in aims.items() if holds]


def _new_findings(progress: Progress) -> int:
    """Counts quotes from new places, so a second source for a known claim is progress too."""
    places = [(f.cycle, (e.source, e.start)) for f in progress.checked if f.passed for e in f.evidence[:1]]
    return len({place for _, place in places} - {place for cycle, place in places if cycle < progress.cycle})

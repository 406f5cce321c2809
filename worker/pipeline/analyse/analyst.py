"""Turn all the checked findings of a run into its analysis."""

from ledger.records.analysis import Analysis, Contradiction
from ledger.records.briefs import Outline
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.pipeline.analyse.confidence import rate
from worker.pipeline.analyse.contradictions import contradictions
from worker.pipeline.analyse.merging import merge
from worker.pipeline.analyse.statistics import statistics
from worker.pipeline.analyse.themes import themes
from worker.pipeline.select.ranking import rank


def analyse(
    checked: list[Finding], plan: Plan, outline: Outline, sources: SourcesById, *, planned_by_model: bool = False
) -> Analysis:
    """`checked` is left as it is."""
    language = outline.language
    merged = merge([finding for finding in checked if finding.passed], sources, language)
    for finding in merged:
        rate(finding, sources)
    merged.sort(key=lambda finding: (-finding.relevance, -finding.confidence))
    ranked = rank(merged, plan, outline, sources)
    findings, disputed = _with_other_sides(ranked, merged, sources, language)
    return Analysis(
        findings=findings,
        themes=themes(findings, plan, outline, sources, planned_by_model=planned_by_model),
        contradictions=disputed,
        statistics=statistics(findings, checked, sources, plan, language),
    )


def _with_other_sides(
    ranked: list[Finding], merged: list[Finding], sources: SourcesById, language: str
) -> tuple[list[Finding], list[Contradiction]]:
    """Number the findings. One that the ranking dropped comes back if it contradicts one that is reported."""
    reported = set(map(id, ranked))
    everything = [*ranked, *(finding for finding in merged if id(finding) not in reported)]
    for number, finding in enumerate(everything, 1):
        finding.id = number
    pairs = contradictions(everything, sources, language, reported=len(ranked))
    kept = sorted({*range(1, len(ranked) + 1), *(pair.findings[1] for pair in pairs)})
    findings = [everything[number - 1] for number in kept]
    for number, finding in enumerate(findings, 1):
        finding.id = number
    for pair in pairs:
        pair.findings = (pair.findings[0], kept.index(pair.findings[1]) + 1)
    return findings, pairs

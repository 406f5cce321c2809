"""Turn all the checked findings of a run into its analysis."""

from ledger.records.analysis import Analysis, Contradiction
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from worker.models import entailment
from worker.pipeline.analyse.confidence import rate
from worker.pipeline.analyse.contradictions import contradictions
from worker.pipeline.analyse.merging import merge
from worker.pipeline.analyse.statistics import statistics
from worker.pipeline.analyse.themes import themes
from worker.pipeline.select.ranking import rank


def analyse(dossier: Dossier) -> Analysis:
    """The dossier is left as it is."""
    findings = merge(dossier, [finding for finding in dossier.checked if finding.passed])
    for finding in findings:
        rate(finding, dossier)
    findings.sort(key=lambda finding: (-finding.relevance, -finding.confidence))
    findings, disputed = _with_other_sides(dossier, rank(dossier, list(findings)), findings)
    analysis = Analysis(findings=findings, themes=themes(dossier, findings), contradictions=disputed)
    analysis.statistics = statistics(dossier.model_copy(update={"analysis": analysis}))
    return analysis


def _with_other_sides(
    dossier: Dossier, ranked: list[Finding], merged: list[Finding]
) -> tuple[list[Finding], list[Contradiction]]:
    """Number the findings. One that the ranking dropped comes back if it contradicts one that is reported."""
    reported = set(map(id, ranked))
    everything = [*ranked, *(finding for finding in merged if id(finding) not in reported)]
    for number, finding in enumerate(everything, 1):
        finding.id = number
    pairs = contradictions(dossier, everything, entailment.load(), reported=len(ranked))
    kept = sorted({*range(1, len(ranked) + 1), *(pair.findings[1] for pair in pairs)})
    findings = [everything[number - 1] for number in kept]
    for number, finding in enumerate(findings, 1):
        finding.id = number
    for pair in pairs:
        pair.findings = (pair.findings[0], kept.index(pair.findings[1]) + 1)
    return findings, pairs

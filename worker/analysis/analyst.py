"""Turn all the checked findings of a run into its analysis."""

from ledger.records.analysis import Analysis, Theme
from ledger.records.dossier import Dossier


def analyse(dossier: Dossier) -> Analysis:
    distinct = {finding.claim: finding for finding in dossier.checked if finding.passed}
    findings = [
        finding.model_copy(update={"id": number, "confidence": dossier.source(finding.evidence[0].source).reliability})
        for number, finding in enumerate(sorted(distinct.values(), key=lambda finding: -finding.relevance), 1)
    ]
    themes = [
        Theme(title=b.dimension, findings=[f.id for f in findings if f.dimension == b.dimension])
        for b in dossier.briefs
    ]
    return Analysis(findings=findings, themes=[theme for theme in themes if theme.findings])

"""Judge a finished cycle by rules."""

from statistics import mean

from ledger.records.briefs import Gap, Reflection
from ledger.records.dossier import Dossier


def reflect(dossier: Dossier) -> Reflection:
    found = [finding.dimension for finding in dossier.findings]
    coverage = {brief.dimension: min(1.0, found.count(brief.dimension) / 3) for brief in dossier.briefs}
    return Reflection(
        cycle=dossier.cycle,
        coverage=mean(coverage.values()),
        coverage_by_dimension=coverage,
        gaps=[Gap(dimension=name, text=f"Nothing was found on {name}.") for name in coverage if name not in found],
        new_findings=len(found),
        decision="stop",
        reason="no query is left to try",
    )

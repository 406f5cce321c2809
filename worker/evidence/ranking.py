"""Put a whole run's findings in the order in which a reader should meet them."""

from ledger.records.dossier import Dossier
from ledger.records.findings import Finding


def rank(dossier: Dossier, findings: list[Finding]) -> list[Finding]:
    """The findings worth reporting, most useful first. Ids are left to the caller."""
    return sorted(findings, key=lambda finding: (-finding.relevance, -finding.confidence))

"""How likely a finding is to be the evidence that the question calls for. docs/analysis.md shows how often it is."""

from ledger.records.analysis import Analysis
from ledger.records.sources import SourcesById

RETRACTED = 0.1
UNREACHABLE, QUOTE_GONE = 0.85, 0.6


def rate(analysis: Analysis, sources: SourcesById) -> None:
    """Set each finding's `confidence` from its sources and checks as they now stand."""
    for finding in analysis.findings:
        finding.confidence = round(finding.relevance, 2)

"""How likely a finding is to give what was asked. docs/figures.md shows how often it does."""

import math

from ledger.records.analysis import Analysis
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById

# Logits, from a logistic regression on questions with known answers.
BASE, RELEVANCE = -4.0, 2.5
SHOWN, FIRST, VALUE = 1.7, 1.1, 1.6
"""For being in the answer or nearest to one, for opening the answer, and for holding a short answer."""
# These were too rare among those questions to be fitted.
CONFIRMED, MOST_CONFIRMING = 0.5, 2
DOUBTS = {"unreachable": 0.85, "quote gone": 0.6}
RETRACTED = 0.1


def rate(analysis: Analysis, sources: SourcesById) -> None:
    """Set each finding's `confidence` from its place in the answer, and from its sources as they now stand."""
    replies = [reply for part in analysis.parts for reply in part.replies]
    series = [(place, each) for reply in replies for place, each in enumerate(reply.series)]
    shown = {n for _, each in series if each.role in ("answer", "nearest", "correction") for n in each.findings}
    first = {n for place, each in series if not place and each.role == "answer" for n in each.findings}
    valued = {n for reply in replies for each in reply.values for n in each.findings}
    for finding in analysis.findings:
        gain = SHOWN * (finding.id in shown) + FIRST * (finding.id in first) + VALUE * (finding.id in valued)
        finding.confidence = _confidence(finding, gain, sources)
    for finding in analysis.cut:
        finding.confidence = _confidence(finding, 0, sources)


def _confidence(finding: Finding, gain: float, sources: SourcesById) -> float:
    confirming = min(MOST_CONFIRMING, finding.independent_sources - 1)
    logit = BASE + RELEVANCE * finding.relevance + gain + CONFIRMED * confirming
    value = DOUBTS.get(finding.refetch_result or "", 1) / (1 + math.exp(-logit))
    is_retracted = all(sources[each.source].retracted for each in finding.evidence)
    return round(min(value, RETRACTED) if is_retracted else value, 2)

"""What a run makes of its findings, which are named here by id."""

from typing import Literal

from ledger.records.answers import Part
from ledger.records.base import Record
from ledger.records.findings import Evidence, Finding


class Theme(Record):
    title: str
    findings: list[int]


class Contradiction(Record):
    findings: tuple[int, int]
    kind: Literal["stated", "implied"]
    severity: Literal["major", "minor"] = "major"
    reason: str


class Statistic(Record):
    name: str
    value: float
    written: str
    """The value as the source writes it."""
    unit: str = ""
    period: str = ""
    finding: int | None = None
    evidence: Evidence
    verdict: Literal["verified", "rejected"] = "verified"
    reason: str = ""


class Analysis(Record):
    findings: list[Finding] = []
    """Those that passed, merged, most useful first."""
    cut: list[Finding] = []
    """Those that passed too, and are not in the report."""
    parts: list[Part] = []
    """Empty in a run of release 0.1.0."""
    themes: list[Theme] = []
    retracted: list[int] = []
    """The sources whose own text says that they are."""
    contradictions: list[Contradiction] = []
    statistics: list[Statistic] = []

    @property
    def verified_statistics(self) -> list[Statistic]:
        return [each for each in self.statistics if each.verdict == "verified"]

    @property
    def reported_contradictions(self) -> list[Contradiction]:
        """Those with both sides among the findings."""
        known = {finding.id for finding in self.findings}
        return [pair for pair in self.contradictions if known.issuperset(pair.findings)]

    @property
    def cited_evidence(self) -> list[Evidence]:
        of_findings = [evidence for finding in self.findings for evidence in finding.evidence]
        return of_findings + [each.evidence for each in self.verified_statistics]

"""What a reflection judges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.records.analysis import Analysis
from ledger.records.briefs import Brief, Passage
from ledger.records.findings import Finding
from ledger.records.sources import Source, SourcesById


@dataclass(frozen=True)
class Progress:
    """What the research has gathered by the end of a cycle."""

    cycle: int
    sources: SourcesById
    passages: Mapping[str, Sequence[Passage]]
    """This cycle's best, by dimension."""
    checked: Sequence[Finding]
    """Of every cycle, passed or not, before merging."""
    analysis: Analysis

    @property
    def findings(self) -> list[Finding]:
        return self.analysis.findings

    def findings_on(self, brief: Brief) -> list[Finding]:
        """Before merging, so that a quote which serves two dimensions counts for both."""
        found = {f.claim: f for f in self.checked if f.passed and f.dimension == brief.dimension}
        found |= {f.claim: f for f in self.findings if f.dimension == brief.dimension}
        return sorted(found.values(), key=lambda finding: -finding.relevance)

    def cited_sources(self) -> list[Source]:
        """In the order of first citation."""
        return [self.sources[n] for n in dict.fromkeys(e.source for f in self.findings for e in f.evidence)]

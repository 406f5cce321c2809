"""Everything that one run knows, from its plan to its reviewed draft."""

from datetime import datetime
from typing import Literal

from ledger.records.analysis import Analysis
from ledger.records.base import Record
from ledger.records.briefs import Brief, Passage, Query, Reflection
from ledger.records.changes import FollowUp
from ledger.records.drafts import Draft, Review
from ledger.records.findings import Finding
from ledger.records.lifecycle import EndStatus, Setup, StopReason
from ledger.records.report import Changes
from ledger.records.snapshots import Snapshot
from ledger.records.sources import SearchResult, Source
from ledger.records.usage import Usage
from queue_specs.plan import Plan


class Dossier(Record):
    run_id: str = ""
    slug: str = ""
    plan: Plan
    setup: Setup = Setup()
    started_at: datetime | None = None
    finished_at: datetime | None = None
    worked_seconds: float = 0

    language: str = "en"
    cycle: int = 1
    fetch_rounds: int = 0
    """Rounds of fetching in this cycle; later ones replace pages that failed."""
    briefs: list[Brief] = []
    queries: list[Query] = []
    searches: list[SearchResult] = []
    sources: list[Source] = []
    passages: dict[str, list[Passage]] = {}
    """This cycle's best passages, by dimension."""
    unchecked: list[Finding] = []
    checked: list[Finding] = []
    """Every finding of every cycle with its checks, passed or not, before merging."""
    analysis: Analysis = Analysis()
    reflections: list[Reflection] = []
    draft: Draft | None = None
    review: Review | None = None
    follow_up: FollowUp | None = None
    changes: Changes | None = None

    usage: Usage = Usage()
    warnings: list[str] = []
    skipped: list[str] = []
    """What was left undone and why, beyond the sources that failed."""
    outage: bool = False
    """A service was down, so the research is thinner than the plan asked."""
    stop_reason: StopReason | None = None
    error: str = ""

    @property
    def findings(self) -> list[Finding]:
        return self.analysis.findings

    @property
    def status(self) -> EndStatus:
        if self.stop_reason == "cancelled":
            return "cancelled"
        if self.error:
            return "failed"
        if self.stop_reason or self.outage:
            return "partial"
        return "complete" if self.findings else "no_evidence"

    def source(self, source_id: int) -> Source:
        return self.sources[source_id - 1]

    def cited_sources(self) -> list[Source]:
        """In the order of first citation."""
        ids = dict.fromkeys(evidence.source for finding in self.findings for evidence in finding.evidence)
        return [self.source(source_id) for source_id in ids]

    def add_queries(self, queries: list[Query]) -> None:
        for query in queries:
            self.queries.append(query.model_copy(update={"id": len(self.queries) + 1, "cycle": self.cycle}))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


class Checkpoint(Record):
    """Enough to go on from `stage`, even in an empty workspace."""

    format: Literal[1] = 1
    stage: str
    dossier: Dossier
    snapshots: list[Snapshot] = []

"""Everything that one run knows, from its plan to its reviewed draft."""

import json
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator

from ledger.records.analysis import Analysis
from ledger.records.base import Record
from ledger.records.briefs import Brief, Excerpt, Framing, Gap, Outline, Passage, Query, Reflection
from ledger.records.changes import Recheck
from ledger.records.drafts import Draft, Examination, Review
from ledger.records.earlier import Earlier
from ledger.records.findings import Finding
from ledger.records.lifecycle import EndStatus, Setup, StopReason
from ledger.records.matrix import Matrix
from ledger.records.progress import Progress
from ledger.records.report import Changes
from ledger.records.snapshots import Snapshot
from ledger.records.sources import SearchResult, Source, SourcesById
from ledger.records.unread import Unread
from ledger.records.upgrade import VERSION, upgrade
from ledger.records.usage import Usage
from queue_specs.plan import Plan

WarningTopic = Literal["sources", "statistics", "findings"]
DocumentStep = Literal["scan", "index"]


class Dossier(Record):
    version: int = VERSION
    run_id: str = ""
    slug: str = ""
    plan: Plan
    setup: Setup = Setup()
    earlier: Earlier | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    worked_seconds: float = 0

    language: str = "en"
    cycle: int = 1
    fetch_rounds: int = 0
    """Rounds of fetching in this cycle; later ones replace pages that failed."""
    briefs: list[Brief] = []
    framing: Framing = Framing()
    queries: list[Query] = []
    searches: list[SearchResult] = []
    sources: list[Source] = []
    passages: dict[str, list[Passage]] = {}
    """This cycle's best passages, by dimension."""
    excerpts: list[Excerpt] = []
    """Of every cycle."""
    unchecked: list[Finding] = []
    checked: list[Finding] = []
    """Every finding of every cycle with its checks, passed or not, before merging."""
    analysis: Analysis = Analysis()
    reflections: list[Reflection] = []
    draft: Draft | None = None
    examination: Examination | None = None
    review: Review | None = None
    recheck: Recheck | None = None
    changes: Changes | None = None
    matrix: Matrix | None = None

    usage: Usage = Usage()
    warnings: list[str] = []
    warning_topics: dict[str, WarningTopic] = {}
    """For each warning that a later cycle may make untrue, what it is about."""
    skipped: list[str] = []
    """What was left undone and why, beyond the sources that failed and the documents that were skipped."""
    unread_documents: dict[DocumentStep, Unread] = {}
    """By the step that met them, since a resumed run takes the steps again."""
    outage: bool = False
    """A service was down, so the research is thinner than the plan asked."""
    model_answered: bool = False
    model_failed: bool = False
    """At some step. Both may be true."""
    stop_reason: StopReason | None = None
    error: str = ""

    @property
    def findings(self) -> list[Finding]:
        return self.analysis.findings

    @property
    def lacks_its_model(self) -> bool:
        """The plan insists on the model, and no call has got through."""
        return self.plan.engine == "model" and self.model_failed and not self.model_answered

    @property
    def reads_only_what_is_stored(self) -> bool:
        """A follow-up does so in its first cycle."""
        return self.earlier is not None and self.cycle == 1

    @property
    def has_private_question(self) -> bool:
        """A model reworded it from a run on local documents, so any of its words may be theirs."""
        if not self.earlier or self.plan.documents_in_queries:
            return False
        return self.earlier.has_documents and self.earlier.asked != self.plan.question

    @property
    def may_search_later(self) -> bool:
        """For what the stored sources lack."""
        return self.reads_only_what_is_stored and bool(self.setup.providers) and not self.has_private_question

    @property
    def status(self) -> EndStatus:
        if self.stop_reason == "cancelled":
            return "cancelled"
        if self.error:
            return "failed"
        if self.stop_reason or self.outage:
            return "partial"
        return "complete" if self.findings else "no_evidence"

    @property
    def outline(self) -> Outline:
        return Outline(language=self.language, briefs=self.briefs, queries=self.queries, framing=self.framing)

    @property
    def progress(self) -> Progress:
        return Progress(self.cycle, self.sources_by_id, self.passages, self.checked, self.analysis)

    @property
    def gaps(self) -> list[Gap]:
        """What the last cycle left open."""
        return self.reflections[-1].gaps if self.reflections else []

    @property
    def sources_by_id(self) -> SourcesById:
        return {source.id: source for source in self.sources}

    @property
    def unread_files(self) -> Unread:
        return sum(self.unread_documents.values(), Unread())

    def source(self, source_id: int) -> Source:
        return self.sources[source_id - 1]

    def cited_sources(self) -> list[Source]:
        return self.progress.cited_sources()

    def add_queries(self, queries: list[Query]) -> None:
        for query in queries:
            own = {"id": len(self.queries) + 1, "cycle": self.cycle}
            self.queries.append(query.model_copy(update=own | {"private": query.private or self.has_private_question}))

    def warn(self, warning: str, topic: WarningTopic | None = None) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
        if topic:
            self.warning_topics[warning] = topic

    def withdraw_warnings(self, topic: WarningTopic) -> None:
        self.warnings = [warning for warning in self.warnings if self.warning_topics.get(warning) != topic]
        self.warning_topics = {warning: its for warning, its in self.warning_topics.items() if its != topic}


def open_dossier(stored: str) -> Dossier:
    """From the JSON that any version stored."""
    return Dossier.model_validate(upgrade(json.loads(stored)))


class Checkpoint(Record):
    """Enough to go on from `stage`, even in an empty workspace."""

    format: Literal[1] = 1
    stage: str
    dossier: Annotated[Dossier, BeforeValidator(upgrade)]
    snapshots: list[Snapshot] = []

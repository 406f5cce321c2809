"""The one place that chooses, for each step, between the model and the local engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ledger.records.briefs import Brief, Outline, Passage, Reflection
from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Review
from ledger.records.findings import Finding
from ledger.records.snapshots import Snapshot
from queue_specs.plan import Plan
from worker.evidence.extraction import extract
from worker.planning.outline import outline
from worker.planning.reflection import reflect
from worker.verification.findings import verify
from worker.writing.local import write
from worker.writing.review import review


@dataclass(frozen=True)
class Engine:
    warn: Callable[[str], None]

    def outline(self, plan: Plan) -> Outline:
        return outline(plan)

    def extract(self, brief: Brief, passages: list[Passage]) -> list[Finding]:
        return extract(brief, passages)

    def verify(self, findings: list[Finding], snapshots: Mapping[str, Snapshot]) -> list[Finding]:
        return verify(findings, snapshots)

    def reflect(self, dossier: Dossier) -> Reflection:
        return reflect(dossier)

    def write(self, dossier: Dossier) -> Draft:
        return write(dossier)

    def review(self, dossier: Dossier, snapshots: Mapping[str, Snapshot]) -> Review:
        return review(dossier, snapshots)

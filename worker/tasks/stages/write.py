"""Draft the report and review the draft. With no findings, neither runs."""

from ledger import texts
from ledger.records.drafts import Draft, Review
from ledger.units import NewUnit
from worker.tasks.engines import engine_for
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value


class Write(Stage):
    name = "write"
    deadline = 1800

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.dossier.findings else []

    def work(self, job: Job) -> Draft:
        dossier = job.dossier()
        return engine_for(job).write(dossier.plan, dossier.outline, dossier.analysis, dossier.gaps)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        locked.dossier.draft = Draft.model_validate(only_value(self, outcomes)) if outcomes else None


class ReviewDraft(Stage):
    name = "review"
    deadline = 900

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.dossier.draft else []

    def work(self, job: Job) -> Review:
        dossier = job.dossier()
        cited = {evidence.snapshot for finding in dossier.findings for evidence in finding.evidence}
        draft, snapshots = dossier.draft or Draft(), texts.snapshots(job.db, cited)
        return engine_for(job).review(draft, dossier.plan, dossier.outline, dossier.analysis, dossier.gaps, snapshots)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        locked.dossier.review = Review.model_validate(only_value(self, outcomes)) if outcomes else None

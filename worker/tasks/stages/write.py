"""Draft the report and review the draft. With no findings, neither runs."""

from typing import Any

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Examination, Review
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.verify.findings import unjudged_warning
from worker.pipeline.write.examination import examine, needs_judging
from worker.tasks.engines import engine_for
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value
from worker.tasks.writing import assignment_of, conclude


class Write(Stage):
    name = "write"
    deadline = 1800

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.dossier.findings else []

    def work(self, job: Job) -> Draft:
        return engine_for(job).write(assignment_of(job.dossier()))

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        locked.dossier.draft = Draft.model_validate(only_value(self, outcomes)) if outcomes else None
        locked.dossier.examination = None


class Examine(Stage):
    name = "examine"
    deadline = 900

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if _awaits_the_judge(locked.dossier) else []

    def work(self, job: Job) -> Examination:
        dossier = job.dossier()
        return examine(dossier.draft or Draft(), assignment_of(dossier), dossier.examination)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        if outcomes:
            locked.dossier.examination = examination = Examination.model_validate(only_value(self, outcomes))
            if examination.unjudged:
                locked.dossier.warn(unjudged_warning(examination.unjudged))


class ReviewDraft(Stage):
    """It sends the run back to `examine` once, with what the model has rewritten."""

    name = "review"
    deadline = 900

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.dossier.draft else []

    def work(self, job: Job) -> Review | dict[str, Any] | None:
        if _awaits_the_judge(dossier := job.dossier()):
            return None
        draft, assignment = dossier.draft or Draft(), assignment_of(dossier)
        done = engine_for(job).review(draft, dossier.examination or examine(draft, assignment), assignment)
        return done if isinstance(done, Review) else {"examination": done}

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        dossier = locked.dossier
        if _awaits_the_judge(dossier):  # the run was at this stage when Nightdesk was upgraded
            return Examine.name
        value = only_value(self, outcomes) if outcomes else None
        if value and "examination" in value:
            dossier.examination = Examination.model_validate(value["examination"])
            return Examine.name
        dossier.examination = dossier.review = None
        if value:
            conclude(dossier, Review.model_validate(value))
        return None


def _awaits_the_judge(dossier: Dossier) -> bool:
    if dossier.examination:
        return not dossier.examination.is_complete
    return dossier.draft is not None and needs_judging(dossier.draft)

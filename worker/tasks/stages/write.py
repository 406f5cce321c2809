"""Draft the report and review the draft. With no findings, neither runs."""

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Examination, Review
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.verify.findings import unjudged_warning
from worker.pipeline.write.examination import examine, needs_judging
from worker.render.labels import report_language
from worker.tasks.engines import engine_for
from worker.tasks.settings import COMPUTE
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
        locked.dossier.examination = None


class Examine(Stage):
    name = "examine"
    deadline = 900

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if _awaits_the_judge(locked.dossier) else []

    def work(self, job: Job) -> Examination:
        return _examination_of(job.dossier())

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        if outcomes:
            locked.dossier.examination = examination = Examination.model_validate(only_value(self, outcomes))
            if examination.unjudged:
                locked.dossier.warn(unjudged_warning(examination.unjudged))


class ReviewDraft(Stage):
    name = "review"
    deadline = 900

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.dossier.draft else []

    def work(self, job: Job) -> Review | None:
        if _awaits_the_judge(dossier := job.dossier()):
            return None
        examination = dossier.examination or _examination_of(dossier)
        return engine_for(job).review(
            dossier.draft or Draft(), examination, dossier.plan, dossier.outline, dossier.analysis, dossier.gaps
        )

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        if _awaits_the_judge(locked.dossier):  # the run was at this stage when Nightdesk was upgraded
            return Examine.name
        locked.dossier.review = Review.model_validate(only_value(self, outcomes)) if outcomes else None
        locked.dossier.examination = None
        return None


def _awaits_the_judge(dossier: Dossier) -> bool:
    return dossier.draft is not None and needs_judging(dossier.draft) and not dossier.examination


def _examination_of(dossier: Dossier) -> Examination:
    language = report_language(dossier.plan, dossier.language)
    return examine(dossier.draft or Draft(), dossier.plan, language, dossier.findings)

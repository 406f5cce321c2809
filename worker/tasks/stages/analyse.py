"""Merge, rank and compare all the findings that have passed so far."""

from ledger.records.analysis import Analysis
from ledger.runs import Run
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value


class Analyse(Stage):
    name = "analyse"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def work(self, job: Job) -> Analysis:
        from worker.pipeline.analyse.analyst import analyse

        return analyse(job.dossier())

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        locked.dossier.analysis = Analysis.model_validate(only_value(self, outcomes))
        if locked.dossier.plan.min_statistics:
            from worker.pipeline.analyse.statistics import warn_of_shortfall

            warn_of_shortfall(locked.dossier)

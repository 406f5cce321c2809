"""Merge, rank and compare all the findings that have passed so far."""

from ledger import texts
from ledger.records.analysis import Analysis
from ledger.records.dossier import Dossier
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

        dossier = job.dossier()
        cited = {evidence.snapshot for finding in dossier.checked for evidence in finding.evidence}
        return analyse(
            dossier.checked, dossier.plan, dossier.outline, dossier.sources_by_id, texts.snapshots(job.db, cited)
        )

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        locked.dossier.analysis = Analysis.model_validate(only_value(self, outcomes))
        for source in map(locked.dossier.source, locked.dossier.analysis.retracted):
            source.retracted = True
            locked.dossier.warn(f"{source.url} has been retracted.")
        warn_of_few_statistics(locked.dossier)


def warn_of_few_statistics(dossier: Dossier) -> None:
    """Replaces the warning of an earlier cycle."""
    dossier.withdraw_warnings("statistics")
    if wanted := dossier.plan.min_statistics:
        from worker.pipeline.analyse.statistics import shortfall

        if warning := shortfall(dossier.analysis.statistics, wanted):
            dossier.warn(warning, "statistics")

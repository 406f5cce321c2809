"""Compare a standing question's run with its baseline."""

from functools import partial
from typing import Any
from uuid import UUID

from ledger import comparisons, runs, texts
from ledger.database import Sql
from ledger.records.changes import Watch
from ledger.records.dossier import Dossier
from ledger.records.report import Changes, ComparedRun
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.compare.sides import Side
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult


class Compare(Stage):
    name = "compare"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        recheck = locked.dossier.recheck
        # A checkpoint may come from another workspace, without the baseline.
        if recheck and comparisons.has_ended(locked.tx, UUID(recheck.baseline)):
            return [NewUnit(self.name, self.name, {"baseline": recheck.baseline})]
        return []

    def work(self, job: Job) -> dict[str, Any]:
        earlier = runs.dossier_of(job.db, UUID(job.input["baseline"]))
        later = job.dossier()
        changes, watch = changes_between(job.db, earlier, later)
        return {"changes": changes, "watch": watch}

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        if not (outcomes and dossier.recheck):
            dossier.changes = Changes(baseline=None, run=_compared_run(dossier)) if dossier.plan.schedule else None
        elif error := outcomes[0].error:
            dossier.warn(f"The run could not be compared with its baseline ({error}). The next run will be.")
        else:
            dossier.changes = Changes.model_validate(outcomes[0].value["changes"])
            dossier.changes.run = _compared_run(dossier)  # it may have been stopped meanwhile
            dossier.recheck.watch = Watch.model_validate(outcomes[0].value["watch"])


def changes_between(db: Sql, earlier: Dossier, later: Dossier) -> tuple[Changes, Watch]:
    from worker.pipeline.compare.cells import changed_cells
    from worker.pipeline.compare.comparison import compare

    before, after = (each.matrix.table if each.matrix else None for each in (earlier, later))
    if after:
        return changed_cells(side_of(earlier), before, side_of(later), after), Watch()
    return compare(side_of(earlier), side_of(later), later.plan, partial(texts.snapshots, db))


def side_of(dossier: Dossier) -> Side:
    return Side(_compared_run(dossier), dossier.sources_by_id, dossier.analysis, dossier.recheck)


def _compared_run(dossier: Dossier) -> ComparedRun:
    named = dossier.model_dump(include={"run_id", "slug", "started_at"})
    return ComparedRun(**named, question=dossier.plan.question, status=dossier.status, mock=dossier.setup.mock)

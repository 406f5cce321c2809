"""Lay out the report's files and store them, with the findings, in the ledger."""

from datetime import UTC, datetime

from ledger import archive, batch_requests, comparisons, reports, runs, spending, texts
from ledger.database import Transaction
from ledger.runs import Run
from ledger.units import NewUnit
from worker.render.changes import tally
from worker.render.files import failure_files, report_files
from worker.render.unread import in_brief, unread_in
from worker.tasks.checkpoints import checkpoint_file
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult


class Deliver(Stage):
    name = "deliver"
    deadline = 900

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        locked.dossier.finished_at = datetime.now(UTC)
        locked.dossier.usage = spending.usage(locked.tx, locked.run.id)
        if locked.run.plan.batch_api:
            for warning in batch_requests.warnings(locked.tx, locked.run):
                locked.dossier.warn(warning)
        return super().units(locked)

    def work(self, job: Job) -> None:
        dossier = job.dossier()
        cited = {evidence.snapshot for evidence in dossier.analysis.cited_evidence}
        files = report_files(dossier, texts.snapshots(job.db, cited))
        files["checkpoint.json"] = checkpoint_file(job.db, job.run.id)

        def store(tx: Transaction) -> None:
            run = runs.lock(tx, job.run.id)
            if (run.status, run.step) == ("running", job.run.step):  # a late twin must not touch an ended run
                archive.store(tx, run.id, dossier)
                runs.set_unread(tx, run.id, in_brief(unread_in(dossier)))
                comparisons.forget(tx, run.id)
                if changes := dossier.changes:
                    comparisons.store(tx, run.id, tally(changes), changes.snapshots())
                reports.store(tx, run, files)

        job.db.transact(store)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        if error := outcomes[0].error:
            locked.dossier.error = f"The report could not be laid out: {error}"
            comparisons.forget(locked.tx, locked.run.id)
            reports.store(locked.tx, locked.run, failure_files(locked.dossier))

"""Lay out the report's files and store them, with the findings, in the ledger."""

from datetime import UTC, datetime

from ledger import archive, batch_requests, comparisons, reports, runs, spending, texts
from ledger.database import Transaction
from ledger.runs import Run
from ledger.units import NewUnit
from worker.render.changes import tally
from worker.render.files import failure_files, report_files
from worker.render.final import cited_evidence
from worker.tasks.checkpoints import checkpoint_file
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Course, Job, Outcome, Stage


class Deliver(Stage):
    name = "deliver"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, course: Course) -> list[NewUnit]:
        course.dossier.finished_at = datetime.now(UTC)
        course.dossier.usage = spending.usage(course.tx, course.run.id)
        if course.run.plan.batch_api:
            for warning in batch_requests.warnings(course.tx, course.run):
                course.dossier.warn(warning)
        return super().units(course)

    def work(self, job: Job) -> None:
        dossier = job.dossier()
        cited = {evidence.snapshot for evidence in cited_evidence(dossier)}
        files = report_files(dossier, texts.snapshots(job.db, cited))
        files["checkpoint.json"] = checkpoint_file(job.db, job.run.id)

        def store(tx: Transaction) -> None:
            run = runs.lock(tx, job.run.id)
            if (run.status, run.step) == ("running", job.run.step):  # a late twin must not touch an ended run
                archive.store(tx, run.id, dossier)
                comparisons.forget(tx, run.id)
                if changes := dossier.changes:
                    comparisons.store(tx, run.id, tally(changes), changes.snapshots())
                reports.store(tx, run, files)

        job.db.transact(store)

    def gather(self, course: Course, outcomes: list[Outcome]) -> None:
        if error := outcomes[0].error:
            course.dossier.error = f"The report could not be laid out: {error}"
            comparisons.forget(course.tx, course.run.id)
            reports.store(course.tx, course.run, failure_files(course.dossier))

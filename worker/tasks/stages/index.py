"""Read and index a run's local documents, once for each content."""

from collections import Counter

from ledger import documents, texts
from ledger.runs import Run
from ledger.units import NewUnit
from worker.settings import COMPUTE
from worker.tasks.readings import read_once
from worker.tasks.stage import Course, Job, Outcome, Stage
from worker.text.terms import INDEX_VERSION, index_terms

BATCH = 25


class Index(Stage):
    name = "index"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, course: Course) -> list[NewUnit]:
        rows = [
            [row.path, row.blob, row.reader] for row in documents.unindexed(course.tx, course.run.id, INDEX_VERSION)
        ]
        batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
        return [NewUnit(batch[0][0], batch[0][0], {"documents": batch}) for batch in batches]

    def work(self, job: Job) -> None:
        for path, blob, reader in job.input["documents"]:
            if digest := read_once(job.db, blob, reader, path).snapshot:
                snapshot = texts.snapshots(job.db, [digest])[digest]
                documents.index(job.db, digest, INDEX_VERSION, Counter(index_terms(snapshot.text)))

    def gather(self, course: Course, outcomes: list[Outcome]) -> None:
        course.dossier.skipped += [f"{row.path}: {row.error}" for row in documents.unreadable(course.tx, course.run.id)]
        for outcome in outcomes:
            if outcome.error:
                course.dossier.warn(f"Some documents from {outcome.label} on could not be indexed: {outcome.error}")

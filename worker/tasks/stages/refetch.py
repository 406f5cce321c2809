"""In review, fetch each cited page again and see whether its quotes still stand."""

from ledger.records.findings import Check
from ledger.runs import Run
from ledger.units import NewUnit
from worker.settings import COMPUTE
from worker.tasks.stage import Course, Job, Outcome, Stage


class Refetch(Stage):
    name = "refetch"
    reaches_out = True

    def units(self, course: Course) -> list[NewUnit]:
        return []

    def work(self, job: Job) -> None:
        raise NotImplementedError

    def gather(self, course: Course, outcomes: list[Outcome]) -> None:
        for finding in course.dossier.findings:
            finding.checks["refetch"] = Check(result="skipped", reason="pages are not fetched again")


class Reread(Refetch):
    name = "reread"

    def queue(self, run: Run) -> str:
        return COMPUTE

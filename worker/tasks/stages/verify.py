"""Check the cycle's findings against their snapshots, in batches."""

from ledger import texts
from ledger.records.findings import Finding
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.verify.findings import verify
from worker.render.outcome import count
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult

BATCH = 24


class Verify(Stage):
    name = "verify"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        findings = [finding.model_dump() for finding in locked.dossier.unchecked]
        batches = [findings[start : start + BATCH] for start in range(0, len(findings), BATCH)]
        return [NewUnit(str(n), count(len(batch), "finding"), {"findings": batch}) for n, batch in enumerate(batches)]

    def work(self, job: Job) -> list[Finding]:
        findings = [Finding.model_validate(finding) for finding in job.input["findings"]]
        snapshots = texts.snapshots(
            job.db, {evidence.snapshot for finding in findings for evidence in finding.evidence}
        )
        return verify(findings, snapshots, job.warn)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        dossier.unchecked = []
        for outcome in outcomes:
            if outcome.error:
                dossier.outage = True
                dossier.warn(f"{outcome.label} could not be checked and had to be left out: {outcome.error}")
            else:
                dossier.checked += [Finding.model_validate(finding) for finding in outcome.value]

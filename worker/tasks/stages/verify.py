"""Check the cycle's findings in batches: first on this machine, then with the language model as a second judge."""

from ledger import texts
from ledger.records.findings import Finding
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.verify.findings import needs_confirming, verify
from worker.tasks.engines import engine_for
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
        return [NewUnit(str(n), f"{len(batch)} findings", {"findings": batch}) for n, batch in enumerate(batches)]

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
                dossier.warn(f"{outcome.label} could not be checked and were left out: {outcome.error}")
            else:
                dossier.checked += [Finding.model_validate(finding) for finding in outcome.value]


class Confirm(Stage):
    name = "confirm"
    deadline = 600

    def units(self, locked: LockedRun) -> list[NewUnit]:
        checked, cycle = locked.dossier.checked, locked.dossier.cycle
        places = [n for n, finding in enumerate(checked) if finding.cycle == cycle and needs_confirming(finding)]
        batches = [places[start : start + BATCH] for start in range(0, len(places), BATCH)]
        return [
            NewUnit(
                " ".join(map(str, batch)),
                f"{len(batch)} claims",
                {"findings": [checked[n].model_dump() for n in batch]},
            )
            for batch in batches
        ]

    def work(self, job: Job) -> list[Finding]:
        return engine_for(job).confirm([Finding.model_validate(finding) for finding in job.input["findings"]])

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        """It can only refuse, so claims on which it failed stand as the first judge left them."""
        answered = [outcome for outcome in outcomes if not outcome.error]
        replaced = {int(place) for outcome in answered for place in outcome.key.split()}
        kept = [finding for place, finding in enumerate(locked.dossier.checked) if place not in replaced]
        locked.dossier.checked = kept + [Finding.model_validate(each) for outcome in answered for each in outcome.value]

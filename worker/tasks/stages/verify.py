"""Check the cycle's findings, in batches."""

from ledger import texts
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from ledger.runs import Run
from ledger.units import NewUnit
from worker.language.detection import detect
from worker.render.labels import report_language
from worker.tasks.engines import engine_for
from worker.tasks.settings import COMPUTE, NETWORK
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult

BATCH = 24
TRANSLATION = (
    "Some sources are in another language than the report. Where a statement translates its quote, rules checked its "
    "numbers, names and addresses, but only the model judged its meaning; review.md lists each such statement."
)


class Verify(Stage):
    name = "verify"
    deadline = 600

    def queue(self, run: Run) -> str:
        return NETWORK if run.setup.engine == "model" else COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        findings = [finding.model_dump() for finding in locked.dossier.unchecked]
        batches = [findings[start : start + BATCH] for start in range(0, len(findings), BATCH)]
        return [NewUnit(str(n), f"{len(batch)} findings", {"findings": batch}) for n, batch in enumerate(batches)]

    def work(self, job: Job) -> list[Finding]:
        findings = [Finding.model_validate(finding) for finding in job.input["findings"]]
        snapshots = texts.snapshots(
            job.db, {evidence.snapshot for finding in findings for evidence in finding.evidence}
        )
        return engine_for(job).verify(findings, snapshots)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        dossier.unchecked = []
        for outcome in outcomes:
            if outcome.error:
                dossier.outage = True
                dossier.warn(f"{outcome.label} could not be checked and were left out: {outcome.error}")
            else:
                dossier.checked += [Finding.model_validate(finding) for finding in outcome.value]
        if locked.run.setup.engine == "model" and _needs_translation(dossier):
            dossier.warn(TRANSLATION)


def _needs_translation(dossier: Dossier) -> bool:
    quotes: dict[int, str] = {}
    for item in (item for finding in dossier.checked if finding.passed for item in finding.evidence):
        quotes[item.source] = f"{quotes.get(item.source, '')} {item.quote}"[:400]
    language = report_language(dossier.plan, dossier.language)
    return any(detect(text, language) != language for text in quotes.values())

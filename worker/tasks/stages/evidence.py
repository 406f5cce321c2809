"""For each dimension, score the passages of its pages and draw findings from the best."""

from ledger import texts
from ledger.records.briefs import Brief, Passage
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from ledger.records.sources import Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.calls.shared import Json
from worker.pipeline.select.briefing import asks_for, briefings, sources_for
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.scoring import score
from worker.tasks.engines import engine_for
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult


class Score(Stage):
    name = "score"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        dossier, new = locked.dossier, []
        for number, brief in enumerate(briefs_of(dossier)):
            if sources := [[source.id, source.snapshot] for source in sources_of(dossier, brief)]:
                work = {"brief": brief.model_dump(), "sources": sources}
                new.append(NewUnit(str(number), brief.dimension, work, brief.dimension))
        return new

    def work(self, job: Job) -> list[Passage]:
        dossier, brief = job.dossier(), Brief.model_validate(job.input["brief"])
        snapshots = texts.snapshots(job.db, [digest for _, digest in job.input["sources"]])
        origins = {n: Origin.of(dossier.source(n), snapshots[digest]) for n, digest in job.input["sources"]}
        asks = asks_for(brief, dossier.plan, dossier.outline)
        return score(brief, asks, origins, warn=job.warn, mock=job.run.setup.mock)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        for outcome in _succeeded(self, locked, outcomes):
            dimension = dossier.briefs[int(outcome.key)].dimension
            dossier.passages[dimension] = [Passage.model_validate(passage) for passage in outcome.value]


class Extract(Stage):
    name = "extract"
    deadline = 600

    def units(self, locked: LockedRun) -> list[NewUnit]:
        new = []
        for number, brief in enumerate(briefs_of(locked.dossier)):
            if passages := locked.dossier.passages.get(brief.dimension):
                shown = [passage.model_dump(exclude={"leads"}) for passage in passages]
                work: Json = {"brief": brief.model_dump(), "passages": shown}
                if locked.dossier.plan.schedule:
                    work["pages"] = [source.snapshot for source in sources_of(locked.dossier, brief)]
                new.append(NewUnit(str(number), brief.dimension, work, brief.dimension))
        return new

    def work(self, job: Job) -> list[Finding]:
        passages = [Passage.model_validate(passage) for passage in job.input["passages"]]
        brief = Brief.model_validate(job.input["brief"])
        return engine_for(job).extract(brief, passages, job.input.get("pages", ()))

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        found = [finding for outcome in _succeeded(self, locked, outcomes) for finding in outcome.value]
        locked.dossier.unchecked = [
            Finding.model_validate(finding | {"cycle": locked.dossier.cycle}) for finding in found
        ]


def briefs_of(dossier: Dossier) -> list[Brief]:
    return briefings(dossier.plan, dossier.outline, dossier.cycle, dossier.checked, dossier.analysis.statistics)


def sources_of(dossier: Dossier, brief: Brief) -> list[Source]:
    return sources_for(brief, dossier.cycle, dossier.queries, dossier.sources)


def _succeeded(stage: Stage, locked: LockedRun, outcomes: list[UnitResult]) -> list[UnitResult]:
    for outcome in outcomes:
        if outcome.error:
            locked.dossier.outage = True
            locked.dossier.warn(f"The {stage.name} stage failed for “{outcome.label}”: {outcome.error}")
    return [outcome for outcome in outcomes if not outcome.error]

"""For each dimension, score the passages of its pages. Draw findings from the best, and from what a model picks."""

from collections.abc import Collection

from ledger import texts
from ledger.records.briefs import Brief, Excerpt, Passage
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from ledger.records.sources import Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.models.chat.allowance import for_reading
from worker.pipeline.select.briefing import asks_for, briefings, sources_for
from worker.pipeline.select.extraction import extract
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
        origins = origins_of(job, dossier, [number for number, _ in job.input["sources"]])
        asks = asks_for(brief, dossier.plan, dossier.outline)
        return score(brief, asks, origins, warn=job.warn, mock=job.run.setup.mock)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        for outcome in _succeeded(self, locked, outcomes):
            dimension = dossier.briefs[int(outcome.key)].dimension
            dossier.passages[dimension] = [Passage.model_validate(passage) for passage in outcome.value]


class Survey(Stage):
    """Choose what the language model reads in this cycle."""

    name = "survey"
    deadline = 600

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        dossier = locked.dossier
        may_read = dossier.setup.engine == "model" and not dossier.stop_reason
        return super().units(locked) if may_read and dossier.passages else []

    def work(self, job: Job) -> list[Excerpt]:
        from worker.pipeline.select.survey import survey

        dossier = job.dossier()
        briefs = briefs_of(dossier)
        origins = origins_of(job, dossier, {source.id for brief in briefs for source in sources_of(dossier, brief)})
        allowance = for_reading(dossier.plan, dossier.cycle, dossier.excerpts)
        allowance //= 2 if dossier.may_search_later and dossier.plan.max_cycles > 1 else 1
        return survey(briefs, dossier.queries, origins, dossier.progress, dossier.excerpts, allowance)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        chosen = [each for outcome in _succeeded(self, locked, outcomes) for each in outcome.value]
        locked.dossier.excerpts += map(Excerpt.model_validate, chosen)


class Extract(Stage):
    """A unit for each call in which the model reads. The local findings take no time, and are drawn in `gather`."""

    name = "extract"
    deadline = 600

    def units(self, locked: LockedRun) -> list[NewUnit]:
        dossier = locked.dossier
        firsts = {each.sheaf: each for each in reversed(dossier.excerpts) if each.cycle == dossier.cycle}
        return [NewUnit(str(n), dossier.source(firsts[n].source).url, {"sheaf": n}, str(n)) for n in sorted(firsts)]

    def work(self, job: Job) -> list[Finding]:
        dossier = job.dossier()
        own = [each for each in dossier.excerpts if (each.cycle, each.sheaf) == (dossier.cycle, job.input.get("sheaf"))]
        origins = origins_of(job, dossier, {each.source for each in own})
        return engine_for(job).read(dossier.outline, own, origins, dossier.sources_by_id)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        found = [x for brief in briefs_of(dossier) for x in extract(brief, dossier.passages.get(brief.dimension, []))]
        found += [Finding.model_validate(x) for outcome in _succeeded(self, locked, outcomes) for x in outcome.value]
        dossier.unchecked = [finding.model_copy(update={"cycle": dossier.cycle}) for finding in found]


def origins_of(job: Job, dossier: Dossier, ids: Collection[int]) -> dict[int, Origin]:
    sources = [(source, source.snapshot) for source in map(dossier.source, sorted(ids)) if source.snapshot]
    snapshots = texts.snapshots(job.db, [digest for _, digest in sources])
    return {source.id: Origin.of(source, snapshots[digest]) for source, digest in sources}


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

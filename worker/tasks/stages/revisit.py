"""A recheck first goes back to every source that its baseline cites, so that no limit on research can prevent it.

The research shares these fetches, so a page that search returns as well is asked for once.
"""

from ledger import comparisons, documents, runs, texts
from ledger.records.changes import Recheck
from ledger.records.dossier import Dossier
from ledger.records.sources import Fetch, Source
from ledger.records.unread import Unread
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.compare.sides import watched_quotes
from worker.tasks.pages import fetch_once
from worker.tasks.readings import read_once
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult
from worker.tasks.stages.compare import side_of
from worker.tasks.stages.fetch import to_read

NOT_REACHED = "the run was stopped before it got there"


class Revisit(Stage):
    name = "revisit"
    reaches_out = True

    def units(self, locked: LockedRun) -> list[NewUnit]:
        _begin(locked)
        pages = [source for source in _revisited(locked.dossier) if not source.local]
        return [NewUnit(str(source.id), source.url, {"url": source.url}) for source in pages]

    def work(self, job: Job) -> Fetch:
        return fetch_once(job, job.input["url"])

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        if locked.dossier.stop_reason and not outcomes:
            _begin(locked)  # a run that is wrapping up is not asked for units
        sources = _revisited(locked.dossier)
        for outcome in outcomes:
            source = sources[int(outcome.key) - 1]
            source.fetch = None if outcome.error else Fetch.model_validate(outcome.value)
            source.reason = source.fetch.error if source.fetch else outcome.error
        if files := [source for source in sources if source.local]:
            _look_up(locked, files)


class ReadRevisited(Stage):
    name = "revisit_read"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        new = []
        for source in _revisited(locked.dossier):
            if source.fetch and source.fetch.blob:
                page = to_read(source.fetch)
                if known := texts.reading(locked.tx, page["blob"], page["reader"]):
                    _take(source, known)
                else:
                    new.append(NewUnit(str(source.id), source.url, page))
        return new

    def work(self, job: Job) -> texts.Reading:
        return read_once(job, **job.input)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        for outcome in outcomes:
            reading = texts.Reading.model_validate(outcome.value or {"error": outcome.error})
            _take(_revisited(locked.dossier)[int(outcome.key) - 1], reading)


def _begin(locked: LockedRun) -> None:
    dossier = locked.dossier
    dossier.recheck = None
    if dossier.plan.schedule and (baseline := comparisons.baseline(locked.tx, locked.run.id)):
        quotes = watched_quotes(side_of(runs.dossier_of(locked.tx, baseline)), dossier.plan)
        sources = [
            Source(id=number, url=quote.url, title=quote.title, local=quote.local, state="failed", reason=NOT_REACHED)
            for number, quote in enumerate({quote.url: quote for quote in quotes}.values(), 1)
        ]
        dossier.recheck = Recheck(baseline=str(baseline), revisited=sources)


def _revisited(dossier: Dossier) -> list[Source]:
    return dossier.recheck.revisited if dossier.recheck else []


def _look_up(locked: LockedRun, files: list[Source]) -> None:
    """The index stage has read the run's documents already."""
    dossier = locked.dossier
    given = documents.readings(locked.tx, locked.run.id, [source.url for source in files])
    skipped = dossier.unread_documents.get("scan", Unread()).groups
    for source in files:
        if row := given.get(source.url):
            error = row.error or ("" if row.snapshot else "it could not be read")
            _take(source, texts.Reading(snapshot=row.snapshot, title=row.title or "", error=error))
        elif causes := [each.cause for group in skipped for each in group.items if each.covers(source.url)]:
            source.reason = causes[0]
        elif any(group.unlisted and group.kind != "other_kind" for group in skipped):
            source.reason = "it may be among the many documents that were skipped"
        elif not dossier.stop_reason:
            source.absent, source.reason = True, "the file is no longer among the plan's documents"


def _take(source: Source, reading: texts.Reading) -> None:
    source.snapshot, source.reason, source.title = reading.snapshot, reading.error, reading.title or source.title
    source.state = "read" if reading.snapshot else "failed"

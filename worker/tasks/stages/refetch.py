"""In review, fetch each cited page again. If its text has changed, the last cycle's findings are drawn afresh.

A page that then changes once more, or cannot be had, keeps its snapshot, and its findings say what became of it.
"""

from datetime import datetime
from typing import Any

from ledger import runs, texts
from ledger.records.analysis import Analysis
from ledger.records.dossier import Dossier
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.sources import Fetch, RefetchResult, Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.analyse.confidence import rate
from worker.pipeline.analyse.statistics import statistics
from worker.tasks.pages import fetch_again
from worker.tasks.readings import read_once
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult
from worker.tasks.stages.analyse import warn_of_few_statistics
from worker.tasks.stages.fetch import to_read

BEST_FIRST: tuple[RefetchResult, ...] = ("unchanged", "changed but quote present", "unreachable", "quote gone")
Seen = tuple[RefetchResult, str]
"""What became of one quote, and a detail for the reader."""


class Refetch(Stage):
    name = "refetch"
    reaches_out = True

    def units(self, locked: LockedRun) -> list[NewUnit]:
        if not locked.dossier.plan.refetch or locked.dossier.setup.mock:
            return []
        return [
            NewUnit(str(source.id), source.url, source.fetch.model_dump(mode="json"))
            for source in locked.dossier.cited_sources()
            if source.fetch and not source.abstract_only
        ]

    def work(self, job: Job) -> Fetch | None:
        fetch = fetch_again(job, Fetch.model_validate(job.input))
        return None if fetch.failure == "run_out_of_time" else fetch

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        for source in locked.dossier.sources:
            source.refetch = source.refetch_snapshot = source.refetch_result = None
        for outcome in outcomes:
            if outcome.value:
                locked.dossier.source(int(outcome.key)).refetch = Fetch.model_validate(outcome.value)


class Reread(Stage):
    name = "reread"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        new = []
        for source in locked.dossier.cited_sources():
            if source.fetch and source.refetch and source.refetch.blob not in (None, source.fetch.blob):
                cited = (each for finding in locked.dossier.findings for each in finding.evidence)
                quotes = [each.quote for each in cited if each.source == source.id]
                work = {"page": to_read(source.refetch), "quotes": quotes}
                new.append(NewUnit(str(source.id), source.url, work))
        return new

    def work(self, job: Job) -> dict[str, Any]:
        reading = read_once(job, **job.input["page"])
        if not reading.snapshot:
            return {"error": reading.error}
        text = _spaced(texts.snapshots(job.db, [reading.snapshot])[reading.snapshot].text)
        gone = [quote for quote in job.input["quotes"] if _spaced(quote) not in text]
        return {**reading.model_dump(include={"snapshot", "title", "published", "notices"}), "gone": gone}

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        dossier, sources = locked.dossier, locked.dossier.sources_by_id
        readings = {int(outcome.key): outcome.value or {"error": outcome.error} for outcome in outcomes}
        for source_id, reading in readings.items():
            dossier.source(source_id).refetch_snapshot = reading.get("snapshot")
        if changed := [s for s in sources.values() if _is_outdated(s, readings.get(s.id, {}), dossier.started_at)]:
            for source in changed:
                runs.note(locked.tx, locked.run.id, "page changed", source.url)
                _renew(source, texts.Reading.model_validate(readings[source.id]), dossier.cycle)
            _take_back_cycle(dossier, {source.id for source in changed})
            return "score"
        for finding in dossier.findings:
            seen = []
            for evidence in finding.evidence:
                source = dossier.source(evidence.source)
                if now := _seen(source, evidence, readings.get(source.id)):
                    seen.append(now)
                    source.refetch_result = max(now[0], source.refetch_result or now[0], key=BEST_FIRST.index)
            # The worst of a finding's sources decides, so that the reader hears of every link that no longer holds.
            worst = max(seen, key=lambda each: BEST_FIRST.index(each[0]), default=None)
            finding.refetch_result = worst[0] if worst else None
            finding.checks["refetch"] = _check(*worst) if worst else _skipped(dossier, finding)
        rate(dossier.analysis, sources)
        dossier.analysis.statistics = statistics(
            dossier.findings, dossier.checked, sources, dossier.plan, dossier.language
        )
        warn_of_few_statistics(dossier)
        return None


def _is_outdated(source: Source, reading: dict[str, Any], began: datetime | None) -> bool:
    """What changes within one run and leaves every quote standing, such as a counter, is not worth the calls."""
    if source.renewed or source.inherited or source.refetch_snapshot in (None, source.snapshot):
        return False
    is_from_the_cache = source.fetch and began and source.fetch.fetched_at < began
    return bool(reading.get("gone") or is_from_the_cache)


def _renew(source: Source, reading: texts.Reading, cycle: int) -> None:
    source.fetch, source.snapshot, source.renewed = source.refetch, reading.snapshot, True
    source.title, source.published = reading.title or source.title, reading.published or source.published
    source.notices = reading.notices
    source.chosen_for = dict.fromkeys(source.chosen_for, cycle)


def _take_back_cycle(dossier: Dossier, changed: set[int]) -> None:
    """Also what earlier cycles drew from the changed pages. Model calls whose words stay the same are reused."""
    dossier.checked = [
        finding
        for finding in dossier.checked
        if finding.cycle < dossier.cycle and changed.isdisjoint(each.source for each in finding.evidence)
    ]
    dossier.excerpts = [each for each in dossier.excerpts if each.cycle < dossier.cycle]
    dossier.reflections = [each for each in dossier.reflections if each.cycle < dossier.cycle]
    dossier.analysis, dossier.draft = Analysis(), None
    dossier.withdraw_warnings("findings")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _seen(source: Source, evidence: Evidence, reading: dict[str, Any] | None) -> Seen | None:
    """`reading` is None where the bytes are the same."""
    if not source.refetch:
        return None
    if source.refetch.error:
        return "unreachable", f"{source.site}: {source.refetch.error}"
    if reading is None or reading.get("snapshot") == evidence.snapshot:
        return "unchanged", ""
    if "error" in reading:
        return "unreachable", f"{source.site} now gives a page that cannot be read: {reading['error']}"
    if evidence.quote in reading["gone"]:
        return "quote gone", f"the page at {source.site} has changed; the stored snapshot still holds the quote"
    return "changed but quote present", ""


def _check(result: RefetchResult, detail: str) -> Check:
    return Check(result="failed", reason=f"{result}: {detail}") if detail else Check(result="passed", reason=result)


def _skipped(dossier: Dossier, finding: Finding) -> Check:
    if all(dossier.source(evidence.source).local for evidence in finding.evidence):
        reason = "local documents are not fetched again"
    elif all(dossier.source(evidence.source).abstract_only for evidence in finding.evidence):
        reason = "the abstract came with a search result, and the paper could not be fetched"
    elif not dossier.plan.refetch:
        reason = "the plan turns re-fetching off"
    elif dossier.stop_reason:
        reason = f"the run was wrapping up ({dossier.stop_reason.replace('_', ' ')})"
    else:
        reason = "the page could not be asked for in the time left"
    return Check(result="skipped", reason=reason)

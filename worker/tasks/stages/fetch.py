"""Fetch the chosen pages and read them. A page that fails is replaced by the next candidate."""

import math
from datetime import UTC, datetime

from ledger import texts, units
from ledger.records.dossier import Dossier
from ledger.records.sources import Fetch, Source
from ledger.runs import Run
from ledger.units import NewUnit
from queue_specs.plan import Plan
from worker.calls.shared import Json
from worker.pipeline.read import reader_key
from worker.pipeline.search.candidates import outside_dates
from worker.pipeline.search.choosing import best_hits, choose
from worker.pipeline.search.sites import process_sites
from worker.pipeline.search.stand_ins import add_stand_in
from worker.pipeline.search.urls import canonical, host_of, is_allowed
from worker.tasks.pages import fetch_once
from worker.tasks.readings import parser_failed, read_once
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult

MAX_ROUNDS = 4
BATCH = 10
ENOUGH = 0.7
"""The share of a cycle's pages with which it may go on without its stragglers."""


class FetchPages(Stage):
    name = "fetch"
    reaches_out = True

    def units(self, locked: LockedRun) -> list[NewUnit]:
        dossier = locked.dossier
        if not dossier.fetch_rounds:
            choose_sources(dossier)
        dossier.fetch_rounds += 1
        in_play = [s for s in dossier.sources if s.state != "failed" and dossier.cycle in s.chosen_for.values()]
        best = best_hits(in_play)
        return [
            NewUnit(
                str(source.id),
                source.url,
                {"url": source.url},
                lane=next(iter(source.chosen_for), ""),
                required=source.required or source.id in best,
            )
            for source in _chosen(dossier)
            if not source.abstract_only
        ]

    def quorum(self, locked: LockedRun, count: int) -> int:
        dossier = locked.dossier
        read = sum(source.state == "read" and dossier.cycle in source.chosen_for.values() for source in dossier.sources)
        return max(0, math.floor(ENOUGH * (read + count) + 0.5) - read)

    def work(self, job: Job) -> Fetch:
        return fetch_once(job, job.input["url"])

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        for outcome in outcomes:
            source = dossier.source(int(outcome.key))
            source.fetch = None if outcome.error else Fetch.model_validate(outcome.value)
            if (
                error := (source.fetch.error or judge_arrival(dossier.plan, dossier.sources, source, source.fetch))
                if source.fetch
                else outcome.error
            ):
                _fail(dossier, source, error)
                if not (source.fetch and source.fetch.error):
                    source.fallback = None  # it was not refused, but late or unwanted
        for source in _chosen(dossier):
            if not source.fetch:
                _fail(dossier, source, "the run was stopped before it was fetched")


class ReadPages(Stage):
    """A page takes less time to read than a task to send, so pages go in batches. Those of a failed batch go alone."""

    name = "read"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        pages = {source.id: source for source in _chosen(locked.dossier) if source.fetch}
        failed = units.given_up(locked.tx, locked.run.id, self.name) if pages else {}
        suspects = {source_id for key in failed for source_id in _ids(key)}
        alone = [source for source in pages.values() if source.id in suspects or _is_pdf(source)]
        others = [source for source in pages.values() if source not in alone]
        batches = [[source] for source in alone] + [others[at : at + BATCH] for at in range(0, len(others), BATCH)]
        return [
            NewUnit(
                " ".join(str(source.id) for source in batch),
                " ".join(source.url for source in batch),
                {"pages": [to_read(source.fetch) for source in batch if source.fetch]},
                one_try=len(batch) > 1,
            )
            for batch in batches
        ]

    def work(self, job: Job) -> list[texts.Reading]:
        return [read_once(job, **page) for page in job.input["pages"]]

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        dossier = locked.dossier
        for outcome in outcomes:
            sources = [dossier.source(source_id) for source_id in _ids(outcome.key)]
            if not outcome.error:
                for source, reading in zip(sources, outcome.value, strict=True):
                    if error := take_reading(dossier.plan, source, texts.Reading.model_validate(reading)):
                        _fail(dossier, source, error)
            elif len(sources) == 1:
                sources[0].notices = [parser_failed(outcome.error)]
                _fail(dossier, sources[0], sources[0].notices[0].cause)
        if any(outcome.error and len(_ids(outcome.key)) > 1 for outcome in outcomes):
            return self.name
        failed = any(s.state == "failed" and dossier.cycle in s.chosen_for.values() for s in dossier.sources)
        if failed and not dossier.stop_reason:
            may_fetch = dossier.fetch_rounds < MAX_ROUNDS
            _add_stand_ins(locked, may_fetch=may_fetch)
            if may_fetch:
                choose_sources(dossier)
            if chosen := _chosen(dossier):
                return self.name if all(source.abstract_only for source in chosen) else "fetch"
        _take_stock(dossier)
        return None


def choose_sources(dossier: Dossier) -> None:
    choose(dossier.sources, dossier.plan, dossier.outline, dossier.cycle, dossier.checked, dossier.analysis.statistics)


def to_read(fetch: Fetch) -> Json:
    """The arguments of `read_once`."""
    return {"blob": fetch.blob, "reader": reader_key(fetch.content_type, fetch.final_url), "name": fetch.final_url}


def _ids(key: str) -> list[int]:
    return [int(part) for part in key.split()]


def take_reading(plan: Plan, source: Source, reading: texts.Reading) -> str:
    """Returns why the source is of no use, if it is not."""
    if not source.abstract_only:
        source.title, source.published = reading.title or source.title, reading.published or source.published
    if source.abstract_only or not reading.error:
        source.fallback = None
    source.notices = reading.notices
    error = reading.error or ("" if source.required else outside_dates(plan, source.published, reading.dated))
    if not error:
        source.state, source.snapshot = "read", reading.snapshot
    return error


def _add_stand_ins(locked: LockedRun, *, may_fetch: bool) -> None:
    dossier = locked.dossier
    for refused in [source for source in dossier.sources if source.state == "failed" and not source.abstract_only]:
        source = add_stand_in(dossier.sources, refused, dossier.plan, process_sites(), may_fetch=may_fetch)
        if source and source.abstract_only and source.fallback:
            source.fetch = Fetch(
                url=source.url,
                final_url=source.url,
                fetched_at=datetime.now(UTC),
                content_type="text/plain; charset=utf-8",
                blob=texts.store_blob(locked.tx, source.fallback.abstract.encode()),
            )


def _chosen(dossier: Dossier) -> list[Source]:
    return [source for source in dossier.sources if source.state == "chosen"]


def _fail(dossier: Dossier, source: Source, reason: str) -> None:
    source.state, source.reason = "failed", reason
    if source.required:
        dossier.warn(f"{source.url}, which the plan names, could not be read: {reason}.")


def judge_arrival(plan: Plan, sources: list[Source], source: Source, fetch: Fetch) -> str:
    """Judge a source by where it really is and what it really holds. Returns why it is not wanted, if it is not."""
    url = fetch.final_url
    is_pdf = fetch.content_type == "application/pdf"
    if host_of(url) != host_of(source.url) or is_pdf:
        process_sites().describe(source, url, "paper" if source.type == "paper" else "pdf" if is_pdf else None)
    if source.required or url == source.url:
        return ""
    if not is_allowed(url, plan):
        return f"it redirects to {host_of(url)}, outside the plan's domains"
    place = canonical(url)
    for other in sources:
        is_read = other is not source and other.state in ("chosen", "read") and not other.local
        if is_read and canonical(other.fetch.final_url if other.fetch else other.url) == place:
            other.chosen_for = source.chosen_for | other.chosen_for
            return f"it redirects to {other.url}, which is a source already"
    return ""


def _take_stock(dossier: Dossier) -> None:
    """Warnings that a later cycle may make untrue are made afresh."""
    read = [source for source in dossier.sources if source.state == "read"]
    dossier.withdraw_warnings("sources")
    for kind in dossier.plan.required_source_types:
        if not any(source.type == kind or (kind == "pdf" and _is_pdf(source)) for source in read):
            dossier.warn(f"The plan requires a source of type {kind}, but none could be found and read.", "sources")
    for source in read:
        if source.retracted:
            dossier.warn(f"{source.url} has been retracted.")
    failed = [source for source in dossier.sources if source.state == "failed"]
    if failed and not read and not dossier.stop_reason:
        down = [source for source in failed if not source.fetch or source.fetch.outage]
        dossier.outage = dossier.outage or bool(down)
        first = (down or failed)[0]
        dossier.warn(f"No page could be read. {len(failed)} failed, such as {first.url}: {first.reason}.", "sources")


def _is_pdf(source: Source) -> bool:
    return source.fetch is not None and source.fetch.content_type == "application/pdf"

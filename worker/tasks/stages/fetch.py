"""Fetch the chosen pages and read them. A page that fails is replaced by the next candidate."""

import math

from ledger import texts
from ledger.records.sources import Fetch, Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.reading import reader_key
from worker.search.candidates import choose
from worker.settings import COMPUTE
from worker.tasks.pages import fetch_once
from worker.tasks.readings import read_once
from worker.tasks.stage import Course, Job, Outcome, Stage

MAX_ROUNDS = 3
ENOUGH = 0.7
"""The share of a cycle's pages with which it may go on without its stragglers."""


class FetchPages(Stage):
    name = "fetch"
    reaches_out = True

    def units(self, course: Course) -> list[NewUnit]:
        course.dossier.fetch_rounds += 1
        choose(course.dossier)
        return [
            NewUnit(str(source.id), source.url, {"url": source.url}, next(iter(source.chosen_for), ""), source.required)
            for source in _chosen(course)
        ]

    def quorum(self, course: Course, count: int) -> int:
        dossier = course.dossier
        read = sum(source.state == "read" and dossier.cycle in source.chosen_for.values() for source in dossier.sources)
        return max(0, math.floor(ENOUGH * (read + count) + 0.5) - read)

    def work(self, job: Job) -> Fetch:
        return fetch_once(job, job.input["url"])

    def gather(self, course: Course, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            source = course.dossier.source(int(outcome.key))
            source.fetch = None if outcome.error else Fetch.model_validate(outcome.value)
            if error := source.fetch.error if source.fetch else outcome.error:
                source.state, source.reason = "failed", error


class ReadPages(Stage):
    name = "read"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, course: Course) -> list[NewUnit]:
        return [reading_unit(source, source.fetch) for source in _chosen(course) if source.fetch]

    def work(self, job: Job) -> texts.Reading:
        return read_once(job.db, **job.input)

    def gather(self, course: Course, outcomes: list[Outcome]) -> str | None:
        dossier = course.dossier
        for outcome in outcomes:
            source = dossier.source(int(outcome.key))
            reading = texts.Reading.model_validate(outcome.value or {"error": f"could not be read: {outcome.error}"})
            source.state, source.reason = ("failed", reading.error) if reading.error else ("read", "")
            source.snapshot, source.title = reading.snapshot, reading.title or source.title
            source.published = reading.published or source.published
        failed = any(s.state == "failed" and dossier.cycle in s.chosen_for.values() for s in dossier.sources)
        return "fetch" if failed and dossier.fetch_rounds < MAX_ROUNDS and not dossier.stop_reason else None


def reading_unit(source: Source, fetch: Fetch) -> NewUnit:
    reading = {"blob": fetch.blob, "reader": reader_key(fetch.content_type, fetch.final_url), "name": fetch.final_url}
    return NewUnit(str(source.id), source.url, reading)


def _chosen(course: Course) -> list[Source]:
    return [source for source in course.dossier.sources if source.state == "chosen"]

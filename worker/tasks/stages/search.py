"""Ask each of the cycle's queries of the run's providers."""

from dataclasses import replace
from functools import cache
from typing import Any

from ledger.records.briefs import Query
from ledger.records.sources import SearchResult, Source
from ledger.units import NewUnit
from queue_specs.environment import environment
from queue_specs.errors import InputError
from worker.pipeline.fetch.turns import Turns
from worker.pipeline.search.candidates import (
    LEAST_HITS,
    SPARE,
    add_found,
    add_required,
    web_source,
)
from worker.pipeline.search.provider import Provider, RefusedError
from worker.pipeline.search.registry import load, narrowness
from worker.pipeline.search.searching import MergedHits, Searcher, ask_for
from worker.pipeline.search.sites import process_sites
from worker.tasks.pages import fetcher_for
from worker.tasks.stage import Job, LockedRun, Stage, StageError, UnitResult

LONGEST_PAUSE = 10
"""Seconds. A provider that asks for a longer one counts as away."""


class RunSearches(Stage):
    name = "search"
    deadline = 300
    reaches_out = True

    def units(self, locked: LockedRun) -> list[NewUnit]:
        dossier, new = locked.dossier, list[NewUnit]()
        if dossier.setup.mock or not dossier.setup.providers or dossier.reads_only_what_is_stored:
            dossier.searches += [SearchResult(query=each.id) for each in dossier.queries if each.cycle == dossier.cycle]
            return new
        pages = {brief.dimension: brief.max_sources for brief in dossier.briefs}
        for query in dossier.queries:
            if query.cycle == dossier.cycle:
                limit = max(LEAST_HITS, pages.get(query.dimension, 0))
                work = {"query": query.model_dump(), "language": dossier.language, "limit": limit}
                new.append(NewUnit(str(query.id), query.text, work, query.dimension))
        return new

    def work(self, job: Job) -> dict[str, Any]:
        query, limit = Query.model_validate(job.input["query"]), job.input["limit"]
        found = on_the_web(job, query, job.input["language"], limit)
        web = sources_among(found)[: SPARE * limit]
        result = SearchResult(query=query.id, providers=found.answered, hits=len(found.hits), error=found.causes)
        for rank, source in enumerate(web, 1):
            source.ranks = {query.id: rank}
        return {
            "result": result,
            "sources": [source.model_dump(mode="json", exclude_defaults=True) for source in web],
            "outside": found.outside,
            "outage": bool(found.failures and not found.hits),
        }

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier, found, lost, outside = locked.dossier, {}, [], 0
        dossier.fetch_rounds = 0
        for outcome in outcomes:
            value = outcome.value or {"result": {"query": outcome.key, "error": outcome.error}, "outage": True}
            result = SearchResult.model_validate(value["result"])
            dossier.searches.append(result)
            found[result.query] = [Source.model_validate(source) for source in value.get("sources", [])]
            outside += value.get("outside", 0)
            if value["outage"]:
                lost.append(result.error)
        if dossier.cycle == 1 and dossier.plan.urls:
            if dossier.setup.mock:
                dossier.skipped.append("The plan's urls: a mock run uses no network.")
            else:
                for warning in add_required(dossier.sources, dossier.plan.published().urls, process_sites()):
                    dossier.warn(warning)
        add_found(dossier.sources, found, dossier.plan, dossier.outline)
        if outside:
            dossier.skipped.append(
                f"Search results outside the plan's domains or dates, in cycle {dossier.cycle}: {outside}."
            )
        if lost and not dossier.stop_reason:
            if not (dossier.sources or locked.run.has_documents) and not any(
                search.providers for search in dossier.searches
            ):
                raise StageError(f"Nothing could be searched: {lost[0]}. Mend that, then resume the run.")
            dossier.outage = True
            dossier.warn(f"In cycle {dossier.cycle}, {len(lost)} of {len(outcomes)} searches failed: {lost[0]}.")


@cache
def _provider(name: str) -> Provider:
    return load(name, environment(), "this worker")


def sources_among(found: MergedHits) -> list[Source]:
    unstored = {name for name in found.answered if not _provider(name).may_store}
    hits = (x.model_copy(update={"title": ""}) if unstored & set(x.provider.split(",")) else x for x in found.hits)
    return [web_source(hit, process_sites()) for hit in hits]


def on_the_web(job: Job, query: Query, language: str, limit: int) -> MergedHits:
    plan, setup = job.run.plan, job.run.setup
    if query.private or setup.mock or not setup.providers:
        return MergedHits()
    providers, missing = [], {}
    for name in setup.providers:
        try:
            providers.append(_provider(name))
        except InputError as error:
            missing[name] = RefusedError(str(error).rstrip("."))
    narrow = narrowness(providers)
    if narrow and plan.providers is None and not plan.documents:
        job.warn(narrow)
    # With no general engine, the indexes of papers are worth asking the question itself.
    scholarly = query.scholarly or (bool(narrow) and query.purpose == "question")
    ask = ask_for(plan, query.text, language=language, scholarly=scholarly, limit=limit)
    fetcher = replace(fetcher_for(job), turns=Turns(job.pace, job.waits, LONGEST_PAUSE))
    searcher = Searcher(fetcher, job.deadline, job.warn, job.outages)
    found = searcher.search(ask, providers, all_of_them=plan.providers is not None)
    found.failures |= missing
    if found.away and not found.hits:
        job.outages.wait_for(found.away)
    for name, failure in found.failures.items():
        job.warn(f"The search provider {name} failed: {failure}.")
    return found

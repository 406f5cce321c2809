"""Search as a run would, with no servers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ledger.records.sources import Hit
from queue_specs.errors import InputError
from queue_specs.plan import SourceType
from queue_specs.reader import make_plan
from worker.pipeline.search.candidates import web_source
from worker.pipeline.search.searching import search_alone
from worker.pipeline.search.sites import Sites


@dataclass(frozen=True)
class RatedHit:
    hit: Hit
    site: str
    type: SourceType
    reliability: float


def search(query: str, fields: Mapping[str, Any], *, limit: int, warn: Callable[[str], None]) -> list[RatedHit]:
    """`fields` are those of a plan, such as `providers` and `since`. An outage raises: no hits means no match."""
    if not query.strip():
        raise InputError("Nothing to search for. Give a query.")
    hits = search_alone(query, limit=limit, plan=make_plan({"question": query, **fields}, "the arguments"), warn=warn)
    sites = Sites.load()
    sources = [web_source(hit, sites) for hit in hits]
    return [RatedHit(hit, each.site, each.type, each.reliability) for hit, each in zip(hits, sources, strict=True)]

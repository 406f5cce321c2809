"""Ask one query of a run's providers."""

import httpx

from ledger.records.briefs import Query
from ledger.records.sources import Hit, SearchResult
from worker.search.providers.searxng import Searxng
from worker.services import Calls, Json


def search(query: Query, providers: list[str], calls: Calls) -> tuple[list[Hit], SearchResult]:
    def ask() -> Json:
        return {"hits": [hit.model_dump(mode="json") for hit in Searxng().find(query.text)]}

    if not providers:
        return [], SearchResult(query=query.id)
    try:
        hits = [Hit.model_validate(hit) for hit in calls.once("search", {"query": query.text}, ask)[0]["hits"]]
    except httpx.HTTPError as error:
        return [], SearchResult(query=query.id, error=f"searxng: {error}")
    return hits, SearchResult(query=query.id, providers=providers, hits=len(hits))

"""SearXNG, a search engine that users run themselves."""

import httpx

from ledger.records.sources import Hit
from queue_specs.environment import Settings


class SearxngSettings(Settings):
    searxng_url: str = ""


class Searxng:
    def find(self, query: str) -> list[Hit]:
        reply = httpx.get(
            f"{SearxngSettings.load().searxng_url}/search", params={"q": query, "format": "json"}, timeout=20
        )
        rows = reply.raise_for_status().json()["results"]
        return [Hit(url=row["url"], title=row["title"], provider="searxng") for row in rows]

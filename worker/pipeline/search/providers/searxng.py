"""SearXNG, a search engine that users run themselves."""

import re

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, RefusedError, Service, TransientError, recent_span
from worker.pipeline.search.results import hits_from, json_of


class Searxng(Service):
    covers = "web"

    def lacks(self) -> str:
        valid = self.endpoint.startswith(("http://", "https://"))
        return "" if valid else "set NIGHTDESK_SEARXNG_URL to its address, starting with http:// or https://"

    def is_configured(self) -> bool:
        return bool(self.endpoint)

    def request(self, ask: Ask) -> Json:
        # A word that starts with one of these is a command to SearXNG.
        words = re.sub(r"(?<!\S)[!:<]+", "", ask.with_sites())
        span = recent_span(ask)
        return {"q": words, "format": "json"} | ({"time_range": span} if span else {})

    def find(self, request: Json, seconds: float) -> list[Hit]:
        reply = self.send(f"{self.endpoint.removesuffix('/search')}/search", seconds, params=request)
        if reply.status == 403:
            raise RefusedError(f"{reply.status_line}; add json to search.formats in its settings.yml")
        data = self.checked(reply, json_of(reply).get("error"))
        hits = hits_from(data["results"], url="url", snippet="content", published="publishedDate")
        if not hits and (down := data.get("unresponsive_engines")):
            engines = ", ".join(": ".join(map(str, engine)) for engine in down)
            raise TransientError(f"its engines did not answer ({self.quoted(engines)})")
        return hits

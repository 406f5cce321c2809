"""SearXNG, a search engine that users run themselves. It passes each query on to other engines."""

import re
import threading
from collections.abc import Mapping

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.calls.waiting import LONGEST_SLEEP
from worker.pipeline.search.provider import (
    ALWAYS_FOUND,
    Ask,
    RefusedError,
    Service,
    Session,
    ThrottledError,
    TransientError,
    recent_span,
)
from worker.pipeline.search.results import dig, hits_from, json_of
from worker.pipeline.search.settings import SearchSettings

SCRAPING_INTERVAL = 1.0
_SCRAPED = re.compile(r"(baidu|bing|brave|duckduckgo|google|mojeek|qwant|startpage|yahoo|yandex)\b")
"""SearXNG's names for the public engines that it scrapes, which block a machine that asks too fast."""
_BLOCKED = re.compile(r"too many requests|captcha|access denied", re.I)
"""Its reply gives an engine's trouble only in words."""


class Searxng(Service):
    """One that searches only its owner's indexes needs no pace, so its replies decide, unless the setting does."""

    covers = "web"
    usual_pause = 90  # two of them outlast the 180 s for which it suspends an engine

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__(name, environment)
        self._delay = SearchSettings.load().searxng_delay
        self.interval = self._delay or 0
        self._has_been_asked, self._first_query = self._delay is not None, threading.Lock()
        self._productive: set[str] = set()
        """The engines that have given results."""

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

    def search(self, ask: Ask, session: Session) -> list[Hit]:
        """The first query goes alone, since its reply sets the pace of the rest."""
        if not self._has_been_asked and self._first_query.acquire(timeout=2 * LONGEST_SLEEP):
            try:
                if not self._has_been_asked:
                    return super().search(ask, session)
            finally:
                self._first_query.release()
        return super().search(ask, session)

    def find(self, request: Json, seconds: float) -> list[Hit]:
        rows, down = self._query(request, seconds)
        if rows or not down:
            return hits_from(rows, url="url", snippet="content", published="publishedDate")
        if self._another_answers(set(down), seconds / 2):
            return []
        cause = f"its engines did not answer ({self.quoted(', '.join(map(': '.join, down.items())))})"
        raise ThrottledError(cause) if any(map(_BLOCKED.search, down.values())) else TransientError(cause)

    def _another_answers(self, down: set[str], seconds: float) -> bool:
        """Some engine is nearly always down, and the reply does not name those that found nothing."""
        if self._productive and self._productive <= down:
            return False
        return bool(_engines(self._query({"q": ALWAYS_FOUND, "format": "json"}, seconds)[0]) - down)

    def _query(self, request: Json, seconds: float) -> tuple[list[Json], dict[str, str]]:
        """The results, and the trouble of each engine that did not answer."""
        try:
            reply = self.send(f"{self.endpoint.removesuffix('/search')}/search", seconds, params=request)
            if reply.status == 403:
                raise RefusedError(f"{reply.status_line}; add json to search.formats in its settings.yml")
            data = self.checked(reply, json_of(reply).get("error"))
            rows = data["results"] or []
            down = {str(engine[0]): str(engine[-1]) for engine in data.get("unresponsive_engines") or []}
            self._productive = self._productive | _engines(rows)
            scrapes = any(map(_SCRAPED.match, [*_engines(rows), *down])) or any(map(_BLOCKED.search, down.values()))
            if scrapes and self._delay is None:
                self.interval = SCRAPING_INTERVAL
            return rows, down
        finally:
            self._has_been_asked = True


def _engines(rows: list[Json]) -> set[str]:
    return {str(engine) for row in rows for engine in dig(row, "engines") or []}

"""DuckDuckGo, through the `ddgs` extra, which scrapes it."""

from importlib.util import find_spec

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service, SilentError, TransientError, recent_span
from worker.pipeline.search.results import hits_from

ALWAYS_FOUND = "weather"


class DuckDuckGo(Service):
    covers = "web"
    interval = 2.0

    def lacks(self) -> str:
        return "" if find_spec("ddgs") else "install the extra nightdesk[ddgs]"

    def request(self, ask: Ask) -> Json:
        span = recent_span(ask)
        return {"query": ask.with_sites(), "max_results": ask.limit, "timelimit": span and span[0]}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        # ddgs reports a block as "no results", so a query that always has some tells the two apart.
        hits = self._scrape(request, seconds / 2)
        if not hits and not self._scrape({"query": ALWAYS_FOUND}, seconds / 2):
            raise TransientError("it is blocking this machine's searches")
        return hits

    def _scrape(self, request: Json, seconds: float) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, TimeoutException

        try:
            rows = DDGS(timeout=max(1, int(seconds))).text(**request, backend="duckduckgo")
        except TimeoutException:
            raise SilentError("it did not answer in time") from None
        except DDGSException as error:
            if "no results" in str(error).lower():
                return []
            raise TransientError(self.quoted(error)) from None
        return hits_from(rows, url="href", snippet="body", published="date")

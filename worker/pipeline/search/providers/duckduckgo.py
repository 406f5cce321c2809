"""DuckDuckGo, and two other engines for when it blocks us, through the `ddgs` extra, which scrapes them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import (
    ALWAYS_FOUND,
    Ask,
    ProviderError,
    Service,
    SilentError,
    ThrottledError,
    TransientError,
    recent_span,
)
from worker.pipeline.search.results import hits_from

BACKENDS = ("duckduckgo", "brave", "mojeek")
RESTS = (60, 240, 900, 3600)
"""Seconds for which a backend is left alone after its first block in a row, its second, and so on."""
_REGIONS = {"ja": "jp-jp", "ko": "kr-kr"} | {
    region[3:]: region
    for region in (
        "us-en de-de fr-fr es-es it-it br-pt nl-nl se-sv dk-da no-no fi-fi pl-pl cz-cs sk-sk hu-hu ro-ro bg-bg "
        "gr-el tr-tr ru-ru ua-uk il-he xa-ar cn-zh th-th vn-vi id-id"
    ).split()
}
_ANYWHERE = "wt-wt"


@dataclass
class _Backend:
    name: str
    blocks: int = 0
    rests_until: float = 0

    def rest(self) -> None:
        if self.rests_until <= time.monotonic():  # queries that were under way together met one block
            self.rests_until = time.monotonic() + RESTS[min(self.blocks, len(RESTS) - 1)]
            self.blocks += 1


class DuckDuckGo(Service):
    covers = "web"
    interval = 2.0

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__(name, environment)
        self._known = [_Backend(backend) for backend in BACKENDS]

    @property
    def _backends(self) -> list[_Backend]:
        """Asked for an engine that its version has dropped, ddgs would send the query to all that it has."""
        from ddgs.engines import ENGINES

        return [backend for backend in self._known if backend.name in ENGINES["text"]]

    def lacks(self) -> str:
        return "" if find_spec("ddgs") else "install the extra nightdesk[ddgs]"

    def request(self, ask: Ask) -> Json:
        span, region = recent_span(ask), _REGIONS.get(ask.language, _ANYWHERE)
        return {"query": ask.with_sites(), "max_results": ask.limit, "timelimit": span and span[0], "region": region}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        """One backend at a time: given several, ddgs would keep asking one that blocks us."""
        each, trouble = seconds / (len(BACKENDS) + 1), None
        for backend in self._backends:
            if backend.rests_until > time.monotonic():
                continue
            try:
                hits = self._scrape(backend, request, each)
                # ddgs reports a block as "no results".
                if hits or self._scrape(backend, {"query": ALWAYS_FOUND}, each):
                    backend.blocks = 0
                    return hits
                backend.rest()
            except TransientError as error:
                trouble = error
        if not self._backends:
            raise ProviderError("this version of ddgs has none of its engines. Install another version")
        pause = min(backend.rests_until for backend in self._backends) - time.monotonic()
        raise trouble or ThrottledError("its engines are blocking this machine's searches", pause)

    def _scrape(self, backend: _Backend, request: Json, seconds: float) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, TimeoutException

        try:
            rows = DDGS(timeout=max(1, int(seconds))).text(**request, backend=backend.name)
        except TimeoutException:
            raise SilentError("it did not answer in time") from None
        except DDGSException as error:
            if "no results" in str(error).lower():
                return []
            raise TransientError(self.quoted(error)) from None
        return hits_from(rows, url="href", snippet="body", published="date")

"""Get one page: with leave from robots.txt, in its host's turn, and judged anew at every redirect."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, quote, urldefrag, urljoin, urlsplit

from worker.calls.pace import MemoryPace
from worker.calls.shared import Calls, MemoryCalls
from worker.pipeline.fetch import robots
from worker.pipeline.fetch.replies import (
    REDIRECTS,
    ConnectionFailedError,
    FetchError,
    RedirectError,
    Reply,
    TooSlowError,
    UnreachableError,
)
from worker.pipeline.fetch.settings import AGENT, FetchSettings, user_agent
from worker.pipeline.fetch.turns import PausedError, Turns, without_parking

if TYPE_CHECKING:
    from protego import Protego

__all__ = ["Download", "FetchError", "Fetcher", "get"]

MAX_REDIRECTS = 10
MAX_URL_LENGTH = 4000
LONGEST_CRAWL_DELAY = 20.0
"""arXiv asks for 15. A longer one would not let a redirect be followed within a page's time."""
RETRY_PAUSE, THROTTLE_PAUSE = 0.25, 1.0
ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.5"
PACE_ALONE = MemoryPace()
_ROBOTS_ALONE = robots.Robots()


@dataclass(frozen=True)
class Download:
    url: str
    """After redirects."""
    content_type: str
    content: bytes
    status: int = 200
    """304, with no content, if the copy that the caller has is still good."""
    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Copy:
    """What identifies a stored copy to the server that gave it."""

    url: str
    etag: str | None
    last_modified: str | None

    def conditions(self, url: str) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and url == self.url}


def fetcher_alone(waits: int = 0) -> "Fetcher":
    """Outside a worker: the pace and robots.txt are kept in this process's memory."""
    return Fetcher(FetchSettings.load(), MemoryCalls(), Turns(PACE_ALONE, waits), _ROBOTS_ALONE)


def get(url: str, *, seconds: float) -> Download:
    """Outside a worker."""
    deadline = time.monotonic() + seconds

    def attempt(waits: int) -> Download:
        return fetcher_alone(waits).get(url, seconds=deadline - time.monotonic())

    try:
        return without_parking(attempt, deadline)
    except PausedError as error:
        raise UnreachableError(f"the host is busy: {error}") from None


@dataclass(frozen=True)
class Fetcher:
    settings: FetchSettings
    calls: Calls
    turns: Turns
    known_robots: robots.Robots = field(default_factory=robots.Robots)

    def get(self, url: str, *, seconds: float, copy: Copy | None = None) -> Download:
        """Raises `FetchError`, or `Wait` if the host's turn is some way off."""
        deadline = time.monotonic() + min(seconds, self.settings.page_timeout)
        url, reply = self._follow(url, deadline, copy)
        unchanged = reply.status == 304 and copy and copy.conditions(url)
        if not (unchanged or reply.status in (200, 203)):
            raise FetchError(reply.status_line, reply.status)
        if not (unchanged or reply.content):
            raise FetchError("the page is empty", reply.status)
        is_pdf = reply.content[:1024].lstrip().startswith(b"%PDF-")
        content_type = "application/pdf" if is_pdf else reply.headers.get("content-type", "")[:200]
        return Download(
            url, content_type, reply.content, reply.status, *map(reply.headers.get, ("etag", "last-modified"))
        )

    def rules(self, url: str, deadline: float) -> "Protego":
        """The robots.txt that governs `url`."""
        address = checked_address(url)
        origin = f"{address.scheme}://{address.netloc.lower()}"
        return self.known_robots.of(origin, self.calls, lambda file: self._follow(file, deadline, for_robots=True)[1])

    def _follow(
        self, url: str, deadline: float, copy: Copy | None = None, *, for_robots: bool = False
    ) -> tuple[str, Reply]:
        url, visited = url.strip().partition("#")[0], set[str]()
        while len(visited) <= MAX_REDIRECTS:
            interval = self.settings.host_delay if for_robots else self._leave_for(url, deadline)
            conditions = copy.conditions(url) if copy else {}
            reply = self._ask(url, deadline, conditions, interval, for_robots, under_way=for_robots or bool(visited))
            if reply.status not in REDIRECTS or not reply.headers.get("location"):
                return url, reply
            visited.add(url)
            url = redirect_target(url, reply.headers["location"])
            if url in visited:
                raise RedirectError("it redirects in a loop", reply.status)
        raise RedirectError(f"more than {MAX_REDIRECTS} redirects")

    def _leave_for(self, url: str, deadline: float) -> float:
        """Returns the seconds to keep between requests."""
        rules = self.rules(url, deadline)
        if not rules.can_fetch(url, AGENT):
            raise FetchError("forbidden by the site's robots.txt")
        return max(self.settings.host_delay, min(rules.crawl_delay(AGENT) or 0, LONGEST_CRAWL_DELAY))

    def _ask(
        self,
        url: str,
        deadline: float,
        conditions: Mapping[str, str],
        interval: float,
        for_robots: bool,
        *,
        under_way: bool,
    ) -> Reply:
        """A fault that may pass gets one more try, and a request to slow down gets two."""
        key, tries = f"host:{(checked_address(url).hostname or '').rstrip('.')}", 0
        while True:
            try:
                (self.turns.take_next if under_way or tries else self.turns.take)(key, interval)
            except PausedError as error:
                raise UnreachableError(f"the host is busy: {error}") from None
            tries += 1
            try:
                reply = self._exchange(url, deadline, conditions, for_robots)
            except ConnectionFailedError:
                if tries > 1:
                    raise
            else:
                pause = reply.retry_after if reply.status in (429, 503) else None
                if reply.status == 429 or pause is not None:
                    pause = max(THROTTLE_PAUSE * tries if pause is None else pause, RETRY_PAUSE)
                    self.turns.pause(key, interval, pause)
                    if tries > 2 or pause > self.turns.longest_pause:
                        return reply
                    continue
                if tries > 1 or reply.status not in (408, 500, 502, 503, 504):
                    return reply
            time.sleep(RETRY_PAUSE)

    def _exchange(self, url: str, deadline: float, conditions: Mapping[str, str], for_robots: bool) -> Reply:
        from worker.pipeline.fetch.client import Bounds, send

        if (seconds := deadline - time.monotonic()) <= 0:
            raise TooSlowError("timed out")
        max_bytes = robots.MAX_BYTES if for_robots else self.settings.max_page_bytes
        bounds = Bounds(seconds, max_bytes, self.settings.allow_networks, truncate=for_robots)
        return send(url, bounds, {"User-Agent": user_agent(self.settings.contact), "Accept": ACCEPT, **conditions})


def checked_address(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        valid = address.hostname and address.port != 0 and len(url) <= MAX_URL_LENGTH
    except ValueError:
        raise FetchError("not a valid address") from None
    if address.scheme not in ("http", "https"):
        raise FetchError("refused: only http and https addresses are fetched")
    if not valid:
        raise FetchError("not a valid address")
    if "@" in address.netloc:
        raise FetchError("refused: the address holds a user name or password")
    return address


def redirect_target(url: str, location: str) -> str:
    """Servers put raw bytes in Location; they go back as they came."""
    escaped = re.sub(r"[^!-~]", lambda found: quote(found[0], encoding="latin-1"), location.strip())
    try:
        return urldefrag(urljoin(url, escaped)).url
    except ValueError:
        raise FetchError("it redirects to an address that is not valid") from None

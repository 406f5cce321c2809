"""What a page's scripts ask for, fetched under the fetcher's rules."""

import threading
import time
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import urlsplit

from worker.calls.waiting import Wait
from worker.pipeline.fetch.addresses import Networks, addresses_of
from worker.pipeline.fetch.client import Bounds, send
from worker.pipeline.fetch.fetcher import MAX_REDIRECTS, Fetcher, checked_address, redirect_target
from worker.pipeline.fetch.replies import REDIRECTS, FetchError, RedirectError, Reply, TooSlowError, UnreachableError
from worker.pipeline.fetch.settings import AGENT, user_agent

MAX_REQUESTS = 300
_OURS_TO_SET = ("host", "cookie", "user-agent", "accept-encoding", "connection", "content-length", "transfer-encoding")


class OverLimitError(FetchError):
    pass


class PageRequests:
    """They do not wait for their host's turn: they belong to one page, which has had its own."""

    def __init__(self, page_url: str, fetcher: Fetcher, deadline: float) -> None:
        self._page_url, self._fetcher, self._deadline = page_url, fetcher, deadline
        self._requests = self._bytes = 0
        self._lock = threading.Lock()

    def get(self, url: str, headers: Mapping[str, str], body: bytes | None = None) -> tuple[str, Reply]:
        """The address after redirects, and its reply. With a `body` it is a POST. Raises `FetchError`."""
        passed_on = {name: value for name, value in headers.items() if name.lower() not in _OURS_TO_SET}
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._exchange(url, passed_on, body)
            if reply.status not in REDIRECTS or not reply.headers.get("location"):
                return url, reply
            target = redirect_target(url, reply.headers["location"])
            if urlsplit(target)[:2] != urlsplit(url)[:2]:
                passed_on.pop("authorization", None)
            url, body = target, body if reply.status in (307, 308) else None
        raise RedirectError(f"more than {MAX_REDIRECTS} redirects")

    def _exchange(self, url: str, headers: Mapping[str, str], body: bytes | None) -> Reply:
        settings = self._fetcher.settings
        self._count(requests=1, size=len(body or b""))
        if _is_refused(url, self._seconds_left(), self._allowed):
            raise FetchError("refused: a private or reserved address")
        try:
            if not self._fetcher.rules(url, self._deadline).can_fetch(url, AGENT):
                raise FetchError("forbidden by the site's robots.txt")
        except Wait:
            raise UnreachableError("the host is busy") from None
        bounds = Bounds(self._seconds_left(), settings.max_page_bytes, self._allowed)
        reply = send(url, bounds, {**headers, "User-Agent": user_agent(settings.contact)}, content=body)
        self._count(size=len(reply.content))
        return reply

    @cached_property
    def _allowed(self) -> Networks:
        """A public page gets no private range: its scripts could read an intranet, and send that anywhere."""
        is_private = _is_refused(self._page_url, self._seconds_left(), [])
        return self._fetcher.settings.allow_networks if is_private else []

    def _count(self, *, requests: int = 0, size: int = 0) -> None:
        with self._lock:
            self._requests += requests
            self._bytes += size
        if self._requests > MAX_REQUESTS:
            raise OverLimitError(f"it makes more than {MAX_REQUESTS} requests")
        if self._bytes > (most := self._fetcher.settings.max_page_bytes):
            raise OverLimitError(f"its scripts and data are over {most:,} bytes")

    def _seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TooSlowError("timed out")
        return seconds


def _is_refused(url: str, seconds: float, allowed: Networks) -> bool:
    """Behind some proxies no name resolves. The transport judges what it dials in any case."""
    host = checked_address(url).hostname or ""
    try:
        addresses_of(host, seconds, allowed)
    except UnreachableError:
        return False
    except FetchError:
        return True
    return False

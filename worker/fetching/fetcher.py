"""Get one page."""

from dataclasses import dataclass
from functools import cache

import httpx


class FetchError(Exception):
    """Why a page could not be had, in words for the report."""


@dataclass(frozen=True)
class Page:
    url: str
    content_type: str
    content: bytes


@cache
def _client() -> httpx.Client:
    return httpx.Client(follow_redirects=True, max_redirects=5, headers={"User-Agent": "Nightdesk/0.1"})


def get(url: str, *, seconds: float) -> Page:
    try:
        reply = _client().get(url, timeout=min(seconds, 30)).raise_for_status()
    except httpx.HTTPError as error:
        raise FetchError(str(error).partition("\n")[0] or type(error).__name__) from None
    return Page(str(reply.url), reply.headers.get("content-type", ""), reply.content)

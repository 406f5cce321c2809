"""The one `httpx.Client` for pages, search providers and the webhook. It loads httpx, so import it late."""

import logging
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

import httpx

from worker.pipeline.fetch.replies import FetchError, Reply
from worker.pipeline.fetch.transport import BoundedTransport, Bounds, encoded

__all__ = ["Bounds", "send"]

_sending = ContextVar("sending", default=False)
# These log whole URLs and headers, which hold keys. A program that embeds Nightdesk still sees its own requests.
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_name).addFilter(lambda _: not _sending.get())


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """A site's cookies would follow us from run to run."""


class _Client(httpx.Client):
    cookies = _NoCookies()  # type: ignore[override]


_client = _Client(transport=BoundedTransport(), follow_redirects=False)


def send(
    url: str, bounds: Bounds, headers: Mapping[str, str], *, json: Any = None, content: bytes | None = None
) -> Reply:
    """GET `url`, or POST `json` or `content` to it. Raises `FetchError`, which never holds the URL.

    A login in the URL is sent as Basic authentication. Redirects are the caller's business.
    """
    mark = _sending.set(True)
    try:
        request = httpx.Request(
            "GET" if json is None and content is None else "POST",
            url,
            headers=encoded({"Accept-Encoding": "gzip, deflate", "Connection": "close", **headers}),
            json=json,
            content=content,
            extensions={"bounds": bounds, "timeout": None},
        )
        response = _client.send(request)
    except httpx.RemoteProtocolError:
        raise FetchError("it redirects to an address that is not valid") from None
    except (httpx.InvalidURL, ValueError):
        raise FetchError("the address or a header is not valid") from None
    finally:
        _sending.reset(mark)
    return Reply(response.status_code, dict(response.headers.multi_items()), response.content)

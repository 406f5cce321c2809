"""The transport under our `httpx.Client`: it checks the address, keeps a total deadline and caps the body.

Each request has a connection of its own. Requests to one host are a second apart, so little could be reused, and
httpcore's shared pool walks all its connections under one lock for every request.
"""

import os
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib import request as urllib_request

import httpcore
import httpx

from worker.pipeline.fetch.addresses import Networks, addresses_of
from worker.pipeline.fetch.bodies import read_body
from worker.pipeline.fetch.replies import ConnectionFailedError, FetchError, TooSlowError

CONNECT_SECONDS = 8.0
SILENCE_SECONDS = 20.0


@dataclass(frozen=True)
class Bounds:
    """What one request may do. It travels in the request's extension `bounds`."""

    seconds: float
    max_bytes: int
    allowed: Networks | None
    """The private ranges that may be dialled; None for an endpoint that the operator chose."""
    truncate: bool = False
    """A longer body is cut, not refused."""
    error_bodies: bool = False
    """The body is read whatever the status."""


class BoundedTransport(httpx.BaseTransport):
    """Its responses are read and decompressed already. Its errors are `FetchError`s, and never hold the URL."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return _exchange(request, request.extensions["bounds"])
        except httpcore.TimeoutException:
            raise TooSlowError("timed out") from None
        except httpcore.LocalProtocolError:
            raise FetchError("the address or a header is not valid") from None
        except httpcore.RemoteProtocolError:
            raise ConnectionFailedError("the reply was cut short or was not HTTP") from None
        except httpcore.ProxyError as error:
            raise FetchError(f"the proxy refused: {str(error)[:3]}") from None
        except (httpcore.NetworkError, OSError) as error:
            cause = error.args[0] if error.args else None
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise FetchError(f"its certificate is not valid: {cause.verify_message}") from None
            raise ConnectionFailedError(f"the connection failed: {getattr(cause, 'strerror', None) or error}") from None


def _exchange(request: httpx.Request, bounds: Bounds) -> httpx.Response:
    if request.url.scheme not in ("http", "https"):
        raise FetchError("the address does not start with http:// or https://")
    target = _core_url(request.url)
    sent = httpcore.Request(request.method, target, headers=request.headers.raw, content=request.content or None)
    with _connection(request.url, target.origin, time.monotonic() + bounds.seconds, bounds.allowed) as connection:
        reply, content = connection.handle_request(sent), b""
        # Of a repeated header the last counts; httpx would join two Locations into one.
        headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in reply.headers}
        if bounds.error_bodies or 200 <= reply.status < 300:
            content = read_body(reply.iter_stream(), headers, bounds.max_bytes, truncate=bounds.truncate)
    headers.pop("content-encoding", None)
    response = httpx.Response(reply.status, headers=encoded(headers), stream=httpx.ByteStream(content))
    response.headers.encoding = "latin-1"
    return response


def encoded(headers: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
    """Latin-1 both ways, so that an ETag goes back byte for byte."""
    return [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _connection(
    url: httpx.URL, origin: httpcore.Origin, deadline: float, allowed: Networks | None
) -> httpcore.HTTPConnection | httpcore.HTTPProxy:
    tls = _tls() if url.scheme == "https" else None
    if not (proxy := _proxy_for(url)):
        return httpcore.HTTPConnection(origin, tls, network_backend=_Dialler(deadline, allowed))
    if allowed is not None:
        # The proxy dials, so this is the nearest thing to judging it. Behind some, no outside name resolves.
        with suppress(ConnectionFailedError):
            addresses_of(url.raw_host.decode(), _left(deadline, CONNECT_SECONDS), allowed)
    return httpcore.HTTPProxy(
        proxy_url=_core_url(proxy.url),
        proxy_auth=proxy.raw_auth,
        ssl_context=tls,
        proxy_ssl_context=_tls() if proxy.url.scheme == "https" else None,
        network_backend=_Dialler(deadline, None),
    )


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    names = (f"{url.scheme}_proxy", f"{url.scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
    name = next((name for name in names if os.environ.get(name)), None)
    if not name or urllib_request.proxy_bypass(url.netloc.decode()):
        return None
    address = os.environ[name] if "://" in os.environ[name] else f"http://{os.environ[name]}"
    if not address.lower().startswith(("http://", "https://")):
        raise FetchError(f"{name} must name an http or https proxy")
    return httpx.Proxy(address)


def _left(deadline: float, longest: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore.TimeoutException
    return min(seconds, longest)


class _Dialler(httpcore.SyncBackend):
    def __init__(self, deadline: float, allowed: Networks | None) -> None:
        self.deadline, self.allowed = deadline, allowed

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        *others, last = addresses_of(host, _left(self.deadline, CONNECT_SECONDS), self.allowed)
        for address in others[:3]:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return self._dial(address, port, CONNECT_SECONDS / 2)
        return self._dial(last, port, CONNECT_SECONDS)

    def _dial(self, address: str, port: int, seconds: float) -> httpcore.NetworkStream:
        return _Timed(super().connect_tcp(address, port, _left(self.deadline, seconds)), self.deadline)


class _Timed(httpcore.NetworkStream):
    """httpcore times each read alone, so a server that drips bytes could hold a thread for ever."""

    def __init__(self, stream: httpcore.NetworkStream, deadline: float) -> None:
        self.stream, self.deadline = stream, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.stream.read(max_bytes, _left(self.deadline, SILENCE_SECONDS))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.stream.write(buffer, _left(self.deadline, SILENCE_SECONDS))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self.stream.start_tls(ssl_context, server_hostname, _left(self.deadline, CONNECT_SECONDS))
        return _Timed(secured, self.deadline)

    def close(self) -> None:
        self.stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self.stream.get_extra_info(info)

"""One HTTP exchange, bounded in time and size. It loads httpx, so import it late.

Each exchange has a connection of its own. Requests to one host are a second apart, so little could be reused, and
httpcore's shared pool walks all its connections under one lock for every request.
"""

import os
import ssl
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any
from urllib import request as urllib_request

import httpcore
import httpx

from worker.pipeline.fetch.addresses import Networks, addresses_of
from worker.pipeline.fetch.replies import ConnectionFailedError, FetchError, Reply, TooSlowError

CONNECT_SECONDS = 8.0
SILENCE_SECONDS = 20.0
_NOT_TEXT = ("image/", "audio/", "video/", "font/")


def exchange(
    url: str,
    *,
    headers: Mapping[str, str],
    seconds: float,
    max_bytes: int,
    allowed: Networks | None,
    json: Any = None,
    body: bytes | None = None,
    truncate: bool = False,
    error_bodies: bool = False,
) -> Reply:
    """GET `url`, or POST `json` or `body` to it. Redirects are the caller's business. Errors never hold the URL.

    `allowed` lists the private ranges that may be dialled; None is for an endpoint that the operator chose.
    """
    deadline = time.monotonic() + seconds
    try:
        sent = {"Accept-Encoding": "gzip, deflate", "Connection": "close", **headers}
        method = "GET" if json is None and body is None else "POST"
        request = httpx.Request(method, url, headers=_encoded(sent), json=json, content=body)
        with (
            _connection(request.url, deadline, allowed) as pool,
            pool.stream(
                request.method, _core_url(request.url), headers=request.headers.raw, content=request.content or None
            ) as reply,
        ):
            received = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in reply.headers}
            wanted = error_bodies or 200 <= reply.status < 300
            content = _body(reply.iter_stream(), received, max_bytes, truncate) if wanted else b""
            return Reply(reply.status, received, content)
    except httpcore.TimeoutException:
        raise TooSlowError("timed out") from None
    except (httpx.InvalidURL, httpcore.UnsupportedProtocol, httpcore.LocalProtocolError, UnicodeError):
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


def _encoded(headers: Mapping[str, str]) -> dict[bytes, bytes]:
    """Latin-1 both ways, so that an ETag goes back byte for byte."""
    return {name.encode(): value.encode("latin-1") for name, value in headers.items()}


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _connection(url: httpx.URL, deadline: float, allowed: Networks | None) -> httpcore.ConnectionPool:
    tls = _tls() if url.scheme == "https" else None
    if not (proxy := _proxy_for(url)):
        return httpcore.ConnectionPool(ssl_context=tls, network_backend=_Dialler(deadline, allowed))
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


def _body(chunks: Iterable[bytes], headers: Mapping[str, str], max_bytes: int, truncate: bool) -> bytes:
    too_large = f"too large: over {max_bytes:,} bytes"
    if not truncate:
        if (kind := headers.get("content-type", "").lower()).startswith(_NOT_TEXT):
            raise FetchError(f"not a document but {kind.partition('/')[0]} data")
        if (declared := headers.get("content-length", "")).isdecimal() and int(declared) > max_bytes:
            raise FetchError(too_large)
    received = bytearray()
    for chunk in chunks:
        received += chunk
        if len(received) > max_bytes:
            if not truncate:
                raise FetchError(too_large)
            break
    content = bytes(received)
    for coding in reversed(headers.get("content-encoding", "").lower().replace(" ", "").split(",")[:3]):
        if coding in ("gzip", "x-gzip", "deflate"):
            content = inflate(content, max_bytes, truncate=truncate)
        elif coding in ("br", "zstd", "compress"):
            raise FetchError(f"compressed with {coding}, which was not asked for")
    return content[:max_bytes]


def inflate(packed: bytes, max_bytes: int, *, truncate: bool = False) -> bytes:
    """gzip, zlib or bare deflate, never making more than `max_bytes` and one."""
    if not packed:
        return b""
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
        inflater = zlib.decompressobj(window)
        with suppress(zlib.error):
            content = inflater.decompress(packed, max_bytes + 1)
            if len(content) > max_bytes and not truncate:
                raise FetchError(f"too large: over {max_bytes:,} bytes once decompressed")
            if inflater.eof or truncate:
                return content
    raise FetchError("its compressed body is damaged or cut short")

"""A reply's body, within a cap on its size as declared, as received and as decompressed."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from worker.pipeline.fetch.replies import FetchError

_NOT_TEXT = ("image/", "audio/", "video/", "font/")


def read_body(chunks: Iterable[bytes], headers: Mapping[str, str], max_bytes: int, *, truncate: bool) -> bytes:
    """httpx's own decoders take no limit, so a small reply could fill the memory."""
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

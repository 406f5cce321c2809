"""When two addresses are one page, and whether an address lies in a domain."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Protocol
from urllib.parse import unquote, urlsplit

MAX_LENGTH = 2000
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|dclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_hsenc|_hsmi)(=|$)", re.I)
_ARXIV = re.compile(r"/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class DomainLimits(Protocol):
    """A plan, or one of its queries."""

    @property
    def include_domains(self) -> Sequence[str]: ...
    @property
    def exclude_domains(self) -> Sequence[str]: ...


def with_scheme(typed: str) -> str:
    return typed if "://" in typed else f"https://{typed}"


def host_of(url: str) -> str:
    """In lower-case ASCII, without port or final dot. Empty if there is none."""
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
    if not host.isascii():
        with suppress(UnicodeError):
            return host.encode("idna").decode()
    return host


def clean_url(url: str) -> str:
    """Without fragment and tracking parameters. Empty if it is no web address that could be fetched."""
    url = url.strip().partition("#")[0]
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            return ""
    except ValueError:
        return ""
    if len(url) > MAX_LENGTH or "@" in address.netloc or "\\" in address.netloc or _UNPRINTABLE.search(url):
        return ""
    query = "&".join(part for part in address.query.split("&") if not _TRACKING.match(part))
    return address._replace(query=query).geturl().replace(" ", "%20")


def canonical(url: str) -> str:
    """The same for every spelling of one page's address. It is for comparing, not for fetching."""
    if not (cleaned := clean_url(url)):
        return url
    address = urlsplit(cleaned)
    host = host_of(cleaned).removeprefix("www.").replace(".m.wikipedia.org", ".wikipedia.org")
    path = re.sub(r"/index\.html?$", "", unquote(address.path, errors="backslashreplace")).rstrip("/")
    if host in ("arxiv.org", "export.arxiv.org") and (paper := _ARXIV.fullmatch(path)):
        host, path = "arxiv.org", f"/abs/{paper[1]}"
    elif host in ("doi.org", "dx.doi.org"):
        host, path = "doi.org", path.lower()
    port = "" if address.port in (None, 80, 443) else f":{address.port}"
    return f"{host}{port}{path}?{'&'.join(sorted(filter(None, address.query.split('&'))))}"


@lru_cache(4096)
def domain_name(entry: str) -> str:
    """People write domains as `nih.gov`, `.gov`, `*.nih.gov` or `https://www.nih.gov/`."""
    entry = entry.strip().lstrip("*.")
    return host_of(entry if "://" in entry else f"//{entry}").removeprefix("www.")


def is_allowed(url: str, limits: DomainLimits) -> bool:
    is_included = not limits.include_domains or _in_domains(url, limits.include_domains)
    return is_included and not _in_domains(url, limits.exclude_domains)


def _in_domains(url: str, domains: Sequence[str]) -> bool:
    host = f".{host_of(url)}"
    return any(host.endswith(f".{domain_name(domain)}") for domain in domains)

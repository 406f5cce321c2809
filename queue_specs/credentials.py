"""Credentials in a plan's addresses. Plans and addresses are copied into reports, which others read."""

import re
from collections.abc import Sequence

HIDDEN = "hidden"
_LOGIN = re.compile(r"^((?:\w+://)?)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&;](?:[\w.-]*(?:password|passwd|secret|token|api[_-]?key|signature|credential)|pass|pwd?|auth|sig)=)[^&;#]+",
    re.IGNORECASE,
)


def without_login(url: str) -> str:
    """An address with a login is never fetched, so the login need not be kept at all."""
    return _LOGIN.sub(rf"\1{HIDDEN}@", url)


def had_login(url: str) -> bool:
    return f"//{HIDDEN}@" in url


def as_published(urls: Sequence[str]) -> list[str]:
    """In the same order, without the secrets in their queries. Two that differ only in those stay two."""
    published: list[str] = []
    for number, url in enumerate(urls, 1):
        shown = _SECRET_PARAMETER.sub(rf"\1{HIDDEN}", url)
        published.append(_SECRET_PARAMETER.sub(rf"\1{HIDDEN}-{number}", url) if shown in published else shown)
    return published

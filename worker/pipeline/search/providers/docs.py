"""The documentation sites that a plan names, searched by the words in their sitemaps' addresses."""

import math
import re
import time
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.language.terms import index_terms
from worker.pipeline.fetch.bodies import inflate
from worker.pipeline.fetch.replies import FetchError
from worker.pipeline.search.provider import Ask, Provider, ProviderError, Session
from worker.pipeline.search.urls import canonical, clean_url, with_scheme

MAX_SITEMAPS = 20
MAX_PAGES = 50_000
_SITEMAP = re.compile(r"(\.xml|\.xml\.gz|sitemap[\w-]*\.txt)$", re.I)


class Docs(Provider):
    def suits(self, ask: Ask) -> bool:
        return bool(ask.documentation_sites)

    def search(self, ask: Ask, session: Session) -> list[Hit]:
        pages: list[str] = []
        failures = []
        for site in ask.documentation_sites:
            try:
                pages += _pages(with_scheme(site), session)
            except FetchError as error:
                failures.append(f"{site}: {error}")
        if failures and not pages:
            raise ProviderError("; ".join(failures))
        for failure in failures:
            session.warn(f"A documentation site could not be searched: {failure}")
        return [Hit(url=url, title=_name(url), type="documentation") for url in _ranked(pages, ask.text)[: ask.limit]]


def _pages(site: str, session: Session) -> list[str]:
    if not clean_url(site):
        raise FetchError("not a web address")
    if _SITEMAP.search(urlsplit(site).path):
        within, starts = "", [[site]]
    else:
        folder = urljoin(site, ".") if site.endswith((".html", ".htm")) else f"{site.rstrip('/')}/"
        declared = [urljoin(folder, url) for url in session.fetcher.rules(folder, session.deadline).sitemaps]
        within, starts = _place(folder), [[f"{folder}sitemap.xml"], declared, [urljoin(folder, "/sitemap.xml")]]
    for start in starts:
        if pages := [url for url in _walk(start, within, session) if _place(url).startswith(within)]:
            return pages
    raise FetchError("no sitemap lists its pages; name the sitemap itself, or put the pages in 'urls'")


def _walk(sitemaps: list[str], within: str, session: Session) -> list[str]:
    waiting, seen, pages = list(sitemaps), set[str](), list[str]()
    while waiting and len(seen) < MAX_SITEMAPS and len(pages) < MAX_PAGES:
        if (url := waiting.pop(0)) not in seen:
            seen.add(url)
            listing = _shared_listing(url, session)
            pages += listing["pages"]
            waiting = sorted([*waiting, *listing["sitemaps"]], key=lambda url: not _place(url).startswith(within))
    if set(waiting) - seen:
        session.warn(f"Only part of {sitemaps[0]} was searched: at most {MAX_SITEMAPS} files and {MAX_PAGES:,} pages.")
    return pages[:MAX_PAGES]


def _shared_listing(url: str, session: Session) -> Json:
    def make() -> Json:
        try:
            content = session.fetcher.get(url, seconds=session.deadline - time.monotonic()).content
        except FetchError as error:
            if error.status not in (200, 401, 403, 404, 410):
                raise
            content = b""
        packed = content.startswith(b"\x1f\x8b")
        return _listing(inflate(content, session.fetcher.settings.max_page_bytes) if packed else content)

    return session.fetcher.calls.once("sitemap", {"url": url}, make)[0]


def _listing(content: bytes) -> Json:
    """A sitemap is XML, or one address a line. One that declares entities is not read."""
    try:
        root = ElementTree.fromstring(b"" if b"<!ENTITY" in content else content.strip())
        found, is_index = [node.text or "" for node in root.iterfind("*/{*}loc")], root.tag.endswith("sitemapindex")
    except (ElementTree.ParseError, ValueError, LookupError):
        found, is_index = content.decode("utf-8-sig", "replace").splitlines(), False
    urls = list(filter(None, map(clean_url, found[:MAX_PAGES])))
    return {"pages": [] if is_index else urls, "sitemaps": urls if is_index else []}


@lru_cache(MAX_PAGES)
def _place(url: str) -> str:
    return f"{canonical(url).partition('?')[0]}/"


def _name(url: str) -> str:
    path = re.sub(r"(/index)?\.\w{2,5}$", "", unquote(urlsplit(url).path))
    return " ".join(re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path)).split())


@lru_cache(MAX_PAGES)
def _terms(url: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(index_terms(_name(url))))


def _ranked(pages: list[str], query: str) -> list[str]:
    """Rare words count most, and short addresses come first. `createindex` half matches "index"."""
    wanted, matches = list(dict.fromkeys(index_terms(query))), {}
    for url in pages:
        terms = _terms(url)
        joined = " ".join(terms)
        found = {word: 1.0 if word in terms else 0.5 for word in wanted if word in (joined if len(word) > 3 else terms)}
        if found:
            matches[url] = found
    spread = Counter(word for found in matches.values() for word in found)

    def score(url: str) -> float:
        weight = sum(share * math.log(1 + len(pages) / spread[word]) for word, share in matches[url].items())
        return weight / (1 + 0.05 * len(_terms(url)))

    return sorted(matches, key=score, reverse=True)

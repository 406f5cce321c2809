"""What a search provider is. Another package adds one by a `nightdesk.providers` entry point."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, ClassVar, Literal
from urllib.parse import quote_plus, urlencode, urljoin, urlsplit

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.language.keywords import keywords
from worker.pipeline.fetch.fetcher import Fetcher
from worker.pipeline.fetch.replies import REDIRECTS, ConnectionFailedError, FetchError, Reply, TooSlowError
from worker.pipeline.fetch.settings import user_agent
from worker.pipeline.search.results import json_of, plain_text

MAX_REPLY_BYTES = 5_000_000
ALWAYS_FOUND = "weather"
"""A query that tells a blocked engine from one that has found nothing."""


class ProviderError(Exception):
    """This query could not be searched here, and asking again would not help."""


class TransientError(ProviderError):
    """The service is away or in trouble, and the query is worth another try."""


class SilentError(TransientError):
    """No answer in time."""


class ThrottledError(TransientError):
    """The service wants fewer requests: none for `seconds`, if that is known."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class RefusedError(ProviderError):
    """A wrong key or no credit: no query will work until someone acts."""


@dataclass(frozen=True)
class Ask:
    """One query, with the plan's limits. Hits are filtered by them afterwards, so a provider may ignore any."""

    text: str
    limit: int = 10
    language: str = "en"
    since: date | None = None
    until: date | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    documentation_sites: tuple[str, ...] = ()
    scholarly: bool = False
    page: int = 0
    loose: bool = False
    """Nothing held all the words, so any of them will do."""

    def with_sites(self, longest: int = 2000) -> str:
        """The text with `site:` operators, if all fit."""
        sites = " OR ".join(f"site:{domain}" for domain in self.include_domains)
        if len(self.include_domains) > 1:
            sites = f"({sites})"
        fits = len(self.include_domains) <= 8 and len(self.text) + len(sites) < longest
        return f"{self.text} {sites}".strip() if fits else self.text[:longest]

    def keywords(self, most: int) -> list[str]:
        """For services that match every word: the most telling, with nothing that they would take for syntax."""
        words = re.sub(r"[/'’+#]", " ", " ".join(keywords(self.text, self.language, most))).lower().split()
        return (words or re.findall(r"\w+", self.text.lower()))[:most]


@dataclass(frozen=True)
class Session:
    """What a provider may use during one query."""

    call: Callable[["Service", Json], list[Hit]]
    """Runs a service's `find`: shared, paced and retried."""
    fetcher: Fetcher
    deadline: float
    warn: Callable[[str], None]


class Provider(ABC):
    name: str = ""
    """Set from the entry point."""
    covers: ClassVar[Literal["web", "papers", "special"]] = "special"
    key_name: ClassVar[str] = ""
    needs_key: ClassVar[bool] = False
    default_endpoint: ClassVar[str] = ""
    endpoint: str = ""
    interval: float = 0
    """Seconds between requests, over all workers."""
    may_store: bool = True
    handicap: str = ""
    """What slows it until the user acts, and the remedy. A query that others have answered does not wait for it."""

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        self.name = name
        self.key = environment.get(self.key_name, "").strip()
        self.endpoint = environment.get(f"NIGHTDESK_{name.upper()}_URL", self.default_endpoint).strip().rstrip("/")
        self.contact = environment.get("NIGHTDESK_CONTACT", "")
        self.refusal = (0.0, "")
        """Until when, by `time.monotonic`, it is not asked, and why."""

    def lacks(self) -> str:
        """What the user must do before it can be used, as an instruction; empty if nothing."""
        return f"set {self.key_name}" if self.needs_key and not self.key else ""

    def is_configured(self) -> bool:
        """Whether the user has set it up, and so wants it used by default."""
        return bool(self.key)

    def suits(self, ask: Ask) -> bool:
        """If not, it is kept in reserve for this query."""
        return ask.scholarly or self.covers != "papers"

    @abstractmethod
    def search(self, ask: Ask, session: Session) -> list[Hit]:
        """Best first. An empty list means that nothing matched; any trouble is a `ProviderError`."""

    def without_key(self, text: str) -> str:
        for secret in filter(None, (self.key, quote_plus(self.key))):
            text = text.replace(secret, "[key]")
        return text


class Service(Provider):
    """A provider that answers each request with a page of hits."""

    page_size: ClassVar[int] = 10
    most_pages: ClassVar[int] = 1
    matches_all_words: ClassVar[bool] = False
    most_at_once: int | None = None
    most_a_minute: int | None = None
    usual_pause: ClassVar[float | None] = None
    """Seconds to stay away when it throttles without saying for how long; by default a few."""

    @abstractmethod
    def request(self, ask: Ask) -> Json:
        """What will be sent, without keys. Queries with equal requests share one call."""

    @abstractmethod
    def find(self, request: Json, seconds: float) -> list[Hit]:
        """Send one request, and read its reply within `seconds`."""

    def search(self, ask: Ask, session: Session) -> list[Hit]:
        hits = session.call(self, self.request(ask))
        if not hits and self.matches_all_words and len(ask.keywords(5)) > 1:
            return session.call(self, self.request(replace(ask, loose=True)))
        last = hits
        for page in range(1, self.most_pages):
            # Engines drop a result or two from a page that is not their last.
            if page * self.page_size >= ask.limit or len(last) < 0.7 * self.page_size:
                break
            try:
                last = session.call(self, self.request(replace(ask, page=page)))
            except ProviderError as error:
                session.warn(f"Further results from {self.name} could not be had: {error}")
                break
            hits = [*hits, *last]
        return hits

    def send(
        self,
        url: str,
        seconds: float,
        *,
        params: Json | None = None,
        body: Json | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """GET, or POST `body`. Redirects are followed only within the host, since the request holds a key."""
        from worker.pipeline.fetch.client import Bounds, send

        sent = {"User-Agent": user_agent(self.contact), "Accept": "application/json", **(headers or {})}
        address, deadline = urlsplit(url), time.monotonic() + seconds
        login, at, place = address.netloc.rpartition("@")
        target = address._replace(query=urlencode(params)) if params else address
        for _hop in range(3):
            bounds = Bounds(deadline - time.monotonic(), MAX_REPLY_BYTES, allowed=None, error_bodies=True)
            try:
                reply = send(target.geturl(), bounds, sent, json=body)
            except TooSlowError:
                raise SilentError(f"{place} did not answer in time") from None
            except FetchError as error:
                kind = TransientError if isinstance(error, ConnectionFailedError) else ProviderError
                raise kind(f"{place}: {error}") from None
            if reply.status not in REDIRECTS:
                return reply
            target = urlsplit(urljoin(target.geturl(), reply.headers.get("location", "")))
            if target.hostname != address.hostname or target.scheme not in ("https", address.scheme):
                break
            target = target._replace(netloc=login + at + target.netloc.rpartition("@")[2])
        raise ProviderError(f"it redirects elsewhere; correct NIGHTDESK_{self.name.upper()}_URL")

    def checked(self, reply: Reply, detail: Any = "") -> Json:
        """The JSON of a good reply; else the error that its status usually means."""
        self.check_status(reply, detail)
        if not (data := json_of(reply)):
            raise TransientError("its reply is not the JSON that was expected")
        return data

    def check_status(self, reply: Reply, detail: Any = "") -> None:
        cause = f"{reply.status_line} ({self.quoted(detail)})" if detail else reply.status_line
        if reply.status in (401, 403):
            raise self.bad_key(cause) if self.key else RefusedError(f"it refused us: {cause}")
        if reply.status == 402:
            raise self.no_credit(cause)
        if reply.status == 429 or (reply.status == 503 and reply.retry_after is not None):
            raise ThrottledError(f"too many requests: {cause}", reply.retry_after)
        if reply.status >= 500 or reply.status == 408:
            raise TransientError(cause)
        if reply.status != 200:
            raise ProviderError(cause)

    def bad_key(self, cause: str) -> RefusedError:
        return RefusedError(f"it refused the key: {cause}; correct {self.key_name}")

    def no_credit(self, cause: Any) -> RefusedError:
        return RefusedError(f"out of credit: {self.quoted(cause)}; add credit or choose another provider")

    def quoted(self, words: Any) -> str:
        """A service's own words, fit to be stored: some echo the key."""
        return plain_text(self.without_key(str(words)))[:200].rstrip(".")


def google_dates(ask: Ask) -> Json:
    ends = (("cd_min", ask.since), ("cd_max", ask.until))
    limits = [f"{name}:{day.month}/{day.day}/{day.year}" for name, day in ends if day]
    return {"tbs": ",".join(["cdr:1", *limits])} if limits else {}


def recent_span(ask: Ask) -> str | None:
    """For services that know only "the last day, week, month or year": the shortest that holds the plan's dates."""
    if not ask.since:
        return None
    days = (date.today() - ask.since).days  # noqa: DTZ011
    spans = {"day": 1, "week": 7, "month": 28, "year": 365}
    return next((span for span, length in spans.items() if days < length), None)

"""Ask one query of several providers, and merge what they find."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

from ledger.records.sources import Hit
from queue_specs.environment import environment
from queue_specs.errors import InputError, NightdeskError
from queue_specs.plan import Plan
from worker.calls import slots
from worker.calls.outages import Outages
from worker.calls.shared import Json, MemoryCalls
from worker.calls.waiting import LONGEST_SLEEP, Wait
from worker.language.detection import question_language
from worker.pipeline.fetch.fetcher import PACE_ALONE, Fetcher
from worker.pipeline.fetch.replies import LONGEST_HOLD
from worker.pipeline.fetch.settings import FetchSettings
from worker.pipeline.fetch.turns import PausedError, Turns, without_parking
from worker.pipeline.search.outages import REFUSAL_SECONDS, ProviderAwayError, guarded, service_key
from worker.pipeline.search.provider import (
    Ask,
    Provider,
    ProviderError,
    RefusedError,
    Service,
    Session,
    SilentError,
    ThrottledError,
    TransientError,
)
from worker.pipeline.search.registry import choose_providers, load, narrowness, wants_papers
from worker.pipeline.search.sites import Sites
from worker.pipeline.search.urls import canonical, clean_url, domain_name, is_allowed

log = logging.getLogger(__name__)
TRIES = 3
BACKOFF = 0.3
REQUEST_SECONDS = 20.0
FUSION = 10
"""Reciprocal rank fusion's constant. Lists here are short, so the usual 60 would make rank count for nothing."""
ALONE_SECONDS, ALONE_PAUSE = 120, 10


@dataclass
class MergedHits:
    hits: list[Hit] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    failures: dict[str, ProviderError] = field(default_factory=dict)
    outside: int = 0
    """How many hits lay outside the plan's domains or dates."""

    @property
    def causes(self) -> str:
        return "; ".join(f"{name}: {error}" for name, error in self.failures.items())

    @property
    def away(self) -> list[str]:
        """The services that may come back."""
        return [error.service for error in self.failures.values() if isinstance(error, ProviderAwayError)]


def ask_for(plan: Plan, text: str, *, language: str = "en", scholarly: bool = False, limit: int = 10) -> Ask:
    return Ask(
        " ".join(text.split()),
        limit=limit,
        language=language,
        since=plan.since,
        until=plan.until,
        include_domains=tuple(filter(None, map(domain_name, plan.include_domains))),
        exclude_domains=tuple(filter(None, map(domain_name, plan.exclude_domains))),
        documentation_sites=tuple(plan.documentation_sites),
        scholarly=scholarly or wants_papers(plan),
    )


@dataclass(frozen=True)
class Searcher:
    fetcher: Fetcher
    """It also brings the shared calls and the turns."""
    deadline: float
    warn: Callable[[str], None]
    outages: Outages | None = None
    """None for a single query, which shares nothing and waits for nobody."""

    def search(self, ask: Ask, providers: Sequence[Provider], *, all_of_them: bool = False) -> MergedHits:
        """Those that suit the query are all asked; the others one by one, while an outage leaves it with no hit."""
        found, lists = MergedHits(), list[list[Hit]]()
        first = [provider for provider in providers if all_of_them or provider.suits(ask)] or list(providers)
        # What may not be stored comes last: parking for a later provider would pay for it again.
        first.sort(key=lambda provider: not provider.may_store)
        order = first + [provider for provider in providers if provider not in first]
        for place, provider in enumerate(order):
            if place >= len(first) and (any(lists) or not found.failures):
                break
            share = (self.deadline - time.monotonic()) / max(1, len(first) - place)
            try:
                hits = self._ask(provider, ask, time.monotonic() + share)
            except ProviderError as error:
                found.failures[provider.name] = error
                continue
            except Wait:
                if all_of_them or not (provider.handicap and any(lists)):
                    raise
                self.warn(f"Some queries went without {provider.name}: {provider.handicap}.")
                continue
            found.answered.append(provider.name)
            lists.append([hit for hit in hits if is_wanted(hit, ask)])
            found.outside += len(hits) - len(lists[-1])
        found.hits = fuse(lists)
        return found

    def _ask(self, provider: Provider, ask: Ask, deadline: float) -> list[Hit]:
        if remedy := provider.lacks():
            raise RefusedError(f"this worker is not set up for it; {remedy} where the workers run")
        session = Session(
            lambda service, request: self._call(service, request, deadline), self.fetcher, deadline, self.warn
        )
        with _understood():
            return _tidied(provider, provider.search(ask, session))

    def _call(self, service: Service, request: Json, deadline: float) -> list[Hit]:
        def make() -> Json:
            ask = partial(self._persist, service, deadline=deadline)
            hits = _tidied(service, guarded(self.outages, service, request, ask) if self.outages else ask(request))
            return {"hits": [hit.model_dump(mode="json", exclude_defaults=True) for hit in hits]}

        call = {"provider": service.name, "endpoint": service.endpoint, "request": request}
        reply = self.fetcher.calls.once("search", call, make)[0] if service.may_store else make()
        return [Hit.model_validate(hit) for hit in reply["hits"]]

    def _persist(self, service: Service, request: Json, most_tries: int = TRIES, *, deadline: float) -> list[Hit]:
        tries, throttled = 0, None
        while True:
            if time.monotonic() < service.refusal[0]:
                raise RefusedError(service.refusal[1])
            tries += 1
            try:
                with self._turn(service, again=tries > 1), _understood():
                    if (seconds := min(REQUEST_SECONDS, deadline - time.monotonic())) <= 0:
                        raise ProviderError("there was no time left to ask it")
                    return service.find(request, seconds)
            except PausedError as paused:
                reason = "too many requests: it needs a long pause"
                raise throttled or ThrottledError(reason, paused.seconds) from None
            except RefusedError as error:
                service.refusal = time.monotonic() + REFUSAL_SECONDS, str(error)
                raise
            except ThrottledError as error:
                pause = (service.usual_pause or 3.0 ** (tries - 1)) if error.seconds is None else error.seconds
                throttled = ThrottledError(str(error), pause := min(max(pause, BACKOFF), LONGEST_HOLD))
                self.fetcher.turns.pause(_key(service), service.interval, pause)
                if tries >= most_tries or (self.outages and pause > LONGEST_SLEEP):
                    raise throttled from None
            except TransientError as error:
                pause = BACKOFF * 3 ** (tries - 1)
                if (
                    tries >= min(most_tries, 2 if isinstance(error, SilentError) else TRIES)
                    or time.monotonic() + pause > deadline
                ):
                    raise
                time.sleep(pause)

    @contextmanager
    def _turn(self, service: Service, *, again: bool) -> Iterator[None]:
        """Within all of the service's limits. Raises `Wait`, or `PausedError` if its pause is too long to wait out."""
        key, turns = _key(service), self.fetcher.turns
        with ExitStack() as held:
            if service.most_at_once:
                lease = REQUEST_SECONDS + service.interval + 3 * LONGEST_SLEEP
                held.enter_context(slots.connection(turns.pace, key, service.most_at_once, lease=lease))
            (turns.take_next if again else turns.take)(key, service.interval)
            if service.most_a_minute:
                slots.count_request(turns.pace, key, service.most_a_minute)
            if self.outages and (again or service.interval):  # another query may have found it away meanwhile
                self.outages.enter(service_key(service))
            yield


def _key(service: Service) -> str:
    return f"provider:{service.name}"


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except ProviderError:
        raise
    except Exception as error:
        # One provider's surprise must not cost the others' results, and its message might hold a key.
        raise TransientError(f"its reply could not be understood ({type(error).__name__})") from None


def _tidied(provider: Provider, hits: list[Hit]) -> list[Hit]:
    tidy = []
    for hit in hits:
        if url := clean_url(hit.url):
            words = {"title": hit.title[:200], "snippet": hit.snippet[:300]}
            tidy.append(hit.model_copy(update={"url": url, "provider": provider.name, **words}))
    return tidy


def is_wanted(hit: Hit, ask: Ask) -> bool:
    """A hit with no date is kept: reading it may tell."""
    day = hit.published
    return is_allowed(hit.url, ask) and (not day or (ask.since or day) <= day <= (ask.until or day))


def fuse(lists: Sequence[Sequence[Hit]]) -> list[Hit]:
    """Reciprocal rank fusion by canonical URL. A page keeps all that any provider knew of it."""
    merged: dict[str, Hit] = {}
    scores: dict[str, float] = {}
    for hits in lists:
        ranks: dict[str, int] = {}
        for hit in hits:
            key = canonical(hit.url)
            ranks.setdefault(key, len(ranks) + 1)
            if known := merged.get(key):
                names = dict.fromkeys([*known.provider.split(","), hit.provider])
                facts = {name: getattr(known, name) or getattr(hit, name) for name in Hit.model_fields}
                hit = Hit(**facts | {"provider": ",".join(names)})
            merged[key] = hit
        for key, rank in ranks.items():
            scores[key] = scores.get(key, 0) + 1 / (FUSION + rank)
    return [merged[key] for key in sorted(merged, key=lambda key: -scores[key])]


def search_alone(
    query: str,
    *,
    providers: Sequence[str] | None = None,
    limit: int = 10,
    plan: Plan | None = None,
    warn: Callable[[str], None] | None = None,
) -> list[Hit]:
    """Search with no servers and no cache. `plan` lends its domains, dates and documentation sites.

    Raises `NightdeskError` if a provider failed and nothing was found. Other trouble goes to `warn`, or to the log.
    """
    if not query.strip():
        raise InputError("Nothing to search for. Give a query.")
    if not 1 <= limit <= 100:
        raise InputError(f"The limit is {limit}. Choose one from 1 to 100.")
    warn, plan = warn or log.warning, plan or Plan(question=query)
    if providers is not None:
        plan = plan.model_copy(update={"providers": [providers] if isinstance(providers, str) else list(providers)})
    settings, sites = environment(), Sites.load()
    chosen = [load(name, settings) for name in choose_providers(plan)]
    if plan.providers is None and (notice := narrowness(chosen)):
        warn(notice)
    ask = ask_for(plan, query, language=question_language(query), limit=limit)
    all_of_them = plan.providers is not None or bool(narrowness(chosen))
    fetch_settings, calls, deadline = FetchSettings.load(), MemoryCalls(), time.monotonic() + ALONE_SECONDS

    def attempt(waits: int) -> MergedHits:
        fetcher = Fetcher(fetch_settings, calls, Turns(PACE_ALONE, waits, ALONE_PAUSE))
        return Searcher(fetcher, deadline, warn).search(ask, chosen, all_of_them=all_of_them)

    try:
        found = without_parking(attempt, deadline)
    except PausedError as error:
        raise NightdeskError(f"Nothing could be searched: {error}.") from None
    if found.failures and not found.hits:
        raise NightdeskError(
            f"{'Nothing was found' if found.answered else 'Nothing could be searched'}: {found.causes}."
        )
    for name, failure in found.failures.items():
        warn(f"The search provider {name} failed: {failure}.")
    return [hit.model_copy(update={"type": sites.judge(hit.url, hit.type)[0]}) for hit in found.hits[:limit]]

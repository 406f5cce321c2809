"""Tell a search service that is away from a query that it cannot answer, and let everyone know."""

from typing import Protocol

from ledger.records.base import fingerprint
from ledger.records.outages import Trouble
from ledger.records.sources import Hit
from worker.calls.outages import AwayError, Outages
from worker.calls.shared import Json
from worker.pipeline.search.provider import (
    ALWAYS_FOUND,
    Ask,
    ProviderError,
    RefusedError,
    Service,
    ThrottledError,
    TransientError,
)

REFUSAL_SECONDS = 60.0


class ProviderAwayError(TransientError):
    def __init__(self, cause: str, service: str) -> None:
        super().__init__(cause)
        self.service = service


class Asker(Protocol):
    def __call__(self, request: Json, most_tries: int = ...) -> list[Hit]: ...


def service_key(service: Service) -> str:
    """A corrected key or address starts afresh."""
    return fingerprint(["outage", service.name, service.endpoint, service.key])


def guarded(outages: Outages, service: Service, request: Json, ask: Asker) -> list[Hit]:
    key = service_key(service)

    def report(error: ProviderError, pause: float, *, refused: bool = False) -> None:
        name = f"the search provider {service.name}"
        outages.report(Trouble(service=key, name=name, cause=str(error), pause=pause, refused=refused))

    try:
        is_probe = outages.enter(key)
        try:
            hits = ask(request, 1) if is_probe else ask(request)
        except ThrottledError:
            raise
        except TransientError as error:
            _try_another_query(service, ask, error)
            outages.end(key)
            return _last_try(ask, request)
    except AwayError as away:
        raise RefusedError(str(away)) if away.refused else ProviderAwayError(str(away), key) from None
    except RefusedError as error:
        report(error, REFUSAL_SECONDS, refused=True)
        raise
    except TransientError as error:
        report(error, (error.seconds or 0) if isinstance(error, ThrottledError) else 0)
        raise ProviderAwayError(str(error), key) from None
    if is_probe:
        outages.end(key)
    return hits


def _try_another_query(service: Service, ask: Asker, first: TransientError) -> None:
    """One that is always answered. Raises unless it is."""
    try:
        ask(service.request(Ask(ALWAYS_FOUND)), 1)
    except (ThrottledError, RefusedError):
        raise
    except ProviderError:
        raise first from None


def _last_try(ask: Asker, request: Json) -> list[Hit]:
    """The service answers others, so if this fails too, the fault lies with the query."""
    try:
        return ask(request, 1)
    except ThrottledError:
        raise
    except TransientError as error:
        raise ProviderError(str(error)) from None

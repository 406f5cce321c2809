"""What a server answers, and the ways in which a request fails."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from ledger.records.sources import FetchFailure
from worker.calls.retry_after import retry_after

REDIRECTS = (301, 302, 303, 307, 308)
LONGEST_HOLD = 3600.0


class FetchError(Exception):
    """Why a page could not be had, in words for the report."""

    kind: FetchFailure = "unusable"

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status

    @property
    def outage(self) -> bool:
        """It says more of the network or the server than of the page."""
        return isinstance(self, UnreachableError) or self.status == 429 or (self.status or 0) >= 500


class UnreachableError(FetchError):
    kind: FetchFailure = "unreachable"


class ConnectionFailedError(UnreachableError):
    """It failed quickly, and may work at a second try."""


class TooSlowError(UnreachableError):
    kind: FetchFailure = "timed_out"


class RedirectError(FetchError):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode("utf-8-sig", "replace")

    @property
    def status_line(self) -> str:
        """With the standard phrase: the server's own is not to be trusted in a report."""
        try:
            return f"HTTP {self.status} {HTTPStatus(self.status).phrase}"
        except ValueError:
            return f"HTTP {self.status}"

    @property
    def retry_after(self) -> float | None:
        seconds = retry_after(self.headers)
        return seconds and min(seconds, LONGEST_HOLD)

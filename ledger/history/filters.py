"""The listings' filters as a user writes them: periods, domains and limits."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from urllib.parse import urlsplit

from queue_specs.errors import InputError

Moment = str | date
_HOURS = {"h": 1, "d": 24, "w": 168}
_MOST_ROWS = 2**62


@dataclass(frozen=True)
class Period:
    """From `start` up to, but without, `end`."""

    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def of(cls, since: Moment | None, until: Moment | None) -> "Period":
        """A day counts whole at both ends, in local time."""
        period = cls(_moment(since, "since", 0), _moment(until, "until", 1))
        if period.start and period.end and period.start >= period.end:
            raise InputError(f"'since' ({since}) is later than 'until' ({until}). Swap them.")
        return period


ALWAYS = Period()


def age_of(written: str) -> timedelta | None:
    """`12h`, `7d`, `2w`, or a number of days."""
    found = re.fullmatch(r"(\d{1,5})([hdw]?)", written)
    return timedelta(hours=int(found[1]) * _HOURS[found[2] or "d"]) if found else None


def _moment(given: Moment | None, name: str, days_later: int) -> datetime | None:
    if given is None:
        return None
    written = str(given).strip().lower()
    with suppress(ValueError, OverflowError):
        if written[-1:] in _HOURS and (age := age_of(written)) is not None:
            return datetime.now(UTC) - age
        if written in ("today", "yesterday"):
            written = str(datetime.now().astimezone().date() - timedelta(days=written == "yesterday"))
        if ":" in written:
            return datetime.fromisoformat(written.upper()).astimezone()
        return datetime.combine(date.fromisoformat(written) + timedelta(days=days_later), time()).astimezone()
    raise InputError(
        f"'{name}': {given!r} is not a date. Write 2026-04-25, 2026-04-25T18:00, today, yesterday, 12h, 7d or 2w."
    )


def host_of(address: str) -> str:
    """The host of a URL or of a bare domain, in the form in which hosts are compared. Empty if it has none."""
    with suppress(ValueError):
        host = (urlsplit(address if "://" in address else f"//{address}").hostname or "").strip("*. ")
        return host.encode("idna").decode()
    return ""


def domain_of(given: str) -> str:
    if not (domain := host_of(given.strip())):
        raise InputError(f"'domain': {given!r} is not a domain. Write one such as example.org.")
    return domain


def row_limit(limit: int | None) -> int | None:
    """For SQL, where NULL means all, as 0 does for the user."""
    if limit is not None and limit < 0:
        raise InputError(f"'limit': {limit} is negative. Give a number of rows, or 0 for all.")
    return min(limit, _MOST_ROWS) if limit else None

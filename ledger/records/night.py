"""The terms of a night: when queued plans may start, and what all of them together may spend."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ledger.records.base import Record

DAY = timedelta(days=1)
NOON = time(12)
"""Where one night ends and the next begins, if there is no window."""


class Window(Record):
    opens: time
    closes: time

    def __str__(self) -> str:
        return f"{self.opens:%H:%M}-{self.closes:%H:%M}"


class Night(Record):
    """From one opening of the window to the next. The cap starts afresh with each."""

    begins: datetime
    closes: datetime
    ends: datetime


class NightTerms(Record):
    zone: str
    window: Window | None = None
    token_limit: int | None = None
    cost_limit: float | None = None

    @property
    def has_cap(self) -> bool:
        return self.token_limit is not None or self.cost_limit is not None

    def night_at(self, moment: datetime) -> Night:
        zone = ZoneInfo(self.zone)
        opens, closes = (self.window.opens, self.window.closes) if self.window else (NOON, NOON)
        opening = datetime.combine(moment.astimezone(zone).date() + DAY, opens)
        while instant(opening, zone) > moment:
            opening -= DAY
        closing = datetime.combine(opening if closes > opens else opening + DAY, closes)
        return Night(begins=instant(opening, zone), closes=instant(closing, zone), ends=instant(opening + DAY, zone))


@dataclass(frozen=True)
class Spend:
    tokens: float = 0
    cost: float = 0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)

    def __sub__(self, other: "Spend") -> "Spend":
        return Spend(max(0, self.tokens - other.tokens), max(0, self.cost - other.cost))

    def __mul__(self, factor: float) -> "Spend":
        return Spend(factor * self.tokens, factor * self.cost)

    def up_to(self, other: "Spend") -> "Spend":
        return Spend(min(self.tokens, other.tokens), min(self.cost, other.cost))

    def fits(self, terms: NightTerms) -> bool:
        return self.tokens <= (terms.token_limit or math.inf) and self.cost <= (terms.cost_limit or math.inf)


@dataclass(frozen=True)
class Account:
    """What a night has taken."""

    spent: Spend
    """With the most that each call of unknown fate can have taken."""
    direct: Spend
    """The most that the open direct calls can take."""
    batched: Spend
    """The same of the calls that are with the Batch API, which will not end soon."""


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """In UTC, when the zone's clocks first show `wall`, or jump past it."""
    moment, minute = wall.replace(tzinfo=zone, fold=0).astimezone(UTC), timedelta(minutes=1)
    while (moment - minute).astimezone(zone).replace(tzinfo=None) >= wall:
        moment -= minute
    return moment

"""What the night brought, and what it took. Unlike `history.digest`, this writes nothing."""

from dataclasses import dataclass

from ledger import nights, watch
from ledger.database import Sql
from ledger.history.filters import Moment, Period
from ledger.records.night import Night, NightTerms, Spend
from nightdesk.service.access import open_ledger
from scheduler.digest import gather, ignored
from scheduler.night_settings import night_terms
from scheduler.workspace import Workspace
from worker.render.digest import Digest

EARLIER = 8


@dataclass(frozen=True)
class Tonight:
    """The night that began when the window last opened."""

    terms: NightTerms
    night: Night
    spent: Spend
    is_open: bool


def morning(since: Moment | None = None) -> Digest:
    start = Period.of(since, None).start
    with open_ledger() as db:
        digest = gather(db, start, earlier=EARLIER)
    digest.attention += ignored(Workspace.current())
    return digest


def tonight() -> Tonight | None:
    """None if the night has neither a window nor a cap."""
    with open_ledger() as db:
        return _under(db, terms) if (terms := nights.published(db) or night_terms()) else None


def _under(db: Sql, terms: NightTerms) -> Tonight:
    now = watch.clock(db)
    night = terms.night_at(now)
    return Tonight(terms, night, nights.account(db, night.begins).spent, now < night.closes)

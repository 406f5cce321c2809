"""The record of every request for a page."""

from datetime import datetime, timedelta

from ledger.database import Sql
from ledger.records.sources import Fetch


def record(db: Sql, fetch: Fetch, host: str) -> None:
    db.insert("fetch", [{**fetch.model_dump(exclude={"outage", "rendered"}), "host": host}])


def stored_copy(db: Sql, url: str) -> Fetch | None:
    """The latest fetch of `url` whose bytes are still kept."""
    row = db.row('SELECT * FROM "fetch" WHERE url = :url AND blob IS NOT NULL ORDER BY id DESC LIMIT 1', url=url)
    return Fetch.model_validate(row._asdict()) if row else None


def recent_failure(db: Sql, url: str, seconds: float) -> Fetch | None:
    row = db.row(
        """SELECT * FROM "fetch" WHERE url = :url AND error <> '' AND fetched_at > now() - :age
           ORDER BY id DESC LIMIT 1""",
        url=url,
        age=timedelta(seconds=seconds),
    )
    return Fetch.model_validate(row._asdict()) if row else None


def any_answered_since(db: Sql, moment: datetime) -> bool:
    """Whether some site has answered a request since then, if only to say that a page is gone."""
    found = db.row(
        """SELECT FROM (SELECT status, fetched_at FROM "fetch" ORDER BY id DESC LIMIT 200) AS latest
           WHERE status < 500 AND status <> 429 AND fetched_at > :moment LIMIT 1""",
        moment=moment,
    )
    return found is not None


def lately_good(db: Sql, url: str, host: str, most: int) -> list[Fetch]:
    """Other pages that were fetched lately, one for each host. The given host comes last."""
    rows = db.rows(
        """SELECT * FROM (SELECT DISTINCT ON (host) * FROM (
               SELECT * FROM "fetch" WHERE blob IS NOT NULL AND url <> :url ORDER BY id DESC LIMIT 200) AS latest
               ORDER BY host, id DESC) AS good
           ORDER BY host = :host, id DESC LIMIT :most""",
        url=url,
        host=host,
        most=most,
    )
    return [Fetch.model_validate(row._asdict()) for row in rows]

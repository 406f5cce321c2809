"""The record of every request for a page."""

from datetime import timedelta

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

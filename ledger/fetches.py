"""The record of every request for a page."""

from urllib.parse import urlsplit

from ledger.database import Sql
from ledger.records.sources import Fetch
from ledger.tables import calls as tables


def record(db: Sql, fetch: Fetch) -> None:
    db.insert(tables.Fetch, [{**fetch.model_dump(), "host": urlsplit(fetch.url).hostname or ""}])

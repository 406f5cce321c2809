"""Fetch a page as a shared call, and keep its bytes in the ledger."""

from datetime import UTC, datetime

from ledger import fetches, texts
from ledger.records.sources import Fetch
from worker.fetching.fetcher import FetchError, get
from worker.services import Json
from worker.tasks.stage import Job


def fetch_once(job: Job, url: str) -> Fetch:
    """A failure is recorded and returned, but not shared."""

    def make() -> Json:
        page = get(url, seconds=job.seconds_left())
        blob = texts.store_blob(job.db, page.content)
        fetch = Fetch(
            url=url,
            fetched_at=datetime.now(UTC),
            final_url=page.url,
            status=200,
            content_type=page.content_type,
            blob=blob,
        )
        fetches.record(job.db, fetch)
        return fetch.model_dump(mode="json")

    try:
        return Fetch.model_validate(job.calls.once("fetch", {"url": url}, make)[0])
    except FetchError as error:
        failure = Fetch(url=url, fetched_at=datetime.now(UTC), error=str(error))
        fetches.record(job.db, failure)
        return failure

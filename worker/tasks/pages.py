"""Fetch a page as a shared call, and keep its bytes in the ledger."""

from datetime import UTC, datetime, timedelta
from functools import cache

from ledger import fetches, texts
from ledger.records.sources import Fetch
from worker.calls.shared import Json
from worker.pipeline.fetch.browser import BrowserSettings
from worker.pipeline.fetch.fetcher import Copy, Download, Fetcher, FetchError
from worker.pipeline.fetch.robots import Robots
from worker.pipeline.fetch.settings import FetchSettings
from worker.pipeline.fetch.turns import Turns
from worker.pipeline.read.shells import is_shell, rendered
from worker.pipeline.search.candidates import address_to_fetch
from worker.pipeline.search.urls import host_of
from worker.tasks.connectivity import OUR_CONNECTION, wait_if_away
from worker.tasks.stage import Job

SAME_MOMENT = timedelta(seconds=30)
"""Runs that want a page again within this time share one request."""
JUST_FAILED = 10
_robots = Robots()
_settings = cache(FetchSettings.load)
_browser = cache(BrowserSettings.load)


class _FailedError(Exception):
    """Carries a failure out of the shared call, so that it is not kept."""

    def __init__(self, fetch: Fetch) -> None:
        self.fetch = fetch


def fetcher_for(job: Job) -> Fetcher:
    return Fetcher(_settings(), job.calls, Turns(job.pace, job.waits), _robots)


def fetch_once(job: Job, url: str) -> Fetch:
    """A failure is recorded and returned, but not shared. A stale copy is revalidated, not downloaded again."""
    url = address_to_fetch(job.run.plan, url)
    try:
        reply, reused = job.calls.once("fetch", {"url": url}, lambda: _request(job, url))
    except _FailedError as failed:
        return failed.fetch
    fetch = Fetch.model_validate(reply)
    # Since then, some run's review may have seen the page change.
    latest = fetches.stored_copy(job.db, url) if reused else None
    changed = latest and latest.blob != fetch.blob and latest.fetched_at > fetch.fetched_at
    return _as_shown(job, latest if latest and changed else fetch)


def fetch_again(job: Job, earlier: Fetch) -> Fetch:
    """A request made after `earlier`, during this run and just now, though perhaps for another run."""
    latest = earlier
    while True:
        request = {"url": earlier.url, "after": latest.fetched_at.isoformat()}
        try:
            reply, reused = job.calls.once(
                "refetch",
                request,
                lambda: _request(job, earlier.url),
                max_age=0,
            )
        except _FailedError as failed:
            return failed.fetch
        latest = Fetch.model_validate(reply)
        if not reused or datetime.now(UTC) - latest.fetched_at <= SAME_MOMENT:
            return _as_shown(job, latest)


def _as_shown(job: Job, fetch: Fetch) -> Fetch:
    """A shell's bytes stay the same when its text changes, so it is rendered anew for each request that was made."""
    if not (fetch.blob and _browser().usable and "html" in fetch.content_type.lower()):
        return fetch
    shell = Download(fetch.final_url, fetch.content_type, texts.blob(job.db, fetch.blob) or b"")
    if not is_shell(shell):
        return fetch
    latest = fetches.stored_copy(job.db, fetch.url)
    fetch = latest if latest and latest.blob == fetch.blob else fetch

    def render() -> Json:
        page = rendered(shell, fetch.url, fetcher_for(job), _browser(), seconds=job.seconds_left())
        return {
            "final_url": page.url,
            "content_type": page.content_type,
            "blob": texts.store_blob(job.db, page.content),
        }

    try:
        shown, _ = job.calls.once("render", {"url": fetch.url, "at": fetch.fetched_at.isoformat()}, render)
    except FetchError as error:
        return _failure(job, fetch.url, error)
    return fetch.model_copy(update={**shown, "rendered": True})


def _failure(job: Job, url: str, error: FetchError) -> Fetch:
    failed = Fetch(url=url, fetched_at=datetime.now(UTC), status=error.status, outage=error.outage)
    failed.failure, failed.error = error.kind, str(error)
    if error.kind == "timed_out" and job.seconds_left() <= 0:
        failed.failure, failed.error = "run_out_of_time", "the run's time ran out"
    return failed


def _request(
    job: Job,
    url: str,
) -> Json:
    if OUR_CONNECTION in job.awaited:
        _robots.forget_failures()  # they may date from the outage
    # Units that queued behind a silent page would otherwise each sit out its timeout in turn.
    if job.waits and (last := fetches.recent_failure(job.db, url, JUST_FAILED)) and last.failure == "timed_out":
        raise _FailedError(last.model_copy(update={"outage": True}))
    stored = fetches.stored_copy(job.db, url)
    copy = Copy(stored.final_url, stored.etag, stored.last_modified) if stored else None
    began = datetime.now(UTC)
    try:
        page = fetcher_for(job).get(url, seconds=job.seconds_left(), copy=copy)
    except FetchError as error:
        failed = _failure(job, url, error)
        if failed.outage and failed.failure != "run_out_of_time":
            wait_if_away(job, fetcher_for(job), failed, began)
        elif failed.status:
            job.outages.end(OUR_CONNECTION)
        fetches.record(job.db, failed, host_of(url))
        raise _FailedError(failed) from None
    if stored and page.status == 304:
        fetch = stored.model_copy(update={"fetched_at": datetime.now(UTC), "status": 304})
    else:
        fetch = Fetch(
            url=url,
            fetched_at=datetime.now(UTC),
            final_url=page.url,
            status=page.status,
            content_type=page.content_type,
            blob=texts.store_blob(job.db, page.content),
            etag=page.etag,
            last_modified=page.last_modified,
        )
    fetches.record(job.db, fetch, host_of(url))
    job.outages.end(OUR_CONNECTION)
    return fetch.model_dump(mode="json")

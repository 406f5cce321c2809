"""Tell a site that is down from a network that is. Only the network is waited for."""

from datetime import datetime, timedelta

from ledger import fetches
from ledger.records.outages import Trouble
from ledger.records.sources import Fetch
from worker.pipeline.fetch.fetcher import Copy, Fetcher, FetchError
from worker.pipeline.search.urls import host_of
from worker.tasks.stage import Job

OUR_CONNECTION = "network"
"""Its name among the services that can be away."""
JUST_NOW = timedelta(seconds=1)
TRIAL_PAGES, TRIAL_SECONDS = 3, 10


def wait_if_away(job: Job, fetcher: Fetcher, failed: Fetch, began: datetime) -> None:
    """After a page's server failed or could not be reached. Raises `Wait` unless some other page can be had."""
    if fetches.any_answered_since(job.db, max(began, failed.fetched_at - JUST_NOW)):
        return
    host = host_of(failed.url)
    known = fetches.lately_good(job.db, failed.url, host, TRIAL_PAGES)
    if any(_answers(fetcher, page) for page in known):
        job.outages.end(OUR_CONNECTION)
        return
    cause = f"no site answers, such as {host} ({failed.error})"
    job.outages.report(Trouble(service=OUR_CONNECTION, name="the network", cause=cause))
    job.outages.wait_for([OUR_CONNECTION])
    if known:  # with nothing to compare, it may be this site alone
        job.outage = True
        job.warn("The network was away for too long, so some pages could not be fetched.")


def _answers(fetcher: Fetcher, page: Fetch) -> bool:
    try:
        fetcher.get(page.final_url, seconds=TRIAL_SECONDS, copy=Copy(page.final_url, page.etag, page.last_modified))
    except FetchError as error:
        return error.status is not None and not error.outage
    return True

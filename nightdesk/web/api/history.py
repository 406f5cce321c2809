"""The listings: `runs`, `findings` and `digest`."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import AfterValidator, Field

from ledger.history.finding_search import RANKED
from ledger.history.results import RunSummary, ScoredFinding
from nightdesk.service import history
from nightdesk.web.api.paging import Listing, Paged
from worker.render.digest import rows

Words = Annotated[str, Query(max_length=2000)]
Moment = Annotated[str | None, Query(description="A day, a time, today, yesterday, or an age such as 12h, 7d or 2w.")]
Several = Annotated[
    list[str],
    AfterValidator(lambda values: [part.strip() for value in values for part in value.split(",")]),
    Query(default_factory=list, description="Join several with commas."),
]

router = APIRouter(tags=["Past runs"])


class Runs(Listing):
    runs: list[RunSummary]


class Findings(Listing):
    findings: list[ScoredFinding]
    matches: int
    capped: bool = Field(description=f"Only the newest {RANKED:,} matches were ranked.")


class Digest(Listing):
    entries: list[dict[str, Any]]


@router.get("/runs")
def runs(
    window: Paged, status: Several, verdict: Several, q: Words = "", since: Moment = None, until: Moment = None
) -> Runs:
    """List runs, newest first. Each word of `q` must be in the question or the slug."""
    found = history.runs(
        q, statuses=status, verdicts=verdict, since=since, until=until, limit=window.limit + 1, offset=window.offset
    )
    page, following = window.cut(found)
    return Runs(runs=page, next=following)


@router.get("/findings")
def findings(
    window: Paged,
    check: Several,
    q: Words = "",
    run: str | None = None,
    domain: str | None = None,
    since: Moment = None,
    until: Moment = None,
    min_confidence: float | None = None,
) -> Findings:
    """Search the findings of all runs, best first. `q` may hold "a phrase", this OR that, and -unwanted."""
    most = min(window.offset + window.limit + 1, RANKED)
    found = history.findings(
        q, run=run, domain=domain, since=since, until=until, min_confidence=min_confidence, checks=check, limit=most
    )
    page, following = window.cut(found.rows[window.offset :])
    return Findings(findings=page, matches=found.matches, capped=found.capped, next=following)


@router.get("/digest")
def digest(window: Paged, since: Moment = None) -> Digest:
    """What came back, as `nightdesk digest --json`. By default, in the 24 hours before the latest result."""
    page, following = window.cut(rows(*history.digest(since))[window.offset :])
    return Digest(entries=page, next=following)

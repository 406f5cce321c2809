"""Questions about past runs. A run is named by its slug (its latest run), its id, or the start of either."""

from collections.abc import Collection
from dataclasses import dataclass

from ledger.history import finding_search, past_runs, past_sources
from ledger.history.filters import Moment, Period
from ledger.history.results import FailingHost, Matches, PastSource, RunStory, RunSummary
from ledger.names import find_run
from nightdesk.servers.embedded import has_database
from nightdesk.service.access import open_ledger
from queue_specs.environment import workspace_root
from scheduler.digest import gather, reconcile, write_index
from scheduler.workspace import Workspace
from worker.render.digest import Digest

HOSTS_WORTH_A_WORD = 5


@dataclass(frozen=True)
class SourcesRead:
    sources: list[PastSource]
    failing_hosts: list[str]
    """A few of those that keep failing."""


def has_ledger() -> bool:
    return has_database(workspace_root())


def runs(
    text: str = "",
    *,
    statuses: Collection[str] = (),
    verdicts: Collection[str] = (),
    since: Moment | None = None,
    until: Moment | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[RunSummary]:
    """Newest first."""
    period = Period.of(since, until)
    with open_ledger() as db:
        return past_runs.listed(
            db, text, statuses=statuses, verdicts=verdicts, period=period, limit=limit, offset=offset
        )


def story(run: str) -> RunStory:
    with open_ledger() as db:
        return past_runs.story(db, find_run(db, run))


def findings(
    text: str = "",
    *,
    run: str | None = None,
    domain: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    min_confidence: float | None = None,
    checks: Collection[str] = (),
    limit: int | None = None,
    exhaustive: bool = False,
) -> Matches:
    period = Period.of(since, until)
    with open_ledger() as db:
        return finding_search.search(
            db,
            text,
            run_id=None if run is None else find_run(db, run),
            domain=domain,
            period=period,
            min_confidence=min_confidence,
            checks=checks,
            limit=limit,
            exhaustive=exhaustive,
        )


def sources(
    text: str = "",
    *,
    run: str | None = None,
    domain: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    cited: bool = False,
    limit: int | None = None,
) -> SourcesRead:
    period = Period.of(since, until)
    with open_ledger() as db:
        run_id = None if run is None else find_run(db, run)
        read = past_sources.read(db, text, run_id=run_id, domain=domain, period=period, cited=cited, limit=limit)
        hosts = past_sources.failing(db, domain=domain, period=period, limit=HOSTS_WORTH_A_WORD)
    return SourcesRead(read, [host.host for host in hosts if host.failures_in_a_row > 1])


def failing_hosts(
    *, domain: str | None = None, since: Moment | None = None, until: Moment | None = None, limit: int | None = None
) -> list[FailingHost]:
    period = Period.of(since, until)
    with open_ledger() as db:
        return past_sources.failing(db, domain=domain, period=period, limit=limit)


def digest(since: Moment | None = None) -> tuple[Digest, str]:
    """With the folder that holds the reports. It also brings `index.md` and `index.html` there up to date."""
    start, workspace = Period.of(since, None).start, Workspace.current()
    with open_ledger() as db:
        gathered = reconcile(db, workspace, gather(db, start))
        if workspace.research.is_dir():
            write_index(db, workspace)
    return gathered, workspace.shown(workspace.research)

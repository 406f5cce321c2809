"""The plans that run again on a schedule."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger import standing, workers
from ledger.history.overview import standing_plans
from ledger.history.results import StandingPlanSummary
from nightdesk.servers.embedded import has_database
from nightdesk.service.access import open_ledger
from queue_specs.environment import workspace_root
from queue_specs.errors import InputError
from worker.tasks.settings import SCHEDULER


@dataclass(frozen=True)
class StandingPlans:
    plans: list[StandingPlanSummary]
    """The next to run comes first."""
    has_scheduler: bool


@dataclass(frozen=True)
class Stopped:
    plan: StandingPlanSummary
    has_open_run: bool


def listed() -> StandingPlans:
    if not has_database(workspace_root()):
        return StandingPlans([], has_scheduler=False)
    with open_ledger() as db:
        return StandingPlans(standing_plans(db), any(row.queue == SCHEDULER for row in workers.alive(db)))


def set_paused(slug: str, paused: bool) -> None:
    """A paused plan's slots pass without a run, and are not made up for."""
    with open_ledger() as db:
        if not standing.set_paused(db, slug, paused):
            raise InputError(f"No standing plan is named {slug!r}. It may have been stopped; submit it again.")


def stop(slugs: Sequence[str]) -> list[Stopped]:
    """All of them, or none. Their reports stay, and an open run goes on."""
    if not slugs:
        raise InputError("Nothing to stop. Name a slug; `nightdesk standing` lists them.")
    with open_ledger() as db:
        plans = {plan.slug: plan for plan in standing_plans(db)}
        if unknown := [slug for slug in slugs if slug not in plans]:
            # Stopping deletes the plan, so the start of a slug is not enough.
            near = ", ".join(slug for slug in plans if slug.startswith(unknown[0]))
            remedy = f"Give the whole slug: {near}." if near else "`nightdesk standing` lists them."
            raise InputError(f"No standing plan is named {unknown[0]!r}, so none was stopped. {remedy}")
        stopped = []
        for slug in dict.fromkeys(slugs):
            standing.remove(db, slug)
            stopped.append(Stopped(plans[slug], bool(standing.open_run(db, slug))))
        return stopped

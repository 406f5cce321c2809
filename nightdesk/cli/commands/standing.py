"""`standing` and `standing stop`."""

from cyclopts import App

from nightdesk.cli.app import QUEUE, Json, app
from nightdesk.cli.output import print_json, print_rows, say, show
from queue_specs.errors import InputError

standing = App(name="standing", group=QUEUE, help="List the plans that run again on a schedule, or stop one.")
app.command(standing)


@standing.default
def list_them(*, as_json: Json = False) -> None:
    from ledger import workers
    from ledger.history.overview import standing_plans
    from nightdesk.servers.embedded import has_database
    from nightdesk.service.access import open_ledger
    from queue_specs.environment import workspace_root
    from scheduler.loop import ROLE

    plans, served = [], False
    if has_database(workspace_root()):
        with open_ledger() as db:
            plans, served = standing_plans(db), any(row.queue == ROLE for row in workers.alive(db))
    if as_json:
        print_rows([dict(plan) for plan in plans], as_json=True)
        return
    rows = [dict(plan) | {"next_at": f"{plan.next_at.astimezone():%a %Y-%m-%d %H:%M %Z}"} for plan in plans]
    print_rows(rows, columns=("slug", "schedule", "timezone", "next_at", "last_run_at", "last_status"))
    for plan in plans:
        if plan.error:
            show(f"\n{plan.error}")
    if not plans:
        say(f"No plan is standing in {workspace_root()}. One with a 'schedule' is, once `nightdesk serve` takes it.")
    elif not served:
        say("\nNo scheduler is running, so none of these will run. Start `nightdesk serve`.")


@standing.command
def stop(*slugs: str, as_json: Json = False) -> None:
    """Run these plans no more. Their reports stay, and a run that is open goes on.

    Parameters
    ----------
    slugs
        As `nightdesk standing` lists them.
    """
    from ledger.history.overview import standing_plans
    from ledger.standing import open_run, remove
    from nightdesk.service.access import open_ledger

    if not slugs:
        raise InputError("Nothing to stop. Name a slug; `nightdesk standing` lists them.")
    with open_ledger() as db:
        plans = {plan.slug: plan for plan in standing_plans(db)}
        if unknown := [slug for slug in slugs if slug not in plans]:
            raise InputError(
                f"No standing plan is named {unknown[0]!r}, so none was stopped. `nightdesk standing` lists them."
            )
        for slug in dict.fromkeys(slugs):
            remove(db, slug)
            if as_json:
                print_json(dict(plans[slug]) | {"next_at": None})
            else:
                show(f"{slug} is stopped. To start it again, submit its plan.")
            if open_run(db, slug):
                say(f"A run of {slug} is still open. `nightdesk cancel {slug}` ends it.")

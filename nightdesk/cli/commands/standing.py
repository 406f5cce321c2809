"""`standing` and `standing stop`."""

from cyclopts import App

from nightdesk.cli.app import QUEUE, Json, app
from nightdesk.cli.output import print_json, print_rows, say, show

standing = App(name="standing", group=QUEUE, help="List the plans that run again on a schedule, or stop one.")
app.command(standing)


@standing.default
def list_them(*, as_json: Json = False) -> None:
    from nightdesk.service.standing import listed
    from queue_specs.environment import workspace_root

    found = listed()
    plans = found.plans
    if as_json:
        print_rows([dict(plan) for plan in plans], as_json=True)
        return
    rows = [dict(plan) | {"next_at": f"{plan.next_at.astimezone():%a %Y-%m-%d %H:%M %Z}"} for plan in plans]
    rows = [row | {"next_at": "paused"} if row["paused"] else row for row in rows]
    print_rows(rows, columns=("slug", "schedule", "timezone", "next_at", "last_run_at", "last_status"))
    for plan in plans:
        if plan.error:
            show(f"\n{plan.error}")
    if not plans:
        say(f"No plan is standing in {workspace_root()}. One with a 'schedule' is, once `nightdesk serve` takes it.")
    elif not found.has_scheduler:
        say("\nNo scheduler is running, so none of these will run. Start `nightdesk serve`.")


@standing.command
def stop(*slugs: str, as_json: Json = False) -> None:
    """Run these plans no more. Their reports stay, and a run that is open goes on.

    Parameters
    ----------
    slugs
        As `nightdesk standing` lists them.
    """
    from nightdesk.service.standing import stop

    for stopped in stop(slugs):
        slug = stopped.plan.slug
        if as_json:
            print_json(dict(stopped.plan) | {"next_at": None})
        else:
            show(f"{slug} is stopped. To start it again, submit its plan.")
        if stopped.has_open_run:
            say(f"A run of {slug} is still open. `nightdesk cancel {slug}` ends it.")

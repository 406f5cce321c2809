"""Look after a night: `status`, `cancel`, `resume`, `doctor` and `health`."""

from typing import Literal

from nightdesk.cli.app import QUEUE, ROLES, Json, app
from nightdesk.cli.output import print_json, print_rows, say, show
from queue_specs.errors import InputError


@app.command(group=QUEUE)
def status(*, as_json: Json = False) -> None:
    """Show each open run's stage and what it waits for, and whether workers are alive."""
    from ledger.history import overview
    from nightdesk.servers.embedded import has_database
    from nightdesk.service import status as night
    from nightdesk.service.access import open_ledger
    from scheduler.intake import waiting_files
    from scheduler.workspace import Workspace

    workspace = Workspace.current()
    files, roles, runs = waiting_files(workspace), [], []
    plans, unsent = [], []
    if has_database(workspace.root) or not files:
        with open_ledger() as db:
            roles, runs = night.roles(db), night.open_runs(db)
            plans, unsent = overview.standing_plans(db), overview.undelivered_notices(db)
    if as_json:
        for row in (*roles, *runs, *({"kind": "file", "name": name} for name in files)):
            print_json(row)
        for notice in unsent:
            print_json({"kind": "notice", **dict(notice)})
        return
    print_rows(roles, columns=("role", "state", "processes"))
    show("" if runs else "\nNo run is open.")
    print_rows(runs, columns=("slug", "status", "stage", "cycle", "sources_read", "findings", "waiting_for"))
    if plans:
        slug, due = plans[0].slug, plans[0].next_at.astimezone()
        show(f"\nStanding plans: {len(plans)}. The next is {slug}, due {due:%a %Y-%m-%d %H:%M}.")
    for trouble in (*(plan.error for plan in plans if plan.error), *map(night.describe_notice, unsent)):
        show(f"\n{trouble}")
    if files:
        show(f"\nPlan files waiting in {workspace.shown(workspace.queued)} for `nightdesk serve`: {len(files)}")


@app.command(group=QUEUE)
def cancel(*runs: str) -> None:
    """Stop spending on runs, and deliver what they have.

    Parameters
    ----------
    runs
        Slugs, ids or the starts of ids. A slug names all of its open runs.
    """
    from ledger.names import find_run, open_runs_of
    from nightdesk.cli.running import follow, summarise
    from nightdesk.service.access import open_ledger
    from nightdesk.service.foreground import open_desk
    from scheduler.workspace import Workspace
    from worker.tasks.flow import halt

    if not runs:
        raise InputError("Nothing to cancel. Name a run; `nightdesk status` lists the open ones.")
    with open_ledger() as db:
        halted = []
        for name, ids in [(name, open_runs_of(db, name) or [find_run(db, name)]) for name in runs]:
            halted += (stopped := [run_id for run_id in ids if halt(db, run_id, "cancelled")])
            if not stopped:
                say(f"{name} has already ended.")
        if halted:
            with open_desk(Workspace.current()) as desk:
                for run in follow(desk, halted):
                    summarise(desk, run)


@app.command(group=QUEUE)
def resume(
    *runs: str, time_limit: float | None = None, token_limit: int | None = None, cost_limit: float | None = None
) -> int:
    """Go on with failed, partial, cancelled or interrupted runs, without paying again for what was done.

    Each gets its limits afresh.

    Parameters
    ----------
    runs
        Slugs, ids or the starts of ids.
    """
    from ledger.names import find_run
    from nightdesk.cli.running import follow, summarise
    from nightdesk.service.access import open_ledger
    from nightdesk.service.foreground import open_desk
    from nightdesk.service.research import reopen
    from scheduler.workspace import Workspace

    if not runs:
        raise InputError("Nothing to resume. Name a run; `nightdesk runs` lists them.")
    limits = {"time_limit": time_limit, "token_limit": token_limit, "cost_limit": cost_limit}
    given = {name: value for name, value in limits.items() if value is not None}
    with open_ledger() as db:
        ids = [find_run(db, name) for name in runs]
        with open_desk(Workspace.current()) as desk:
            ended = follow(desk, [reopen(desk, run_id, given) for run_id in ids])
            for run in ended:
                summarise(desk, run)
    return int(any(run.status == "failed" for run in ended))


@app.command(group=QUEUE)
def doctor(*, as_json: Json = False) -> int:
    """Check settings, folders, servers, keys and models, and say how to mend what is wrong.

    It makes one trial search with each provider, and one small model call.
    """
    from dataclasses import asdict

    from nightdesk.service.doctor import examine

    failed = False
    for diagnosis in examine():
        failed |= diagnosis.result == "failed"
        if as_json:
            print_json(asdict(diagnosis))
        else:
            show(f"{diagnosis.result:<8}{diagnosis.check:<12}{diagnosis.detail}")
    return int(failed)


@app.command(group=ROLES)
def health(role: Literal["scheduler", "worker"]) -> int:
    """Exit 0 if the role is running on this host and reaches the database, for container health checks."""
    from contextlib import closing

    from ledger import workers
    from ledger.database import Database
    from worker.tasks.settings import QUEUES, server_urls

    with closing(Database(server_urls()[0], patience=0)) as db:
        alive = workers.alive_here(db) & set(QUEUES if role == "worker" else [role])
    show(f"alive: {', '.join(sorted(alive))}" if alive else f"No {role} on this host has reported lately.")
    return 0 if alive else 1

"""Look after a night: `status`, `cancel`, `resume`, `doctor` and `health`."""

from typing import Annotated, Literal

from cyclopts import Parameter

from nightdesk.cli.app import QUEUE, ROLES, Json, app
from nightdesk.cli.output import print_json, print_rows, show


@app.command(group=QUEUE)
def status(*, as_json: Json = False) -> None:
    """Show each open run's stage and what it waits for, and whether workers are alive."""
    from dataclasses import asdict

    from nightdesk.service.status import describe_notice, night_status

    night = night_status()
    roles, runs = list(map(asdict, night.roles)), list(map(asdict, night.runs))
    if as_json:
        files = [{"name": name} for name in night.waiting_files]
        notices = list(map(dict, night.unsent_notices))
        ignored = [{"name": name, "cause": cause} for name, cause in night.ignored_files.items()]
        shown = {"name", "cause", "refused", "since", "probe_at", "runs"}
        outages = [outage.model_dump(include=shown) for outage in night.outages]
        kinds = {"role": roles, "run": runs, "file": files, "ignored": ignored, "notice": notices, "outage": outages}
        for kind, rows in kinds.items():
            for row in rows:
                print_json({"kind": kind, **row})
        return
    print_rows(roles, columns=("role", "state", "processes"))
    show("" if runs else "\nNo run is open.")
    print_rows(runs, columns=("slug", "status", "stage", "cycle", "sources_read", "findings", "waiting_for"))
    for slug, cells in ((run.slug, run.cells) for run in night.runs if run.cells):
        show(
            f"\n{slug}: {cells.done:,} of {cells.total:,} cells done; {cells.filled:,} filled, {cells.failed:,} failed."
        )
    for outage in night.outages:
        show(f"\n{outage.sentence}")
    if plans := night.standing_plans:
        due = (f"The next is {x.slug}, due {x.next_at.astimezone():%a %Y-%m-%d %H:%M}." for x in plans if not x.paused)
        show(f"\nStanding plans: {len(plans)}. {next(due, 'All are paused.')}")
    for trouble in (*(plan.error for plan in plans if plan.error), *map(describe_notice, night.unsent_notices)):
        show(f"\n{trouble}")
    for name, cause in night.ignored_files.items():
        show(f"\n{night.queue_folder}/{name} is ignored. {cause}")
    if night.waiting_files:
        show(f"\nPlan files waiting in {night.queue_folder} for `nightdesk serve`: {len(night.waiting_files)}")


@app.command(group=QUEUE)
def cancel(*runs: str) -> None:
    """Stop spending on runs, and deliver what they have.

    Parameters
    ----------
    runs
        Slugs, ids, or the starts of either. A slug names all of its open runs.
    """
    from nightdesk.cli import running

    running.cancel(runs)


@app.command(group=QUEUE)
def resume(
    *runs: str, time_limit: float | None = None, token_limit: int | None = None, cost_limit: float | None = None
) -> int:
    """Go on with failed, partial, cancelled or interrupted runs, without paying again for what was done.

    Each gets its limits afresh.

    Parameters
    ----------
    runs
        Slugs, ids, or the starts of either.
    time_limit
        A new limit, in working seconds.
    token_limit
        A new limit, in model tokens.
    cost_limit
        A new limit, in US dollars.
    """
    from nightdesk.cli import running

    limits = {"time_limit": time_limit, "token_limit": token_limit, "cost_limit": cost_limit}
    return running.resume(runs, {name: value for name, value in limits.items() if value is not None})


@app.command(group=QUEUE)
def doctor(
    *,
    all_languages: Annotated[bool, Parameter(help="Also fetch the models for languages other than English.")] = False,
    as_json: Json = False,
) -> int:
    """Check settings, folders, servers, keys and models, and say how to mend what is wrong.

    It makes one trial search with each provider, and one small model call, and it fetches the learned models.
    """
    from dataclasses import asdict

    from nightdesk.service.doctor import examine

    failed = False
    for diagnosis in examine(all_languages=all_languages):
        failed |= diagnosis.result == "failed"
        if as_json:
            print_json(asdict(diagnosis))
        else:
            show(f"{diagnosis.result:<8}{diagnosis.check:<15}{diagnosis.detail}")
    return int(failed)


@app.command(group=ROLES)
def health(role: Literal["scheduler", "worker"]) -> int:
    """Exit 0 if the role is running on this host and reaches the database, for container health checks.

    Parameters
    ----------
    role
        The role to look for: scheduler or worker.
    """
    from nightdesk.service.status import alive_on_this_host

    alive = alive_on_this_host(role)
    show(f"alive: {', '.join(alive)}" if alive else f"No {role} on this host has reported lately.")
    return 0 if alive else 1

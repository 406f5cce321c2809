"""`validate` and `submit`."""

from pathlib import Path

from nightdesk.cli.app import QUEUE, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError, PlanError


@app.command(group=QUEUE)
def validate(*files: Path, as_json: Json = False) -> int:
    """Check plan files as the queue would, without running them."""
    from scheduler import submissions
    from scheduler.workspace import Workspace

    if not files:
        raise InputError("Nothing to check. Name one or more plan files.")
    code, workspace = 0, Workspace.current()
    for path in files:
        try:
            plans = submissions.plans_in(path)
            submissions.accept_all(plans, path.name, workspace, confined=True)
        except PlanError as error:
            say(str(error))
            code = 2
            continue
        for plan in plans:
            if as_json:
                print_json(plan.model_dump(mode="json"))
            else:
                show(f"{path.name}: valid: {plan.question}")
                _say_when(plan.schedule)
    return code


@app.command(group=QUEUE)
def submit(*plans: str) -> int:
    """Check plan files, or a question, and put them in the queue folder for `serve`."""
    from nightdesk.service.plans import submit_file, submit_plan
    from queue_specs.reader import make_plan
    from scheduler.intake import names_a_plan_file
    from scheduler.submissions import plans_in
    from scheduler.workspace import Workspace

    if not plans:
        raise InputError("Nothing to submit. Name plan files, or give a question in quotes.")
    code, workspace = 0, Workspace.current()
    if not any(map(names_a_plan_file, plans)):
        show(workspace.shown(submit_plan(workspace, make_plan({"question": " ".join(plans)}))))
        return 0
    for path in map(Path, plans):
        try:
            show(workspace.shown(submit_file(workspace, path)))
            for plan in plans_in(path):
                _say_when(plan.schedule)
        except PlanError as error:
            say(str(error))
            code = 2
    return code


def _say_when(schedule: str | None) -> None:
    if not schedule:
        return
    from datetime import UTC, datetime

    from scheduler.clock import operator_zone
    from scheduler.slots import next_slot

    zone = operator_zone()
    slot = next_slot(schedule, datetime.now(UTC), zone).astimezone(zone)
    say(f"It runs when `serve` takes it, and again on '{schedule}': next on {slot:%a %Y-%m-%d %H:%M} ({zone.key}).")

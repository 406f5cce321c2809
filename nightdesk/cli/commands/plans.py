"""`validate` and `submit`."""

from pathlib import Path

from nightdesk.cli.app import QUEUE, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError, PlanError


@app.command(group=QUEUE)
def validate(*files: Path, as_json: Json = False) -> int:
    """Check plan files as the queue would, without running them.

    Parameters
    ----------
    files
        The plan files.
    """
    from nightdesk.service import plans

    if not files:
        raise InputError("Nothing to check. Name one or more plan files.")
    code = 0
    for path in files:
        try:
            valid = plans.validate(path)
        except PlanError as error:
            say(str(error))
            code = 2
            continue
        for checked in valid:
            if as_json:
                print_json(checked.plan.model_dump(mode="json"))
            else:
                show(f"{path.name}: valid: {checked.plan.question}")
            for note in [*checked.notes, *checked.unread]:
                say(note)
    return code


@app.command(group=QUEUE)
def submit(*plans: str) -> int:
    """Check plan files, or a question, and put them in the queue folder for `serve`.

    Parameters
    ----------
    plans
        Plan files, or a question in quotes.
    """
    from nightdesk.service.plans import submit, submit_files
    from queue_specs.reader import names_a_plan_file

    if not plans:
        raise InputError("Nothing to submit. Name plan files, or give a question in quotes.")
    if any(map(names_a_plan_file, plans)):
        outcomes = submit_files([Path(name) for name in plans])
    else:
        outcomes = [submit({"question": " ".join(plans)}, "the command")]
    for outcome in outcomes:
        if isinstance(outcome, PlanError):
            say(str(outcome))
            continue
        show(outcome.shown)
        for note in filter(None, [outcome.replacement, *outcome.notes, *outcome.unread]):
            say(note)
    return 2 if any(isinstance(outcome, PlanError) for outcome in outcomes) else 0

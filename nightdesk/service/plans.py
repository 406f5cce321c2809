"""Check plans, and put them in the queue folder: whole or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nightdesk.service.forecasts import matrix_forecast
from queue_specs.credentials import had_login
from queue_specs.errors import NightdeskError, PlanError
from queue_specs.matrix import ROW_FILES
from queue_specs.plan import Plan
from queue_specs.reader import make_plan
from queue_specs.slugs import slugify
from scheduler import submissions
from scheduler.clock import operator_zone
from scheduler.documents import foresee
from scheduler.files import free_path, write_whole
from scheduler.permissions import BY_UMASK, OWNER_ONLY
from scheduler.slots import next_slot
from scheduler.workspace import Workspace


@dataclass(frozen=True)
class CheckedPlan:
    plan: Plan
    notes: list[str]
    """What its author should know this evening, and not only in the morning."""
    unread: list[str]
    """Likewise, of the documents that will not be read."""


@dataclass(frozen=True)
class Submitted:
    path: Path
    shown: str
    """The path, relative to the workspace."""
    notes: list[str]
    unread: list[str]
    replacement: str
    """Says so if it took the place of a waiting plan with another question."""


def validate(path: Path) -> list[CheckedPlan]:
    """The file's plans, checked as the queue would. Raises `PlanError`."""
    plans = submissions.plans_in(path)
    return _checked(plans, submissions.accept_all(plans, path.name, Workspace.current(), confined=True))


def submit_files(paths: Sequence[Path]) -> list[Submitted | PlanError]:
    """For each file, where it waits or why it was refused."""
    outcomes: list[Submitted | PlanError] = []
    for path in paths:
        try:
            checked = validate(path)
            _refuse_namesakes(path, paths)
            outcomes.append(_drop(path.stem, path.read_bytes(), checked))
        except PlanError as error:
            outcomes.append(error)
    return outcomes


def submit(fields: Mapping[str, Any], place: str, name: str | None = None) -> Submitted:
    """`place` names the plan in an error. Its file and folder are named after `name`, or else its question."""
    plan = make_plan(fields, place)
    accepted = submissions.accept(plan, plan.question, Workspace.current(), confined=True)
    content = plan.model_dump_json(indent=2, exclude_defaults=True).encode()
    return _drop(slugify(name or plan.question), content, _checked([plan], [accepted]))


def path_in_plan(typed: Path) -> str:
    """A plan's paths start at the workspace, and typed ones at the current folder."""
    return Workspace.current().shown(typed.expanduser().resolve())


def rows_in_plan(rows: Sequence[Any]) -> Sequence[Any]:
    """Names stay as they are, and a lone file is found from the current folder."""
    is_a_file = len(rows) == 1 and str(rows[0]).lower().endswith(ROW_FILES)
    return [path_in_plan(Path(rows[0]))] if is_a_file else rows


def _checked(plans: Sequence[Plan], accepted: Sequence[submissions.Submission]) -> list[CheckedPlan]:
    """Plans that read the same documents share one scan, and the first of them has its notes."""
    checked, scanned = [], set()
    for plan, dossier in zip(plans, (each.start.dossier for each in accepted), strict=True):
        key = (tuple(plan.documents), tuple(plan.exclude_documents))
        unread = foresee(plan, Workspace.current()) if plan.documents and key not in scanned else []
        scanned.add(key)
        of_matrix = [matrix_forecast(dossier.plan, dossier.setup), *dossier.warnings] if plan.rows else []
        checked.append(CheckedPlan(plan, [*_notes(plan), *of_matrix], unread))
    return checked


def _notes(plan: Plan) -> list[str]:
    notes = [
        f"{url} will not be read, since it holds a user name or password. Save the page, and name it in 'documents'."
        for url in _with_logins(plan)
    ]
    if plan.schedule:
        zone = operator_zone()
        slot = next_slot(plan.schedule, datetime.now(UTC), zone).astimezone(zone)
        due = f"next on {slot:%a %Y-%m-%d %H:%M} ({zone.key})"
        notes.append(f"It runs when `serve` takes it, and again on '{plan.schedule}': {due}.")
    return notes


def _with_logins(plan: Plan) -> list[str]:
    return [url for url in (*plan.urls, *plan.documentation_sites) if had_login(url)]


def _refuse_namesakes(path: Path, together: Sequence[Path]) -> None:
    """A standing plan is known by its file's name, so of two that share one, the later would end the earlier."""
    own = submissions.readable_plans_in(path)
    for other in together:
        theirs = submissions.readable_plans_in(other) if slugify(other.stem) == slugify(path.stem) else []
        if theirs and theirs != own and any(plan.schedule for plan in (*own, *theirs)):
            raise PlanError(
                f"{path}: not submitted, since {other} is another plan of the same name, and a standing plan is "
                "known by its name. Rename one of the files."
            )


def _drop(stem: str, content: bytes, checked: Sequence[CheckedPlan]) -> Submitted:
    """A different plan that is waiting under the same name is kept, unless it has a schedule.

    Under another name it would get another slug, and then both would run again and again.
    """
    workspace, plans, replacement = Workspace.current(), [each.plan for each in checked], ""
    path = workspace.queued / f"{stem.lstrip('.#~') or 'plan'}.json"
    notes = [note for each in checked for note in each.notes]
    try:
        if not (path.is_file() and path.read_bytes() == content):
            waiting = submissions.readable_plans_in(path)
            if not (waiting and all(plan.schedule for plan in waiting)):
                path = free_path(path)
            elif lost := [old.question for old in waiting if all(old.question != new.question for new in plans)]:
                replacement = (
                    f"It replaces the waiting plan of that name, which asked “{lost[0]}”. "
                    "To have both, submit that one again under another name."
                )
            else:
                notes.append("It replaces the waiting plan of that name.")
            has_secrets = any(_with_logins(plan) or plan.published() != plan for plan in plans)
            write_whole(path, content, mode=OWNER_ONLY if has_secrets else BY_UMASK)
    except OSError as error:
        raise NightdeskError(f"Cannot write to {workspace.queued}: {error.strerror}. Check the folder.") from None
    unread = [note for each in checked for note in each.unread]
    return Submitted(path, workspace.shown(path), notes, unread, replacement)

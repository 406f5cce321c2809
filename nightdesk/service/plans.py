"""Check plans, and put them in the queue folder: whole or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from queue_specs.errors import NightdeskError, PlanError
from queue_specs.plan import HIDDEN_LOGIN, Plan
from queue_specs.reader import make_plan
from queue_specs.slugs import slugify
from scheduler import submissions
from scheduler.clock import operator_zone
from scheduler.files import free_path, write_whole
from scheduler.slots import next_slot
from scheduler.workspace import Workspace


@dataclass(frozen=True)
class CheckedPlan:
    plan: Plan
    notes: list[str]
    """What its author should know this evening, and not only in the morning."""


@dataclass(frozen=True)
class Submitted:
    path: Path
    shown: str
    """The path, relative to the workspace."""
    notes: list[str]


def validate(path: Path) -> list[CheckedPlan]:
    """The file's plans, checked as the queue would. Raises `PlanError`."""
    plans = submissions.plans_in(path)
    submissions.accept_all(plans, path.name, Workspace.current(), confined=True)
    return [CheckedPlan(plan, _notes(plan)) for plan in plans]


def submit_files(paths: Sequence[Path]) -> list[Submitted | PlanError]:
    """For each file, where it waits or why it was refused."""
    outcomes: list[Submitted | PlanError] = []
    for path in paths:
        try:
            notes = [note for checked in validate(path) for note in checked.notes]
            outcomes.append(_drop(path.stem, path.read_bytes(), notes))
        except PlanError as error:
            outcomes.append(error)
    return outcomes


def submit(fields: Mapping[str, Any], place: str, name: str | None = None) -> Submitted:
    """`place` names the plan in an error. Its file and folder are named after `name`, or else its question."""
    plan = make_plan(fields, place)
    submissions.accept(plan, plan.question, Workspace.current(), confined=True)
    content = plan.model_dump_json(indent=2, exclude_defaults=True).encode()
    return _drop(slugify(name or plan.question), content, _notes(plan))


def path_in_plan(typed: Path) -> str:
    """A plan's paths start at the workspace, and typed ones at the current folder."""
    return Workspace.current().shown(typed.expanduser().resolve())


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
    return [url for url in (*plan.urls, *plan.documentation_sites) if f"//{HIDDEN_LOGIN}" in url]


def _drop(stem: str, content: bytes, notes: list[str]) -> Submitted:
    """A different plan that is waiting under the same name is kept, unless it has a schedule.

    Under another name it would get another slug, and then both would run again and again.
    """
    workspace = Workspace.current()
    path = workspace.queued / f"{stem.lstrip('.#~') or 'plan'}.json"
    try:
        if not (path.is_file() and path.read_bytes() == content):
            path = path if _has_schedule(path) else free_path(path)
            write_whole(path, content)
    except OSError as error:
        raise NightdeskError(f"Cannot write to {workspace.queued}: {error.strerror}. Check the folder.") from None
    return Submitted(path, workspace.shown(path), notes)


def _has_schedule(path: Path) -> bool:
    try:
        return path.is_file() and all(plan.schedule for plan in submissions.plans_in(path))
    except PlanError:
        return False

"""From plans to queued runs, whichever way they came."""

import logging
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from ledger import runs, standing, texts, watch
from ledger.database import Transaction
from ledger.records.dossier import Checkpoint, Dossier
from queue_specs.errors import ConflictError, PlanError, about_field
from queue_specs.plan import Plan
from queue_specs.reader import MAX_BYTES, read_plans
from queue_specs.slugs import folder_in_output_path, slugify
from scheduler.clock import operator_zone
from scheduler.follow_ups import link
from scheduler.row_files import with_rows_read
from scheduler.slots import next_slot
from scheduler.workspace import Workspace
from worker.tasks.setup import setup_for

log = logging.getLogger(__name__)
FIRST_STAGE = "index"


@dataclass(frozen=True)
class Submission:
    """A plan that has passed every check that needs no database."""

    name: str
    start: Checkpoint
    written: Plan | None = None
    """If its rows are in a file: the plan that names the file, which a standing plan reads afresh each time."""


def accept(plan: Plan, name: str, workspace: Workspace, *, confined: bool, mock: bool = False) -> Submission:
    workspace.check_paths(plan, confined=confined)
    if mock and plan.rows:
        raise PlanError("A mock run has only its samples, and fills no matrix. Leave out --mock.")
    with about_field("rows"):
        named, notes = with_rows_read(plan, workspace, confined=confined)
    dossier = Dossier(plan=named, setup=setup_for(named, mock=mock), warnings=notes)
    return Submission(name, Checkpoint(stage=FIRST_STAGE, dossier=dossier), None if named is plan else plan)


def accept_all(
    plans: list[Plan], file_name: str, workspace: Workspace, *, confined: bool, mock: bool = False
) -> list[Submission]:
    """The plans of one file: all of them, or none."""
    stem, accepted = Path(file_name).stem, []
    for number, plan in enumerate(plans, 1):
        name, place = (stem, file_name) if len(plans) == 1 else (f"{stem} {number}", f"{file_name}, plan {number}")
        try:
            accepted.append(accept(plan, name, workspace, confined=confined, mock=mock))
        except PlanError as error:
            raise PlanError(f"{place}: {error}") from None
    return accepted


def plan_bytes(path: Path) -> bytes:
    """No more of the file than it takes to refuse it."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def plans_in(path: Path) -> list[Plan]:
    try:
        return read_plans(plan_bytes(path), path.name)
    except OSError as error:
        raise PlanError(f"{path}: {error.strerror}. Name a plan file that can be read.") from None


def readable_plans_in(path: Path) -> list[Plan]:
    """None, if it is no file or holds a fault."""
    try:
        return plans_in(path) if path.is_file() else []
    except PlanError:
        return []


def record(
    tx: Transaction,
    submission: Submission,
    origin: runs.Origin,
    intake_id: UUID | None = None,
    *,
    has_file: bool = True,
) -> UUID:
    """A file's name says which standing plan it replaces. A plan without one may change only a schedule."""
    start = submission.start.model_copy(deep=True)
    dossier, name = start.dossier, submission.name
    tx.lock("slugs")
    with about_field("after"):
        link(tx, dossier, origin)
    question = dossier.earlier.asked if dossier.earlier else dossier.plan.question
    if dossier.earlier and name == question:  # the same words after another run are another question
        name = question = f"{question} (after {dossier.earlier.slug})"
    if folder := folder_in_output_path(dossier.plan):
        dossier.slug = name = folder
    elif intake_id and standing.exists(tx, name):  # a file named as the slug is listed, whichever name first took it
        dossier.slug = name
    else:
        dossier.slug = runs.free_slug(tx, wanted := slugify(submission.name), name, question)
        if dossier.slug != wanted:
            dossier.warn(f"The folder “{wanted}” belongs to another plan, so this report is in “{dossier.slug}”.")
    if intake_id:
        if not has_file:
            _refuse_to_replace_another(tx, dossier.slug, submission.written or dossier.plan)
        _replace_standing_plan(tx, dossier, submission.written or dossier.plan, name, intake_id)
    elif dossier.plan.schedule:
        dossier.warn(
            "This run was started by hand, so its 'schedule' neither set up nor changed a standing plan. "
            "`nightdesk submit` does that."
        )
    for snapshot in start.snapshots:
        texts.store_snapshot(tx, snapshot)
    return runs.create(tx, start, name=name, origin=origin, intake_id=intake_id)


def _refuse_to_replace_another(tx: Transaction, slug: str, plan: Plan) -> None:
    if not (row := standing.lock(tx, slug)):
        return
    old, new = (each.model_dump(exclude={"schedule", "created_at"}) for each in (Plan.model_validate(row.plan), plan))
    if differing := [f"'{field}'" for field in old if old[field] != new[field]]:
        raise ConflictError(
            f"The standing plan “{slug}” would be lost: it has this name, but other {', '.join(differing)}. "
            f"To have both, reword the question. To replace it, first stop it: `nightdesk standing stop {slug}`."
        )


def _replace_standing_plan(tx: Transaction, dossier: Dossier, plan: Plan, name: str, intake_id: UUID) -> None:
    slug = dossier.slug
    stood = standing.remove(tx, slug)
    if plan.schedule:
        zone = operator_zone()
        next_at = next_slot(plan.schedule, watch.clock(tx), zone)
        standing.add(tx, slug, name, plan, intake_id, zone.key, next_at)
        deed = "replaces its standing plan" if stood else "is now a standing plan"
        log.info("%s %s, next due %s (%s)", slug, deed, f"{next_at.astimezone(zone):%a %Y-%m-%d %H:%M}", zone.key)
        if stood and stood != plan.question:
            dossier.warn(
                f"This plan replaced the standing plan “{slug}”, which asked “{stood}”. "
                "To have both, submit that one again under another name."
            )
    elif stood:
        ended = f"This plan has no 'schedule', so the standing plan “{slug}” has ended."
        dossier.warn(ended)
        log.warning("%s", ended)

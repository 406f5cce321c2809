"""From plans to queued runs, whichever way they came."""

from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from ledger import runs, texts
from ledger.database import Transaction
from ledger.records.dossier import Checkpoint, Dossier
from queue_specs.errors import PlanError
from queue_specs.plan import Plan
from queue_specs.reader import MAX_BYTES, read_plans
from queue_specs.slugs import folder_in_output_path, slugify
from scheduler.workspace import Workspace
from worker.setup import setup_for

FIRST_STAGE = "index"


@dataclass(frozen=True)
class Submission:
    """A plan that has passed every check that needs no database."""

    name: str
    start: Checkpoint


def accept(plan: Plan, name: str, workspace: Workspace, *, confined: bool, mock: bool = False) -> Submission:
    workspace.check_paths(plan, confined=confined)
    dossier = Dossier(plan=plan, setup=setup_for(plan, mock=mock))
    if plan.schedule:
        dossier.warn("This version does not act on 'schedule', so the plan ran once. Have cron submit it instead.")
    if plan.batch_api and dossier.setup.engine == "model":
        dossier.warn("This version does not use the Batch API, so model calls were made directly, at full price.")
    return Submission(name, Checkpoint(stage=FIRST_STAGE, dossier=dossier))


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


def record(tx: Transaction, submission: Submission, origin: runs.Origin, intake_id: UUID | None = None) -> UUID:
    start = submission.start.model_copy(deep=True)
    dossier, name = start.dossier, submission.name
    if folder := folder_in_output_path(dossier.plan):
        dossier.slug = name = folder
    else:
        dossier.slug = runs.free_slug(tx, slugify(name), name, dossier.plan.question)
        if dossier.slug != slugify(name):
            dossier.warn(
                f"The folder “{slugify(name)}” belongs to another plan, so this report is in “{dossier.slug}”."
            )
    for snapshot in start.snapshots:
        texts.store_snapshot(tx, snapshot)
    return runs.create(tx, start, name=name, origin=origin, intake_id=intake_id)

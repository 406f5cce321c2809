"""Put plans in the queue folder: checked first, and whole or not at all."""

from pathlib import Path

from queue_specs.errors import NightdeskError, PlanError
from queue_specs.plan import Plan
from queue_specs.slugs import slugify
from scheduler import submissions
from scheduler.files import free_path, write_whole
from scheduler.workspace import Workspace


def submit_file(workspace: Workspace, path: Path) -> Path:
    submissions.accept_all(submissions.plans_in(path), path.name, workspace, confined=True)
    return _drop(workspace, path.stem, path.read_bytes())


def submit_plan(workspace: Workspace, plan: Plan, name: str | None = None) -> Path:
    submissions.accept(plan, plan.question, workspace, confined=True)
    return _drop(
        workspace, slugify(name or plan.question), plan.model_dump_json(indent=2, exclude_defaults=True).encode()
    )


def _drop(workspace: Workspace, stem: str, content: bytes) -> Path:
    """A different plan that is waiting under the same name is kept, unless it has a schedule.

    Under another name it would get another slug, and then both would run again and again.
    """
    path = workspace.queued / f"{stem.lstrip('.#~') or 'plan'}.json"
    try:
        if not (path.is_file() and path.read_bytes() == content):
            path = path if _has_schedule(path) else free_path(path)
            write_whole(path, content)
    except OSError as error:
        raise NightdeskError(f"Cannot write to {workspace.queued}: {error.strerror}. Check the folder.") from None
    return path


def _has_schedule(path: Path) -> bool:
    try:
        return path.is_file() and all(plan.schedule for plan in submissions.plans_in(path))
    except PlanError:
        return False

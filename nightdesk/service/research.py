"""Run plans now, and wait for their reports."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args
from uuid import UUID

from ledger.records.dossier import Dossier
from ledger.runs import Run
from nightdesk.servers.setting_names import check_names
from nightdesk.service.access import open_ledger
from nightdesk.service.checkpoints import CheckpointWriter, read_checkpoint, revised
from nightdesk.service.forecasts import matrix_forecast
from nightdesk.service.foreground import Foreground, open_foreground
from nightdesk.service.results import Result, stored_result
from queue_specs.errors import InputError
from queue_specs.reader import make_plan
from scheduler import submissions
from scheduler.export import has_result, left_alone
from scheduler.files import write_where_asked
from scheduler.follow_ups import link
from scheduler.submissions import Submission
from scheduler.workspace import Workspace
from worker.models.catalogue import Job, listed
from worker.models.hub import ModelUnavailableError
from worker.models.store import prepare


@dataclass(frozen=True)
class RunState:
    id: UUID
    slug: str
    status: str
    stage: str
    cycle: int
    sources_read: int
    findings: int


OnProgress = Callable[[list[RunState]], None]


@dataclass(frozen=True)
class Delivery:
    """An ended run whose folder has been written."""

    result: Result
    report_path: str
    remarks: list[str]
    """On copies of the report that were not written where they were asked for."""


def from_fields(fields: Mapping[str, Any], place: str, *, mock: bool = False) -> Submission:
    """`place` names the plan in an error."""
    plan = make_plan(fields, place)
    submission = submissions.accept(plan, plan.question, Workspace.current(), confined=False, mock=mock)
    if plan.after:  # already now, so that it is refused before workers start, and announced as it will be done
        with open_ledger() as db:
            link(db, submission.start.dossier, "command")
    return submission


def from_file(path: Path, fields: Mapping[str, Any], *, mock: bool = False) -> list[Submission]:
    """The file's plans, with `fields` in place of their own."""
    written = [plan.model_dump(mode="json", exclude_unset=True) for plan in submissions.plans_in(path)]
    plans = [make_plan({**plan, **fields}, path.name) for plan in written]
    return submissions.accept_all(plans, path.name, Workspace.current(), confined=False, mock=mock)


def from_checkpoint(path: Path, fields: Mapping[str, Any]) -> Submission:
    """With `fields` in place of its plan's own. The question cannot be changed."""
    checkpoint = read_checkpoint(path)
    asked = checkpoint.dossier.plan.question
    if "rows" in fields or "columns" in fields:
        raise InputError(f"{path} is a checkpoint, whose rows and columns cannot be changed. Run a new plan.")
    if fields.get("question", asked).split() != asked.split():
        raise InputError(f"{path} is the checkpoint of another question: {asked!r}. Leave out one of the two.")
    if "after" in fields:
        raise InputError(f"{path} is a run that has begun, so 'after' cannot be set. Leave out one of the two.")
    return Submission(checkpoint.dossier.slug or path.stem, revised(checkpoint, {**fields, "question": asked}))


def fetch_models() -> None:
    """Those for English. A worker would fetch them too, but its progress bar goes to a log."""
    for model in filter(None, map(listed, get_args(Job))):
        with suppress(ModelUnavailableError):  # the run that needs it says so in its report
            prepare(model)


def announcements(plans: Sequence[Submission]) -> list[str]:
    """What someone who is about to wait should know: where the question goes, and whether that takes long."""
    dossiers = [plan.start.dossier for plan in plans]
    lines = [*check_names(), *dict.fromkeys(map(_describe, dossiers))]
    lines += [matrix_forecast(dossier.plan, dossier.setup) for dossier in dossiers if dossier.plan.rows]
    if any(dossier.plan.batch_api and dossier.setup.model for dossier in dossiers):
        lines.append("Model calls go through the Batch API, which can take hours. `nightdesk status` shows the wait.")
    return lines


def run(
    plans: Sequence[Submission],
    *,
    output: Path | None = None,
    checkpoint: Path | None = None,
    on_progress: OnProgress | None = None,
) -> list[Delivery]:
    """Starts whatever is not running, and stops that again."""
    _check_files(plans, output, checkpoint)
    with open_foreground(Workspace.current()) as foreground:
        return follow(foreground, foreground.queue(plans), on_progress, output=output, checkpoint=checkpoint)


def follow(
    foreground: Foreground,
    ids: Sequence[UUID],
    on_progress: OnProgress | None,
    *,
    output: Path | None = None,
    checkpoint: Path | None = None,
) -> list[Delivery]:
    write_checkpoint = CheckpointWriter(foreground.db, checkpoint) if checkpoint else None

    def on_round(current: list[Run]) -> None:
        if on_progress:
            on_progress([RunState(**run.model_dump(include=set(RunState.__annotations__))) for run in current])
        if write_checkpoint:
            write_checkpoint(current[0])

    return [_delivery(foreground, run, output) for run in foreground.watch(ids, on_round)]


def _delivery(foreground: Foreground, run: Run, output: Path | None) -> Delivery:
    result, workspace = stored_result(foreground.db, run.id), foreground.workspace
    remarks = [run.export_note] if run.export_note else []
    if output and output.is_file() and not has_result(run):
        remarks.append(left_alone(str(output)))
    elif output:
        write_where_asked(output, result.report)
    return Delivery(result, workspace.shown(workspace.research / run.slug / "final.md"), remarks)


def _check_files(plans: Sequence[Submission], *paths: Path | None) -> None:
    for path in filter(None, paths):
        if len(plans) > 1:
            raise InputError(f"{path} is one file, but there are several plans. Run them one by one.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")


def _describe(dossier: Dossier) -> str:
    setup = dossier.setup
    if dossier.plan.after and not dossier.earlier:
        return "A follow-up keeps its earlier run's engine and search, unless its plan names others."
    if setup.mock:
        return "Mock run: built-in sample documents, no network and no model."
    engine = f"Model: {setup.model} at {setup.endpoint}" if setup.engine == "model" else "Model: none (local engine)"
    if dossier.earlier:
        further = f", then {', '.join(setup.providers)} for what they lack" if setup.providers else ""
        return f"{engine}. Search: the stored sources of {dossier.earlier.slug}{further}."
    return f"{engine}. Search: {', '.join(setup.providers) or 'only what the plan names'}."

"""What `run` and `resume` do once their flags are read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

from ledger import reports, runs
from ledger.records.lifecycle import Setup
from ledger.runs import Run
from nightdesk.cli.output import say, show
from nightdesk.cli.progress import progress
from nightdesk.service.checkpoints import CheckpointWriter, from_checkpoint
from nightdesk.service.foreground import Desk, open_desk
from queue_specs.errors import InputError
from queue_specs.reader import make_plan
from scheduler import submissions
from scheduler.export import result_name
from scheduler.files import write_where_asked
from scheduler.intake import names_a_plan_file
from scheduler.submissions import Submission
from scheduler.workspace import Workspace

KEY_FINDINGS = 5


def run_now(
    arguments: Sequence[str],
    fields: dict[str, Any],
    *,
    output: Path | None,
    checkpoint: Path | None,
    resume: Path | None,
    mock: bool,
) -> int:
    workspace = Workspace.current()
    if "documents" in fields:  # typed at a prompt, so relative to where the user stands
        fields["documents"] = [workspace.shown(Path(path).expanduser().resolve()) for path in fields["documents"]]
    from_files = any(map(names_a_plan_file, arguments))
    plans = [from_checkpoint(resume, fields)] if resume else _accept(arguments, fields, workspace, mock)
    if len(plans) > 1 and (output or checkpoint):
        raise InputError("--output and --checkpoint name one file, but there are several plans. Run them one by one.")
    for path in filter(None, (output, checkpoint)):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
    for line in dict.fromkeys(describe(plan.start.dossier.setup) for plan in plans):
        say(line)
    if any(plan.start.dossier.plan.batch_api and plan.start.dossier.setup.model for plan in plans):
        say("Model calls go through the Batch API, which can take hours. `nightdesk status` shows the wait.")
    with open_desk(workspace) as desk:
        ended = follow(desk, desk.queue(plans), checkpoint)
        for run in ended:
            result = reports.files(desk.db, run.id).get(result_name(run), "")
            if output:
                write_where_asked(output, result)
            if output or from_files:
                summarise(desk, run)
            else:
                show(result)
                say(_outcome(desk, run))
    return int(any(run.status == "failed" for run in ended))


def follow(desk: Desk, ids: Sequence[UUID], checkpoint: Path | None = None) -> list[Run]:
    keep = CheckpointWriter(desk.db, checkpoint) if checkpoint else None
    try:
        with progress() as display:

            def on_progress(current: list[Run]) -> None:
                display(current)
                if keep:
                    keep(current[0])

            return desk.watch(ids, on_progress)
    except KeyboardInterrupt:
        say(
            "Stopped. Nothing is lost: the same command, or `nightdesk serve`, goes on from here; "
            "`nightdesk cancel` ends it."
        )
        raise


def describe(setup: Setup) -> str:
    if setup.mock:
        return "Mock run: built-in sample documents, no network and no model."
    engine = f"Model: {setup.model} at {setup.endpoint}" if setup.engine == "model" else "Model: none (local engine)"
    return f"{engine}. Search: {', '.join(setup.providers) or 'only what the plan names'}."


def summarise(desk: Desk, run: Run) -> None:
    dossier = runs.dossier_of(desk.db, run.id)
    show(f"\n{dossier.plan.question}\n")
    for finding in dossier.findings[:KEY_FINDINGS]:
        show(f"{finding.id}. {finding.claim}\n   {dossier.source(finding.evidence[0].source).url}")
    for warning in dossier.warnings:
        show(f"Warning: {warning}")
    show(f"\n{_outcome(desk, run)}")


def _outcome(desk: Desk, run: Run) -> str:
    report = desk.workspace.shown(desk.workspace.research / run.slug / "final.md")
    cause = f"\n{run.error}\nTo go on: nightdesk resume {run.slug}" if run.error else ""
    remark = f" ({run.export_note})" if run.export_note else ""
    return f"{run.status}: {run.findings} findings from {run.sources_read} sources.{cause}\nReport: {report}{remark}"


def _accept(arguments: Sequence[str], fields: Mapping[str, Any], workspace: Workspace, mock: bool) -> list[Submission]:
    if not arguments:
        raise InputError(
            'Nothing to run. Give a question in quotes or a plan file: nightdesk run "Why is the sky blue?"'
        )
    if not any(map(names_a_plan_file, arguments)):
        plan = make_plan({"question": " ".join(arguments), **fields}, "the command")
        return [submissions.accept(plan, plan.question, workspace, confined=False, mock=mock)]
    if stray := [argument for argument in arguments if not names_a_plan_file(argument)]:
        raise InputError(f"{stray[0]!r} is not a plan file. Give either files that end in .json, or one question.")
    accepted = []
    for path in map(Path, arguments):
        plans = [
            make_plan({**plan.model_dump(mode="json"), **fields}, path.name) for plan in submissions.plans_in(path)
        ]
        accepted += submissions.accept_all(plans, path.name, workspace, confined=False, mock=mock)
    return accepted

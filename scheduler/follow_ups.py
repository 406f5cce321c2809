"""Tie a plan with `after` to its earlier run."""

from pathlib import PurePosixPath

from ledger import documents, follow_ups, runs
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.dossier import Dossier
from ledger.records.earlier import Earlier
from ledger.runs import Run
from queue_specs.errors import InputError, PlanError
from queue_specs.plan import Plan
from queue_specs.reader import make_plan
from scheduler.exclusions import Exclusions
from scheduler.workspace import Workspace
from worker.pipeline.plan.understanding import stands_alone
from worker.tasks.setup import setup_for
from worker.tasks.stage import LockedRun

KEPT = ("engine", "providers", "documentation_sites", "include_domains", "exclude_domains", "since", "until")
"""They say where a question and its sources may go, so a follow-up keeps those that it leaves at their default."""


def link(db: Sql, dossier: Dossier, origin: runs.Origin) -> None:
    """Complete a follow-up's plan and setup from its earlier run, unless that is done. Raises `PlanError`."""
    plan = dossier.plan
    if dossier.earlier:
        plan.after = str(dossier.earlier.run_id)  # queries cast it, and a checkpoint file may hold anything
    if dossier.earlier or not plan.after:
        return
    try:
        earlier = runs.get(db, find_run(db, plan.after))
    except InputError as error:
        raise PlanError(f"'after': {error}") from None
    _check(earlier, dossier, origin)
    dossier.plan = _completed(plan, earlier)
    dossier.setup = setup_for(dossier.plan, mock=earlier.setup.mock)
    if dossier.setup.engine != "model" and not stands_alone(plan.question):
        raise PlanError(
            "'question': it does not say what it is about, and only a language model can tell that from the earlier "
            "run. Ask it in full, or configure a model and set 'engine' to model."
        )
    dossier.earlier = Earlier(
        run_id=earlier.id,
        slug=earlier.slug,
        has_documents=bool(earlier.plan.documents),
        asked=plan.question,
        new_documents=plan.documents,
    )


def take_over_documents(locked: LockedRun, workspace: Workspace) -> None:
    """The earlier run's, as it stored them. Those that the follow-up has read from disk stay as they are."""
    if not (earlier := locked.dossier.earlier):
        return
    plan = locked.run.plan
    exclusions = Exclusions(plan.exclude_documents, [workspace.root / written for written in plan.documents])

    def is_excluded(path: str) -> bool:
        """The folder that a pattern starts in may be gone, so it is tried at every depth."""
        parts = PurePosixPath(path).parts if plan.exclude_documents else ()
        tails = ("/".join(parts[depth:]) for depth in range(len(parts)))
        return any(exclusions.exclude_named(workspace.root / path, tail) for tail in tails)

    paths = [path for path in documents.paths_of(locked.tx, earlier.run_id) if not is_excluded(path)]
    follow_ups.copy_documents(locked.tx, earlier.run_id, locked.run.id, paths)


def _check(earlier: Run, dossier: Dossier, origin: runs.Origin) -> None:
    if dossier.setup.mock and not earlier.setup.mock:
        raise PlanError(f"'after': {earlier.slug} is real research, so a mock run cannot follow it. Leave out --mock.")
    if origin == "command" and earlier.origin != "command" and not earlier.finished_at:
        raise PlanError(
            f"'after': run {str(earlier.id)[:8]} of {earlier.slug} is still {earlier.status}. Ask when it has ended, "
            "or `nightdesk submit` a plan with 'after', which waits for it."
        )
    # A queued plan must not reach, through a command's run, the files that it could not name itself.
    for written in earlier.plan.documents if origin != "command" else ():
        Workspace.current().resolve(written, "after", confined=True)


def _completed(plan: Plan, earlier: Run) -> Plan:
    given, changed = plan.model_dump(mode="json", exclude_unset=True), plan.model_dump(exclude_defaults=True)
    kept = {*KEPT, *["exclude_documents"] * bool(plan.documents)} - changed.keys()
    tied = {"after": str(earlier.id), "documents": [*earlier.plan.documents, *plan.documents]}
    return make_plan(given | earlier.plan.model_dump(mode="json", include=kept) | tied, "'after'")

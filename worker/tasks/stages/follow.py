"""A follow-up takes over its earlier run's sources, and has its question understood in the light of that report."""

from uuid import UUID

from ledger import documents, follow_ups, reports, runs, texts
from ledger.records.dossier import Dossier
from ledger.records.earlier import Earlier
from ledger.records.report import FinalReport
from ledger.records.sources import Source
from ledger.units import NewUnit
from queue_specs.plan import Plan
from worker.pipeline.plan.understanding import Understanding, stands_alone, understand
from worker.pipeline.search.candidates import outside_dates
from worker.pipeline.search.urls import is_allowed
from worker.render.outcome import count
from worker.tasks.engines import engine_for
from worker.tasks.stage import Job, LockedRun, Stage, StageError, UnitResult

_OF_ITS_RUN = {"id", "ranks", "state", "chosen_for", "required", "renewed"}
_OF_ITS_RUN |= {"refetch", "refetch_snapshot", "refetch_result"}


class Follow(Stage):
    name = "follow"
    deadline = 600

    def units(self, locked: LockedRun) -> list[NewUnit]:
        if not (earlier := locked.dossier.earlier):
            return []
        if not follow_ups.earlier_run(locked.tx, locked.run.plan.after):
            raise StageError(f"The earlier run, {earlier.slug}, is not in this workspace. Go on in its own.")
        return super().units(locked) if locked.run.setup.engine == "model" else []

    def work(self, job: Job) -> Understanding | None:
        model, stored = engine_for(job).model, reports.files(job.db, UUID(job.run.plan.after)).get("final.json")
        return understand(model, job.run.plan, FinalReport.model_validate_json(stored)) if model and stored else None

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        if not (earlier := dossier.earlier):
            return
        before = runs.dossier_of(locked.tx, earlier.run_id)
        earlier.question = before.plan.question
        _take_over_sources(locked, earlier, before)
        told = Understanding.model_validate(outcomes[0].value) if outcomes and outcomes[0].value else None
        if not told and not stands_alone(earlier.asked):
            raise StageError("The question does not say what it is about, and no model reworded it. Ask it in full.")
        if not told:
            dossier.warn("No language model reworded the question, so it was researched as it stands.")
        elif told.reference == "unclear":
            raise StageError(f"The report of {earlier.slug} does not show what the question refers to. Ask it in full.")
        elif told.reference == "clear":
            dossier.plan = dossier.plan.model_copy(update={"question": told.question})
            follow_ups.set_plan(locked.tx, locked.run.id, dossier.plan)
        if dossier.has_private_question and dossier.setup.providers:
            dossier.warn(
                "The web was not searched, since the question was reworded from a run on local documents. "
                "Ask it in full, or set 'documents_in_queries'."
            )


def _take_over_sources(locked: LockedRun, earlier: Earlier, before: Dossier) -> None:
    """Its pages, and the files that it read. Its other files are found by `consult`."""
    dossier = locked.dossier
    read = [source for source in before.sources if source.snapshot and source.state != "failed"]
    stored = texts.unpruned(locked.tx, {source.snapshot for source in read if source.snapshot})
    files = documents.readings(locked.tx, locked.run.id, [source.url for source in read if source.local])
    ids: dict[int, int] = {}
    for source in read:
        is_here = source.snapshot in stored and (
            not source.local or (source.url in files and files[source.url].snapshot == source.snapshot)
        )
        if is_here and _is_allowed(dossier.plan, source):
            ids[source.id] = len(dossier.sources) + 1
            own = source.model_dump(exclude=_OF_ITS_RUN) | {"id": ids[source.id], "inherited": True}
            dossier.sources.append(Source.model_validate(own))
    earlier.cited = [ids[source.id] for source in before.cited_sources() if source.id in ids]
    if pruned := sum(source.snapshot not in stored for source in read):
        dossier.warn(f"`prune` has removed the text of {count(pruned, 'source')} of {earlier.slug}.")
    elif not (read or documents.paths_of(locked.tx, locked.run.id)):
        dossier.warn(f"{earlier.slug} read nothing, so there were no sources to start from.")


def _is_allowed(plan: Plan, source: Source) -> bool:
    url = source.fetch.final_url if source.fetch else source.url
    return (source.local or is_allowed(url, plan)) and not outside_dates(plan, source.published)

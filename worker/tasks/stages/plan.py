"""Plan the first cycle, and after each cycle decide on the next."""

from ledger import archive
from ledger.records.briefs import Outline, Reflection
from worker.pipeline.plan.coverage import failed_checks
from worker.pipeline.plan.follow_up import search_for_what_lacks
from worker.pipeline.plan.reflection import must_stop, reflect
from worker.tasks.engines import engine_for
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value


class PlanRun(Stage):
    name = "plan"
    deadline = 600

    def work(self, job: Job) -> Outline:
        return engine_for(job).outline(job.run.plan)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        outline = Outline.model_validate(only_value(self, outcomes))
        locked.dossier.language, locked.dossier.briefs = outline.language, outline.briefs
        locked.dossier.framing = outline.framing
        locked.dossier.add_queries(outline.queries)


class Reflect(Stage):
    name = "reflect"
    deadline = 600

    def work(self, job: Job) -> Reflection:
        dossier = job.dossier()
        if dossier.may_search_later and not must_stop(dossier.plan, dossier.cycle, dossier.stop_reason):
            so_far = dossier.plan, dossier.outline, dossier.progress
            has_read = bool(dossier.excerpts) and not dossier.model_failed
            return search_for_what_lacks(*so_far, reflect(*so_far), model_has_read=has_read)
        return engine_for(job).reflect(dossier.plan, dossier.outline, dossier.progress, dossier.stop_reason)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        dossier, reflection = locked.dossier, Reflection.model_validate(only_value(self, outcomes))
        plan, progress = dossier.plan, dossier.progress
        # A limit may have been reached while it reflected.
        if reflection.decision == "continue" and (reason := must_stop(plan, dossier.cycle, dossier.stop_reason)):
            reflection = reflection.model_copy(update={"decision": "stop", "reason": reason, "queries": []})
        dossier.reflections.append(reflection)
        dossier.passages = {}
        if reflection.decision == "stop":
            if dossier.findings and (gap := failed_checks(progress)):
                dossier.warn(f"{gap} The report holds those that passed.", "findings")
            return None
        archive.store(locked.tx, locked.run.id, dossier)
        dossier.cycle += 1
        dossier.add_queries(reflection.queries)
        return "search"

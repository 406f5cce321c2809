"""A matrix goes through its rows a few at a time: search, fetch, read, ask the model, check its reply.

So no other run waits behind more than those few, and a run that is stopped has whole rows to show.
"""

from abc import abstractmethod
from typing import Any, ClassVar, get_args

from ledger import comparisons, matrix_rows
from ledger.records.analysis import Analysis
from ledger.records.changes import Recheck
from ledger.records.matrix import Cell, Matrix, MatrixRow, RowStage
from ledger.records.sources import Fetch
from ledger.runs import Run
from ledger.units import NewUnit
from queue_specs.plan import Plan
from worker.language.detection import question_language
from worker.pipeline.matrix.queries import subject_of
from worker.tasks import row_work
from worker.tasks.pages import fetch_once
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import RESEARCH_SHARE, Job, LockedRun, Stage, UnitResult, only_value

CELLS_AT_ONCE, FEWEST_ROWS, MOST_ROWS = 64, 4, 24
ENOUGH_PAGES = 0.7


class LayOutRows(Stage):
    """On resuming, rows with failed cells start again, and the others stay where they were."""

    name = "rows"

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return []

    def work(self, job: Job) -> None:
        """It has no units."""

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        tx, run, dossier = locked.tx, locked.run, locked.dossier
        if not run.plan.rows:
            return None
        brought = {row.name: row for row in dossier.matrix.brought} if dossier.matrix else {}
        matrix_rows.lay_out(tx, run.id, [brought.get(name) or MatrixRow(name=name) for name in run.plan.row_names])
        for row in matrix_rows.each_of(tx, run.id, matrix_rows.with_failed_cells(tx, run.id)):
            row.cells = {column: cell for column, cell in row.cells.items() if cell.state != "failed"}
            row.stage, row.trouble, row.kept = "row_search", "", list(row.cells)
            matrix_rows.save(tx, run.id, row)
        dossier.language = question_language(run.plan.question)
        return _next_stage(locked)


class _OfRows(Stage):
    """A unit for each of the next rows that have come to this stage."""

    name: ClassVar[RowStage]
    deadline = 900

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return [
            NewUnit(row.name, row.name, {"row": row.model_dump(mode="json", exclude_defaults=True)}, row.name)
            for row in _next_rows(locked, self.name)
        ]

    def work(self, job: Job) -> dict[str, Any]:
        row = MatrixRow.model_validate(job.input["row"])
        self.advance(job, row)
        return row.model_dump(mode="json", exclude_defaults=True)

    @abstractmethod
    def advance(self, job: Job, row: MatrixRow) -> None:
        """Do this stage's work on the row, and set the stage that it goes to."""

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        if not locked.run.plan.rows:
            return None
        errors = {outcome.key: outcome.error for outcome in outcomes if outcome.error and not outcome.abandoned}
        rows = matrix_rows.named(locked.tx, locked.run.id, errors)
        for row in rows:
            row.stage, row.trouble = "done", f"Its work failed: {errors[row.name][:200]}."
        for row in (*rows, *(MatrixRow.model_validate(each.value) for each in outcomes if each.value)):
            matrix_rows.save(locked.tx, locked.run.id, _ended(row, locked.run.plan) if row.stage == "done" else row)
        return _next_stage(locked)


class SearchRows(_OfRows):
    name = "row_search"
    reaches_out = True

    def advance(self, job: Job, row: MatrixRow) -> None:
        row_work.search(job, row)
        row.stage = "row_fetch"


class FetchRows(Stage):
    """A unit for each page, however many of the rows want it."""

    name: ClassVar[RowStage] = "row_fetch"
    reaches_out = True

    def units(self, locked: LockedRun) -> list[NewUnit]:
        awaited: dict[str, bool] = {}
        for row in _next_rows(locked, self.name):
            subject = subject_of(locked.run.plan, row.name)
            for source in row_work.to_fetch(row):
                awaited[source.url] = awaited.get(source.url, False) or row_work.is_promising(source, subject)
        return [NewUnit(str(n), url, {"url": url}, required=awaited[url]) for n, url in enumerate(awaited)]

    def quorum(self, locked: LockedRun, count: int) -> int:
        return round(ENOUGH_PAGES * count)

    def work(self, job: Job) -> Fetch:
        return fetch_once(job, job.input["url"])

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        if not locked.run.plan.rows:
            return None
        if locked.dossier.stop_reason:
            return _next_stage(locked)  # its rows wait here for the run to be resumed
        rows = _next_rows(locked, self.name)
        urls = dict.fromkeys(source.url for row in rows for source in row_work.to_fetch(row))
        by_url = dict(zip(urls, outcomes, strict=True))
        for row in rows:
            for source in row_work.to_fetch(row):
                outcome = by_url[source.url]
                source.fetch = Fetch.model_validate(outcome.value) if outcome.value else None
                row_work.take_fetch(locked.run.plan, row, source, outcome.error)
            row.stage = "row_read"
            matrix_rows.save(locked.tx, locked.run.id, row)
        return _next_stage(locked)


class ReadRows(_OfRows):
    name = "row_read"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def advance(self, job: Job, row: MatrixRow) -> None:
        row_work.read(job, row)
        row.stage = "row_ask" if row.clues else "done"


class AskOfRows(_OfRows):
    name = "row_ask"
    reaches_out = True

    def advance(self, job: Job, row: MatrixRow) -> None:
        row_work.ask(job, row)
        # A row that a limit kept from the model waits for the run to be resumed.
        row.stage = "row_check" if row.proposals else "row_ask" if job.stop_reason else "done"


class CheckRows(_OfRows):
    name = "row_check"

    def queue(self, run: Run) -> str:
        return COMPUTE

    def advance(self, job: Job, row: MatrixRow) -> None:
        row_work.check(job, row)
        row.stage = "done"


class Tabulate(Stage):
    name = "tabulate"
    deadline = 900

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.run.plan.rows else []

    def work(self, job: Job) -> dict[str, Any]:
        from worker.pipeline.matrix.table import tabulate

        plan = job.run.plan
        whole = tabulate(plan, matrix_rows.each_of(job.db, job.run.id, plan.row_names))
        return whole.model_dump(mode="json", exclude_defaults=True)

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> str | None:
        from worker.pipeline.matrix.table import Tabulated

        if not outcomes:
            return None
        dossier, whole = locked.dossier, Tabulated.model_validate(only_value(self, outcomes))
        dossier.queries, dossier.searches, dossier.sources = whole.queries, whole.searches, whole.sources
        dossier.analysis, dossier.matrix = Analysis(findings=whole.findings), Matrix(table=whole.table)
        dossier.outage |= any(cell.state == "failed" for row in whole.table.rows for cell in row.cells)
        if dossier.plan.schedule and (baseline := comparisons.baseline(locked.tx, locked.run.id)):
            dossier.recheck = Recheck(baseline=str(baseline))
        return "compare"


def _next_rows(locked: LockedRun, stage: RowStage) -> list[MatrixRow]:
    plan = locked.run.plan
    if not plan.rows:
        return []
    most = max(FEWEST_ROWS, min(MOST_ROWS, CELLS_AT_ONCE // len(plan.columns)))
    return matrix_rows.at_stage(
        locked.tx, locked.run.id, stage, None if stage == "row_ask" and plan.batch_api else most
    )


def _next_stage(locked: LockedRun) -> str:
    """Rows that are under way end before others begin. For the Batch API, all are read before any is asked about."""
    run, dossier = locked.run, locked.dossier
    tally = matrix_rows.tally(locked.tx, run.id)
    dossier.matrix = Matrix(sources_read=tally.sources_read, cells_filled=tally.filled)
    waiting = [stage for stage in reversed(get_args(RowStage)[:-1]) if stage in tally.stages]
    if run.plan.batch_api:
        waiting.sort(key=lambda stage: stage == "row_ask")
    if waiting[:1] == ["row_search"] and run.worked_seconds >= RESEARCH_SHARE * run.plan.time_limit:
        dossier.stop_reason = dossier.stop_reason or "time_limit"
    if dossier.stop_reason:
        waiting = [stage for stage in waiting if stage in ("row_check", "row_read")]
    return next(iter(waiting), Tabulate.name)


def _ended(row: MatrixRow, plan: Plan) -> MatrixRow:
    """After any trouble, an empty cell is not known to have no value."""
    for column in plan.columns if row.trouble else ():
        cell = row.cells.get(column.name)
        if column.name not in row.kept and not (cell and cell.values):
            row.cells[column.name] = Cell(state="failed", reason=row.trouble)
    return row.model_copy(update={"clues": [], "proposals": []})

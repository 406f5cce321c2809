"""A run as somebody reads it: its report, its citations, and the stored texts that they lead to."""

from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

from ledger import comparisons, reports, texts
from ledger.history import past_runs, text_search
from ledger.history.results import QuotePlace, RunStory, TextOrigin
from ledger.names import find_run
from ledger.records.report import FinalReport
from ledger.records.snapshots import Snapshot
from nightdesk.service.access import open_ledger
from queue_specs.errors import ConflictError, NotFoundError
from worker.render.layout import Citation, Layout

FIRST_ROWS = 10
"""Of a matrix, in its report."""


@dataclass(frozen=True)
class OpenedRun:
    story: RunStory
    files: dict[str, str]
    """The hash of each, by name. Empty until the run has ended."""
    has_baseline: bool

    @property
    def layout(self) -> Layout:
        """Without snapshots."""
        if not self.files:
            raise ConflictError(f"The run {self.story.slug} is still {self.story.status}. Come back when it has ended.")
        return _layout(self.files["final.json"])


def open_run(name: str) -> OpenedRun:
    with open_ledger() as db:
        story = past_runs.story(db, find_run(db, name))
        files = reports.hashes(db, story.id) if story.finished_at else {}
        return OpenedRun(story, files, comparisons.baseline(db, story.id) is not None)


def report_layout(run: OpenedRun) -> Layout:
    """With the snapshots that give each quote its surroundings. A matrix is cut to its first rows."""
    whole = run.layout
    report = whole.report
    if not report.matrix:
        cited = [*whole.citations(each.id for each in report.findings), *(each for _, each in whole.figures)]
        return Layout(report, snapshots_of(cited))
    table, layout = report.matrix.model_copy(update={"rows": report.matrix.rows[:FIRST_ROWS]}), copy(whole)
    layout.answer = [replace(part, tables=[table]) for part in whole.answer]
    layout.snapshots = snapshots_of(whole.citations(n for row in table.rows for x in row.cells for n in x.cited))
    return layout


def report_file(run: OpenedRun, name: str) -> str:
    if name not in run.files:
        raise NotFoundError(f"The run {run.story.slug} has no {name}.")
    with open_ledger() as db:
        return reports.file(db, run.files[name])


def snapshots_of(citations: Iterable[Citation]) -> dict[str, Snapshot]:
    return _snapshots({each.evidence.snapshot for each in citations})


def first_quote(run_id: UUID, finding: int) -> QuotePlace:
    """Also of a finding that is not in the report."""
    with open_ledger() as db:
        if not (place := text_search.first_quote(db, run_id, finding)):
            raise NotFoundError(f"This run has no finding {finding}. Open one from its report.")
        return place


def stored_text(digest: str) -> tuple[Snapshot, TextOrigin | None]:
    if not (snapshot := _snapshots([digest]).get(digest)):
        raise NotFoundError("No such text is stored. `nightdesk prune` removes old ones that nothing cites.")
    with open_ledger() as db:
        return snapshot, text_search.origin(db, digest)


def _snapshots(digests: Collection[str]) -> dict[str, Snapshot]:
    with open_ledger() as db:
        return texts.snapshots(db, digests)


@lru_cache(maxsize=2)
def _layout(digest: str) -> Layout:
    """A large matrix takes seconds to open, and is opened again for each sort and each cell."""
    with open_ledger() as db:
        return Layout(FinalReport.model_validate_json(reports.file(db, digest)), {})

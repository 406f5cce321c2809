"""A run's result, and a run as a list of them shows it."""

import os
import warnings
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field, PrivateAttr

from ledger import reports, runs, texts
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.lifecycle import Status
from ledger.records.report import AnswerState, FinalReport
from ledger.records.snapshots import Snapshot
from nightdesk.service import saving
from nightdesk.service.access import open_ledger
from queue_specs.errors import ConflictError
from queue_specs.plan import OutputFormat
from worker.render.outcome import count

_METADATA = {"run_id", "slug", "question", "status", "mock", "language", "usage", "setup"}
_METADATA |= {"started_at", "finished_at", "worked_seconds"}


class Result(FinalReport):
    """An ended run: every field of `final.json`, and the report. Look at `status` and `warnings` first."""

    report: str = Field(repr=False)
    """In the plan's `output_format`."""
    _files: dict[str, str] = PrivateAttr(default_factory=dict)
    _snapshots: dict[str, Snapshot] = PrivateAttr(default_factory=dict)

    @property
    def metadata(self) -> dict[str, Any]:
        """The run's names, status, setup, usage and times, as JSON values."""
        return self.model_dump(mode="json", include=_METADATA)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report (`.md`, `.html`, `.docx`, `.pdf`), all the data (`.json`), the cited sources (`.bib`,
        `.ris`) or the tables (`.csv`, `.xlsx`)."""
        target = Path(path).expanduser()
        for remark in _save(self, target):
            warnings.warn(remark, stacklevel=2)
        return target

    def __str__(self) -> str:
        return self.report

    def __repr__(self) -> str:
        return f"<Result {self.slug}: {self.status}, {count(len(self.findings), 'finding')}>"

    def _repr_markdown_(self) -> str | None:
        """What a notebook shows."""
        return self._files.get("final.md")


def ended_run(db: Sql, run_id: UUID) -> runs.Run:
    run = runs.get(db, run_id)
    if not run.finished_at:
        raise ConflictError(f"The run {run.slug} is still {run.status}. Ask again when it has ended.")
    return run


def stored_result(db: Sql, run_id: UUID) -> Result:
    run = ended_run(db, run_id)
    result = result_of(reports.files(db, run_id), run.plan.output_format, {})
    result._snapshots = texts.snapshots(db, _quoted_tables(result))
    return result


def named_result(run: str) -> Result:

    with open_ledger() as db:
        return stored_result(db, find_run(db, run))


def result_of(files: dict[str, str], output_format: OutputFormat, snapshots: Mapping[str, Snapshot]) -> Result:
    report = files["final.json" if output_format == "json" else "final.md"]
    result = Result(**dict(FinalReport.model_validate_json(files["final.json"])), report=report)
    result._files = {name: files[name] for name in saving.STORED_FILES.values() if name in files}
    result._snapshots = {digest: snapshots[digest] for digest in _quoted_tables(result) & snapshots.keys()}
    return result


def rendered(result: Result, format_: str) -> saving.Rendered:
    """The bytes that `save` would write to a file with that ending, and their media type."""
    return saving.render(result, result._files, result._snapshots, format_)


def save_run(run: str, path: Path) -> list[str]:
    """Returns what the file cannot show."""
    saving.format_of(path)  # a wrong name is refused before the database starts
    return _save(named_result(run), path)


def _save(result: Result, path: Path) -> list[str]:
    file = rendered(result, saving.format_of(path))
    saving.write(path, result, file.content)
    return file.remarks


def _quoted_tables(report: FinalReport) -> set[str]:
    """The only snapshots that a saved file needs: they give a quoted row its cells. A matrix quotes no rows."""
    findings = [] if report.matrix else report.findings
    return {each.snapshot for finding in findings for each in finding.evidence if each.form == "table"}


class PastRun(BaseModel):
    """A run, ended or not, as the view `runs` has it."""

    id: str
    slug: str
    question: str
    status: Status
    received_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    cycles: int
    sources_read: int
    findings: int
    contradictions: int
    confidence: float | None
    tokens: int
    cost: float
    """US dollars."""
    summary: str = Field(repr=False)
    verdict: AnswerState | None
    warnings: list[str]
    error: str
    after: str | None = None
    """Of a follow-up, the id of the run that it started from."""

    def result(self) -> Result:
        """The whole result, from the ledger. Raises `InputError` if the run has not ended."""
        return named_result(self.id)

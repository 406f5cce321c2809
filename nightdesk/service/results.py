"""A run's result, and a run as a list of them shows it."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, PrivateAttr

from ledger import reports, runs
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.report import AnswerState, FinalReport
from nightdesk.service.access import open_ledger
from queue_specs.errors import InputError, NightdeskError
from queue_specs.plan import OutputFormat
from scheduler.files import write_whole
from scheduler.permissions import mode_of

Status = Literal["queued", "running", "complete", "partial", "no_evidence", "cancelled", "failed"]
_FILE_FOR = {".md": "final.md", ".html": "final.html", ".json": "final.json"}
_METADATA = {"run_id", "slug", "question", "status", "mock", "language", "usage", "setup"}
_METADATA |= {"started_at", "finished_at", "worked_seconds"}


class Result(FinalReport):
    """An ended run: every field of `final.json`, and the report. Look at `status` and `warnings` first."""

    report: str = Field(repr=False)
    """In the plan's `output_format`."""
    _files: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def metadata(self) -> dict[str, Any]:
        """The run's names, status, setup, usage and times, as JSON values."""
        return self.model_dump(mode="json", include=_METADATA)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as Markdown (`.md`) or as a page (`.html`), or all the data (`.json`)."""
        target = Path(path).expanduser()
        name = _FILE_FOR.get(target.suffix.lower())
        if not name:
            raise InputError(f"{target}: the suffix says what to save. End the name with .md, .html or .json.")
        if name not in self._files:
            raise NightdeskError(f"This result has no {name}. Save it in another form.")
        try:
            mode = mode_of(name, has_documents=any(source.local for source in self.sources))
            write_whole(target, self._files[name], mode=mode)
        except OSError as error:
            raise NightdeskError(f"Cannot write {target}: {error.strerror}. Name another place.") from None
        return target

    def __str__(self) -> str:
        return self.report

    def __repr__(self) -> str:
        return f"<Result {self.slug}: {self.status}, {len(self.findings)} findings>"

    def _repr_markdown_(self) -> str | None:
        """What a notebook shows."""
        return self._files.get("final.md")


def stored_result(db: Sql, run_id: UUID) -> Result:
    run = runs.get(db, run_id)
    if not run.finished_at:
        raise InputError(f"The run {run.slug} is still {run.status}. Ask again when it has ended.")
    return result_of(reports.files(db, run_id), run.plan.output_format)


def result_of(files: dict[str, str], output_format: OutputFormat) -> Result:
    report = files["final.json" if output_format == "json" else "final.md"]
    result = Result(**dict(FinalReport.model_validate_json(files["final.json"])), report=report)
    result._files = {name: files[name] for name in _FILE_FOR.values() if name in files}
    return result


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
        with open_ledger() as db:
            return stored_result(db, find_run(db, self.id))

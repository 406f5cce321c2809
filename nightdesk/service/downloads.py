"""An ended run's file, for someone who is not at this machine's terminal.

A large report takes half a gigabyte once it is parsed, so that is never done in the process that answers.
"""

from dataclasses import dataclass

from ledger import reports
from ledger.names import find_run
from nightdesk.service import side_process
from nightdesk.service.access import open_ledger
from nightdesk.service.results import ended_run, named_result, rendered
from nightdesk.service.saving import MEDIA_TYPES, STORED_FILES, Rendered
from queue_specs.errors import InputError

MAX_PDF_CELLS = 10_000
"""Typesetting takes some 70 kB of memory for each."""


@dataclass(frozen=True)
class Download:
    name: str
    file: Rendered


def download(name: str, format_: str) -> Download:
    """As `save`, within limits of time and memory."""
    with open_ledger() as db:
        run = ended_run(db, find_run(db, name))
        digest = reports.hashes(db, run.id).get(STORED_FILES[format_]) if format_ in STORED_FILES else None
        stored = reports.file(db, digest) if digest else None
    if stored is None:
        return Download(f"{run.slug}.{format_}", side_process.call(_render, str(run.id), format_))
    return Download(f"{run.slug}.{format_}", Rendered(stored.encode(), MEDIA_TYPES[format_], []))


def _render(run_id: str, format_: str) -> Rendered:
    result = named_result(run_id)
    cells = sum(len(table.rows) * len(table.columns) for table in result.tables)
    if format_ == "pdf" and cells > MAX_PDF_CELLS:
        raise InputError(
            f"This report's tables have {cells:,} cells, and a PDF is made here for at most {MAX_PDF_CELLS:,}. "
            f"Download it as xlsx, or run `nightdesk save {run_id[:8]} report.pdf`."
        )
    return rendered(result, format_)

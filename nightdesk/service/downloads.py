"""An ended run's file, for someone who is not at this machine's terminal."""

from dataclasses import dataclass

from nightdesk.service import side_process
from nightdesk.service.results import named_result, rendered
from nightdesk.service.saving import MEDIA_TYPES, STORED_FILES, Rendered
from queue_specs.errors import InputError

MAX_PDF_CELLS = 10_000
"""Typesetting takes some 60 kB of memory for each."""


@dataclass(frozen=True)
class Download:
    name: str
    file: Rendered


def download(run: str, format_: str) -> Download:
    """As `save`, within limits of time and memory."""
    result = named_result(run)
    cells = sum(len(table.rows) * len(table.columns) for table in result.tables)
    if format_ == "pdf" and cells > MAX_PDF_CELLS:
        raise InputError(
            f"This report's tables have {cells:,} cells, and a PDF is made here for at most {MAX_PDF_CELLS:,}. "
            f"Download it as xlsx, or run `nightdesk save {result.run_id[:8]} report.pdf`."
        )
    is_heavy = format_ in MEDIA_TYPES and format_ not in STORED_FILES
    file = side_process.call(rendered, result, format_) if is_heavy else rendered(result, format_)
    return Download(f"{result.slug}.{format_}", file)

"""An ended run as a file to hand on. Renderers are imported late: a run that saves nothing needs none of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ledger.records.report import FinalReport
from ledger.records.snapshots import Snapshot
from queue_specs.errors import InputError, NightdeskError
from scheduler.files import write_to
from scheduler.permissions import BY_UMASK, mode_of

if TYPE_CHECKING:
    from worker.render.layout import Layout

_OFFICE = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "pdf": "application/pdf",
    "bib": "application/x-bibtex; charset=utf-8",
    "ris": "application/x-research-info-systems; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
STORED_FILES = {"md": "final.md", "html": "final.html", "json": "final.json"}
"""These are handed on as the run wrote them."""
_ENDINGS = ", ".join(f".{name}" for name in MEDIA_TYPES)

ContentAndRemarks = tuple[bytes, list[str]]


@dataclass(frozen=True)
class Rendered:
    content: bytes = field(repr=False)
    media_type: str
    remarks: list[str]
    """What the file cannot show, and whoever asked for it should be told."""


def render(report: FinalReport, files: Mapping[str, str], snapshots: Mapping[str, Snapshot], format_: str) -> Rendered:
    """`format_` is a key of `MEDIA_TYPES`."""
    if format_ not in MEDIA_TYPES:
        raise InputError(f"There is no format {format_!r}. Name one of {', '.join(MEDIA_TYPES)}.")
    if name := STORED_FILES.get(format_):
        if name not in files:
            raise NightdeskError(f"This result has no {name}. Save it in another form.")
        return Rendered(files[name].encode(), MEDIA_TYPES[format_], [])
    from worker.render.layout import Layout

    content, remarks = _RENDERERS[format_](Layout(report, snapshots))
    return Rendered(content, MEDIA_TYPES[format_], remarks)


def format_of(path: Path) -> str:
    if (format_ := path.suffix.lower().removeprefix(".")) not in MEDIA_TYPES:
        raise InputError(f"{path}: the suffix says what to save. End the name with one of {_ENDINGS}.")
    return format_


def write(path: Path, report: FinalReport, content: bytes) -> None:
    """Formats that are made here hold nothing that `final.json` does not, and so may have its readers."""
    name = STORED_FILES.get(format_of(path))
    mode = mode_of(name, has_documents=any(source.local for source in report.sources)) if name else BY_UMASK
    try:
        write_to(path, content, mode=mode)
    except OSError as error:
        raise NightdeskError(f"Cannot write {path}: {error.strerror}. Name another place.") from None


def _docx(layout: "Layout") -> ContentAndRemarks:
    from worker.render.docx import docx

    return docx(layout), []


def _pdf(layout: "Layout") -> ContentAndRemarks:
    from nightdesk.servers.fonts import install_fonts, installed_fonts
    from worker.render.pdf import Pdf, code_of

    pdf = Pdf(layout, installed_fonts())
    if pdf.lacking:
        install_fonts("".join(pdf.lacking))
        pdf.use_fonts(installed_fonts())
    content = pdf.content()
    if not pdf.lacking:
        return content, []
    codes = ", ".join(map(code_of, pdf.lacking[:5])) + " and others" * bool(pdf.lacking[5:])
    return content, [f"No font has {codes}, so the PDF shows such codes. Install a font, or save as .docx."]


def _bibtex(layout: "Layout") -> ContentAndRemarks:
    from worker.render.bibtex import bibtex

    return bibtex(layout.report), []


def _ris(layout: "Layout") -> ContentAndRemarks:
    from worker.render.ris import ris

    return ris(layout.report), []


def _csv(layout: "Layout") -> ContentAndRemarks:
    from worker.render.csv import table_csv
    from worker.render.sheets import sheets

    first, *others = sheets(layout)
    more = [f"CSV holds the first of {len(others) + 1} tables. Save as .xlsx to have them all."] if others else []
    return table_csv(first), [*layout.report.warnings, *more]


def _xlsx(layout: "Layout") -> ContentAndRemarks:
    from worker.render.xlsx import xlsx

    return xlsx(layout), []


_RENDERERS: dict[str, Callable[["Layout"], ContentAndRemarks]] = {
    "docx": _docx,
    "pdf": _pdf,
    "bib": _bibtex,
    "ris": _ris,
    "csv": _csv,
    "xlsx": _xlsx,
}

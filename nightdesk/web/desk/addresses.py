"""The addresses of the desk's pages."""

from urllib.parse import urlencode
from uuid import UUID

from ledger.records.report import ReportEvidence
from worker.render.layout import Citation


def with_query(path: str, /, **values: object) -> str:
    """Without the values that are None, False or empty."""
    given = {name: value for name, value in values.items() if value not in (None, "") and value is not False}
    return f"{path}?{urlencode(given)}" if given else path


def citation(run_id: UUID | str, cited: Citation) -> str:
    if not cited.finding:
        return quote(cited.evidence)
    number = cited.finding.evidence.index(cited.evidence) + 1
    return with_query(f"/runs/{run_id}/findings/{cited.finding.id}", quote=number > 1 and number) + "#quote"


def quote(evidence: ReportEvidence) -> str:
    return text(evidence.snapshot, at=evidence.start, end=evidence.end)


def text(snapshot: str, **place: object) -> str:
    return with_query(f"/texts/{snapshot}", **place) + "#quote"


def download(run_id: UUID, format_: str) -> str:
    return with_query(f"/api/v1/runs/{run_id}/report", format=format_)

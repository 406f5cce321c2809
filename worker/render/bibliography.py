"""The cited sources as works, for BibTeX and RIS alike."""

from dataclasses import dataclass

from ledger.records.dois import doi_of
from ledger.records.report import FinalReport, Reference, ReportSource
from queue_specs.errors import InputError
from worker.render.links import address_link


@dataclass(frozen=True)
class Work:
    key: str
    """The run's slug and the source's number in the report."""
    reference: Reference
    published: str
    read: str
    """These two are days in ISO form, or empty."""
    link: str
    note: str


def cited_works(report: FinalReport) -> list[Work]:
    works = [_work(report, source) for source in report.sources if source.cited]
    if not works:
        raise InputError(f"The run {report.slug} cites no source. Save its report instead, as .md or .pdf.")
    return works


def _work(report: FinalReport, source: ReportSource) -> Work:
    day = source.published
    stated = source.reference or Reference(title=source.title, year=day.year if day else None)
    link = "" if source.local else address_link(source.url) or ""
    notes = [
        "Retracted" * source.retracted,
        "" if link else f"File: {source.url}",
        "Mock sample" * report.mock,
    ]
    return Work(
        f"{report.slug}-{source.number}",
        stated.model_copy(update={"doi": stated.doi or doi_of(link)}),
        day.isoformat() if day and day.year == stated.year else "",
        source.fetched_at.date().isoformat() if source.fetched_at and link else "",
        link,
        ". ".join(filter(None, notes)),
    )

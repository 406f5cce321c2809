"""Check a matrix again, as far as that takes no model."""

from collections.abc import Iterator, Mapping

from ledger.records.report import FinalReport, ReportFinding, ReportTable
from nightdesk.proof.manifest import FINAL, snapshot_path
from nightdesk.proof.statements import is_held
from worker.language.detection import detect
from worker.language.quantities import Quantity, quantities
from worker.pipeline.matrix.values import NO, YES, iso_date
from worker.render.layout import Layout
from worker.render.markdown import opening
from worker.render.matrix import with_matrix
from worker.render.opening import opening_text


def matrix_faults(
    report: FinalReport, table: ReportTable, files: Mapping[str, bytes], texts: Mapping[str, str]
) -> Iterator[str]:
    findings, sources = {each.id: each for each in report.findings}, {x.url for x in report.sources if x.cited}
    is_whole = {len(table.columns)} == {len(table.types), *(len(row.cells) for row in table.rows)}
    if not is_whole or any(x.url not in sources for each in report.findings for x in each.evidence):
        yield f"{FINAL}: the table lacks cells, or a quote its source"
        return
    for row in table.rows:
        for column, kind, cell in zip(table.columns, table.types, row.cells, strict=True):
            for each in cell.all_values:
                cited = [findings[number] for number in each.findings if number in findings]
                if not _is_borne_out(each.value, kind, cited, texts):
                    yield f"the cell “{row.name}, {column}”: “{each.value}” is not in what it cites"
            cited = [findings[number] for number in cell.findings if number in findings]
            forms = {cell.value or "", (cell.value or "").removesuffix(f" {cell.unit}")}
            if cell.number is not None and all(
                x.value != cell.number for y in forms for x in _figures(y, cited, texts)
            ):
                yield f"the cell “{row.name}, {column}”: “{cell.value}” is not the number {cell.number:.12g}"
    if report != with_matrix(report, table) or report.summary != opening_text(report):
        yield f"{FINAL}: what it says of the table differs from the table"
    expected = opening(Layout(report, {}))
    for name in ("final.md", "brief.md"):
        shown = files.get(name, b"").decode(errors="replace")
        if expected not in shown or shown.count("\n|") != expected.count("\n|"):
            yield f"{name}: the table, or a line on it, differs from {FINAL}"


def _is_borne_out(value: str, kind: str, cited: list[ReportFinding], texts: Mapping[str, str]) -> bool:
    """A yes, a no or a choice was the judge's ruling on the quote, which only a model could make again."""
    quotes = [evidence for finding in cited for evidence in finding.evidence]
    if kind in ("yes_no", "choice"):
        return bool(quotes) and (kind == "choice" or value in (YES, NO))
    if kind == "date":
        return any(iso_date(x) == value for each in quotes for x in _figures(each.quote, cited, texts) if x.is_date)
    tables = [texts.get(snapshot_path(each.snapshot), "") for each in quotes if each.form == "table"]
    return is_held(value, [each.quote for each in quotes], tables)


def _figures(text: str, cited: list[ReportFinding], texts: Mapping[str, str]) -> list[Quantity]:
    """By each language's way of writing them that the source may have followed."""
    pages = (texts.get(snapshot_path(each.snapshot), "") for finding in cited for each in finding.evidence[:1])
    languages = {"en", *(detect(finding.claim) for finding in cited), *map(detect, pages)}
    return [each for language in languages for each in quantities(text, language)]

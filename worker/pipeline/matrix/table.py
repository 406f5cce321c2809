"""Put the rows together: one table, and one numbering of their queries, sources and findings."""

from collections.abc import Iterable

from ledger.records.analysis import Analysis
from ledger.records.answers import Part, Series, Value
from ledger.records.base import Record
from ledger.records.briefs import Query
from ledger.records.findings import Check, Finding
from ledger.records.matrix import CellValue, MatrixRow
from ledger.records.report import ReportCell, ReportOtherValue, ReportRow, ReportTable
from ledger.records.sources import SearchResult, Source
from queue_specs.plan import Plan
from worker.pipeline.analyse.confidence import rate

NOT_REACHED = "The run ended before it was done."
RELEVANCE = 0.8
"""As of a passage that answers a question."""
_EXACT = Check(result="passed", reason="the quote is the exact span of the snapshot")
_NOT_REFETCHED = Check(result="skipped", reason="a matrix reads each page once")


class Tabulated(Record):
    table: ReportTable
    queries: list[Query] = []
    searches: list[SearchResult] = []
    sources: list[Source] = []
    findings: list[Finding] = []


def tabulate(plan: Plan, rows: Iterable[MatrixRow]) -> Tabulated:
    table = ReportTable(
        title=plan.question,
        part=0,
        columns=[each.name for each in plan.columns],
        types=[each.type for each in plan.columns],
        rows=[],
    )
    whole, known = Tabulated(table=table), dict[tuple[str, str | None], Source]()
    for row in rows:
        numbers = _take_sources(whole, known, row)
        cells = [_cell(whole, row, column, numbers) for column in table.columns]
        table.rows.append(ReportRow(name=row.name, cells=cells))
    _rate(whole)
    return whole


def _take_sources(whole: Tabulated, known: dict[tuple[str, str | None], Source], row: MatrixRow) -> dict[int, int]:
    """Returns the run's number for each of the row's sources."""
    before, numbers = len(whole.queries), {}
    whole.queries += [each.model_copy(update={"id": before + each.id}) for each in row.queries]
    whole.searches += [each.model_copy(update={"query": before + each.query}) for each in row.searches]
    for source in row.sources:
        new = source.model_copy(update={"id": len(whole.sources) + 1, "ranks": {}})
        if (same := known.setdefault((source.url, source.snapshot), new)) is new:
            whole.sources.append(new)
        if not same.ranks or source in row.cited_sources:
            same.ranks |= {before + query: rank for query, rank in source.ranks.items()}
        numbers[source.id] = same.id
    return numbers


def _cell(whole: Tabulated, row: MatrixRow, column: str, numbers: dict[int, int]) -> ReportCell:
    cell = row.cells.get(column)
    if not cell or (row.stage != "done" and not cell.values and column not in row.kept):
        return ReportCell(state="failed", value=None, reason=NOT_REACHED)
    if not cell.values:
        return ReportCell(state=cell.state, value=None, reason=cell.reason)
    cited = [_finding(whole, f"{row.name}: {column}", value, numbers) for value in cell.values]
    rest = [
        (x.is_earlier, ReportOtherValue(value=x.text, findings=[n])) for x, n in zip(cell.values, cited, strict=True)
    ]
    return ReportCell(
        state=cell.state,
        value=cell.values[0].text,
        number=cell.values[0].number,
        unit=cell.values[0].unit,
        findings=cited[:1],
        others=[other for is_earlier, other in rest[1:] if not is_earlier],
        earlier=[other for is_earlier, other in rest[1:] if is_earlier],
    )


def _finding(whole: Tabulated, cell: str, value: CellValue, numbers: dict[int, int]) -> int:
    evidence = [each.model_copy(update={"source": numbers[each.source]}) for each in value.evidence]
    figures = Check(
        result="passed", reason=f"the cell “{cell}” takes “{value.text}” from the quote, and adds no number"
    )
    whole.findings.append(
        Finding(
            id=len(whole.findings) + 1,
            claim=evidence[0].quote,
            dimension=cell,
            relevance=RELEVANCE,
            evidence=evidence,
            checks={"quote": _EXACT, "numbers": figures, "support": value.support, "refetch": _NOT_REFETCHED},
        )
    )
    return len(whole.findings)


def _rate(whole: Tabulated) -> None:
    """A cell that nothing disputes counts as a short answer does."""
    cells = [cell for row in whole.table.rows for cell in row.cells]
    first = [number for cell in cells for number in cell.findings]
    others = [number for cell in cells for other in cell.others for number in other.findings]
    sure = Value(text="", findings=[number for cell in cells if cell.state == "found" for number in cell.findings])
    part = Part(question="", state="answered", values=[sure], series=[Series(findings=first), Series(findings=others)])
    rate(Analysis(findings=whole.findings, parts=[part]), {source.id: source for source in whole.sources})

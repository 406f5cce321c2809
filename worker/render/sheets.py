"""A report's tables with typed values and each cell's evidence, for CSV and XLSX alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ledger.records.report import ReportCell, ReportTable
from queue_specs.errors import InputError
from worker.language.detection import detect
from worker.render.layout import Citation, Layout
from worker.render.typed_values import Value, as_decimal, declared_column, typed_column

_THOUSANDS_OR_THOUSANDTHS = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![\d.,])")


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    """The value as the report writes it."""
    citations: list[Citation]
    is_replaced: bool = False


@dataclass(frozen=True, slots=True)
class SheetCell:
    value: Value
    state: str
    claims: list[Claim]
    """Its value's, then those that dispute it, then those that it replaced."""
    reason: str = ""
    """Why it has no value."""


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: list[str]
    """Each with the unit that its numbers share."""
    rows: list[tuple[str, list[SheetCell]]]


def sheets(layout: Layout) -> list[Sheet]:
    """The tables, then the verified statistics."""
    found = [*(_sheet(layout, table) for table in layout.report.tables if table.rows), *_statistics(layout)]
    if not found:
        raise InputError(
            f"The run {layout.report.slug} has no table of values: no matrix, comparison or statistics. "
            "Give a plan rows and columns, or save this report as .docx."
        )
    return found


def _sheet(layout: Layout, table: ReportTable) -> Sheet:
    report, columns, cells = layout.report, [], []
    inferred = {(each.row, each.column, each.text) for each in report.statements if each.basis == "inference"}
    for number, name in enumerate(table.columns):
        stated = ((row.name, row.cells[number]) for row in table.rows)
        own = [_as_inference(layout, cell) if (row, name, cell.value) in inferred else cell for row, cell in stated]
        claims = [_claims(layout, cell) for cell in own]
        if table.types:
            values, unit = declared_column(own, table.types[number])
        else:
            values, unit = typed_column([cell.value for cell in own], [_language(layout, each) for each in claims])
        columns.append(f"{name} ({unit})" if unit and f"({unit})" not in name else name)
        cells.append([SheetCell(x, cell.state, y, cell.reason) for x, cell, y in zip(values, own, claims, strict=True)])
    rows = [(row.name, [column[number] for column in cells]) for number, row in enumerate(table.rows)]
    return Sheet(table.title, columns, rows)


def _as_inference(layout: Layout, cell: ReportCell) -> ReportCell:
    """No source states it, so it never stands as a bare value."""
    return cell.model_copy(update={"value": f"{layout.words['inference']}: {cell.value}"})


def _claims(layout: Layout, cell: ReportCell) -> list[Claim]:
    values = enumerate(cell.all_values)
    return [Claim(each.value, layout.citations(each.findings), n >= len(cell.values)) for n, each in values]


def _language(layout: Layout, claims: list[Claim]) -> str:
    """1,500 is one and a half in German, and a value is written as its source writes it."""
    usual = layout.report.language
    if claims and (unclear := _THOUSANDS_OR_THOUSANDTHS.search(claims[0].text)):
        quotes = (each.evidence.quote for each in claims[0].citations)
        return next((detect(quote, usual) for quote in quotes if unclear[0] in quote), usual)
    return usual


def _statistics(layout: Layout) -> Iterator[Sheet]:
    rows = [
        (
            each.name,
            [
                SheetCell(as_decimal(each.value), "found", [Claim(each.written, [citation])]),
                *(SheetCell(text or None, "", []) for text in (each.unit, each.period)),
            ],
        )
        for each, citation in layout.figures
    ]
    if rows:
        yield Sheet(layout.words["statistics"], [layout.words[key] for key in ("value", "unit", "period")], rows)

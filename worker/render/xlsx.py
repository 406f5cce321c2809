"""A report's tables as a workbook: the first table, the evidence for every cell, any other tables, and the run."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import xlsxwriter

from worker.render.escaping import shorten, storable
from worker.render.layout import Layout
from worker.render.links import office_link
from worker.render.sheets import Claim, Sheet, SheetCell, sheets
from worker.render.signature import SENTENCE
from worker.render.typed_values import Value

LONGEST_TEXT = 16_000
"""Excel holds 32,767 units of UTF-16 in a cell, and a character may take two."""
MOST_LINKS = 65_530
_EVIDENCE = {"Sheet": 10, "Cell": 7, "Row": 22, "Column": 20, "State": 11, "Value": 20, "Quote": 70, "Source": 30}
_EVIDENCE |= {"Address": 40, "Page": 6, "Finding": 8, "Note": 30}
_FILLS = {"disputed": "#FDE9B8", "failed": "#F6D0CC", "not_found": "#EEEEEE"}


def xlsx(layout: Layout) -> bytes:
    tables, report, file = sheets(layout), layout.report, io.BytesIO()
    named = {f"Table {number}": table for number, table in enumerate(tables, 1)}
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"keywords": SENTENCE, "created": report.finished_at or datetime.now(UTC)})
        writer = _WorkbookWriter(book, layout)
        for number, (name, table) in enumerate(named.items()):
            writer.table(name, table)
            if number == 0:
                writer.evidence(named)
        writer.about(named)
    return file.getvalue()


class _WorkbookWriter:
    def __init__(self, book: Any, layout: Layout) -> None:
        self._book, self._layout = book, layout
        self._formats: dict[tuple[str, str], Any] = {}
        self._cautions = {line.findings[0].id: "; ".join(line.cautions) for line in layout.findings}

    def table(self, name: str, table: Sheet) -> None:
        header = ["Name", *table.columns]
        rows = [[row, *(cell.value for cell in cells)] for row, cells in table.rows]
        widths = [min(50, 4 + max(len(str(value)) for value in column)) for column in zip(header, *rows, strict=True)]
        sheet = self._sheet(name, header, widths)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(table.columns))
        for number, (row, cells) in enumerate(table.rows, 1):
            self._write(sheet, number, 0, row)
            for column, cell in enumerate(cells, 1):
                self._write(sheet, number, column, cell.value, _FILLS.get(cell.state, ""))

    def evidence(self, tables: dict[str, Sheet]) -> None:
        sheet, number = self._sheet("Evidence", list(_EVIDENCE), _EVIDENCE.values()), 0
        for name, table in tables.items():
            for place, cell in _places(name, table):
                for about, link in self._quotes(cell):
                    number += 1
                    values = [*place, *about]
                    if link and number <= MOST_LINKS:
                        sheet.write_url(number, list(_EVIDENCE).index("Address"), link)
                    for column, value in enumerate(values):
                        self._write(sheet, number, column, value)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(_EVIDENCE) - 1)

    def about(self, tables: dict[str, Sheet]) -> None:
        report = self._layout.report
        sheet = self._sheet("About", ["Question", report.question], [14, 100])
        rows: list[tuple[str, Value]] = [
            ("Run", f"{report.slug} ({report.run_id})"),
            ("Status", report.status),
            ("Ended", report.finished_at.date() if report.finished_at else None),
            *(("Warning", warning) for warning in report.warnings),
            *((name, table.title) for name, table in tables.items()),
        ]
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                self._write(sheet, number, column, value)
        for number, (state, fill) in enumerate(_FILLS.items(), len(rows) + 1):
            self._write(sheet, number, 0, "Colour", fill)
            self._write(sheet, number, 1, state)

    def _quotes(self, cell: SheetCell) -> Iterator[tuple[list[Value], str]]:
        """A cell without any still has its line, which says why."""
        for claim in cell.claims or [Claim("", [])]:
            state = "replaced" if claim.is_replaced else cell.state
            if not claim.citations:
                yield [state, claim.text, *[None] * 5, cell.reason], ""
            for each in claim.citations:
                evidence, finding = each.evidence, each.finding.id if each.finding else 0
                page, number = (Decimal(n) if n else None for n in (evidence.page, finding))
                quoted = [state, claim.text, evidence.quote, each.source.title, each.source.url]
                yield [*quoted, page, number, self._cautions.get(finding)], office_link(evidence.link)

    def _sheet(self, name: str, header: Sequence[str], widths: Iterable[int]) -> Any:
        sheet = self._book.add_worksheet(name)
        bold = self._book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
        for column, (text, width) in enumerate(zip(header, widths, strict=True)):
            sheet.set_column(column, column, width)
            _write_text(sheet, 0, column, text, bold)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, value: Value, fill: str = "") -> None:
        match value:
            case None | "":
                sheet.write_blank(row, column, None, self._format("General", fill))
            case bool():
                sheet.write_boolean(row, column, value, self._format("General", fill))
            case Decimal():
                places = len(f"{value:f}".partition(".")[2])
                sheet.write_number(row, column, value, self._format(f"{0:.{places}f}", fill))
            case date():
                sheet.write_datetime(row, column, value, self._format("yyyy-mm-dd", fill))
            case str():
                # Marked as text, it stays so when someone edits the cell. Excel cannot show a long one so marked.
                _write_text(sheet, row, column, value, self._format("@" if len(value) < 256 else "General", fill))

    def _format(self, number_format: str, fill: str) -> Any:
        if (number_format, fill) not in self._formats:
            own = {"num_format": number_format, "valign": "top", "text_wrap": True}
            self._formats[number_format, fill] = self._book.add_format(own | ({"bg_color": fill} if fill else {}))
        return self._formats[number_format, fill]


def _places(name: str, table: Sheet) -> Iterator[tuple[list[str], SheetCell]]:
    for number, (row, cells) in enumerate(table.rows, 1):
        for column, (heading, cell) in enumerate(zip(table.columns, cells, strict=True), 1):
            if cell.state:
                yield [name, xlsxwriter.utility.xl_rowcol_to_cell(number, column), row, heading], cell


def _write_text(sheet: Any, row: int, column: int, text: str, cell_format: Any) -> None:
    text = storable(text if len(text) <= LONGEST_TEXT else shorten(text, LONGEST_TEXT))
    if re.fullmatch("<r>.*</r>", text, re.S):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], cell_format)
    else:
        sheet.write_string(row, column, text, cell_format)

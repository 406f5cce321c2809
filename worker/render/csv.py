"""One table as CSV. It has no second sheet, so each cell's state, quote and source follow the values in its row."""

import csv
import io
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from worker.render.escaping import no_formula, one_line
from worker.render.sheets import Sheet, SheetCell
from worker.render.signature import CSV_EVIDENCE
from worker.render.typed_values import Value


def table_csv(sheet: Sheet) -> bytes:
    cited = [n for n in range(len(sheet.columns)) if any(cells[n].state for _, cells in sheet.rows)]
    about = [f"{sheet.columns[n]}: {what}" for n in cited for what in CSV_EVIDENCE]
    rows: list[list[Value]] = [["Name", *sheet.columns, *about]]
    for name, cells in sheet.rows:
        rows.append([name, *(cell.value for cell in cells), *(text for n in cited for text in _evidence(cells[n]))])
    file = io.StringIO()
    csv.writer(file).writerows(map(_field, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def _evidence(cell: SheetCell) -> Iterator[str]:
    citations = [each for claim in cell.claims if not claim.is_replaced for each in claim.citations]
    yield cell.state
    yield "\n".join(one_line(each.evidence.quote) for each in citations)
    yield "\n".join(one_line(each.evidence.link or each.source.url) for each in citations)


def _field(value: Value) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case Decimal():
            return f"{value:f}"
        case date():
            return value.isoformat()
    return no_formula(value)

"""Which rows of a matrix are shown, and in which order."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from ledger.history.words import fold
from ledger.records.report import ReportRow, ReportTable

ROWS_A_PAGE = 100
NumberedRow = tuple[int, ReportRow]


class TableView(BaseModel):
    """As an address gives it. Rows and columns count from 1, and column 0 has the rows' names."""

    q: str = ""
    within: int = Field(0, ge=0)
    """The column that the filters look at; 0 for all."""
    state: Literal["", "found", "disputed", "not_found", "failed"] = ""
    sort: int | None = Field(None, ge=0)
    descending: bool = False
    page: int = Field(1, ge=1)
    row: int = 0
    column: int = 0
    """These two are of the cell that is open."""

    def rows(self, table: ReportTable) -> list[NumberedRow]:
        rows = [(number, row) for number, row in enumerate(table.rows, 1) if self._lets_through(row)]
        if self.sort is None or self.sort > len(table.columns):
            return rows
        if self.sort == 0:
            return sorted(rows, key=lambda each: fold(each[1].name), reverse=self.descending)
        group, size = _order(table, self.sort - 1)
        rows.sort(key=lambda each: size(each[1]), reverse=self.descending)
        return sorted(rows, key=lambda each: group(each[1]))

    def _lets_through(self, row: ReportRow) -> bool:
        cells = row.cells[self.within - 1 : self.within] if self.within else row.cells
        if self.state and all(cell.state != self.state for cell in cells):
            return False
        if not self.q:
            return True
        text = fold("\n".join([*([] if self.within else [row.name]), *(x for cell in cells for x in cell.values)]))
        return all(word in text for word in fold(self.q).split())


def _order(
    table: ReportTable, column: int
) -> tuple[Callable[[ReportRow], int], Callable[[ReportRow], tuple[float, str]]]:
    """Numbers are compared only within a unit, the commonest first. Other values follow, and empty cells come last."""
    units = Counter(row.cells[column].unit for row in table.rows if row.cells[column].number is not None)
    places = {unit: place for place, (unit, _) in enumerate(units.most_common())}

    def group(row: ReportRow) -> int:
        cell = row.cells[column]
        return len(places) + (not cell.value) if cell.number is None else places[cell.unit]

    def size(row: ReportRow) -> tuple[float, str]:
        return row.cells[column].number or 0, fold(row.cells[column].value or "")

    return group, size

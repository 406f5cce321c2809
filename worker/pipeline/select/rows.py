"""When a table's row has the question's words, and still cannot answer it alone."""

import re

from ledger.records.snapshots import Snapshot, Table, TableRow
from worker.language.quantities import quantities

SMALLEST = r"smallest|lowest|(?<!at )least|shortest|cheapest|fewest|minimum"
LARGEST = r"largest|biggest|highest|(?<!at )most(?: expensive)?|longest|greatest|dearest|maximum"
_BY_DATE = r"oldest|newest|earliest|latest"
_RANKING = re.compile(rf"(?:which|who)\b.*?\bthe (?:\w+ )?({SMALLEST}|{LARGEST}|{_BY_DATE})\b", re.IGNORECASE)
_YEAR_ASKED = re.compile(r"\b(?:in|for|of) ((?:19|20)\d\d)\b(?! ?(?:[-–]|to |and |or ))", re.IGNORECASE)


def needs_every_row(question: str, page: Snapshot, table: Table) -> bool:
    """ "Which is the oldest?", unless the table says so in words."""
    ranking = _RANKING.match(question)
    return bool(ranking and ranking[1].lower() not in page.text[table.start : table.end].lower())


def of_other_years(question: str, page: Snapshot, table: Table) -> list[TableRow]:
    """Where one name has a row for each year, those that are not of the year that is asked about."""
    if len(asked := _YEAR_ASKED.findall(question)) != 1:
        return []
    years: dict[str, list[tuple[TableRow, set[int]]]] = {}
    for row in table.rows:
        if cells := row.cells(page.text):
            years.setdefault(cells[0], []).append((row, {year for cell in cells for year in _year_of(cell)}))
    return [
        row
        for own in years.values()
        if len({frozenset(stated) for _, stated in own}) > 1
        for row, stated in own
        if stated and not min(stated) <= int(asked[0]) <= max(stated)
    ]


def _year_of(cell: str) -> list[int]:
    figures = quantities(cell) if re.search(r"(?:19|20)\d\d", cell) else []
    return [each.date[0] for each in figures if each.date[0] and each.written == cell]

"""Answer an ask from the tables of its pages: with one cell, or with a figure worked out from all rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ledger.records.snapshots import Table, TableRow
from worker.language.asking import Ask
from worker.pipeline.select.blocks import Block
from worker.pipeline.select.cells import look_up
from worker.pipeline.select.editions import Editions
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.rows import needs_every_row, of_other_years
from worker.pipeline.select.totals import Total, work_out

SMALL_TABLE = 300
"""Rows. Of a longer table, a cell is sought only in the rows that ranked well."""
NAMES_ITS_ROW = 0.75


@dataclass(frozen=True)
class TableAnswer:
    source: int
    row: TableRow
    fit: float
    covered: float
    value: str = ""
    is_clear: bool = True
    total: Total | None = None


def from_tables(
    ask: Ask, question: str, language: str, origins: Mapping[int, Origin], editions: Editions, ranked: list[Block]
) -> TableAnswer | None:
    rows, totals = [], []
    for source, origin in origins.items():
        for table in () if source in editions.passed_over else origin.page.tables:
            near = [
                block.start for block in ranked if block.source == source and table.start <= block.start < table.end
            ]
            if near and not needs_every_row(ask.question, origin.page, table):
                in_force = _rows_in_force(origin, table, editions.later_tables(source, table), question)
                rows += [
                    (source, origin, table, x) for x in in_force if len(table.rows) <= SMALL_TABLE or x.start in near
                ]
            if language == "en" and (total := work_out(question, origin, table)):
                totals.append((source, total, not editions.later_tables(source, table)))
    cell = look_up(question, language, rows) if ask.shape == "value" else None
    source, total, _ = max(totals, key=lambda each: (each[1].covered, each[2]), default=(0, None, False))
    if total and not (cell and cell.covered >= total.covered and cell.score > NAMES_ITS_ROW):
        return TableAnswer(source, total.row, 12 * total.covered - 2, 2, total=total)
    if not cell:
        return None
    is_a_unit = cell.unit not in cell.value and len(cell.unit.split()) <= 3 and re.search(r"\d", cell.value)
    unit = " ".join(word for word in cell.unit.split() if word not in cell.value) if is_a_unit else ""
    # On the scale of the reranker's logits: a cell that has all the words of the question is as sure as prose gets.
    fit = 10 * cell.covered + 8 * min(1.0, cell.score) - 7
    return TableAnswer(cell.source, cell.row, fit, cell.covered, f"{cell.value} {unit}".strip(), cell.is_clear)


def _rows_in_force(origin: Origin, table: Table, later: list[tuple[Origin, Table]], question: str) -> list[TableRow]:
    renewed = {_label(other, each, row) for other, each in later for row in each.rows}
    untimely = {row.start for row in of_other_years(question, origin.page, table)}
    return [x for x in table.rows if x.start not in untimely and not (renewed and _label(origin, table, x) in renewed)]


def _label(origin: Origin, table: Table, row: TableRow) -> tuple[str, ...]:
    return *row.groups, *row.cells(origin.page.text)[: max(1, table.label_columns)]

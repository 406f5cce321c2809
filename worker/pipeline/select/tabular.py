"""Answer an ask from the tables of its pages: with one cell, or with a figure worked out from all rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ledger.records.snapshots import TableRow
from worker.language.asking import Ask
from worker.pipeline.select.blocks import Block
from worker.pipeline.select.cells import look_up
from worker.pipeline.select.origins import Origin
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
    ask: Ask, question: str, language: str, origins: Mapping[int, Origin], ranked: list[Block]
) -> TableAnswer | None:
    rows, totals = [], []
    for source, origin in origins.items():
        for table in origin.page.tables:
            near = [
                block.start for block in ranked if block.source == source and table.start <= block.start < table.end
            ]
            rows += [
                (source, origin, table, row)
                for row in table.rows
                if near and (len(table.rows) <= SMALL_TABLE or row.start in near)
            ]
            if language == "en" and (total := work_out(question, origin, table)):
                totals.append((source, total))
    cell = look_up(question, language, rows) if ask.shape == "value" else None
    source, total = max(totals, key=lambda pair: pair[1].covered, default=(0, None))
    if total and not (cell and cell.covered >= total.covered and cell.score > NAMES_ITS_ROW):
        return TableAnswer(source, total.row, 12 * total.covered - 2, 2, total=total)
    if not cell:
        return None
    is_a_unit = cell.unit not in cell.value and len(cell.unit.split()) <= 3 and re.search(r"\d", cell.value)
    unit = " ".join(word for word in cell.unit.split() if word not in cell.value) if is_a_unit else ""
    # On the scale of the reranker's logits: a cell that has all the words of the question is as sure as prose gets.
    fit = 10 * cell.covered + 8 * min(1.0, cell.score) - 7
    return TableAnswer(cell.source, cell.row, fit, cell.covered, f"{cell.value} {unit}".strip(), cell.is_clear)

"""What a report says about its matrix. All of it is worked out from the table, so that `audit` can do so again."""

import re
from collections import Counter
from collections.abc import Iterator

from ledger.records.answers import State
from ledger.records.report import (
    FinalReport,
    ReportAnswer,
    ReportCell,
    ReportPart,
    ReportSection,
    ReportStatement,
    ReportTable,
)
from worker.render.labels import labels

MOST_NAMED, MOST_GAPS, MOST_KINDS = 8, 40, 5
STATES = ("found", "disputed", "not_found", "failed")

Column = list[tuple[str, ReportCell]]


def with_matrix(report: FinalReport, table: ReportTable) -> FinalReport:
    words = labels(report.language)
    part = ReportPart(question=report.question, state=_verdict(table))
    lines = [ReportStatement(text=x, findings=[], author="code", form="item", part=0) for x in _overview(table, words)]
    sections = [
        ReportSection(heading=row.name, statements=statements)
        for row in table.rows
        if (
            statements := [
                ReportStatement(
                    text=cell.value,
                    findings=cell.findings,
                    basis="fact",
                    author="code",
                    form="cell",
                    row=row.name,
                    column=column,
                )
                for column, cell in zip(table.columns, row.cells, strict=True)
                if cell.value
            ]
        )
    ]
    told = {"answer": ReportAnswer(state=part.state, parts=[part]), "summary_statements": lines, "sections": sections}
    return report.model_copy(update=told | {"tables": [table], "gaps": _gaps(table, words)})


def _verdict(table: ReportTable) -> State:
    states = {cell.state for row in table.rows for cell in row.cells}
    if states.isdisjoint(("found", "disputed")):
        return "not_found"
    return "partly" if states & {"not_found", "failed"} else "disputed" if "disputed" in states else "answered"


def _overview(table: ReportTable, words: dict[str, str]) -> Iterator[str]:
    counts = Counter[str](cell.state for row in table.rows for cell in row.cells)
    states = ", ".join(f"{counts[state]:,} {words[f'cell_{state}']}" for state in STATES if counts[state])
    yield f"{words['cells'].format(f'{counts.total():,}')}: {states}."
    for number, (name, kind) in enumerate(zip(table.columns, table.types, strict=True)):
        found = [(row.name, row.cells[number]) for row in table.rows if row.cells[number].state == "found"]
        if kind == "text" and all(re.fullmatch(r"[12]\d{3}", cell.value or "") for _, cell in found):
            kind = "date"
        if found[1:] and (said := _span(found, kind, words) if kind in ("number", "date") else _commonest(found)):
            yield f"{name} ({words['of_rows'].format(len(found), len(table.rows))}): {said}."


def _span(found: Column, kind: str, words: dict[str, str]) -> str:
    """Only of values that can be compared: all in one unit, and none a mere bound."""
    if kind == "number" and (len({cell.unit for _, cell in found}) > 1 or any(x.number is None for _, x in found)):
        return ""

    def size(cell: ReportCell) -> tuple[float, str]:
        return cell.number or 0, (cell.value or "") * (kind == "date")

    ends = [end(found, key=lambda each: size(each[1]))[1] for end in (min, max)]
    told = [f"{end.value} ({_named([name for name, x in found if size(x) == size(end)], 2)})" for end in ends]
    return _commonest(found) if size(ends[0]) == size(ends[1]) else words["from_to"].format(*told)


def _commonest(found: Column) -> str:
    counts = Counter(cell.value for _, cell in found).most_common()
    is_a_tally = len(counts) <= MOST_KINDS and len(found) >= 2 * len(counts) - 1
    shown = counts if is_a_tally else [each for each in counts[:MOST_KINDS] if each[1] > 1]
    more = ["…"] * (len(shown) < len(counts))
    return ", ".join([*(f"{value} × {times}" for value, times in shown), *more]) if counts[0][1] > 1 else ""


def _gaps(table: ReportTable, words: dict[str, str]) -> list[str]:
    """The empty cells by their cause: whole rows first, then column by column."""
    causes: dict[tuple[int, str, str], list[str]] = {}
    for row in table.rows:
        empty = [(number, cell) for number, cell in enumerate(row.cells) if not cell.value]
        is_whole = len(empty) == len(row.cells) > 1 and len({cell.reason for _, cell in empty}) == 1
        for number, cell in [(-1, empty[0][1])] if is_whole else empty:
            causes.setdefault((number, cell.state, cell.reason), []).append(row.name)
    ordered = sorted(causes, key=lambda cause: (cause[1] != "failed", cause[0]))
    return [
        f"{table.columns[number] if number >= 0 else words['all_columns']}, {words[f'cell_{state}']}: "
        f"{_named(causes[number, state, reason], MOST_NAMED)}. {reason}"
        for number, state, reason in ordered[:MOST_GAPS]
    ] + ["…"] * (len(ordered) > MOST_GAPS)


def _named(rows: list[str], most: int) -> str:
    return "; ".join(rows[:most]) + f" (+{len(rows) - most:,})" * (len(rows) > most)

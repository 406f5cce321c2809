"""A report's opening as plain text: `summary` in `final.json`, from which the digest and `runs` take theirs."""

import re
from collections.abc import Iterator
from itertools import groupby

from ledger.records.report import FinalReport, ReportCell, ReportStatement, ReportTable, ReportValue
from worker.language.terms import index_terms
from worker.render.labels import labels

LONGEST_SUBJECT = 50
MOST_ROWS = 20
"""Of a matrix."""


def opening_text(report: FinalReport) -> str:
    if not report.answer:
        return " ".join(statement.text for statement in report.summary_statements)
    if report.matrix:
        return _of_matrix(report, report.matrix)
    words, lines, subjects = labels(report.language), [], _subjects(report)
    for values, tables, statements in opening_parts(report):
        lines += ["; ".join(each.text for each in values)] if values else []
        lines += [
            f"{row.name}: {cell_text(cell, words)}" for table in tables for row in table.rows for cell in row.cells
        ]
        for _, run in groupby(statements, key=lambda each: each.form in ("step", "code")):
            step = 0
            for statement in run:
                if statement.form == "cell":
                    lines.append(f"{statement.row}, {statement.column}: {statement.text}")
                    continue
                step += statement.form == "step"
                marker = {"step": f"{step}. ", "item": "- "}.get(statement.form, "")
                note = note_text(statement, words) or words["inference"] * (statement.basis == "inference")
                note += ": " * bool(note)
                lines.append(f"{marker}{note}{subjects.get(id(statement), '')}{statement.text}")
                lines += [words["left_out"].format(statement.left_out)] if statement.left_out else []
    return "\n".join(lines)


def _of_matrix(report: FinalReport, table: ReportTable) -> str:
    words = labels(report.language)
    rows = [
        f"{row.name} – "
        + "; ".join(f"{x}: {cell_text(y, words)}" for x, y in zip(table.columns, row.cells, strict=False))
        for row in table.rows[:MOST_ROWS]
    ]
    more = ["…"] * (len(table.rows) > MOST_ROWS)
    return "\n".join([*(each.text for each in report.summary_statements), *rows, *more])


def _subjects(report: FinalReport) -> dict[int, str]:
    """For each quote that leaves its subject to a short heading, that heading, once."""
    headings, found, last = {each.id: each.evidence[0].heading for each in report.findings if each.evidence}, {}, ""
    for statement in report.summary_statements:
        heading = (
            without_number(headings.get(statement.findings[0], ""))
            if statement.basis == "quote" and statement.findings
            else last
        )
        is_said = set(index_terms(heading.partition("(")[0])) <= set(index_terms(statement.text))
        if heading != last and len(heading) <= LONGEST_SUBJECT and not is_said and statement.form == "quote":
            found[id(statement)] = f"({heading}) "
        last = heading
    return found


def without_number(heading: str) -> str:
    """Only one that ends in a dot: any other may be a year or a version. `audit` goes by this for stored reports."""
    return re.sub(r"^(?:\d+\.)+\s+", "", heading)


def opening_parts(report: FinalReport) -> Iterator[tuple[list[ReportValue], list[ReportTable], list[ReportStatement]]]:
    """For each part of the question: its short answers, its table and its statements. A model's opening is whole."""
    if report.written_by == "model":
        yield [], [], report.summary_statements
        return
    for number, part in enumerate(report.answer.parts if report.answer else ()):
        statements = [each for each in report.summary_statements if (each.part or 0) == number]
        is_told = any(each.calculation and each.author == "code" for each in statements[:1])
        yield [] if is_told else part.values, [each for each in report.tables if each.part == number], statements


def cell_text(cell: ReportCell, words: dict[str, str]) -> str:
    if not cell.value:
        return words["failed" if cell.state == "failed" and cell.reason else "not_found"]
    earlier = " / ".join(each.value for each in cell.earlier)
    return " / ".join(cell.values) + f" ({words['cell_earlier'].format(earlier)})" * bool(earlier)


def note_text(statement: ReportStatement, words: dict[str, str]) -> str:
    if statement.note in ("", "unconfirmed"):
        return ""
    return words[f"note_{statement.note}"] + (
        f" ({statement.dated})" if statement.note == "earlier" and statement.dated else ""
    )

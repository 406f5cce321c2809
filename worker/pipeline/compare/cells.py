"""The cells of a matrix that are other than in an earlier run."""

from ledger.records.report import AnswerState, ChangedAnswer, Changes, DatedQuote, MissingQuote, ReportCell, ReportTable
from worker.pipeline.compare.sides import Side, quote_of
from worker.pipeline.matrix.values import Typed, is_same

_STATES: dict[str, AnswerState] = {"found": "answered", "disputed": "disputed", "not_found": "not_found"}


def changed_cells(earlier: Side, before: ReportTable | None, later: Side, after: ReportTable) -> Changes:
    """A cell that failed is not known to have changed. Rows and columns are matched by name."""
    changes, old_cells = Changes(baseline=earlier.run, run=later.run), _cells(before) if before else {}
    for (row, column), new in _cells(after).items():
        old = old_cells.get((row, column))
        if not old or old.state == "failed":
            old = ReportCell(state="not_found", value=None)
        if new.state == "failed":
            changes.unchecked += [
                MissingQuote(old=quote, reason=new.reason.rstrip("."), checked_at=later.run.started_at)
                for quote in _quotes(earlier, old)[:1]
            ]
        elif _differ(old, new):
            changes.answers.append(
                ChangedAnswer(
                    question=column,
                    subject=f"{row}, {column}",
                    row=row,
                    old_state=_STATES[old.state],
                    new_state=_STATES[new.state],
                    old=old.values,
                    new=new.values,
                    evidence=_quotes(later, new),
                )
            )
        else:
            changes.unchanged += bool(new.value)
    return changes


def _cells(table: ReportTable) -> dict[tuple[str, str], ReportCell]:
    return {(row.name, name): cell for row in table.rows for name, cell in zip(table.columns, row.cells, strict=True)}


def _quotes(side: Side, cell: ReportCell) -> list[DatedQuote]:
    numbers = [*cell.findings, *(number for other in cell.others for number in other.findings)]
    return [quote_of(side, side.analysis.findings[number - 1].evidence[0], number) for number in numbers]


def _differ(old: ReportCell, new: ReportCell) -> bool:
    return any(
        not any(is_same(Typed(value, value), Typed(other, other)) for other in theirs.values)
        for own, theirs in ((old, new), (new, old))
        for value in own.values
    )

"""Which rows of a table a question means: those with a value, from a date, or of a size."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from worker.language.quantities import Quantity, quantities
from worker.language.terms import terms
from worker.pipeline.select.columns import Column

_SIGNS = {"more than": ">", "at least": "≥", "less than": "<", "at most": "≤", "": "="}
_DATE_SIGNS = {"after": ">", "since": "≥", "before": "<", "until": "≤", "by": "≤"}
_COMPARISONS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le, "=": operator.eq}
_DENIAL = re.compile(r"\b(?:not|except|outside|other than|excluding|without)\b|n['’]t\b", re.IGNORECASE)


@dataclass(frozen=True)
class Condition:
    column: Column
    shown: str
    holds: Callable[[int], bool]
    terms: set[str]


def conditions_of(question: str, asked: set[str], columns: list[Column], context: list[str]) -> list[Condition] | None:
    """None if the question has one that cannot be applied."""
    known = [*context, *(column.name for column in columns)]
    found = [each for column in columns if column.kind == "text" if (each := _by_value(question, asked, column))]
    found = [each for each in found if not any(each.terms < other.terms for other in found)]
    if _DENIAL.search(question) and not any("≠" in each.shown for each in found):
        return None
    for figure in quantities(question):
        if not any(set(terms(figure.written)) <= each.terms for each in found):
            if (
                condition := _by_date(figure, question, columns)
                if figure.is_date
                else _by_size(figure, question, columns)
            ):
                found.append(condition)
            elif not (figure.is_date and any(figure.written in each for each in known)):
                return None
    return found


def with_any(conditions: list[Condition], named: list[Column]) -> list[Condition]:
    """To count the rows "with" a column's figure is to count those where it is not nil. Empty if that is not meant."""
    column = named[0]
    has_some = [bool(figure and figure.value) for figure in column.figures]
    if named[1:] or column.kind != "number" or all(has_some):
        return []
    return [*conditions, Condition(column, f"{column.name} ≠ 0", has_some.__getitem__, column.terms)]


def _by_value(question: str, asked: set[str], column: Column) -> Condition | None:
    distinct = {cell: own for cell in set(column.cells) if (own := set(terms(cell))) and own <= asked - column.terms}
    if {cell.casefold() for cell in column.cells} <= {"yes", "no", ""} and column.terms and column.terms <= asked:
        distinct = {cell: column.terms for cell in column.cells if cell.casefold() == "yes"}
    if not (named := {cell for cell, own in distinct.items() if not any(own < other for other in distinct.values())}):
        return None
    held = set().union(*(distinct[cell] for cell in named))
    denial = _DENIAL.search(question)
    denied = bool(denial and held.intersection(terms(question[denial.end() :])[:3]))
    shown = f"{column.name} {'≠' if denied else '='} {' or '.join(sorted(named))}"
    return Condition(column, shown, lambda n: (column.cells[n] in named) != denied, held)


def _by_date(figure: Quantity, question: str, columns: list[Column]) -> Condition | None:
    """Dates are compared as far as the question's goes, so 9 March is not "after March"."""
    if not (column := next((each for each in columns if each.kind == "date"), None)):
        return None
    word = "".join(question[: figure.start].lower().split()[-1:])
    sign = _DATE_SIGNS.get(word) or _SIGNS[figure.bound]
    stated = [place for place, part in enumerate(figure.date) if part]

    def holds(number: int) -> bool:
        if not (cell := column.figures[number]):
            return False
        own, limit = ([each.date[place] or 0 for place in stated] for each in (cell, figure))
        return bool(_COMPARISONS[sign](own, limit))

    said = f"{word} {figure.written}" if word in _DATE_SIGNS else figure.shown
    return Condition(column, f"{column.name} {sign} {figure.written}", holds, set(terms(said)))


def _by_size(figure: Quantity, question: str, columns: list[Column]) -> Condition | None:
    """The column is the one that is named nearest to the figure, or else the only one in its unit."""
    numeric, after, before = (
        [x for x in columns if x.kind == "number"],
        terms(question[figure.end :]),
        terms(question[: figure.start]),
    )
    measure = "money" if figure.kind == "money" else figure.dimension
    fitting = [each for each in numeric if not measure or each.measure == measure]
    named = [each for term in (*after[:2], *before[::-1][:4]) for each in fitting if term in each.terms]
    if not (column := next(iter(named or (fitting if measure and len(fitting) == 1 else [])), None)):
        return None
    factor = next((each.factor for each in quantities(f"1 {column.unit}") if each.unit), 1)

    def holds(number: int) -> bool:
        if not (cell := column.figures[number]):
            return False
        own, limit = (
            (cell.base_value if cell.unit else cell.value * factor, figure.base_value)
            if measure
            else (cell.value, figure.value)
        )
        return bool(_COMPARISONS[_SIGNS[figure.bound]](own, limit))

    return Condition(column, f"{column.name} {_SIGNS[figure.bound]} {figure.written}", holds, set(terms(figure.shown)))

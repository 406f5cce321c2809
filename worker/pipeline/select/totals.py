"""A count, sum, extreme or filter over every row of a table. The statement spells out the conditions that were used."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ledger.records.calculations import Calculation, Operand, Operation
from ledger.records.snapshots import Table, TableRow
from worker.language.arithmetic import calculate, written_result
from worker.language.quantities import Quantity, quantities
from worker.language.terms import terms
from worker.pipeline.select.cells import header_terms
from worker.pipeline.select.origins import Origin

FEWEST_ROWS, MOST_ROWS, MOST_NAMED = 3, 20_000, 25
UNEXPLAINED = 0.4
"""The share of a question's terms that may be nowhere in the table. More, and one is likely a condition."""
_OPERATIONS: dict[Operation, str] = {
    "average": r"average|mean",
    "smallest": r"smallest|lowest|(?<!at )least|shortest|cheapest|fewest|minimum",
    "largest": r"largest|biggest|highest|(?<!at )most(?: expensive)?|longest|greatest|dearest|maximum",
    "sum": r"total|sum|add(?:s|ed)? up|altogether|combined|in all|together",
    "count": r"how many|number of|count",
}
_ANY_OPERATION = re.compile(rf"\b(?:{'|'.join(_OPERATIONS.values())}|how (?:much|long)|list)\b", re.IGNORECASE)
_MEASURES = {"money": r"cost|spen[dt]|pay|paid|price|cheap|expensive|dear", "time": r"long|short|last"}
_SPENT = re.compile(r"how much (?:did|ha(?:ve|s)|was)\b(?!.*\b(?:per|each)\b).*\bspend\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"\b(?:on|for|in|to|from|at|by|with) (?:(?:the|an?|our) )?$", re.IGNORECASE)
_BEFORE_AN_ADJECTIVE = re.compile(rf"\b(?:{'|'.join(_OPERATIONS.values())}|the|our|all|of|which) $", re.IGNORECASE)
_SIGNS = {"more than": ">", "at least": "≥", "less than": "<", "at most": "≤", "": "="}
_DATE_SIGNS = {"after": ">", "since": "≥", "before": "<", "until": "≤", "by": "≤"}
_COMPARISONS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le, "=": operator.eq}
_TOTALS = re.compile(r"(?i)(?:grand |sub)?totals?\b")
_DENIAL = re.compile(r"\b(?:not|except|outside|other than|excluding|without)\b|n['’]t\b", re.IGNORECASE)


@dataclass(frozen=True)
class Total:
    calculation: Calculation
    values: list[str]
    text: str
    row: TableRow
    """The one to quote: that of the extreme, or the first that counts."""
    covered: float


@dataclass(frozen=True)
class _Condition:
    column: "_Column"
    shown: str
    holds: Callable[[int], bool]
    terms: set[str]


@dataclass(frozen=True, eq=False)
class _Column:
    number: int
    name: str
    unit: str
    cells: list[str]
    language: str

    @cached_property
    def terms(self) -> set[str]:
        return header_terms([self.name], self.language)

    @cached_property
    def figures(self) -> list[Quantity | None]:
        """For each cell, the one figure that it is."""
        # Under a unit, 1950 is no year.
        read = {
            cell: quantities(f"{cell}.0") if self.unit and cell.isdigit() else quantities(cell, self.language)
            for cell in set(self.cells)
        }
        return [read[x][0] if len(read[x]) == 1 and len(x) - len(read[x][0].shown) <= 2 else None for x in self.cells]

    @cached_property
    def kind(self) -> str:
        filled = [figure for cell, figure in zip(self.cells, self.figures, strict=True) if re.search(r"\w", cell)]
        if not filled or 5 * sum(map(bool, filled)) < 4 * len(filled):
            return "text"
        return "date" if all(each.is_date for each in filled if each) else "number"

    @cached_property
    def measure(self) -> str:
        stated = [*filter(None, self.figures[:5]), *quantities(f"1 {self.unit}"), *quantities(f"{self.unit}1")]
        return next(("money" if each.kind == "money" else each.dimension for each in stated if each.unit), "")


def work_out(question: str, origin: Origin, table: Table) -> Total | None:
    """None unless the question clearly asks for one, of this table. Only English is understood."""
    question = re.sub(r"\bspent\b", "spend", question)  # the stemmer parts them
    text, is_implied = origin.page.text, not _operation(question) and bool(_SPENT.match(question))
    wanted = "sum" if is_implied else _operation(question)
    rows = [row for row in table.rows if row.named and not _TOTALS.match(next(filter(None, row.cells(text)), ""))]
    if not (
        table.columns
        and FEWEST_ROWS <= len(rows) <= MOST_ROWS
        and (wanted or re.match(r"(?i)which|list|who", question))
    ):
        return None
    if any(sum(map(bool, row.cells(text))) > 1 for row in table.rows if not row.named):
        return None  # a row whose cells have no known columns would be left out
    grid = zip(*(row.cells(text) for row in rows), strict=False)
    columns = [
        _Column(n, " ".join(table.columns[n]), table.units[n], list(cells), origin.language)
        for n, cells in enumerate(grid)
    ]
    if is_implied and sum(column.kind == "number" for column in columns) != 1:
        return None  # one may be a unit price, and another the number bought
    asked, about = set(terms(_ANY_OPERATION.sub(" ", question))), header_terms(origin.setting(table.start), "en")
    if not asked or asked.isdisjoint(about.union(*(column.terms for column in columns))):
        return None
    if (conditions := _conditions(question, asked, columns, origin.context(table.start))) is None:
        return None
    target = _target(question, asked, columns, conditions)
    if wanted == "count" and target and not target.terms.isdisjoint(terms(" ".join(question.split()[2:5]))):
        wanted = "sum"  # "how many seats" of a column of seats
    if wanted == "sum" and not (target and target.terms & asked) and _operation(question, but="sum") == "count":
        wanted = "count"
    used = {each.column for each in conditions}
    unused = [each for each in columns[1:] if each not in used and each.terms & (asked - about - columns[0].terms)]
    if wanted == "count" and unused and not (conditions := _with_any(conditions, unused)):
        return None
    chosen = [n for n in range(len(rows)) if all(each.holds(n) for each in conditions)]
    explained = about.union(*(column.terms for column in columns), *(each.terms for each in conditions))
    explained |= {term for term in asked if any(re.match(cue, term) for cue in _MEASURES.values())}
    picks_a_row = any(len(set(each.column.cells)) == len(rows) and each.column.kind == "text" for each in conditions)
    if len(asked - explained) > UNEXPLAINED * len(asked) or picks_a_row or not chosen or not (wanted or conditions):
        return None
    if _narrows(question, asked - explained, explained):
        return None
    named = next(
        (x for x in columns if x.kind == "text" and x.terms & set(terms(" ".join(question.split()[:4])))), columns[0]
    )
    column = named if wanted in (None, "count") else target
    if not column or (
        column is target
        and any(column.cells[n] and not column.figures[n] for n in chosen if re.search(r"\d", column.cells[n]))
    ):
        return None
    chosen = [n for n in chosen if column is named or column.figures[n]]
    operands = [_operand(rows[n], column, n, named.cells[n]) for n in chosen]
    if (wanted in ("sum", "average") and len(operands) < 2) or not (
        calculation := calculate(wanted or "count", operands)
    ):
        return None
    scope = f"{len(chosen)} of {len(rows)} rows" if len(chosen) < len(rows) else f"all {len(rows)} rows"
    scope += "".join(f", {each.shown}" for each in conditions)
    return _told(
        calculation, wanted, column, scope, [rows[n] for n in chosen], 1 - len(asked - explained) / len(asked), question
    )


def _operation(question: str, but: str = "") -> Operation | None:
    return next(
        (name for name, cue in _OPERATIONS.items() if name != but and re.search(rf"(?i)\b(?:{cue})\b", question)), None
    )


def _narrows(question: str, unknown: set[str], known: set[str]) -> bool:
    """Whether a word that the table lacks limits the rows: "in Hull", "on catering" or "how many red boats"."""
    for word in re.finditer(r"\w+", question):
        if word.start() and unknown.intersection(terms(word[0])):
            before, following = question[: word.start()], "".join(question[word.end() :].split()[:1])
            describes = _BEFORE_AN_ADJECTIVE.search(before) and known.intersection(terms(following))
            if word[0].istitle() or _PREPOSITION.search(before) or describes:
                return True
    return False


def _conditions(question: str, asked: set[str], columns: list[_Column], context: list[str]) -> list[_Condition] | None:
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


def _with_any(conditions: list[_Condition], named: list[_Column]) -> list[_Condition]:
    """To count the rows "with" a column's figure is to count those where it is not nil. Empty if that is not meant."""
    column = named[0]
    has_some = [bool(figure and figure.value) for figure in column.figures]
    if named[1:] or column.kind != "number" or all(has_some):
        return []
    return [*conditions, _Condition(column, f"{column.name} ≠ 0", has_some.__getitem__, column.terms)]


def _by_value(question: str, asked: set[str], column: _Column) -> _Condition | None:
    distinct = {cell: own for cell in set(column.cells) if (own := set(terms(cell))) and own <= asked - column.terms}
    if {cell.casefold() for cell in column.cells} <= {"yes", "no", ""} and column.terms and column.terms <= asked:
        distinct = {cell: column.terms for cell in column.cells if cell.casefold() == "yes"}
    if not (named := {cell for cell, own in distinct.items() if not any(own < other for other in distinct.values())}):
        return None
    held = set().union(*(distinct[cell] for cell in named))
    denial = _DENIAL.search(question)
    denied = bool(denial and held.intersection(terms(question[denial.end() :])[:3]))
    shown = f"{column.name} {'≠' if denied else '='} {' or '.join(sorted(named))}"
    return _Condition(column, shown, lambda n: (column.cells[n] in named) != denied, held)


def _by_date(figure: Quantity, question: str, columns: list[_Column]) -> _Condition | None:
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
    return _Condition(column, f"{column.name} {sign} {figure.written}", holds, set(terms(said)))


def _by_size(figure: Quantity, question: str, columns: list[_Column]) -> _Condition | None:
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

    return _Condition(column, f"{column.name} {_SIGNS[figure.bound]} {figure.written}", holds, set(terms(figure.shown)))


def _target(question: str, asked: set[str], columns: list[_Column], conditions: list[_Condition]) -> _Column | None:
    """The column of figures that the question names, or the only one that it can mean."""
    free = [each for each in columns if each.kind == "number" and all(each is not used.column for used in conditions)]
    most = max((len(each.terms & asked) for each in free), default=0)
    named = [each for each in free if most and len(each.terms & asked) == most]
    measured = [x for x in free if x.measure in _MEASURES and re.search(rf"(?i)\b(?:{_MEASURES[x.measure]})", question)]
    candidates = named or measured or free
    return candidates[0] if len(candidates) == 1 else None


def _operand(row: TableRow, column: _Column, number: int, label: str) -> Operand:
    start, written, figure = row.start + row.bounds[2 * column.number], column.cells[number], column.figures[number]
    value = figure.value * (-1 if written.startswith("(") else 1) if figure and column.kind == "number" else 1
    return Operand(
        written=written,
        value=value,
        unit=figure.unit if figure else "",
        label=label,
        finding=0,
        start=start,
        end=start + len(written),
    )


def _told(
    calculation: Calculation,
    wanted: Operation | None,
    column: _Column,
    scope: str,
    rows: list[TableRow],
    covered: float,
    question: str,
) -> Total:
    result, operands = written_result(calculation), calculation.operands
    if wanted is None:
        labels = list(dict.fromkeys(each.label for each in operands))
        listed = ", ".join(labels[:MOST_NAMED]) + ", …" * (len(labels) > MOST_NAMED)
        return Total(calculation, labels[:MOST_NAMED], f"{listed} ({scope}).", rows[0], covered)
    if wanted == "count":
        return Total(calculation, [result], f"{result} ({scope}).", rows[0], covered)
    if wanted in ("sum", "average"):
        value = result if calculation.unit else f"{result} {column.unit}".strip()
        return Total(calculation, [value], f"{value} ({wanted} of {column.name} over {scope}).", rows[0], covered)
    places = [n for n, each in enumerate(operands) if _is_at(calculation, each)]
    labels, figure = [operands[n].label for n in places[:MOST_NAMED]], operands[places[0]].written
    values = labels if re.search(r"(?i)\b(?:which|who)\b", question) else [figure]
    return Total(
        calculation,
        values,
        f"{', '.join(labels)}: {figure} ({wanted} {column.name} of {scope}).",
        rows[places[0]],
        covered,
    )


def _is_at(extreme: Calculation, operand: Operand) -> bool:
    converted = calculate("conversion", [operand], extreme.unit)
    return converted is not None and converted.result == extreme.result

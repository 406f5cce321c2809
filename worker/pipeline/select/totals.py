"""A count, sum, extreme or filter over every row of a table. The statement spells out the conditions that were used."""

import re
from dataclasses import dataclass

from ledger.records.calculations import Calculation, Operand, Operation
from ledger.records.snapshots import Table, TableRow
from worker.language.arithmetic import calculate, written_result
from worker.language.quantities import quantities
from worker.language.terms import terms
from worker.pipeline.select.cells import header_terms
from worker.pipeline.select.columns import Column
from worker.pipeline.select.conditions import Condition, conditions_of, with_any
from worker.pipeline.select.origins import TOP, Origin
from worker.pipeline.select.rows import LARGEST, SMALLEST

FEWEST_ROWS, MOST_ROWS, MOST_NAMED = 3, 20_000, 25
UNEXPLAINED = 0.4
"""The share of a question's terms that may be nowhere in the table. More, and one is likely a condition."""
_OPERATIONS: dict[Operation, str] = {
    "average": r"average|mean",
    "smallest": SMALLEST,
    "largest": LARGEST,
    "sum": r"total|sum|add(?:s|ed)? up|altogether|combined|in all|together",
    "count": r"how many|number of|count",
}
_ANY_OPERATION = re.compile(rf"\b(?:{'|'.join(_OPERATIONS.values())}|how (?:much|long)|list)\b", re.IGNORECASE)
_MEASURES = {"money": r"cost|spen[dt]|pay|paid|price|cheap|expensive|dear", "time": r"long|short|last"}
_SPENT = re.compile(r"how much (?:did|ha(?:ve|s)|was)\b(?!.*\b(?:per|each)\b).*\bspend\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"\b(?:in |(?:on|for|to|from|at|by|with) (?:(?:the|an?|our) )?)$", re.IGNORECASE)
"""What follows "in the" is mostly the table itself."""
_BEFORE_AN_ADJECTIVE = re.compile(rf"\b(?:{'|'.join(_OPERATIONS.values())}|the|our|all|of|which) $", re.IGNORECASE)
_TOTALS = re.compile(r"(?i)(?:grand |sub)?totals?\b")


@dataclass(frozen=True)
class Total:
    calculation: Calculation
    values: list[str]
    text: str
    row: TableRow
    """The one to quote: that of the extreme, or the first that counts."""
    covered: float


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
        Column(n, " ".join(table.columns[n]), table.units[n], list(cells), origin.language)
        for n, cells in enumerate(grid)
    ]
    if is_implied and sum(column.kind == "number" for column in columns) != 1:
        return None  # one may be a unit price, and another the number bought
    asked, about = set(terms(_ANY_OPERATION.sub(" ", question))), header_terms(origin.setting(table.start), "en")
    if not asked or asked.isdisjoint(about.union(*(column.terms for column in columns))):
        return None
    if (conditions := conditions_of(question, asked, columns, origin.context(table.start))) is None:
        return None
    target = _target(question, asked, columns, conditions)
    if wanted == "count" and target and not target.terms.isdisjoint(terms(" ".join(question.split()[2:5]))):
        wanted = "sum"  # "how many seats" of a column of seats
    if wanted == "sum" and not (target and target.terms & asked) and _operation(question, but="sum") == "count":
        wanted = "count"
    used = {each.column for each in conditions}
    unused = [each for each in columns[1:] if each not in used and each.terms & (asked - about - columns[0].terms)]
    if wanted == "count" and unused and not (conditions := with_any(conditions, unused)):
        return None
    chosen = [n for n in range(len(rows)) if all(each.holds(n) for each in conditions)]
    explained = about.union(*(column.terms for column in columns), *(each.terms for each in conditions))
    explained |= {term for term in asked if any(re.match(cue, term) for cue in _MEASURES.values())}
    picks_a_row = any(len(set(each.column.cells)) == len(rows) and each.column.kind == "text" for each in conditions)
    if len(asked - explained) > UNEXPLAINED * len(asked) or picks_a_row or not chosen or not (wanted or conditions):
        return None
    if _narrows(question, asked - explained - set(terms(text[: min(table.start, TOP)])), explained, wanted):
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
    repeats = len({named.cells[n] for n in chosen}) < len(chosen)
    if repeats and _ranks_groups(question):
        return None
    scope = f"{len(chosen)} of {len(rows)} rows" if len(chosen) < len(rows) else f"all {len(rows)} rows"
    if repeats and wanted == "count" and _counts_by_name(question, named):
        chosen = sorted({named.cells[n]: n for n in reversed(chosen) if named.cells[n]}.values())
        scope = f"each {named.name} once, in {scope}"
    operands = [_operand(rows[n], column, n, named.cells[n]) for n in chosen]
    if (wanted in ("sum", "average") and len(operands) < 2) or not (
        calculation := calculate(wanted or "count", operands)
    ):
        return None
    scope += "".join(f", {each.shown}" for each in conditions)
    return _told(
        calculation, wanted, column, scope, [rows[n] for n in chosen], 1 - len(asked - explained) / len(asked), question
    )


def _operation(question: str, but: str = "") -> Operation | None:
    return next(
        (name for name, cue in _OPERATIONS.items() if name != but and re.search(rf"(?i)\b(?:{cue})\b", question)), None
    )


def _ranks_groups(question: str) -> bool:
    """ "The highest total" and "the most orders" of a name that has several rows are in no single row."""
    asked = {name for name, cue in _OPERATIONS.items() if re.search(rf"(?i)\b(?:{cue})\b", question)}
    is_combined = asked & {"largest", "smallest"} and asked - {"largest", "smallest"}
    return bool(is_combined or re.search(r"(?i)\b(?:most|fewest|(?<!at )least)\b(?<!at most)(?! expensive)", question))


def _counts_by_name(question: str, column: Column) -> bool:
    """ "How many customers", unlike "how many customer orders"."""
    counted = re.search(rf"(?i)\b(?:{_OPERATIONS['count']}) (?:\w+ )??(\w+s)\b", question)
    return bool(counted and column.terms.intersection(terms(counted[1])))


def _narrows(question: str, unknown: set[str], known: set[str], wanted: Operation | None) -> bool:
    """Whether a word that the table lacks limits the rows: "in Hull", "on catering" or "how many red boats"."""
    for word in re.finditer(r"\w+", question):
        is_a_unit = any(each.unit for each in quantities(f"2 {word[0]}"))
        is_a_verb = wanted in ("sum", "average") and word[0].endswith("ed")  # "the total invoiced amount"
        if word.start() and unknown.intersection(terms(word[0])) and not (is_a_unit or is_a_verb):
            before, following = question[: word.start()], "".join(question[word.end() :].split()[:1])
            describes = _BEFORE_AN_ADJECTIVE.search(before) and known.intersection(terms(following))
            if word[0].istitle() or _PREPOSITION.search(before) or describes:
                return True
    return False


def _target(question: str, asked: set[str], columns: list[Column], conditions: list[Condition]) -> Column | None:
    """The column of figures that the question names, or the only one that it can mean."""
    free = [each for each in columns if each.kind == "number" and all(each is not used.column for used in conditions)]
    most = max((len(each.terms & asked) for each in free), default=0)
    named = [each for each in free if most and len(each.terms & asked) == most]
    measured = [x for x in free if x.measure in _MEASURES and re.search(rf"(?i)\b(?:{_MEASURES[x.measure]})", question)]
    candidates = named or measured or free
    return candidates[0] if len(candidates) == 1 else None


def _operand(row: TableRow, column: Column, number: int, label: str) -> Operand:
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
    column: Column,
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

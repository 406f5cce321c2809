"""Look a value up in a table, by the words of its row and its column."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ledger.records.snapshots import Table, TableRow
from worker.language.terms import terms
from worker.pipeline.select.origins import Origin

UNASKED = 0.45
"""What a word of a header costs that the question lacks, against its gain if the question has it."""
AHEAD, FAR_AHEAD = 0.03, 0.12
"""By how much the best cell must lead the next that has another value."""
LONGEST_VALUE = 80


@dataclass(frozen=True)
class FoundCell:
    source: int
    row: TableRow
    value: str
    unit: str
    covered: float
    """The share of the question's terms that its headers and its table's context hold."""
    score: float
    held: frozenset[str]
    is_clear: bool = True


def header_terms(headers: Iterable[str], language: str) -> set[str]:
    """Without the marks of footnotes."""
    return set(terms(re.sub(r"\(\d\)|(?<=[a-z]{3})\d\b", " ", " ".join(headers)), language))


def look_up(question: str, language: str, rows: list[tuple[int, Origin, Table, TableRow]]) -> FoundCell | None:
    """The best cell of these rows, if the question names both its row and its column."""
    asked, spread = set(terms(question, language)), Counter[str]()
    labels = [_labels(origin, table, row, language) for _, origin, table, row in rows]
    spread.update(term for own, groups in labels for term in own | groups)

    def weight(found: set[str]) -> float:
        return sum(math.log(2 + len(rows) / (1 + spread[term])) for term in found)

    found = []
    for (source, origin, table, row), (own, groups) in zip(rows, labels, strict=True):
        if not (own & asked or (groups & asked and not own)):
            continue
        around = asked & header_terms(
            [*origin.setting(row.start), *(x for each in table.columns for x in each)], language
        )
        values = list(enumerate(row.cells(origin.page.text)))[max(1, table.label_columns) :]
        filled = [
            (column, value) for column, value in values if re.search(r"\w", value) and len(value) <= LONGEST_VALUE
        ]
        for column, value in filled:
            above = header_terms(table.columns[column], language) if row.named and table.columns else set()
            if not (above & asked or len(values) == 1):
                continue
            held = asked & (own | groups | above | header_terms(table.columns[0] if table.columns else (), language))
            extra = weight(own - asked) + (weight(above - asked) + weight(groups - asked)) / 8
            score = (weight(held) - UNASKED * extra) / weight(asked) + AHEAD * (
                len(asked & own) + len(asked & above) - len(held)
            ) / 2
            unit = table.units[column] if table.units and row.named else ""
            found.append(FoundCell(source, row, value, unit, len(held | around) / len(asked), score, frozenset(held)))
    if not found:
        return None
    best = max(found, key=lambda each: each.score)
    # A rival is nearly as good, or is not far behind and has a word of the question that the best one lacks.
    rivals = [x for x in found if x.score > best.score - (AHEAD if x.held <= best.held else FAR_AHEAD)]
    is_clear = all(_digits(each.value) == _digits(best.value) for each in rivals)
    text = next(origin.page.text for source, origin, _, _ in rows if source == best.source)
    return replace(best, is_clear=is_clear and not _lacks_the_rate(question, language, best, text))


def _lacks_the_rate(question: str, language: str, cell: FoundCell, text: str) -> bool:
    """A yield is no yield per hectare, unless the document's `text` speaks of that."""
    rate = re.search(r"(?i)\bper (?!cent)(\w+)", question)
    is_a_rate = re.search(r"/|\bper\b", f"{cell.value} {cell.unit}")
    return bool(rate and not is_a_rate and cell.held.isdisjoint(terms(rate[1], language)) and rate[0] not in text)


def _labels(origin: Origin, table: Table, row: TableRow, language: str) -> tuple[set[str], set[str]]:
    own = row.cells(origin.page.text)[: max(1, table.label_columns)]
    return header_terms(own, language), header_terms(row.groups, language)


def _digits(value: str) -> str:
    return re.sub(r"\W", "", value)

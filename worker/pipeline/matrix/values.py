"""A cell's value in its column's type, and when two values are one."""

import re
from dataclasses import dataclass

from queue_specs.matrix import Column
from worker.language.compounds import whole_quantities
from worker.language.quantities import Quantity, quantities
from worker.language.scripts import UNSPACED
from worker.language.terms import index_terms
from worker.pipeline.analyse.values import at_odds, comparable
from worker.pipeline.matrix.subjects import key_of
from worker.pipeline.select.figures import whole_value

LONGEST = 120
YES, NO = "yes", "no"
_MARKS = {YES: {"yes", "y", "true", "✓", "✔", "✅"}, NO: {"no", "n", "false", "✗", "✘", "❌"}}
_PER = re.compile(r"(?: ?/ ?| (?:per|an?|each|every) )[^\W\d]+")
_BLANK = re.compile(r"(?i)\W*(?:n/?a|tb[acd]|unknown)?\W*")


@dataclass(frozen=True)
class Typed:
    text: str
    """As the cell shows it."""
    written: str
    """As the quote has it."""
    number: float | None = None
    unit: str = ""


def typed(column: Column, written: str, language: str, unit: str = "") -> Typed | None:
    """None if the words are no single value of the column's type. `unit` is that of their table's column."""
    written = written.strip(" ,;:")
    if column.type == "yes_no":
        return next((Typed(word, written) for word, marks in _MARKS.items() if written.lower() in marks), None)
    if column.type == "choice":
        return next((Typed(each, written) for each in column.choices if key_of(each) == key_of(written)), None)
    if _BLANK.fullmatch(written) or len(written) > LONGEST:
        return None
    figures = whole_quantities(written, language)
    dated = [each for each in figures if each.is_date and each.date[0]]
    if wants_a_year(column) and len(dated) == 1 and (year := str(dated[0].date[0])) in written:
        return Typed(year, year, float(year) if column.type == "number" else None)
    if column.type == "date":
        return Typed(iso_date(dated[0]), dated[0].written) if len(dated) == 1 else None
    with_unit = f"{written} {unit}" if unit and unit not in written and figures else written
    if column.type == "text":
        return Typed(with_unit, written)
    amounts = [each for each in figures if each.kind != "date"]
    if len(amounts) != 1:
        return None
    amount, whole = amounts[0], whole_quantities(with_unit, language)
    if unit[:1].isalpha() and len(whole) == 1 and whole[0].value != amount.value:  # the unit is a scale: "million"
        amount, unit = whole[0], with_unit[whole[0].end :].strip()
    own_unit = " per ".join(filter(None, [amount.unit or unit, amount.per_one]))
    return Typed(with_unit, written, None if amount.bound else amount.value, own_unit)


def whole_words(text: str, start: int, end: int) -> str:
    """Not cut within a word or a figure, nor before the "per month" of a price."""
    for word in re.finditer(rf"[^\W\d{UNSPACED}]+", text):
        if word.start() < end and start < word.end():
            start, end = min(start, word.start()), max(end, word.end())
    for each in quantities(text):
        if each.per and each.start < end and start < each.end and (per := _PER.match(text, each.end)):
            end = max(end, per.end())
    return whole_value(text, start, end)


def wants_a_year(column: Column) -> bool:
    return column.type != "date" and bool(re.match(r"(?i)year\b|\w+(?<!per) year$", column.name))


def iso_date(date: Quantity) -> str:
    return "-".join(f"{part:02}" for part in date.date if part)


def is_same(one: Typed, other: Typed) -> bool:
    """Figures by value, a date and a more exact one, and words of which the longer hold the shorter."""
    if one.number is not None and other.number is not None and one.unit == other.unit:
        return one.number == other.number
    if all(re.fullmatch(r"\d{4}(?:-\d\d){0,2}", each.text) for each in (one, other)):
        return one.text.startswith(other.text) or other.text.startswith(one.text)
    first, second = quantities(one.text), quantities(other.text)
    if len(first) == len(second) == 1 and not (first[0].is_label or second[0].is_label):
        return _agree(first[0], second[0])
    shorter, longer = sorted((set(index_terms(each.text)) for each in (one, other)), key=len)
    return one.text == other.text or (bool(shorter) and shorter <= longer)


def _agree(one: Quantity, other: Quantity) -> bool:
    if one.is_date or other.is_date:
        return one.is_date and other.is_date and not at_odds(one, other)
    if one.unit == other.unit or not (one.unit and other.unit):
        return one.value == other.value and (one.per == other.per or not (one.per and other.per))
    return comparable(one, other) and not at_odds(one, other)

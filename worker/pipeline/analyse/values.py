"""When two figures for one thing cannot both be right."""

from dataclasses import replace
from decimal import Decimal
from math import inf

from worker.language.agreement import alike
from worker.language.compounds import whole_quantities
from worker.language.quantities import Quantity, quantities
from worker.language.terms import index_terms, terms

LONGEST_NAME = 6
"""Words. Longer answers may say the same in other words."""
ROUNDING, ESTIMATE = 0.05, 0.1
"""The most, as a share, by which a round figure and a figure called approximate may be off."""


def amounts(text: str, language: str) -> list[Quantity]:
    """Neither dates nor the numbers in names."""
    return [
        each for each in quantities(text, language) if not (each.is_date or each.is_label or each.kind == "ordinal")
    ]


def plain_terms(text: str, language: str) -> list[str]:
    """Those that are no part of a figure."""
    figures = terms(" ".join(each.shown for each in quantities(text, language)), language)
    return [term for term in terms(text, language) if term not in figures]


def comparable(a: Quantity, b: Quantity) -> bool:
    return (a.kind, a.dimension, a.per) == (b.kind, b.dimension, b.per) and (a.kind != "money" or a.unit == b.unit)


def at_odds(a: Quantity, b: Quantity) -> bool:
    """Neither rounding, nor a change of unit, nor a bound such as "more than" explains the difference."""
    if a.is_date:
        stated = [(x, y) for x, y in zip(a.date, b.date, strict=True) if x and y]
        vague = any(each.approximate or each.bound or each.unit for each in (a, b))
        return not vague and any(x != y for x, y in stated)
    slack = max(_slack(a), _slack(b))
    (a_low, a_high), (b_low, b_high) = _range(a), _range(b)
    return a_low - b_high > slack or b_low - a_high > slack


def far_apart(a: Quantity, b: Quantity) -> bool:
    return a.is_date or abs(a.base_value - b.base_value) > ESTIMATE * max(abs(a.base_value), abs(b.base_value))


def is_same_value(a: str, b: str, *, ignoring_bounds: bool = False) -> bool:
    """Two short answers: figures by value, and names if one holds the other, as "Curie" and "Marie Curie" do."""
    first, second = whole_quantities(a), whole_quantities(b)
    if first and second:
        return any(alike(x, y) and not _differ(x, y, ignoring_bounds) for x in first for y in second)
    one, other = set(index_terms(a)), set(index_terms(b))
    return a == b or 2 * len(one & other) > min(len(one), len(other))


def are_rivals(a: str, b: str, *, ignoring_bounds: bool = False) -> bool:
    """Two short answers of one kind that differ."""
    first, second = whole_quantities(a), whole_quantities(b)
    if first and second:
        is_one_kind = any(alike(x, y) for x in first for y in second)
    else:
        is_one_kind = not (first or second) and all(0 < len(each.split()) <= LONGEST_NAME for each in (a, b))
    return is_one_kind and not is_same_value(a, b, ignoring_bounds=ignoring_bounds)


def _differ(a: Quantity, b: Quantity, ignoring_bounds: bool) -> bool:
    """Of two limits both may be true, but only one can be the limit."""
    if ignoring_bounds or (a.bound == b.bound and a.bound in ("at most", "at least")):
        a, b = replace(a, bound=""), replace(b, bound="")
    return at_odds(a, b)


def _slack(quantity: Quantity) -> float:
    size = abs(quantity.value)
    half_digit = 0.5 * 10.0 ** int(Decimal(f"{size:.12g}").normalize().as_tuple().exponent)
    slack = min(half_digit, max(ROUNDING * size, min(half_digit, 0.5)))
    return max(slack, ESTIMATE * size * quantity.approximate) * quantity.factor


def _range(quantity: Quantity) -> tuple[float, float]:
    value = quantity.base_value
    if quantity.bound in ("more than", "at least"):
        return value, inf
    return (-inf, value) if quantity.bound else (value, value)

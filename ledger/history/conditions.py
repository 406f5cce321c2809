"""The listings' filters as conditions. One that was not asked for gives none, so the planner sees no `OR … IS NULL`."""

from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression
from sqlmodel import func

from ledger.history import words
from ledger.history.filters import Period, domain_of

Conditions = list[ColumnElement[bool]]


def within(moment: SQLColumnExpression[Any], period: Period) -> Conditions:
    return [*([moment >= period.start] if period.start else []), *([moment < period.end] if period.end else [])]


def has_words(first: SQLColumnExpression[str], second: SQLColumnExpression[str], text: str) -> Conditions:
    """Each word of `text` is in one of the two columns."""
    return [first.concat(" ").concat(second).regexp_match(pattern) for pattern in words.patterns(text)]


def under_domain(host: SQLColumnExpression[str], domain: str | None) -> Conditions:
    if domain is None:
        return []
    ending = f".{domain_of(domain)}"
    return [func.right("." + host, len(ending)) == ending]

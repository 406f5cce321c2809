"""A table's texts as the numbers, days and truths that they are. In doubt, a text stays as it was written."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from ledger.records.report import ReportCell
from worker.language.dates import MONTHS, dates
from worker.language.numerals import numerals

Value = str | Decimal | date | bool | None
EXACT_DIGITS = 15
"""A spreadsheet rounds a number that has more."""
FIRST_YEAR = 1901
"""Spreadsheets disagree on days before it."""

_AMOUNT = re.compile(
    r"(?P<sign>[-−]|\+(?=.*\D\Z))?(?P<currency>[$€£¥₹]|(?:USD|EUR|GBP|CHF|JPY) ?)?"
    r"(?P<digits>(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?"
    r"|[1-9][0-9]{0,2}(?P<group>[,. '’])[0-9]{3}(?:(?P=group)[0-9]{3})*(?:(?!(?P=group))[.,][0-9]+)?)"
    r"(?P<unit> ?(?:[%‰$€£¥₹]|°[CF]?)| [^\W\d_]{1,20}(?:/[^\W\d_]{1,10})?)?"
)
"""A plus sign needs a unit, or a telephone number would lose it; a unit needs a space, or 5G would be five."""
_ONLY_LIKE_AN_AMOUNT = re.compile(rf"(?:\d+\.){{3}}\d+|\d+ (?:{'|'.join(MONTHS)})", re.I)
_EITHER_WAY_ROUND = re.compile(r"0?([1-9]|1[0-2])[-/]0?(?!\1\D)(?:[1-9]|1[0-2])[-/]\d{4}")
_TRUTHS = {"yes": True, "no": False}


def typed_column(texts: Sequence[str | None], languages: Sequence[str]) -> tuple[list[Value], str]:
    """Its values, and the unit that its numbers share. Only the kind and unit that most of its texts have are typed."""
    read = [_read(text, language) if text else (None, "") for text, language in zip(texts, languages, strict=True)]
    kinds = Counter((type(value), unit) for value, unit in read if value is not None)
    usual = next((kind for kind, count in kinds.items() if 2 * count > kinds.total()), (str, ""))
    pairs = zip(read, texts, strict=True)
    return [value if (type(value), unit) == usual else text for (value, unit), text in pairs], usual[1]


def declared_column(cells: Sequence[ReportCell], kind: str) -> tuple[list[Value], str]:
    """The same for a matrix, whose plan gave the column's type. Numbers in another unit than the commonest are text."""
    texts = [cell.value for cell in cells]
    if kind == "number":
        units = Counter(cell.unit for cell in cells if cell.number is not None)
        unit = max(units, key=units.__getitem__, default="")
        return [x.value if x.number is None or x.unit != unit else as_decimal(x.number) for x in cells], unit
    if kind == "date" and any(text and "-" in text for text in texts):
        return [text and (_day(text, "en") or text) for text in texts], ""
    return typed_column(texts, ["en"] * len(texts)) if kind in ("date", "yes_no") else ([*texts], "")


def as_decimal(number: float) -> Decimal:
    return Decimal(f"{number:.{EXACT_DIGITS}g}")


def _read(text: str, language: str) -> tuple[Value, str]:
    words = " ".join(text.split())
    if _ONLY_LIKE_AN_AMOUNT.fullmatch(words) or _EITHER_WAY_ROUND.fullmatch(words):
        return text, ""
    if words.lower() in _TRUTHS:
        return _TRUTHS[words.lower()], ""
    if (amount := _AMOUNT.fullmatch(words)) and sum(map(str.isdigit, amount["digits"])) <= EXACT_DIGITS:
        numeral = next(numerals(amount["digits"], language))
        if numeral.end == len(amount["digits"]):
            unit = " ".join(part.strip() for part in amount.group("currency", "unit") if part)
            return -numeral.value if amount["sign"] in ("-", "−") else numeral.value, unit
    return _day(words, language) or text, ""


def _day(words: str, language: str) -> date | None:
    for start, end, (year, month, day) in dates(words.lower(), words, language):
        if (start, end) == (0, len(words)) and year and month and day and year >= FIRST_YEAR:
            with suppress(ValueError):
                return date(year, month, day)
    return None

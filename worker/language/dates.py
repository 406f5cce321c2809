"""Dates, whole or in part. All text here is in lower case."""

import re
from collections.abc import Iterator
from functools import cache

from worker.language.numerals import LETTER

Parts = tuple[int | None, int | None, int | None]
"""Year, month and day."""

_MONTHS = {
    "en": "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sept/sep "
    "october/oct november/nov december/dec",
    "de": "januar/jänner februar märz april mai juni juli august september oktober/okt november dezember/dez",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "ru": "январь/января/январе февраль/февраля/феврале март/марта/марте апрель/апреля/апреле май/мая/мае "
    "июнь/июня/июне июль/июля/июле август/августа/августе сентябрь/сентября/сентябре октябрь/октября/октябре "
    "ноябрь/ноября/ноябре декабрь/декабря/декабре",
}
MONTHS = {
    name: number
    for names in _MONTHS.values()
    for number, forms in enumerate(names.split(), 1)
    for name in forms.split("/")
}
_ALSO_WORDS = frozenset("may march mar august jan mars julio mayo sept dec".split())
_CUE = re.compile(r"\b(?:in|since|until|by|from|of|last|early|late|mid|im|seit|en|de)[ -]$")
_YEAR = r"(?P<year>[12]\d{3})(?![.,]?\d)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_IN_DIGITS = re.compile(
    rf"(?<![\d.])(?:(?P<year>[12]\d{{3}})(?P<mark>[-/])(?P<month>[01]?\d)(?P=mark)(?P<day>{_DAY})(?!\d)"
    rf"|(?P<first>{_DAY})(?P<by>[./-])(?P<second>{_DAY})(?P=by)(?P<last>[12]\d{{3}})(?!\d)"
    r"|(?:(?P<nian>\d{4}) ?年 ?)?(?P<yue>\d\d?) ?月(?: ?(?P<ri>\d\d?) ?[日号])?)"
)


@cache
def _named() -> re.Pattern[str]:
    return re.compile(
        rf"(?:(?<![\w.,])(?P<before>{_DAY})(?:st|nd|rd|th|er|\.)? (?:of |de )?)?"
        rf"(?<!{LETTER})(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?!{LETTER})"
        rf"(?(before)|(?:\.? (?P<after>{_DAY})(?:st|nd|rd|th)?(?![.,]?\d|\w| ?%))?)"
        rf"(?:\.? ?,? (?:of |del? )?{_YEAR}(?: года)?)?"
    )


def dates(text: str, original: str, language: str) -> Iterator[tuple[int, int, Parts]]:
    """A year that stands alone is left to the reader of numbers. `original` has the text's capitals."""
    for found in _IN_DIGITS.finditer(text):
        if found["first"]:
            day, month = int(found["first"]), int(found["second"])
            if month > 12 or (language == "en" and found["by"] != "." and day <= 12):
                day, month = month, day
            parts: Parts = (int(found["last"]), month, day)
        elif found["yue"]:
            parts = (_number(found["nian"]), int(found["yue"]), _number(found["ri"]))
        else:
            parts = (int(found["year"]), int(found["month"]), int(found["day"]))
        if 1 <= (parts[1] or 0) <= 12:
            yield *found.span(), parts
    if MONTHS.keys().isdisjoint(re.findall(r"[^\W\d]+", text)):
        return
    for found in _named().finditer(text):
        name, written_day = found["month"], found["before"] or found["after"]
        if name in _ALSO_WORDS and not found["year"]:
            verb = language == "en" and not original[found.start("month")].isupper()
            cued = _CUE.search(text, max(0, found.start() - 7), found.start())
            if verb or not (written_day or cued) or (language == "en" and name in ("mars", "julio", "mayo")):
                continue
        yield *found.span(), (_number(found["year"]), MONTHS[name], _number(written_day))


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None

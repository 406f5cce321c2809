"""A spreadsheet's count of days, shown as a date, a time or a duration."""

from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_000


class Token(NamedTuple):
    """A piece of a format code."""

    text: str
    code: str
    """In lower case, and empty for quoted text."""


def is_date(tokens: list[Token]) -> bool:
    """In 0.0 m the letter is a unit that the author has not quoted."""
    telling = (token.code for token in tokens if token.code == "general" or token.code[:1] in tuple("ymdhs[0#?"))
    return next(telling, "0")[0] in "ymdhs["


def shown_date(days: float, tokens: list[Token], *, from_1904: bool) -> str:
    """Nothing if no calendar has such a day."""
    codes = [token.code for token in tokens]
    duration = any(code.startswith("[") for code in codes)
    if abs(days) > _LAST_DAY or days < (-_LAST_DAY if duration else -690_000):
        return ""
    decimals = min(3, codes.count("0"))
    seconds, fraction = divmod(round((abs(days) if duration else days) * 86400 * 10**decimals), 10**decimals)
    count, time = divmod(seconds, 86400)
    # Spreadsheets count a 29 February 1900 that never was.
    day = (date(1904, 1, 1) if from_1904 else date(1899, 12, 31 if 0 < count < 60 else 30)) + timedelta(count)
    hour, twelve = time // 3600, "am/pm" in codes or "a/p" in codes
    digits = iter(f"{fraction:0{decimals}}")
    parts = ["-" * (duration and days < 0)]
    for at, (text, code) in enumerate(tokens):
        width = min(2, len(code))
        match code[:1]:
            case "[":
                text = f"{seconds // _SECONDS[code[1]]:0{len(code) - 2}}"
            case "y" | "e":
                text = f"{day.year % 100:02}" if code in ("y", "yy") else str(day.year)
            case "m" if len(code) > 2:
                text = _MONTHS[day.month - 1][: None if len(code) == 4 else 3]
            case "m":
                text = f"{time // 60 % 60 if _means_minutes(codes, at) else day.month:0{width}}"
            case "d":
                text = (
                    _WEEKDAYS[day.weekday()][: 3 if len(code) == 3 else None]
                    if len(code) > 2
                    else f"{day.day:0{width}}"
                )
            case "h":
                text = f"{(hour % 12 or 12) if twelve else hour:0{width}}"
            case "s":
                text = f"{time % 60:0{width}}"
            case "0":
                text = next(digits, "0")
            case "a" if "/" in code:
                text = text.split("/")[hour >= 12]
            case "a" | "g":  # a Japanese weekday or era; the year is given in full
                text = ""
        parts.append(text)
    return "".join(parts).strip()


def _means_minutes(codes: list[str], at: int) -> bool:
    """After hours or before seconds."""
    units = [code.lstrip("[")[:1] if code.strip("[]").isalpha() else "" for code in codes]
    return next(filter(None, reversed(units[:at])), "") == "h" or next(filter(None, units[at + 1 :]), "") == "s"

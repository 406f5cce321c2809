"""The ways in which people spell a plan's values. Each function returns the one meaning, or raises `ValueError`."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlsplit

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800}
_CRON_NAMES = {"hourly": "0 * * * *", "daily": "0 0 * * *", "midnight": "0 0 * * *", "weekly": "0 0 * * 0"}
_CRON_NAMES |= {"monthly": "0 0 1 * *", "yearly": "0 0 1 1 *", "annually": "0 0 1 1 *"}
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f:]+")


def shown(value: Any) -> str:
    text = re.sub(r"[^\s'\"]*:\S*@", "...@", repr(value))  # a password in an address, however mistyped
    return text if len(text) <= 80 else f"{text[:77]}..."


def squeezed(name: str) -> str:
    """`max_cycles`, `Max Cycles` and `maxCycles` are one name."""
    return re.sub(r"[\s_\ufeff\u200b-]+", "", unicodedata.normalize("NFKC", name)).lower()


def suggestion(written: str, known: Iterable[str]) -> str | None:
    names = {squeezed(name): name for name in known}
    word = squeezed(written)[:100]
    near = get_close_matches(word, names, n=1, cutoff=0.7) or [
        name for name in names if len(word) > 3 and (word in name or name in word)
    ]
    return names[near[0]] if near else None


def text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be a text. Write it in quotes")
    if found := _CONTROL.search(str(value)):
        raise ValueError(f"holds the character {found[0]!r}, which is not text. Remove it, or double its backslash")
    return str(value).replace("\r\n", "\n").strip(" \t\n\r\xa0\u3000\ufeff\u200b")


def prose(value: Any) -> str:
    return unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", text(value)))


def question(value: Any) -> str:
    if not isinstance(value, str) or not re.search(r"[^\W_]", value):
        raise ValueError("must be a text with words in it. Write what you want to find out")
    return prose(value)


def choice(value: Any, choices: Iterable[str]) -> str:
    word, known = squeezed(text(value)), list(choices)
    for name in known:
        if word in (squeezed(name), f"{squeezed(name)}s"):
            return name
    near = suggestion(word, known)
    raise ValueError(
        f"{shown(value)} is not one of {', '.join(known)}. " + (f"Did you mean {near!r}?" if near else "Choose one")
    )


def yes_or_no(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError(f"{shown(value)} is neither true nor false. Write one of those")
    return word in ("true", "yes", "y", "on", "1")


def number(value: Any, *, whole: bool = False) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    written = unicodedata.normalize("NFKC", str(value)).strip().lower().replace("−", "-")
    digits = re.sub(r"(?<=\d)[ _'’](?=\d{3})", "", written)
    if re.fullmatch(r"[1-9]\d{0,2}" + (r"\.\d{3}" if whole else r",\d{3}"), digits):
        raise ValueError(f"{shown(value)} could be thousands or a fraction. Write it without that mark")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    if not (found := re.fullmatch(r"([-+]?(?:\d{1,20}[.,]?\d*|[.,]\d+)(?:e[-+]?\d\d?)?) ?(k?)", digits)):
        raise ValueError(f"{shown(value)} is not a number. Write one such as 3")
    return float(found[1].replace(",", ".")) * (1000 if found[2] else 1)


def count(value: Any) -> float:
    return number(value, whole=True)


def dollars(value: Any) -> float:
    return number(re.sub(r"(?i)^\s*(us)?\$|(\$|usd)\s*$", "", value) if isinstance(value, str) else value)


def seconds(value: Any) -> float:
    if isinstance(value, str) and re.fullmatch(r"(?:[\d.,]++ ?[a-z]++ ?)+", value.strip().lower()):
        parts = re.findall(r"([\d.,]+) ?([a-z]+)", value.lower())
        units = [_SECONDS.get(unit[:-1] if len(unit) > 2 and unit[-1] == "s" else unit, 0) for _, unit in parts]
        if not all(units):
            raise ValueError(f"{shown(value)} has an unknown unit. Write seconds, or a length such as '15m' or '2h'")
        return sum(count(amount) * unit for (amount, _), unit in zip(parts, units, strict=True))
    return count(value)


def first_day(value: Any) -> date:
    return _period(value)[0].date()


def last_day(value: Any) -> date:
    """A year or a month lasts to its end."""
    return _period(value)[1].date()


def moment(value: Any) -> datetime:
    return _period(value)[0]


def _period(value: Any) -> tuple[datetime, datetime]:
    written = unicodedata.normalize("NFKC", value.isoformat() if isinstance(value, date) else text(value))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", written):
        instant = datetime.fromtimestamp(int(written[:10].partition(".")[0]), UTC)
        return instant, instant
    with suppress(ValueError):
        return datetime.fromisoformat(written), datetime.fromisoformat(written)
    written = re.sub(r"[年月]\s*", "-", written).replace("日", " ").strip("- ")
    if found := _YEAR_LAST.match(written):
        one, other = int(found[1]), int(found[3])
        # Only the dotted form is day-first everywhere.
        if len(found[4]) == 2 or (found[2] != "." and one != other and max(one, other) <= 12):
            raise ValueError(f"{shown(value)} could be more than one date. Write it as year-month-day")
        day, month = (other, one) if other > 12 else (one, other)
        written = f"{found[4]}-{month:02}-{day:02}{written[found.end() :]}"
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)", written):
        written = f"{found[1]}-{int(found[2]):02}"
    try:
        return _spelled_period(written)
    except (ValueError, OverflowError):
        raise ValueError(f"{shown(value)} is not a date. Write one such as 2026-04-25 or 2026-04-25T06:00Z") from None


def _spelled_period(written: str) -> tuple[datetime, datetime]:
    from dateutil.parser import parse

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise ValueError("a zone's abbreviation has several meanings")
        return offset

    if (
        len(written) > 80
        or not re.search(r"(?<!\d)\d{4}(?!\d)", written)
        or re.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)", written)
    ):
        raise ValueError("no year, or no such month")
    # dateutil reads UTC+2 as POSIX does, two hours behind.
    written = re.sub(r"(?i)\s*(?:UTC|GMT)(?=[-+]\d)", " ", written)
    first, last = (parse(written, default=datetime(n, m, d), tzinfos=zone) for n, m, d in ((4, 1, 1), (8, 12, 28)))  # noqa: DTZ001
    if first.year != last.year:
        raise ValueError("no year")
    return first, last if first.day == last.day else last.replace(day=calendar.monthrange(last.year, last.month)[1])


def cron(value: Any) -> str:
    line = " ".join(text(value).split())
    return _CRON_NAMES.get(line.lower().removeprefix("@"), line)


def path(value: Any) -> str:
    written = str(value.__fspath__() if hasattr(value, "__fspath__") else value)
    if re.search("[\b\f\n\r\t]", written.strip()):
        raise ValueError(f"{shown(written)} has a backslash that JSON reads as a control character. Use / in paths")
    written = text(written if hasattr(value, "__fspath__") else value).replace("\\", "/")
    if "://" in written:
        raise ValueError(f"{shown(written)} is a URL, not a path. Web pages go in 'urls'")
    if any(len(part.encode()) > 255 for part in written.split("/")):
        raise ValueError("has a name longer than 255 bytes. Shorten it")
    return written


def path_pattern(value: Any) -> str:
    """A line of a .gitignore. A backslash parts folders, as on Windows, unless it escapes a sign of that format."""
    from pathspec import GitIgnoreSpec

    written = text(str(value.__fspath__()) if hasattr(value, "__fspath__") else value)
    if re.search("[\n\t]", written):
        raise ValueError(f"{shown(written)} holds a line break or a tab. Give one pattern an item, and use / in paths")
    written = re.sub(r"^(!?)(\.\.?/)+", r"\1/", re.sub(r"\\(?![\[\]#!])", "/", written))
    if re.search(r"\{.*,.*\}", written):
        raise ValueError(f"{shown(written)} has alternatives in braces, which .gitignore lacks. Write one pattern each")
    try:
        GitIgnoreSpec.from_lines([written], backend="simple")
    except (ValueError, re.error):
        raise ValueError(f"{shown(value)} is not a pattern. Write one such as drafts/ or *.csv") from None
    return written


def url(value: Any) -> str:
    written = text(value).strip("<>")
    if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)", written):
        written = f"https://{written}"
    with suppress(ValueError):
        parts = urlsplit(written)
        if (
            parts.scheme in ("http", "https")
            and _HOST.fullmatch((parts.hostname or "").rstrip("."))
            and parts.port != 0
        ):
            return f"{parts.scheme}{written[len(parts.scheme) :]}"
    raise ValueError(f"{shown(value)} is not an http or https address. Correct it; local files go in 'documents'")


def domain(value: Any) -> str:
    written = text(value).lower().removeprefix("site:").lstrip("*.")
    with suppress(ValueError):
        parts = urlsplit(written if "://" in written else f"//{written}")
        host = (parts.hostname or "").rstrip(".")
        if _HOST.fullmatch(host) and parts.path in ("", "/", "/*") and not parts.query:
            return host
    raise ValueError(f"{shown(value)} is not a domain. Write one such as example.org, with no path")

"""A number as a spreadsheet shows it under a format code such as `#,##0.00 [$€-407]`, `0.0%` or `d mmm yyyy`."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite
from operator import eq, ge, gt, le, lt, ne

from worker.pipeline.read.office.date_formats import Token, is_date, shown_date

LONGEST_CODE = 255
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"},
    **{20: "h:mm", 21: "h:mm:ss", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
    # What these show depends on the computer: its order of day and month, and its currency.
    **dict.fromkeys((14, *range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"),
    22: "yyyy-mm-dd hh:mm",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_PLACES = ("0", "#", "?")
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _FormatCase:
    """A code has up to three for numbers: positive, negative and zero, unless they state conditions."""

    tokens: list[Token]
    condition: tuple[str, float] | None
    date: bool


def shown_number(value: float, code: str, *, from_1904: bool = False) -> str:
    if not isfinite(value):
        return "#NUM!"
    if not code or code == "General" or len(code) > LONGEST_CODE:
        return _general(value)
    section, signed = _section_for(value, _sections(code))
    if section is None:
        return _general(value)
    if section.date:
        return shown_date(value, section.tokens, from_1904=from_1904) or _general(value)
    text = " ".join(_number(abs(value), section.tokens).split())
    return f"-{text}" if signed and value < 0 and any(digit in text for digit in "123456789") else text


def _general(value: float) -> str:
    """With the fifteen digits that a spreadsheet keeps, so 0.1 + 0.2 is 0.3."""
    text = f"{value + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1 else text.upper()


@lru_cache(maxsize=512)
def _sections(code: str) -> list[_FormatCase]:
    groups: list[list[str]] = [[]]
    for text in _TOKEN.findall(code):
        if text == ";":
            groups.append([])
        else:
            groups[-1].append(text)
    sections = []
    for group in groups[:3]:
        if "@" not in group:
            stated = next(filter(None, map(_CONDITION.fullmatch, group)), None)
            tokens = [token for token in map(_token, group) if token.text]
            sections.append(_FormatCase(tokens, (stated[1], float(stated[2])) if stated else None, is_date(tokens)))
    return sections


def _token(text: str) -> Token:
    if len(text) > 1 and text[0] in '"\\':
        return Token(text[1:].removesuffix('"'), "")
    if text[0] in "_*":  # padding
        return Token(" " * (text == "_ "), "")
    if text.startswith("[$"):
        return Token(text[2:-1].partition("-")[0], "")
    if text[0] == "[" and not re.fullmatch(r"\[(h+|m+|s+)\]", text, re.I):  # a colour or a condition
        return Token("", "")
    return Token(text, text.lower())


def _section_for(value: float, sections: list[_FormatCase]) -> tuple[_FormatCase | None, bool]:
    """And whether a minus sign is to be added: a section for negative numbers alone has its own way to show them."""
    if any(section.condition for section in sections):
        for number, section in enumerate(sections):
            usual = ("<", 0.0) if number == 1 and len(sections) == 3 else None
            if not (condition := section.condition or usual):
                return section, True
            if _TESTS[condition[0]](value, condition[1]):
                return section, not (condition[0][0] == "<" and condition[1] <= 0 and _shows_sign(section))
        return None, True
    if value < 0 and len(sections) > 1:
        return sections[1], not _shows_sign(sections[1])
    return sections[2 if value == 0 and len(sections) > 2 else 0] if sections else None, True


def _shows_sign(section: _FormatCase) -> bool:
    """Where only red tells that a number is negative, the text needs a sign."""
    written = "".join(token.text for token in section.tokens if token.code not in ("e+", "e-"))
    return any(sign in written for sign in ("-", "−", "–", "(", "▲", "▼", "△", "↓", "CR", "DR"))


def _number(value: float, tokens: list[Token]) -> str:
    codes = [token.code for token in tokens]
    if not any(code in _PLACES for code in codes):
        return "".join(_general(value) if token.code == "general" else token.text for token in tokens)
    exact = Decimal(f"{value:.15g}").scaleb(2 * codes.count("%"))
    if "/" in codes and codes[codes.index("/") - 1] in _PLACES:
        return _fraction(exact, tokens, codes.index("/"))
    mark = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), None)
    if mark is None:
        return _decimal(exact, tokens)
    whole, _, decimals = "".join(code for code in codes[:mark] if code in (*_PLACES, ".")).partition(".")
    step = max(1, len(whole))
    power = exact.adjusted() // step * step if exact else 0
    if _rounded(exact.scaleb(-power), len(decimals)) >= 10**step:
        power += step
    sign = "-" if power < 0 else "+" * (codes[mark] == "e+")
    exponent = _decimal(Decimal(abs(power)), tokens[mark + 1 :])
    return f"{_decimal(exact.scaleb(-power), tokens[:mark])}E{sign}{exponent}"


def _rounded(value: Decimal, decimals: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimals), context=_WIDE)


def _decimal(value: Decimal, tokens: list[Token]) -> str:
    codes, parts = [token.code for token in tokens], [token.text for token in tokens]
    point = codes.index(".") if "." in codes else len(codes)
    places = [at for at, code in enumerate(codes) if code in _PLACES]
    before, after = [at for at in places if at < point], [at for at in places if at > point]
    grouped = False
    for at, code in enumerate(codes):
        if code == "," and at and (codes[at - 1] in _PLACES or not parts[at - 1]):
            parts[at] = ""
            if before and at < before[-1]:
                grouped = True
            else:  # a comma after the last digit shows thousands
                value = value.scaleb(-3)
    whole, _, decimals = f"{_rounded(value, len(after)):f}".partition(".")
    least = next((len(before) - number for number, at in enumerate(before) if codes[at] == "0"), 0)
    whole = whole.lstrip("0").zfill(least)
    digits = [
        digit + "," * (grouped and at + 1 < len(whole) and (len(whole) - at) % 3 == 1) for at, digit in enumerate(whole)
    ]
    for at in reversed(before):
        parts[at] = digits.pop() if digits else ""
    if before or point < len(parts):
        first = before[0] if before else point
        parts[first] = "".join(digits) + parts[first]
    needed = len(decimals.rstrip("0"))
    for number, at in enumerate(after):
        parts[at] = decimals[number] if number < needed or codes[at] == "0" else ""
    if point < len(parts):
        # 5. and .5 are easily misread in a sentence.
        shows_decimals = any(parts[at] for at in after)
        parts[point] = parts[point][:-1] + ("." if whole else "0.") * shows_decimals
    return "".join(parts)


def _fraction(value: Decimal, tokens: list[Token], bar: int) -> str:
    codes = [token.code for token in tokens]
    first = next(at for at, code in enumerate(codes) if code in _PLACES)
    end = next(
        (at for at in range(bar + 1, len(codes)) if not (codes[at] in _PLACES or codes[at].isdecimal())), len(codes)
    )
    below = "".join(codes[bar + 1 : end])[:9]
    mixed = any(code not in _PLACES and code != "," for code in codes[first:bar])
    if below.isdecimal() and int(below):
        bottom = int(below)
        top = int(_rounded(value * bottom, 0))
    else:
        top, bottom = Fraction(value).limit_denominator(max(1, 10 ** len(below) - 1)).as_integer_ratio()
    whole, top = divmod(top, bottom) if mixed else (0, top)
    text = f"{whole or ''} {top}/{bottom}".strip() if top else str(whole)
    return "".join([*(token.text for token in tokens[:first]), text, *(token.text for token in tokens[end:])])

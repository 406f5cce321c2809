"""Every number, amount and date of a text, by value."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from worker.language.dates import Parts, dates
from worker.language.lexicon import CHANGE, ROLES
from worker.language.links import LINK
from worker.language.numerals import LETTER, Numeral, numerals
from worker.language.units import SYMBOLS, UNIT_AFTER, UNITS, UnitOfMeasure, currency_before, is_currency

Kind = Literal["number", "ordinal", "percent", "points", "money", "measure", "year", "date"]
Bound = Literal["", "more than", "at least", "less than", "at most"]


@dataclass(frozen=True, slots=True)
class Quantity:
    start: int
    end: int
    written: str
    """The text from `start` to `end`: the number with its sign, currency and unit."""
    value: float
    """In `unit`, with any "million" multiplied out. Of a date, its year, or 0 without one."""
    kind: Kind = "number"
    unit: str = ""
    """One name for all spellings: "%", "percentage points", "USD", "km", "years". Empty for a count."""
    dimension: str = ""
    """Quantities of one dimension can be compared by `base_value`."""
    factor: float = 1
    per: str = ""
    noun: str = ""
    """The word after it: often what is counted."""
    approximate: bool = False
    bound: Bound = ""
    qualifier: str = ""
    """The words before it that make it approximate or a bound, with their space."""
    date: Parts = (None, None, None)
    """Year, month and day, as far as they are stated."""
    role: str = ""
    """`by`, `to` or `from`, where it is the size, the end or the start of a change."""
    symbol: str = ""
    """A unit that is not known but whose capitals may matter, as written: mSv."""
    is_label: bool = False
    """It names something, as in "Apollo 11" or "section 4.2", and measures nothing."""

    @property
    def base_value(self) -> float:
        return self.value * self.factor

    @property
    def per_one(self) -> str:
        """`per` as it is written after "per": a unit's name is a plural, but "bus" is not."""
        return self.per.removesuffix("s") if self.per in UNITS and len(self.per) > 2 else self.per

    @property
    def shown(self) -> str:
        return f"{self.qualifier}{self.written}" + (f" per {self.per_one}" if self.per else "")

    @property
    def is_date(self) -> bool:
        return self.kind in ("year", "date")


_SAME_LENGTH = str.maketrans("０１２３４５６７８９％．＄￥\u00a0\u2009\u202f\u2007\t−‐‑İ", "0123456789%.$¥     ---i")
_NOT_PROSE = re.compile(
    rf"{LINK.pattern}|(?<![\d.])(?:\d+\.){{2,}}(?:\d\d?|\d{{5,}})(?![\d,])(?!\.\d)|\[\d{{1,3}}(?:[,–-] ?\d{{1,3}})*\]"
)
_QUALIFIERS: dict[Bound | Literal["about"], str] = {
    "at most": r"no more than|not more than|at most|up to|as (?:many|much|high) as|a maximum of|≤|<=|bis zu|höchstens|"
    r"hasta|jusqu['’]à|не более|最多|不超过|高达",
    "at least": r"no (?:less|fewer) than|not less than|at least|a minimum of|≥|>=|mindestens|al menos|por lo menos|"
    r"au moins|не менее|至少",
    "more than": r"(?:more|greater|higher|larger|longer|older) than|over|above|exceed(?:s|ed|ing)?|in excess of|"
    r"upwards of|>|mehr als|über|más de|plus de|более|свыше|больше|超过",
    "less than": r"(?:less|fewer|lower|smaller|shorter|younger) than|under|below|<|weniger als|unter|menos de|"
    r"moins de|менее|меньше|不到|不足|少于|低于",
    "about": r"about|around|approximately|approx\.?|roughly|nearly|almost|some|circa|ca?\.|close to|an estimated|~|≈|"
    r"just (?:over|under)|etwa|rund|ungefähr|fast|knapp|aproximadamente|alrededor del?|cerca del?|casi|unos|unas|"
    r"environ|près de|presque|около|примерно|почти|приблизительно|大约|约|近",
}
_QUALIFIER = re.compile(
    rf"(?<!{LETTER})(?:{'|'.join(f'({words})' for words in _QUALIFIERS.values())}) ?(?:an? |el |un )?$"
)
_QUALIFIER_AFTER = re.compile(
    r"(\+(?!\d)| or (?:more|older|higher|above)\b|以上)|( or (?:less|fewer)\b|以下)|(左右| or so\b)"
)
_SHORT_SCALE = re.compile(r"(k|m|b|t)\b(?!/)")
_ORDINAL_ENDING = re.compile(rf"(?:st|nd|rd|th|er|ème|e|º|ª|-?(?:й|го|м|я))(?!{LETTER})")
_DECADE = re.compile(r"['’]?s\b|er\b|-[хе]\b| ?年代")
_PER = re.compile(
    rf"(?: ?/ ?| (?:per|pro|por|par) | (?:an?|each|every) (?=day|week|month|year|hour))({LETTER}+)"
    r"| (dai|week|month|year|hour|annual)(?:ly|y)\b"
)
_NOUN = re.compile(rf"[ -](?:of (?:the |all )?)?({LETTER}+)")
_YEAR_CUE = re.compile(r"\b(?:in|since|until|by|from|of|the|year|during|before|after|im|jahr|seit|en|de|в|с) $")
_YEAR_LIMIT = re.compile(r"(?:\b(before|prior to)|\bafter) $")
_SIGN = re.compile(r"(?:(?:^|(?<=[\s(=:]))(?<![\d%] )-|\bminus |\bnegative |零下)$")
_RANGE = re.compile(r" ?(?:-|–|—|to|and|or|bis|und|a|y|à|et|до|и|至|到|~) ?")
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first"
).split()
_SHARES = {"half": 2, "quarter": 4} | {word: n for n, word in enumerate(_ORDINALS[2:10], 3)}
_COUNTS = {"a": 1} | {word: n for n, word in enumerate("one two three four five six seven eight nine".split(), 1)}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4}
_PHRASE = re.compile(
    r"\b(?:(?P<halves>half a (?:million|billion))"
    rf"|(?:(?P<count>{'|'.join(_COUNTS)})[ -])(?P<share>{'|'.join(_SHARES)})s?(?= of\b|[.,;]| \w+ed\b|$)"
    r"|(?<!first )(?<!second )(?<!and a )(?P<half>half|hälfte|mitad|moitié|половина)(?!-)"
    r"|(?P<multiple>twice|(?:doubl|tripl|trebl|quadrupl)(?:ed|ing))"
    rf"|(?P<folds>{'|'.join(_COUNTS)}|ten)fold"
    rf"|(?P<ordinal>{'|'.join(_ORDINALS)}))\b"
)
_ROLE = re.compile(rf"\b(?:({'|'.join(ROLES)})|{CHANGE}) $")
_CHANGE = re.compile(rf"\b(?:{CHANGE}|stieg|sank|fiel)\b")
_GOES = re.compile(r"\b(?:go(?:es|ing|ne)?|went) $")
_MAY_GO = re.compile(r"\b(?:can|could|may|might) (?:\w+ )?go $")
_FROM_A_FIGURE = re.compile(rf"(?:{_PER.pattern})?,? from (?:[a-z]{{0,3}}[$€£¥] ?\d|[\d.,]+ ?%)")
_SYMBOL = re.compile(r" ?((?=[a-zµ]+[A-Z]|[A-Z]{2,}[a-z]|[A-Z][a-z]?[A-Z]|[KMGT]bps)[A-Za-zµ]{2,5})\b")
_LABEL = re.compile(
    r"(?:\b(?i:version|release|type|phase|stage|grade|level|class|group|model|chapter|section|figure|fig\.|table|page"
    r"|step|number|no\.|rank|episode|season|volume|article|rule|line|row|item|aged?|week|day|port)s? "
    r"|[#§№第] ?|\b(?!(?:About|After|All|And|Another|At|By|For|From|In|Just|Of|On|Only|Over|Some|The|These|To|With) )"
    r"[A-Z]\w+ )$"
)
_PERCENT, _TIMES = UNITS["%"], UNITS["times"]


@lru_cache(maxsize=512)
def _read(text: str, language: str) -> tuple[Quantity, ...]:
    lower = _NOT_PROSE.sub(lambda found: "\0" * len(found[0]), text.translate(_SAME_LENGTH).lower())
    found: list[Quantity] = []

    def take(quantity: Quantity) -> None:
        nonlocal lower
        found.append(quantity)
        lower = lower[: quantity.start] + "\0" * (quantity.end - quantity.start) + lower[quantity.end :]

    for start, end, parts in list(dates(lower, text, language)):
        take(Quantity(start, end, text[start:end], parts[0] or 0, "date", date=parts))
    for phrase in list(_PHRASE.finditer(lower)):
        if quantity := _from_phrase(phrase, text, lower):
            take(quantity)
    read: list[tuple[Numeral, Quantity]] = []
    for numeral in numerals(lower, language):
        if (not read or numeral.start >= read[-1][1].end) and (quantity := _quantity(numeral, text, lower, language)):
            read.append((numeral, quantity))
    return tuple(sorted([*found, *_with_ranges(read, lower)], key=lambda quantity: quantity.start))


def quantities(text: str, language: str = "en") -> list[Quantity]:
    """In the text's order. The language settles what "1.200" or "Billion" means, and which words are numbers."""
    return list(_read(text, language))


def _from_phrase(phrase: re.Match[str], text: str, lower: str) -> Quantity | None:
    start, end = phrase.span()
    plain = Quantity(start, end, text[start:end], 0)
    if phrase["ordinal"]:
        if phrase[0] == "second" and re.search(r"(?:\d|\bper|\ba|\bone)[ -]$", lower[max(0, start - 5) : start]):
            return None
        return replace(plain, value=_ORDINALS.index(phrase[0]) + 1, kind="ordinal", noun=_noun(lower, end))
    if phrase["halves"]:
        return _completed(replace(plain, value=5e5 if "million" in phrase[0] else 5e8), None, text, lower)
    if phrase["multiple"] or phrase["folds"]:
        times = _COUNTS.get(phrase["folds"], 10) if phrase["folds"] else _MULTIPLES[re.sub("ed$|ing$", "", phrase[0])]
        return _completed(replace(plain, value=times), _TIMES, text, lower)
    share = 1 / 2 if phrase["half"] else _COUNTS[phrase["count"]] / _SHARES[phrase["share"]]
    return _completed(replace(plain, value=100 * share), _PERCENT, text, lower)


def _quantity(numeral: Numeral, text: str, lower: str, language: str) -> Quantity | None:
    start, end, value, unit = numeral.start, numeral.end, float(numeral.value), None
    digits = lower[start:end]
    if currency := currency_before(text, lower, start):
        start, unit = currency
    elif lower.endswith("百分之", 0, start):
        start, unit = start - 3, _PERCENT
    elif lower.startswith("分之", end):
        return None
    if sign := _SIGN.search(lower, max(0, start - 9), start):
        start, value = sign.start(), -value
    if short := None if numeral.in_words else _SHORT_SCALE.match(lower, end):
        counts = (noun := _NOUN.match(lower, short.end())) and re.search("(?:[^s]s|people)$", noun[1])
        if unit or short[1] == "k" or (short[1] in "mb" and counts):
            value, end = value * 1000 ** ("kmbt".index(short[1]) + 1), short.end()
    if not unit and (year := _year(start, end, value, text, lower)):
        return year
    if not unit and not numeral.in_words and (ending := _ORDINAL_ENDING.match(lower, end)):
        return Quantity(
            start, ending.end(), text[start : ending.end()], value, "ordinal", noun=_noun(lower, ending.end())
        )
    if (after := UNIT_AFTER.match(lower, end)) and _is_unit(after, text, unit, language):
        unit, end = SYMBOLS.get(text[after.start(1) : after.end()], UNITS[after[1]]), after.end()
    elif re.match(LETTER, lower[end : end + 1]):
        return None  # a name, such as 5G
    if not unit and digits in ("ein", "eine", "einer", "un", "una", "une"):
        return None
    return _completed(Quantity(start, end, "", value), unit, text, lower)


def _is_unit(after: re.Match[str], text: str, known: UnitOfMeasure | None, language: str) -> bool:
    written = text[after.start(1) : after.end()]
    if known:
        # "$5 CAD" is Canadian, but "C$5 million dollars" is not American.
        return is_currency(UNITS[after[1]]) and (UNITS[after[1]].name != "USD" or known.name == "USD")
    return written not in ("G", "T", "H", "X") and not (written == "ha" and language == "es")


def _year(start: int, end: int, value: float, text: str, lower: str) -> Quantity | None:
    if end - start != 4 or not 1000 <= value <= 2200 or not (lower[start:end].isdigit() or lower[end:][:1] == "年"):
        return None
    year = Quantity(start, end, text[start:end], value, "year", date=(int(value), None, None))
    if limit := _YEAR_LIMIT.search(lower, max(0, start - 10), start):
        year = replace(year, bound="less than" if limit[1] else "more than", qualifier=limit[0])
    if value % 10 == 0 and (decade := _DECADE.match(lower, end)):
        return replace(year, end=decade.end(), written=text[start : decade.end()], unit="decade")
    if after := UNIT_AFTER.match(lower, end):
        return year if after[1] in ("年", "год", "года") else None
    noun = _NOUN.match(text, end)
    counts = noun and re.fullmatch(r"[a-z]{2,}[^siua]s|people|men|women|children", noun[1])
    return None if counts and not _YEAR_CUE.search(lower, max(0, start - 8), start) else year


def _completed(quantity: Quantity, unit: UnitOfMeasure | None, text: str, lower: str) -> Quantity:
    """With its unit, and what the words on either side say of it."""
    start, end = quantity.start, quantity.end
    qualifier = ""
    if before := _QUALIFIER.search(lower, max(0, start - 22), start):
        qualifier = list(_QUALIFIERS)[(before.lastindex or 1) - 1]
        if before[0].strip() in ("over", "über") and unit and unit.dimension in ("time", "calendar"):
            qualifier = ""  # "over five years" mostly means "during"
        elif before[0].strip() == "up to" and _is_a_rise(lower, before.start(), end):
            qualifier = ""
    elif after := _QUALIFIER_AFTER.match(lower, end):
        qualifier = ("at least", "at most", "about")[(after.lastindex or 1) - 1]
    elif re.search("[多余]", lower[start : end + 1]):
        qualifier = "more than"
    per = _PER.match(lower, end)
    period = (per[1] or per[2]) if per else ""
    period = {"dai": "day", "d": "day", "annual": "year", "annum": "year"}.get(period, period)
    opening = before.start() if before and qualifier else start
    symbol = None if unit else _SYMBOL.match(text, end)
    return replace(
        _in_unit(quantity, unit) if unit else quantity,
        role=_role(lower, opening, end),
        symbol=symbol[1] if symbol else "",
        is_label=not (qualifier or unit) and bool(_LABEL.search(text, max(0, start - 30), start)),
        written=text[start:end],
        per=UNITS[period].name if period in UNITS else period,
        noun="" if per else _noun(lower, end),
        qualifier=before[0] if before and qualifier else "",
        approximate=qualifier == "about",
        bound=next((bound for bound in _QUALIFIERS if bound == qualifier and bound != "about"), ""),
    )


def _is_a_rise(lower: str, start: int, end: int) -> bool:
    """ "Goes up to 20" and "up to £20 from £18" tell of a new level; "can go up to 20" of a limit."""
    before = lower[max(0, start - 30) : start]
    if _MAY_GO.search(before):
        return False
    return bool(_GOES.search(before) or _FROM_A_FIGURE.match(lower, end))


def _role(lower: str, start: int, end: int) -> str:
    if _CHANGE.match(lower, end + 1) and re.search(r"\b(?:an?|the) $", lower[max(0, start - 4) : start]):
        return "by"
    cue = _ROLE.search(lower, max(0, start - 12), start)
    if not (cue and _CHANGE.search(lower, max(0, start - 120), start)):
        return ""
    return ROLES.get(cue[1], "by")


def _noun(lower: str, end: int) -> str:
    return found[1] if (found := _NOUN.match(lower, end)) else ""


def _in_unit(quantity: Quantity, unit: UnitOfMeasure) -> Quantity:
    kinds: dict[str, Kind] = {"percent": "percent", "points": "points"}
    kind = "money" if is_currency(unit) else kinds.get(unit.dimension, "measure")
    return replace(quantity, kind=kind, unit=unit.name, dimension=unit.dimension, factor=unit.factor)


def _with_ranges(read: list[tuple[Numeral, Quantity]], lower: str) -> list[Quantity]:
    """In "5 to 10 million km" both ends share the scale and the unit; "2019–20" ends in 2020."""
    result = [quantity for _, quantity in read]
    for n, ((low_numeral, low), (high_numeral, high)) in enumerate(pairwise(read)):
        if not (joint := _RANGE.fullmatch(lower, low.end, high.start)) or high.kind == "ordinal":
            continue
        if low.kind == "year":
            year = int(low.value // 100 * 100 + high.value)
            if joint[0] in "-–" and high.kind == "number" and len(high.written) == 2 and year > low.value:
                result[n + 1] = Quantity(high.start, high.end, high.written, year, "year", date=(year, None, None))
        elif not high.is_date and low.kind != "ordinal":
            if low_numeral.scale == 1 and low.value < 1000 and low.end == low_numeral.end:
                low = replace(low, value=float(low_numeral.value * high_numeral.scale) * (-1 if low.value < 0 else 1))
            if high.unit and not low.unit:
                low = replace(low, kind=high.kind, unit=high.unit, dimension=high.dimension, factor=high.factor)
            elif low.kind == "money" and not high.unit and joint[0].strip() != "and":
                result[n + 1] = replace(high, kind="money", unit=low.unit, dimension=low.dimension)
            result[n] = replace(low, noun=high.noun, per=low.per or high.per)
            if low.role != "from":
                result[n + 1] = replace(result[n + 1], role=low.role)
    return result

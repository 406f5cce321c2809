"""Numbers as people write them: in digits, in words, or in both. All text here is in lower case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

HAN = "\u3400-\u9fff"
LETTER = rf"[^\W\d_{HAN}]"
"""Chinese sets no spaces, so its characters neither begin nor continue a word."""

_DECIMAL_COMMA = frozenset("de es fr ru it pt nl pl tr sv da no fi cs uk id ro hu el vi".split())


def _counting(words: str, first: int = 0, step: int = 1) -> dict[str, int]:
    return {word: first + n * step for n, forms in enumerate(words.split()) for word in forms.split("/")}


_WORDS = {
    "en": _counting(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen"
    )
    | _counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    "de": _counting(
        "null eins/ein/eine/einer zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
        "fünfzehn sechzehn siebzehn achtzehn neunzehn"
    )
    | _counting("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10),
    "es": _counting(
        "cero uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis "
        "diecisiete dieciocho diecinueve veinte veintiuno/veintiún veintidós veintitrés veinticuatro veinticinco "
        "veintiséis veintisiete veintiocho veintinueve"
    )
    | _counting("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
    | {
        stem + ending: value
        for stem, value in _counting(
            "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100
        ).items()
        for ending in ("os", "as")
    },
    "fr": _counting("zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize")
    | _counting("vingt trente quarante cinquante soixante septante quatre-vingt/quatre-vingts nonante", 20, 10),
    "ru": _counting(
        "ноль один/одна/одного два/две/двух три/трёх/трех четыре/четырёх/четырех пять/пяти шесть/шести семь/семи "
        "восемь/восьми девять/девяти десять/десяти одиннадцать/одиннадцати двенадцать/двенадцати тринадцать "
        "четырнадцать пятнадцать/пятнадцати шестнадцать семнадцать восемнадцать девятнадцать"
    )
    | _counting(
        "двадцать/двадцати тридцать/тридцати сорок/сорока пятьдесят/пятидесяти шестьдесят семьдесят восемьдесят "
        "девяносто",
        20,
        10,
    )
    | _counting("сто/ста двести триста четыреста пятьсот шестьсот семьсот восемьсот девятьсот", 100, 100),
}
_SCALES = {
    word: scale
    for scale, words in {
        12: "dozen dutzend",
        100: "hundred hundert",
        10**3: "thousand tausend tsd mille тысяча тысячи тысяч тысячу тыс",
        10**5: "lakh lakhs",
        10**6: "million millions millionen mio mln mn millón millones миллион миллиона миллионов млн",
        10**7: "crore crores",
        10**9: "billion billions bn bln milliarde milliarden mrd milliard milliards миллиард миллиарда миллиардов млрд",
        10**12: "trillion trillions tn trn billionen billón billones триллион триллиона триллионов трлн",
        10**15: "quadrillion",
    }.items()
    for word in words.split()
}
_OWN_SCALES = {
    "de": {"billion": 10**12},
    "fr": {"billion": 10**12, "billions": 10**12, "cent": 100, "cents": 100},
    "es": {"mil": 1000, "cien": 100, "ciento": 100},
}
_SCALES_ALONE = frozenset(
    "dozen dutzend hundred hundert thousand tausend million billion trillion mille cent mil cien ciento "
    "тысяча тысячу миллион миллиард".split()
)
_AND = {"en": "and", "de": "und", "es": "y", "fr": "et"}
_HAN_DIGITS = _counting("零/〇 一 二/两 三 四 五 六 七 八 九")
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN_NUMERALS = "".join([*_HAN_DIGITS, *_HAN_SCALES])
_COUNTERS = "个名人位次种家年月日天岁倍元件条项座台所国场届只张本辆米吨公千万美欧小分周"

_DIGITS = (
    r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)(?:\.\d+)?"
    r"|\d{1,3}(?:\.\d{3})+(?!\d)(?:,\d+|(?!\.\d))|\d+(?:[.·]\d+|,\d+(?!,?\d))?|(?<![\w.)\]])\.\d+"
)
_POWER = re.compile(r"e([-+]?\d{1,2})\b| ?[x×*] ?10(?:\^\(?([-+]?\d{1,2})\)?|(⁻?[⁰¹²³⁴-⁹]{1,2}))")
_EXPONENT = re.compile(r"\^\(?([-+]?\d{1,2}(?:\.\d+)?)(?!\d)\)?|(⁻[⁰¹²³⁴-⁹]{1,2})")
"""A raised number with no sign may be a note's mark, so it and its base stand for no value."""
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_HAN_PART = re.compile(rf"\d[\d,]*(?:\.\d+)?|[{_HAN_NUMERALS}]")
_HAN_TAIL = re.compile(
    rf" ?[多余]?(?!千[米克瓦卡]|百分)[百千万萬亿億](?:(?!千[米克瓦卡])[{_HAN_NUMERALS}]|\d+(?![\d年月]))*"
)


@dataclass(frozen=True, slots=True)
class Numeral:
    start: int
    end: int
    value: Decimal
    scale: int = 1
    """What a word such as "million" multiplied it by."""
    in_words: bool = False


def numerals(text: str, language: str) -> Iterator[Numeral]:
    """Digits that are part of a name, as in B12 or COVID-19, are not among them."""
    first, position = _patterns(language)[0], 0
    while found := first.search(text, position):
        if found["digits"]:
            numeral: Numeral | None = _from_digits(text, found, language)
        elif found["han"]:
            numeral = _from_han(text, found)
        else:
            numeral = None if found["name"] else _from_words(text, found.start(), language)
        position = numeral.end if numeral else found.end()
        if numeral:
            yield numeral


@cache
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str], dict[str, int], dict[str, int]]:
    words = _WORDS.get(language, _WORDS["en"] if language == "zh" else {})
    scales = _SCALES | _OWN_SCALES.get(language, {})
    part = "|".join(sorted([*words, *scales], key=len, reverse=True))
    # German writes a number as one word.
    whole = rf"(?:{part})(?:(?:und)?(?:{part}))*" if language == "de" else part
    first = re.compile(
        rf"(?P<digits>{_DIGITS})|(?P<han>[{_HAN_NUMERALS}]+(?:点[零一二三四五六七八九]+[万亿]*)?)"
        rf"|(?<!{LETTER})(?:(?:{whole})(?!{LETTER})"
        rf"|(?P<name>(?!(?:usd|eur|gbp|chf|rmb|rs|mid|pre|post|top|under|over|to)-?\d){LETTER}+-?\d+(?:[./]\d+)*\w*))"
    )
    following = re.compile(rf"[ -]?(?:(?P<and>{_AND.get(language, 'and')})[ -]?)?(?P<word>{part})")
    return first, following, words, scales


def _from_digits(text: str, found: re.Match[str], language: str) -> Numeral:
    value, end = _decimal(found[0], language), found.end()
    if power := _POWER.match(text, end):
        value = value.scaleb(int((power[1] or power[2] or power[3]).translate(_SUPERSCRIPTS)))
        end = power.end()
    elif 0.01 < value < 1000 and (raised := _EXPONENT.match(text, end)):
        value, end = value ** Decimal((raised[1] or raised[2]).translate(_SUPERSCRIPTS)), raised.end()
    if tail := _HAN_TAIL.match(text, end):
        total = _han_value([str(value), *_HAN_PART.findall(tail[0])])
        return Numeral(found.start(), tail.end(), total, _HAN_SCALES.get(tail[0][-1], 1))
    _, following, _, scales = _patterns(language)
    scale = 1
    while (word := following.match(text, end)) and not word["and"] and scales.get(word["word"], 0) > scale:
        if text[word.end() : word.end() + 1].isalpha():
            break
        scale, end = scale * scales[word["word"]], word.end()
    return Numeral(found.start(), end, value * scale, scale)


def _decimal(digits: str, language: str) -> Decimal:
    digits = re.sub("[ '’]", "", digits).replace("·", ".")
    marks = re.findall("[.,]", digits)
    if not marks:
        return Decimal(digits)
    whole, _, fraction = digits.rpartition(marks[-1])
    grouping = "." if language in _DECIMAL_COMMA else ","
    groups = len(set(marks)) == 1 and (
        len(marks) > 1 or (marks[0] == grouping and len(fraction) == 3 and 0 < len(whole) < 4 and whole[0] != "0")
    )
    return Decimal(re.sub("[.,]", "", whole) + ("" if groups else ".") + fraction)


def _from_words(text: str, start: int, language: str) -> Numeral | None:
    _, following, words, scales = _patterns(language)
    total = group = largest = 0
    end, numeral, before_and = start, None, None
    while found := following.match(text, end):
        word, ends_word = found["word"], not text[found.end() : found.end() + 1].isalpha()
        if not ends_word and language != "de":
            break
        if found["and"]:
            before_and = numeral
        if word in scales:
            scale = scales[word]
            if (end == start and word not in _SCALES_ALONE) or found["and"]:
                break
            if scale == largest or (scale <= 100 and group >= 100):
                return before_and or numeral  # "between two hundred and three hundred"
            if scale <= 100:
                group = (group or 1) * scale
            elif scale > largest:
                total, group, largest = (total + group or 1) * scale, 0, scale
            else:
                total, group = total + (group or 1) * scale, 0
        elif end == start or _may_follow(total, group, words[word], language, bool(found["and"])):
            group += words[word]
        else:
            break
        end = found.end()
        if ends_word:
            numeral = Numeral(start, end, Decimal(total + group), largest if not group and largest else 1, True)
    return numeral


def _may_follow(total: int, group: int, value: int, language: str, after_and: bool) -> bool:
    rest = group % 100
    if not rest:
        return bool(total or group) and (value < 100 or not group)
    if language == "de":
        return after_and and rest < 10 and value >= 20
    if language == "fr" and ((rest in (60, 80) and value < 20) or (rest in (10, 70, 90) and 7 <= value <= 9)):
        return True
    return rest >= 20 and rest % 10 == 0 and 0 < value < 10 and not (after_and and language == "en")


def _from_han(text: str, found: re.Match[str]) -> Numeral | None:
    written = found[0]
    if written[-1] == "千" and text.startswith(("米", "克", "瓦", "卡"), found.end()):
        written = written[:-1]
    end = found.start() + len(written)
    counted = text[end : end + 1] in set(_COUNTERS) or text.endswith(("分之", "第"), 0, found.start())
    # Numerals also make ordinary words: 一些, 十分, 万一, 百分.
    if not written or written[0] in "百千万萬亿億" or text.startswith("十分", found.start()):
        return None
    if len(written) == 1 and not counted:
        return None
    whole, _, fraction = written.partition("点")
    if len(whole) > 2 and all(char in _HAN_DIGITS for char in whole):
        return Numeral(found.start(), end, Decimal("".join(str(_HAN_DIGITS[char]) for char in whole)), 1, True)
    value = _han_value(list(whole))
    if decimals := "".join(str(_HAN_DIGITS[char]) for char in fraction if char in _HAN_DIGITS):
        value = _han_value([f"{value}.{decimals}", *fraction[len(decimals) :]])
    return Numeral(found.start(), end, value, 1, True)


def _han_value(parts: list[str]) -> Decimal:
    total = group = digit = Decimal(0)
    for part in parts:
        scale = _HAN_SCALES.get(part)
        if scale is None:
            digit = Decimal(_HAN_DIGITS.get(part, part.replace(",", "")))
        elif scale < 10**4:
            group, digit = group + (digit or 1) * scale, Decimal(0)
        else:
            lower = total % scale if total >= scale * 10**4 else total
            total, group, digit = total - lower + (lower + group + digit) * scale, Decimal(0), Decimal(0)
    return total + group + digit

"""From runs of formatted text to plain characters: fonts that draw other signs than they store, and raised text."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from worker.pipeline.read.characters import lowered, raised
from worker.pipeline.read.office.asides import SYMBOLS, Asides

Shift = Literal["raised", "lowered", ""]
UNKNOWN = "\ufffd"
TICKED, UNTICKED = "☒", "☐"
PAGE_NUMBER = "\0"
"""Stands for one in a page header. It is left out with the words around it, as in "Page 2 of 9"."""
_PAGE_COUNT = re.compile(r"(?:(?<!\w)(?i:page|seite|página|pagina|sida|side|p\.) )?\0+(?: ?(?:\w{1,4}|/) ?\0+)?")
_PRIVATE_START = 0xF000
"""Office stores a sign of a symbol font as this plus its code."""
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
    0xF1: "⟩",
    0xF2: "∫",
}
_PICTURE_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {
        **dict.fromkeys(b"\x6f\x70\x71\x72\xa8", UNTICKED),
        **dict.fromkeys(b"\x6c\x6e\x75\x76\x77\x9f\xa7\xd8", "•"),
        **dict(zip(b" \x28\x2a\x4a\x4b\x4c\x78\xa1\xa4\xab", " ☎✉☺😐☹☒○◉★", strict=True)),
        **dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf3\xfb\xfc\xfd\xfe", "←→↑↓←→↑↓⇦⇨⇔✗✓☒☑", strict=True)),
    },
    "wingdings 2": dict(zip(b" \x4f\x50\x51\x52\x53\x54\xa3", " ✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": {0x20: " "},
    "webdings": dict(zip(b" \x61\x63\x72", " ✓☐✗", strict=True)),
}


class Run(NamedTuple):
    text: str
    shift: Shift = ""
    equation: bool = False


def joined(runs: Iterable[Run]) -> str:
    """An exponent may be stored in several runs, and is written as one."""
    parts = [""]
    after_fraction = False
    for (shift, equation), group in groupby((run for run in runs if run.text), key=lambda run: run[1:]):
        text = "".join(run.text for run in group)
        fraction = bool(equation) and "/" in text
        if (fraction or after_fraction) and parts[-1][-1:].isalnum() and text[0].isalnum():  # 5½ is not 51/2
            parts.append(" ")
        parts.append(raised(text) if shift == "raised" else lowered(text) if shift else text)
        after_fraction = fraction
    text = "".join(parts)
    return _PAGE_COUNT.sub("", text) if PAGE_NUMBER in text else text


def as_drawn(text: str, font: str, asides: Asides) -> str:
    """In the font Symbol, m is drawn as µ. A sign that is not known leaves a mark, so that 50 µg cannot become 50 g."""
    signs = _PICTURE_FONTS.get(font.strip("'\"").lower().removesuffix(" mt")) if font else None
    if signs is None and (text.isascii() or not _PRIVATE.search(text)):
        return text

    def drawn(character: str) -> str:
        code = ord(character)
        if _PRIVATE.match(character):
            # Pasted text keeps the code and loses the font, which nearly always was Symbol.
            return (signs or _SYMBOL).get(code - _PRIVATE_START, UNKNOWN)
        # µ and ° typed as themselves are drawn from another font.
        stored_as_code = signs is not None and code < (0x7F if signs is _SYMBOL else 0x100) and not character.isspace()
        return signs.get(code, UNKNOWN) if signs and stored_as_code else character

    shown = "".join(map(drawn, text))
    asides.unread[SYMBOLS] += shown.count(UNKNOWN)
    return shown


def symbol(code: int, font: str, asides: Asides) -> str:
    """A sign that is given by its font and its number there."""
    known = font.lower() in _PICTURE_FONTS
    if not 0x20 <= code < 0x110000 or (font and not known and _PRIVATE.match(chr(code))):
        asides.unread[SYMBOLS] += 1
        return UNKNOWN
    return as_drawn(chr(code + _PRIVATE_START if known and code < 0x100 else code), font, asides)

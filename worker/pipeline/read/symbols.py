"""Fonts that draw other signs than they store."""

import re

UNKNOWN = "\ufffd"
TICKED, UNTICKED = "☒", "☐"
_PRIVATE_START = 0xF000
"""Office stores a sign of a symbol font as this plus its code."""
PRIVATE = re.compile("([\uf020-\uf0ff])")
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
    0xF1: "⟩",
    0xF2: "∫",
}
PICTURE_FONTS = {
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


def drawn_in(font: str, text: str) -> str:
    """In the font Symbol, m is drawn as µ. A sign that is not known leaves a mark, so that 50 µg cannot become 50 g."""
    signs = PICTURE_FONTS.get(font.strip("'\"").lower().removesuffix(" mt")) if font else None
    if signs is None and (text.isascii() or not PRIVATE.search(text)):
        return text

    def drawn(character: str) -> str:
        code = ord(character)
        if PRIVATE.match(character):
            # Pasted text keeps the code and loses the font, which nearly always was Symbol.
            return (signs or _SYMBOL).get(code - _PRIVATE_START, UNKNOWN)
        # µ and ° typed as themselves are drawn from another font.
        stored_as_code = signs is not None and code < (0x7F if signs is _SYMBOL else 0x100) and not character.isspace()
        return signs.get(code, UNKNOWN) if signs and stored_as_code else character

    return "".join(map(drawn, text))


def numbered_symbol(code: str, font: str) -> str:
    """A sign that is given by its font and its hexadecimal number there."""
    number, known = int(code, 16) if re.fullmatch("[0-9A-Fa-f]{1,8}", code) else 0, font.lower() in PICTURE_FONTS
    if not 0x20 <= number < 0x110000 or (font and not known and PRIVATE.match(chr(number))):
        return UNKNOWN
    return drawn_in(font, chr(number + _PRIVATE_START if known and number < 0x100 else number))

"""Hebrew and Arabic are drawn in the order in which they stand. This gives the order in which they are read."""

import re
import unicodedata
from bisect import bisect_left
from itertools import groupby
from typing import NamedTuple

_LETTERS = "\u0590-\u05ff\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = re.compile(rf"[^\W\d_{_LETTERS}]")
_FORWARDS = re.compile(rf"[$€£₪]?[^\W{_LETTERS}]+(?:[-.,:/@'٫٬]+[^\W{_LETTERS}]+)*[%⁰¹²³⁴-⁹]*")
_OPENING = re.compile(r"^[)\]](?=\w)")
_CLOSING = re.compile(r"(?<=[\w%.])[(\[](?=\W*$)")
_MIRRORED = dict(zip("()[]", ")(][", strict=True))


class Glyph(NamedTuple):
    left: float
    right: float
    text: str
    """With its marks. A ligature has several letters."""


def runs_leftward(texts: list[str]) -> bool:
    """Whether most of these words are read from right to left."""
    leftward = sum(bool(RIGHT_TO_LEFT.search(text)) for text in texts)
    return leftward > 0 and 2 * leftward >= sum(bool(_OTHER_LETTER.search(text)) for text in texts)


def word_as_read(glyphs: list[str]) -> str:
    """`glyphs` stand from left to right. Numbers keep their order."""
    drawn = "".join(glyph[0] for glyph in glyphs)
    forwards = {found.end(): found.start() for found in _FORWARDS.finditer(drawn)}
    parts, end = [], len(glyphs)
    while end:
        start = forwards.get(end, end - 1)
        parts += glyphs[start:end]
        end = start
    text = "".join(parts)
    # Some files name a bracket by its shape and some by its meaning; which side the word is on settles it.
    for bracket in (_OPENING, _CLOSING):
        text = bracket.sub(lambda found: _MIRRORED[found[0]], text)
    return text


def glyphs_in_place(characters: list[tuple[str, float, float]]) -> list[Glyph]:
    """From each character with its left and right edge, in PDFium's order, which has a ligature's letters reversed."""
    letters, marks = list[Glyph](), list[Glyph]()
    for (left, right), group in groupby(characters, key=lambda each: each[1:]):
        text = "".join(each[0] for each in group)
        glyph = Glyph(left, right, text[::-1] if RIGHT_TO_LEFT.search(text) else text)
        (marks if all(map(unicodedata.combining, text)) else letters).append(glyph)
    letters.sort()
    middles = [(letter.left + letter.right) / 2 for letter in letters]
    for mark in marks if letters else ():
        middle = (mark.left + mark.right) / 2
        after = min(bisect_left(middles, middle), len(letters) - 1)
        at = after - (after > 0 and middle - middles[after - 1] < middles[after] - middle)
        letters[at] = letters[at]._replace(text=letters[at].text + mark.text)
    return letters


def in_logical_order(words: list[str]) -> list[str]:
    """From words that stand from left to right. A phrase in the other direction keeps its own order."""
    if not RIGHT_TO_LEFT.search("".join(words)):
        return words
    leftward = runs_leftward(words)
    own, other = (RIGHT_TO_LEFT, _OTHER_LETTER) if leftward else (_OTHER_LETTER, RIGHT_TO_LEFT)
    ordered = words[::-1] if leftward else list(words)
    for foreign, group in groupby(range(len(words)), key=lambda at: not own.search(ordered[at])):
        if foreign and (phrase := [at for at in group if other.search(ordered[at])]):
            ordered[phrase[0] : phrase[-1] + 1] = ordered[phrase[0] : phrase[-1] + 1][::-1]
    return ordered

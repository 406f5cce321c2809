"""From runs of formatted text to plain characters: fonts that draw other signs than they store, and raised text."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from worker.pipeline.read.characters import lowered, raised
from worker.pipeline.read.office.asides import SYMBOLS, Asides
from worker.pipeline.read.symbols import UNKNOWN, drawn_in, numbered_symbol

Shift = Literal["raised", "lowered", ""]
PAGE_NUMBER = "\0"
"""Stands for one in a page header. It is left out with the words around it, as in "Page 2 of 9"."""
_TAB_IN_DIGITS = re.compile(r"(?<=\d) *+\t[ \t]*+(?=\d{3}(?!\d))")
"""Two columns, which a space would make into one number."""
_PAGE_COUNT = re.compile(r"(?:(?<!\w)(?i:page|seite|página|pagina|sida|side|p\.) )?\0+(?: ?(?:\w{1,4}|/) ?\0+)?")


class TextRun(NamedTuple):
    text: str
    shift: Shift = ""
    equation: bool = False


def joined(runs: Iterable[TextRun]) -> str:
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
    text = _TAB_IN_DIGITS.sub(" | ", text) if "\t" in text else text
    return _PAGE_COUNT.sub("", text) if PAGE_NUMBER in text else text


def as_drawn(text: str, font: str, asides: Asides) -> str:
    """Counts the signs that are not known."""
    if (shown := drawn_in(font, text)) is not text:
        asides.unread[SYMBOLS] += shown.count(UNKNOWN)
    return shown


def symbol(code: str, font: str, asides: Asides) -> str:
    """Counts a sign that is not known."""
    shown = numbered_symbol(code, font)
    asides.unread[SYMBOLS] += shown == UNKNOWN
    return shown

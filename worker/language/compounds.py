"""One quantity that is written in several units, as "12 hours and 25 minutes" is."""

import re
from dataclasses import replace

from worker.language.quantities import Quantity, quantities

_JOINT = re.compile(r",?\s?(?:(?:and|und|y|et|и)\s)?")
_SMALLER = {
    ("calendar", "time"): 2_629_800,
    ("pounds", "mass"): 453.59237,
    ("USD", "cents"): 100,
    ("EUR", "cents"): 100,
}
"""Dimensions that go on in another, and how many of that one's base units make one of their own."""


def whole_quantities(text: str, language: str = "en") -> list[Quantity]:
    """As `quantities`, with the parts of each compound added up in its first unit."""
    whole: list[Quantity] = []
    room = 0.0
    for part in quantities(text, language):
        last = whole[-1] if whole else None
        size = _size_in(last, part) if last and _JOINT.fullmatch(text, last.end, part.start) else 0
        if last and 0 < size < room and 0 < part.value * size < room:
            value = last.value + part.value * size * (-1 if last.value < 0 else 1)
            whole[-1] = replace(last, end=part.end, written=text[last.start : part.end], value=value, per=part.per)
            room = size
        else:
            whole.append(part)
            room = 1
    return whole


def _size_in(first: Quantity, part: Quantity) -> float:
    """Of the part's unit, in the first's. 0 if it cannot go on from that."""
    if not first.dimension:
        return 0
    scale = 1 if first.dimension == part.dimension else _SMALLER.get((first.dimension, part.dimension))
    return part.factor / scale / first.factor if scale else 0

"""Check a statistic that someone else has drawn from a page."""

import math
import re
import unicodedata
from decimal import Decimal

from worker.language.detection import detect
from worker.language.quantities import Quantity, quantities
from worker.language.terms import index_terms

SURROUNDINGS = 60
"""Characters that are read on each side of an excerpt, which may have been cut out of "45%" or "1.2 million"."""
MOST_PLACES = 20


def fault_of_figure(value: float, unit: str, excerpt: str, page: str) -> str:
    """Empty if the page has the excerpt, and states that value in that unit there."""
    excerpt, page = _plain(excerpt), _plain(page)
    places = [found.span() for found in re.finditer(re.escape(excerpt), page)][:MOST_PLACES] if excerpt else []
    if not places:
        return "excerpt not found: the page does not have these words"
    stated = []
    for start, end in places:
        offset = max(0, start - SURROUNDINGS)
        around = page[offset : end + SURROUNDINGS]
        found = quantities(around, detect(around, detect(page[:2000])))
        stated += [(each, around) for each in found if start < offset + each.end and offset + each.start < end]
    if any(_agrees(value, _plain(unit), each, around) for each, around in stated):
        return ""
    shown = ", ".join(dict.fromkeys(each.shown for each, _ in stated)) or "no figure"
    return f"value mismatch: the page has {shown} there, not {f'{value:.12g} {unit}'.strip()}"


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\"")).split())


def _agrees(value: float, unit: str, stated: Quantity, around: str) -> bool:
    """The unit may hold the scale, as in 1.2 "million cars", and may be spelled otherwise than the page has it."""
    claimed = next(iter(quantities(f"{Decimal(repr(value)).normalize():f} {unit}")), None)
    if not claimed or not math.isclose(claimed.value, stated.value):
        return False
    if claimed.unit:
        return claimed.unit == stated.unit and claimed.per in ("", stated.per)
    counted = set(index_terms(unit)) - set(index_terms(claimed.written))
    return counted <= set(index_terms(f"{around} {stated.unit} {stated.per}"))

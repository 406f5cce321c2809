"""Whether a sentence gives a figure, and whether some words of it will do as a short answer."""

import re

from worker.language.compounds import whole_quantities
from worker.language.quantities import Quantity, quantities

SURE_MARGIN = 3.0
"""From this margin on, the span reader's words are given as a short answer."""
LEAST_VALUE_MARGIN = -3.0
"""From this one on, they may be a later document's value."""

_FIGURE = re.compile(
    r"""[$€£¥]\ ?\d | \d\ ?[%％‰万亿億] | \d,\d{3}\b
    | (?<![\w.-])(?!(?:1[5-9]|20)\d\d\b)\d+(?:[.,]\d+)?[\ \xa0-]?
      (?!(?:and|or|to|of|in|is|was|the|for|st|nd|rd|th)\b)(?:[a-zа-яµ°]{2,}|[kMGT][BW]|[人个名元倍吨家米])""",
    re.VERBOSE,
)
_WANTED = {
    r"(?:how much|what (?:did|does|do|will|would))\b.*\b(?:cost|pay|paid|spen[dt]|charged?|worth)"
    r"|what (?:is|was|are|were) the (?:\w+ )?(?:cost|price|fee|budget)s?": ("money",),
    r"how (?:far|tall|deep|wide)": ("length",),
    r"how long": ("length", "time", "calendar"),
    r"what (?:share|percentage|proportion|fraction)": ("percent",),
}


def wanted_figures(question: str) -> tuple[str, ...]:
    """The kinds or dimensions of figure that an English question asks for outright."""
    return next((kinds for asks, kinds in _WANTED.items() if re.match(rf"(?:{asks})\b", question, re.IGNORECASE)), ())


def gives(text: str, wanted: tuple[str, ...]) -> bool:
    return bool(wanted) and any(each.kind in wanted or each.dimension in wanted for each in quantities(text))


def sole_figure(text: str, question: str) -> Quantity | None:
    """The text's only figure of a kind that the question asks for outright."""
    wanted = wanted_figures(question)
    found = [each for each in whole_quantities(text) if each.kind in wanted or each.dimension in wanted]
    return found[0] if len(found) == 1 else None


def is_kind_asked(answer: str, question: str) -> bool:
    """A question that asks how much is answered by a figure, and one that asks who is not."""
    figures = quantities(answer)
    if wanted := wanted_figures(question):
        return gives(answer, wanted) or (wanted != ("money",) and bool(figures)) or not any(map(str.isdigit, answer))
    if re.match(r"(?i)how many\b", question):
        return bool(figures)
    return not (re.match(r"(?i)who\b", question) and figures and figures[0].written == answer.strip())


def whole_value(text: str, start: int, end: int) -> str:
    """A figure keeps its sign, its unit, its bound and all its parts, wherever a reader cut it."""
    offset = max(0, start - 60)
    for each in whole_quantities(text[offset : end + 60]):
        if offset + each.start < end and start < offset + each.end and not each.is_label:
            start, end = min(start, offset + each.start - len(each.qualifier)), max(end, offset + each.end)
    return text[start:end].strip(" ,;:").removesuffix(".")


def has_figure(text: str) -> bool:
    return bool(_FIGURE.search(text))

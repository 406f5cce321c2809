"""Tell sentences that give a figure from those that only hold a year or a label."""

import re

from worker.language.quantities import quantities

_FIGURE = re.compile(
    r"""[$€£¥]\ ?\d | \d\ ?[%％‰万亿億] | \d,\d{3}\b
    | (?<![\w.-])(?!(?:1[5-9]|20)\d\d\b)\d+(?:[.,]\d+)?[\ \xa0-]?
      (?!(?:and|or|to|of|in|is|was|the|for|st|nd|rd|th)\b)(?:[a-zа-яµ°]{2,}|[kMGT][BW]|[人个名元倍吨家米])""",
    re.VERBOSE,
)
_WANTED = {
    r"how much\b.*\b(?:cost|pay|paid|spen[dt]|charged?|worth)|what (?:did|does|do|will|would)\b.*\bcost"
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


def has_figure(text: str) -> bool:
    return bool(_FIGURE.search(text))

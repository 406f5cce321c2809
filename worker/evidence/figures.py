"""Tell sentences that give a figure from those that only hold a year or a label."""

import re

_FIGURE = re.compile(
    r"""[$€£¥]\ ?\d | \d\ ?[%％‰万亿億] | \d,\d{3}\b
    | (?<![\w.-])(?!(?:1[5-9]|20)\d\d\b)\d+(?:[.,]\d+)?[\ \xa0-]?
      (?!(?:and|or|to|of|in|is|was|the|for|st|nd|rd|th)\b)(?:[a-zа-яµ°]{2,}|[kMGT][BW]|[人个名元倍吨家米])""",
    re.VERBOSE,
)


def has_figure(text: str) -> bool:
    return bool(_FIGURE.search(text))

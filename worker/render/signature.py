"""The last line of every report, by which Nightdesk knows its own words wherever they are copied."""

import re

_LINE = "<!-- Written by Nightdesk, which does not take its own reports for sources. -->"
_SIGNED = re.compile(rb"^" + re.escape(_LINE.encode()) + rb"\s*$", re.MULTILINE)


def signed(text: str) -> str:
    """Neither Markdown nor HTML shows it."""
    return f"{text.rstrip()}\n\n{_LINE}\n"


def is_signed(content: bytes) -> bool:
    return _LINE.encode() in content and _SIGNED.search(content) is not None

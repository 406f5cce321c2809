"""Which lines of the interface the manual shows, and a release therefore promises."""

import re
from pathlib import Path

from nightdesk.web.api import PREFIX

CHECKOUT = Path(__file__).parents[2]
_CODE = re.compile(r"^```.*?^```|`[^`\n]+`|^#+ [^\n]*", re.MULTILINE | re.DOTALL)
_NAME = re.compile(r"[\w-]+")
_NO_NAME = re.compile(rf"^\w+|\bnightdesk\b| needs only | at \d+$| [A-Z]+ {PREFIX}| (?:body|reply|query|header)\.")
"""The words with which `interface.py` says what kind of thing a name is."""


def documented(lines, pages):
    """Those whose names all stand on one page, in its code or its headings. `final.json` has its own schema."""
    shown = [_names(page) for page in pages]
    return {
        line
        for line in lines
        if line.startswith("final.json") or any(_names(_NO_NAME.sub(" ", line)) <= names for names in shown)
    }


def manual(checkout=CHECKOUT):
    """For each page, what it sets as code."""
    pages = [path.read_text(encoding="utf-8") for path in (checkout / "README.md", *checkout.glob("docs/**/*.md"))]
    return [" ".join(_CODE.findall(page)) for page in pages]


def _names(text):
    return set(_NAME.findall(text))

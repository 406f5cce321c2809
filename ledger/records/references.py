"""What a bibliography says of a work, as the work or an index of papers states it."""

import re
from urllib.parse import unquote

from ledger.records.base import Record

DOI = r"10\.\d{4,9}/[^\s\"]{1,200}"
_DOI_ALONE = re.compile(rf"(?:(?:info:)?doi[:/]?\s*)?(?P<address>(?:https?://)?(?:dx\.|www\.)?doi\.org/)?({DOI})", re.I)


class Author(Record):
    name: str
    is_person: bool = False
    """False unless the source says so: the name of an organisation must not be split."""


class Reference(Record):
    title: str = ""
    authors: list[Author] = []
    year: int | None = None
    doi: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""

    def completed_by(self, other: "Reference | None") -> "Reference":
        return Reference(**{name: value or getattr(other or self, name) for name, value in self})


def doi_of(text: str) -> str:
    """Empty unless the text is a DOI and nothing else, with or without its label or address."""
    found = _DOI_ALONE.fullmatch(text.strip().rstrip(".,;"))
    if not found:
        return ""
    return unquote(re.split("[?#]", found[2])[0]) if found["address"] else found[2]

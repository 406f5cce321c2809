"""A DOI in the one form in which it is stored."""

import re
from urllib.parse import unquote

DOI = r"10\.\d{4,9}/[^\s\"]{1,200}"
_DOI_ALONE = re.compile(rf"(?:(?:info:)?doi[:/]?\s*)?(?P<address>(?:https?://)?(?:dx\.|www\.)?doi\.org/)?({DOI})", re.I)


def doi_of(text: str) -> str:
    """Empty unless the text is a DOI and nothing else, with or without its label or address."""
    found = _DOI_ALONE.fullmatch(text.strip().rstrip(".,;"))
    if not found:
        return ""
    return unquote(re.split("[?#]", found[2])[0]) if found["address"] else found[2]

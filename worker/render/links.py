"""Links that lead to a source, and to the very words cited."""

import re
from urllib.parse import quote

from ledger.records.findings import Evidence
from ledger.records.sources import Source

_EDGE_WORDS = 5
_EDGE_CHARACTERS = 12
_LONGEST_IN_OFFICE = 2000


def source_url(source: Source) -> str:
    """A `#` in a file's name is no fragment."""
    return source.url if source.local else source.url.partition("#")[0]


def address_link(url: str) -> str | None:
    """Only for http and https, and with no character that could end a link in Markdown or HTML."""
    if not re.match(r"https?://", url, re.IGNORECASE):
        return None
    return quote(url, safe="%/:?=&;@+,!$*~[]", errors="replace")


def office_link(link: str | None) -> str:
    """Word and Excel refuse a file with a very long link, so it loses its fragment, or else is none."""
    shorter = (link, link.partition("#")[0]) if link else ()
    return next((each for each in shorter if len(each) <= _LONGEST_IN_OFFICE), "")


def quote_link(source: Source, evidence: Evidence) -> str | None:
    if source.local or not (link := address_link(source_url(source))):
        return None
    if evidence.page:
        return f"{link}#page={evidence.page}"
    return f"{link}#:~:text={fragment}" if (fragment := text_fragment(evidence.quote)) else link


def text_fragment(text: str) -> str:
    """A long quote is named by its two ends, which also spares the footnote marks that a page has between them.

    A browser matches each term within one block, so a quote of several lines or table cells always takes that form.
    """
    blocks = [words for block in re.split(r"\n| \| ", text) if (words := block.split())]
    if not blocks:
        return ""
    first, last = blocks[0], blocks[-1]
    if len(blocks) > 1 or len(first) > 2 * _EDGE_WORDS:
        terms = [" ".join(first[:_EDGE_WORDS]), " ".join(last[-_EDGE_WORDS:])]
    else:
        terms = _clause_ends(" ".join(first))
    return ",".join(quote(term, safe="", errors="replace").replace("-", "%2D") for term in terms)


def _clause_ends(text: str) -> list[str]:
    """Where words have no spaces between them, only punctuation is sure to be a word boundary."""
    clauses = re.findall(r"[^，、；。]+[，、；。]*", text)
    return [clauses[0], clauses[-1]] if len(clauses) > 2 and len(text) > 4 * _EDGE_CHARACTERS else [text]

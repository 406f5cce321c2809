"""The issuer, authors, date, version and DOI that a document states at its top, whatever its format."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from ledger.records.snapshots import Table
from worker.pipeline.read.document import Document
from worker.pipeline.read.references import byline, doi_on_its_own

OPENING_BLOCKS = 8
LONGEST_LINE = 200
"""A longer one is prose, and its dates are those of other things."""
_YEAR_FIRST = re.compile(r"\s*(\d{4})[-/.年]?(\d\d?)[-/.月]?(\d\d?)(?!\d)")
_YEAR_OR_MONTH = re.compile(r"(?:1[89]|20)\d\d(?:-(?:0[1-9]|1[0-2]))?")
_IN_FIGURES = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    rf"(?P<date>\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[./-]\d\d?[./-]\d{{4}}|(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH}"
    r"(?: \d\d?(?:st|nd|rd|th)?)?,? \d{4})(?!\d)"
)
_FIELD_START = r"(?:^|[.,;|·•(–—-] ?|(?<=\d) | (?=\w+:))"
_DATED = re.compile(
    rf"{_FIELD_START}(?:(?:last |date )?(?:updated|revised|reviewed|modified|issued|published|approved|adopted)"
    rf"|(?:issue |revision )?dated?|effective(?: date)?|in force|valid(?= from)|as of)"
    rf"(?: on| from| since)? ?[:|]? (?:[a-z]+day,? )?{_DATE}",
    re.I,
)
_DATE_ALONE = re.compile(rf"(?:[a-z]+day,? )?{_DATE}\.?", re.I)
_NUMBER = r"(?P<version>\d+(?:\.\d+)*[a-z]?|(?-i:[A-Z]))(?![\w-]|\.\d)"
_VERSION = re.compile(rf"{_FIELD_START}(?:version|revision|rev\.?|edition) ?[:|]? v?{_NUMBER}(?! (?-i:[a-z]))", re.I)
_VERSION_IN_TITLE = re.compile(rf"\b(?:(?:version|revision|rev\.?) |v(?=\d)){_NUMBER}", re.I)
_ISSUER = re.compile(
    r"(?:^|[;|·•] )(?:(?:from|authors?|issuer|publisher|organi[sz]ation)(?::| \|)|(?:issued|published|prepared) by:?) "
    r"(?P<issuer>[^\W\d][^;|·•]{1,100}?)(?= ?[;|·•]| \w+: |,? on \d|\.?$)",
    re.I,
)


def identify(document: Document) -> None:
    """Fills in what the reader has not. Only a labelled value counts, or a date on a line of its own."""
    if document.parts and document.parts[0].first is document.blocks[0]:  # its top is another document's
        return
    opening = (
        block.text[:2000] for block in document.blocks[:OPENING_BLOCKS] if _may_identify(block.kind, block.table)
    )
    lines = [line for text in opening for line in text.split("\n")[:OPENING_BLOCKS] if len(line) <= LONGEST_LINE]
    if not document.issuer:
        document.issuer = next((found["issuer"] for found in map(_ISSUER.search, lines) if found), "")
    reference = document.reference
    labelled = [line for line in lines if not line.startswith("http")]  # a bare address is as likely a link
    reference.authors, reference.doi = reference.authors or byline(lines), reference.doi or doi_on_its_own(labelled)
    if not document.version:
        versions = (*map(_version_in, lines), _VERSION_IN_TITLE.search(document.title[:LONGEST_LINE]))
        document.version = next((found["version"] for found in versions if found), "")
    if not document.dated:
        document.dated = labelled_date(lines) or _first_date(map(_DATE_ALONE.fullmatch, lines))


def labelled_date(lines: Iterable[str]) -> str:
    """From a line such as "Last updated 3 March 2024"."""
    return _first_date(map(_DATED.search, lines))


def _first_date(matches: Iterable[re.Match[str] | None]) -> str:
    return next(filter(None, (stated_date(found["date"]) for found in matches if found)), "")


def _version_in(line: str) -> re.Match[str] | None:
    """In the middle of a sentence it is the version of something else."""
    return _VERSION.search(line) if len(line) < 80 or " · " in line or " | " in line else _VERSION.match(line)


def _may_identify(kind: str, table: Table | None) -> bool:
    """A column called Date or Version tells of its rows, not of the document."""
    return kind not in ("code", "quotation") and not (table and table.columns and len(table.rows) > 1)


def stated_day(text: str) -> date | None:
    """None unless the year, month and day are all beyond doubt."""
    stated = stated_date(text)
    return date.fromisoformat(stated) if stated.count("-") == 2 else None


def stated_date(text: str) -> str:
    """In ISO form, with as much as is beyond doubt: of 03/05/2024 that is the year."""
    text = text.strip()
    if _YEAR_OR_MONTH.fullmatch(text):
        return text
    with suppress(ValueError, OverflowError):
        if found := _IN_FIGURES.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if found[2] == "." or first > 12 or first == second:
                return date(year, second, first).isoformat()
            return date(year, first, second).isoformat() if second > 12 else found[4]
        if len(text) >= 8 and (found := _YEAR_FIRST.match(text)):
            day = date(*map(int, found.groups()))
            return day.isoformat() if 1000 < day.year < 2100 else ""
        if re.search(r"[A-Za-z]{3}", text) and len(text) < 60:
            from dateutil.parser import parse

            one, other = (parse(text, ignoretz=True, default=datetime(n, n, n)).date() for n in (1, 2))  # noqa: DTZ001
            if one.year == other.year:
                return one.isoformat()[: 10 if one == other else 7 if one.month == other.month else 4]
    return ""

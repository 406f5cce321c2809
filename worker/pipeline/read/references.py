"""The authors and the DOI that a document gives as its own."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ledger.records.dois import DOI, doi_of
from ledger.records.report import ReferenceAuthor
from worker.pipeline.read.characters import normalised

LONGEST_NAME = 200
_LABELLED_DOI = re.compile(rf"(?:\bdoi:?\s*|doi\.org/)({DOI})", re.I)
_REFERENCES = re.compile(r"\W*(?:\d+\W*)?(?:references|bibliography|works cited|sources|further reading)\W*", re.I)
_BYLINE = re.compile(r"(?:authors?|written by)(?::| \|) (?P<names>[^|·•:]+?)\.?(?= ?[|·•]| \w+: |$)", re.I)


def authors(names: Iterable[str], *, are_persons: bool = False) -> list[ReferenceAuthor]:
    stated = (normalised(name) for name in names)
    kept = (name for name in stated if 0 < len(name) <= LONGEST_NAME and not re.search(r"://|@|^www\.", name))
    return [ReferenceAuthor(name=name, is_person=are_persons) for name in kept]


def listed_authors(text: str) -> list[ReferenceAuthor]:
    """Only at semicolons, or at commas between whole names: "Lind, A." and "Food and Drug Agency" are one each."""
    if ";" in text:
        return authors(text.split(";"))
    names = re.split(r",? (?:and|&) |, ", text)
    are_whole = all(2 <= len(name.split()) <= 4 for name in names)
    return authors(names if are_whole and text.count(",") + (len(names) > 2) > 1 else [text])


def byline(lines: Iterable[str]) -> list[ReferenceAuthor]:
    return next((listed_authors(found["names"]) for found in map(_BYLINE.match, lines) if found), [])


def doi_among(texts: Iterable[str]) -> str:
    """For running heads and a file's properties, which cite no other work. Empty if they give several."""
    return _the_one(doi_of(_closed(found)) for text in texts for found in _LABELLED_DOI.findall(text))


def doi_on_its_own(lines: Iterable[str]) -> str:
    """In running text, after a colon or in a list of references, a DOI is another work's."""
    found = []
    for before, line in pairwise(["", *lines]):
        if _REFERENCES.fullmatch(line):
            break
        found.append("" if before.endswith(":") else doi_of(line))
    return _the_one(found)


def _closed(doi: str) -> str:
    """A DOI may hold brackets, but not the closing one of its sentence."""
    return doi.rstrip(".,;)]") if doi.count(")") + doi.count("]") > doi.count("(") + doi.count("[") else doi


def _the_one(dois: Iterable[str]) -> str:
    distinct = {doi.lower(): doi for doi in dois if doi}
    return next(iter(distinct.values())) if len(distinct) == 1 else ""

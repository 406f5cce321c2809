"""Which of the asker's files is a later edition of another."""

import re
from collections.abc import Mapping
from itertools import permutations

from ledger.records.snapshots import Table
from worker.language.quantities import quantities
from worker.language.terms import index_terms
from worker.pipeline.select.origins import Origin, path_words

_VERSION = re.compile(r"\b(?:v|version )(\d+(?:\.\d+)*)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_PAST = re.compile(r"\b(?:was|were|did|used to|(?<!how )old|earlier|former|previous)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|after)\b[^,]*", re.IGNORECASE)


def is_dated_later(new: str, old: str) -> bool:
    """As far as both ISO dates go, so 2026-03 is not later than 2026."""
    common = min(len(new), len(old))
    return new[:common] > old[:common]


def version_order(version: str) -> list[str]:
    return [part.zfill(9) for part in version.split(".")]


def names_a_date(question: str) -> bool:
    """Then what was in force at that time may be wanted."""
    return any(each.is_date for each in quantities(question))


class Editions:
    """Two files are editions if they share a title, and the later's path adds only a year or a version.

    So `archive/terms.md` is an edition of `terms.md`, but not one supplier's terms of another's, a draft or an
    addendum of its original, or one day's minutes of another's.
    """

    def __init__(self, origins: Mapping[int, Origin], question: str) -> None:
        self._origins = origins
        self._later: dict[int, set[int]] = {}
        self.passed_over: set[int] = set()
        """Those that are not the edition whose version the question names."""
        named, asked = {found[1] for found in _VERSION.finditer(question)}, set(index_terms(question))
        is_of_the_present = not (names_a_date(question) or _PAST.search(_CONDITION.sub("", question)))
        by_title: dict[tuple[str, ...], list[_Edition]] = {}
        for edition in (_Edition(source, origin) for source, origin in origins.items() if origin.path):
            by_title.setdefault(edition.title, []).append(edition)
        for new, old in (pair for alike in by_title.values() for pair in permutations(alike, 2)):
            if not new.follows(old):
                continue
            if named & {new.version, old.version}:
                self.passed_over |= {each.source for each in (new, old) if each.version not in named}
            elif is_of_the_present and asked.isdisjoint(old.place - new.place):
                self._later.setdefault(old.source, set()).add(new.source)

    def replaces(self, later: int, at: int, earlier: int, earlier_at: int) -> bool:
        """Whether these offsets of two sources lie in one section, of the edition in force and of an outdated one."""
        if later not in self._later.get(earlier, ()):
            return False
        new, old = self._origins[later].page.heading_at(at), self._origins[earlier].page.heading_at(earlier_at)
        return new == old or _without_edition(new) == _without_edition(old)

    def later_tables(self, source: int, table: Table) -> list[tuple[Origin, Table]]:
        return [
            (self._origins[later], each)
            for later in self._later.get(source, ())
            for each in self._origins[later].page.tables
            if each.columns == table.columns and self.replaces(later, each.start, source, table.start)
        ]


class _Edition:
    def __init__(self, source: int, origin: Origin) -> None:
        page, file_name = origin.page, " ".join(path_words(origin.path.rpartition("/")[2]))
        self.source, self.version, self._issuer, self._dated = source, page.version, page.issuer, origin.dated(0)
        self.title = _without_edition(page.title or origin.letterhead or file_name)
        self.place = set(_without_edition(re.sub(r"\.[A-Za-z]\w*$|_", " ", origin.path)))

    def follows(self, other: "_Edition") -> bool:
        if not self.place <= other.place or len({self._issuer, other._issuer} - {""}) > 1:
            return False
        if self.version and other.version:
            return version_order(self.version) > version_order(other.version)
        return is_dated_later(self._dated, other._dated)


def _without_edition(name: str) -> tuple[str, ...]:
    return tuple(index_terms(_YEAR.sub(" ", _VERSION.sub(" ", name))))

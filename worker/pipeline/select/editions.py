"""Which of the asker's files is a later edition of another."""

import re
from collections.abc import Iterable

from ledger.records.snapshots import Table
from worker.language.quantities import quantities
from worker.language.terms import index_terms
from worker.pipeline.select.origins import Origin, path_words

_VERSION = re.compile(r"\b(?:v|version )(\d+(?:\.\d+)*)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def is_dated_later(new: str, old: str) -> bool:
    """As far as both ISO dates go, so 2026-03 is not later than 2026."""
    common = min(len(new), len(old))
    return new[:common] > old[:common]


def version_order(version: str) -> list[str]:
    return [part.zfill(9) for part in version.split(".")]


def names_a_date(question: str) -> bool:
    """Then what was in force at that time may be wanted."""
    return any(each.is_date for each in quantities(question))


def replaces_section(later: Origin, at: int, earlier: Origin, earlier_at: int, question: str) -> bool:
    """Whether these are one section in two editions, and the question does not single out the earlier."""
    if later is earlier or not (later.path and earlier.path and _are_one_document(later, earlier)):
        return False
    if _without_edition(later.page.heading_at(at)) != _without_edition(earlier.page.heading_at(earlier_at)):
        return False
    if names_a_date(question) or (_label(earlier) - _label(later)).intersection(index_terms(question)):
        return False
    if later.page.version and earlier.page.version:
        return version_order(later.page.version) > version_order(earlier.page.version)
    return is_dated_later(later.dated(at), earlier.dated(earlier_at))


def replaces_table(later: Origin, table: Table, earlier: Origin, earlier_table: Table, question: str) -> bool:
    return table.columns == earlier_table.columns and replaces_section(
        later, table.start, earlier, earlier_table.start, question
    )


def is_passed_over(origin: Origin, others: Iterable[Origin], question: str) -> bool:
    """Whether the question names the version of another edition, and not this one's."""
    asked = {found[1] for found in _VERSION.finditer(question)}
    if not (asked and origin.path) or origin.page.version in asked:
        return False
    return any(each.path and each.page.version in asked and _are_one_document(origin, each) for each in others)


def _are_one_document(one: Origin, other: Origin) -> bool:
    """Two suppliers' terms share a title, but each path has a word of its own. Minutes have their day in the title."""
    titles = [_without_edition(each.page.title or each.letterhead or _file_name(each)) for each in (one, other)]
    first, second = (set(filter(str.isalpha, index_terms(" ".join(path_words(each.path))))) for each in (one, other))
    issuers = {each.page.issuer for each in (one, other)} - {""}
    return titles[0] == titles[1] and (first <= second or second <= first) and len(issuers) < 2


def _file_name(origin: Origin) -> str:
    return " ".join(path_words(origin.path.rpartition("/")[2]))


def _without_edition(title: str) -> list[str]:
    return index_terms(_YEAR.sub(" ", _VERSION.sub(" ", title)))


def _label(origin: Origin) -> set[str]:
    return set(index_terms(" ".join([*path_words(origin.path), origin.page.title, origin.page.version])))

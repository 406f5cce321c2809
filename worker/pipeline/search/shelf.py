"""Rank a run's own documents for a query: by their text, and by their paths, titles and headings."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from ledger.records.snapshots import Snapshot
from worker.language.detection import detect
from worker.language.terms import index_terms
from worker.pipeline.select.origins import path_words

HEADING, LANGUAGE = "#", "@"
"""What marks a stored term as one of a heading, or as the code of the document's language."""
IN_NAME, IN_HEADING = 0.9, 0.4
"""What a term counts for in a path or title, and in a heading, against at most 1 in the text."""


@dataclass(frozen=True)
class Shelved:
    path: str
    snapshot: str
    title: str
    published: date | None
    dated: str
    length: int
    terms: Mapping[str, int]
    """Of those that were asked for."""


def terms_to_store(page: Snapshot) -> Counter[str]:
    headings = index_terms(" ".join(page.text[each.start : each.end] for each in page.headings))
    return Counter([*index_terms(page.text), *{HEADING + term for term in headings}, LANGUAGE + detect(page.text)])


def terms_to_fetch(queries: Sequence[str], language: str) -> list[str]:
    terms = {term for query in queries for term in index_terms(query)}
    return sorted({*terms, *(HEADING + term for term in terms), LANGUAGE + language})


class Shelf:
    def __init__(self, documents: Sequence[Shelved]) -> None:
        self.documents = documents
        self._names = [_name_terms(f"{' '.join(path_words(each.path))} {each.title}") for each in documents]
        self._average = max(1.0, sum(each.length for each in documents) / max(1, len(documents)))

    def find(self, query: str) -> list[Shelved]:
        """Those that have any of its terms, best first."""
        scores = [0.0] * len(self.documents)
        for term in _name_terms(query):
            holders = [n for n, each in enumerate(self.documents) if term in each.terms or term in self._names[n]]
            weight = math.log(1 + (len(self.documents) - len(holders) + 0.5) / (len(holders) + 0.5))
            named = sum(term in self._names[n] for n in holders)
            # A word in every text may still be in few names, and then tells the page that is about it.
            in_name = max(weight, math.log(1 + (len(self.documents) - named + 0.5) / (named + 0.5)) / 2)
            for n in holders:
                own = self.documents[n]
                times = own.terms.get(term, 0)
                in_text = times / (times + 1.2 * (0.4 + 0.6 * own.length / self._average))
                scores[n] += weight * (in_text + IN_HEADING * (HEADING + term in own.terms))
                scores[n] += IN_NAME * in_name * (term in self._names[n]) * (4 / (4 + len(self._names[n]))) ** 0.5
        order = sorted(range(len(scores)), key=lambda n: (-scores[n], self.documents[n].path))
        return [self.documents[n] for n in order if scores[n] > 0]

    def in_other_languages(self, language: str) -> list[Shelved]:
        return [each for each in self.documents if LANGUAGE + language not in each.terms]


def _name_terms(text: str) -> set[str]:
    """A version stays whole, so that 3.11 is not found in 3.10.11."""
    return {*index_terms(text), *(word for word in path_words(f"{text}.txt") if "." in word)}

"""A table's cell as a claim."""

import re
from collections.abc import Iterator, Sequence

from ledger.records.findings import Evidence
from worker.language.names import names
from worker.language.terms import index_terms
from worker.pipeline.verify.support import OWN, Bar

CELL = Bar(0.9, OWN.raised)
"""The judge is less sure of a phrase than of a sentence, and a language model rules on each cell too."""
PHRASE, CLAUSE = 4, 6
"""Words from which a cell can say by itself what it measures, and also of what."""


class Subjects:
    """The things that the question names, or that the evidence names or is filed under."""

    def __init__(self, question: str, evidence: Sequence[Evidence]) -> None:
        texts = [question, *(each.quote for each in evidence)]
        self._named = {term for text in texts for name in names(text) for term in _terms(name)}
        self._filed = self._named.union(*(_terms(line) for each in evidence for line in each.context[:1]))

    def stranger(self, row: str, column: str, cited: Sequence[Evidence]) -> str:
        """The row or column of which the quotes do not speak. The judge would give one firm's price to another."""
        labels = [label for label, known in ((row, self._filed), (column, self._named)) if _is_among(label, known)]
        return next((label for label in labels if _held(cited).isdisjoint(_terms(label))), "")

    def readings(self, row: str, column: str, value: str, cited: Sequence[Evidence], language: str) -> Iterator[str]:
        """It stands if one of these is borne out. A bare value needs its row and its column."""
        value, length = value.removesuffix("."), len(value.split())
        is_turned = _is_among(column, self._named) and not _is_among(row, self._filed)
        thing, attribute = (column, _lowered(row)) if is_turned else (row, _lowered(column))
        if language == "en":
            owner = thing if _is_among(thing, self._filed) else _lowered(thing)
            yield f"The {attribute} of {owner} is {_lowered(value)}."
        yield f"{thing}, {attribute}: {value}."
        if length >= PHRASE:
            yield f"{thing}: {value}."
        if length >= CLAUSE and not _held(cited).isdisjoint(_terms(thing)):
            yield f"{value}."


def _is_among(label: str, known: set[str]) -> bool:
    return bool(terms := _terms(label)) and known.issuperset(terms)


def _held(cited: Sequence[Evidence]) -> set[str]:
    return {term for each in cited for text in (each.quote, *each.context) for term in _terms(text)}


def _terms(text: str) -> list[str]:
    return index_terms(re.sub(r"[/_-]", " ", text))


def _lowered(text: str) -> str:
    """Its capital is that of a heading, unless it goes on like a name or a code."""
    return (
        text[0].lower() + text[1:] if text[1:2].islower() and not any(text.startswith(x) for x in names(text)) else text
    )

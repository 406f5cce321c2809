"""Find a reader's words in a text, whatever their case, accents and endings."""

from dataclasses import dataclass

from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms


@dataclass(frozen=True)
class Wanted:
    terms: list[str]
    in_order: bool
    """As a phrase. Otherwise they need only share a sentence."""
    language: str

    def is_in(self, text: str) -> bool:
        return self.span_in(text) is not None

    def span_in(self, text: str) -> tuple[int, int] | None:
        """The first sentence that has them; for a phrase, the fewest sentences in a row."""
        if not self.are_among(index_terms(text)):
            return None
        spans = sentence_spans(text, self.language)
        held = list[list[str]]()
        for last, (start, end) in enumerate(spans):
            held.append(index_terms(text[start:end]))
            terms: list[str] = []
            for first in range(last, -1, -1) if self.in_order else [last]:
                terms = held[first] + terms
                if self.are_among(terms):
                    return spans[first][0], end
                if len(terms) - len(held[last]) >= len(self.terms):
                    break
        return None

    def are_among(self, terms: list[str]) -> bool:
        return f" {' '.join(self.terms)} " in f" {' '.join(terms)} " if self.in_order else set(self.terms) <= set(terms)

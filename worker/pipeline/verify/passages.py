"""Find, among many sources, the passages that speak of a claim."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ledger.records.snapshots import Snapshot
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.language.relation import in_setting
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.models.hub import ModelUnavailableError
from worker.models.reranker import reranker

RELATED = 0.3
"""The share of a claim's terms below which a sentence is not worth quoting for it."""
IN_CONTEXT = 0.7
"""What a term counts for in a title or heading, against 1 in the sentence."""
SHORTLIST = 40


@dataclass(frozen=True)
class Place:
    source: str
    start: int
    end: int


class Library:
    """A passage's rank depends on that passage and the claim alone, so unrelated sources cannot change a verdict."""

    def __init__(self, snapshots: Mapping[str, Snapshot]) -> None:
        self._snapshots = snapshots
        self._places: list[Place] = []
        self._holders: dict[str, dict[int, float]] = {}
        for name, snapshot in snapshots.items():
            headings = {heading.start for heading in snapshot.headings}
            for start, end in sentence_spans(snapshot.text, detect(snapshot.text)):
                if start not in headings:
                    self._add(Place(name, start, end))

    def quote(self, place: Place) -> str:
        return self._snapshots[place.source].text[place.start : place.end]

    def context(self, place: Place) -> tuple[str, ...]:
        return tuple(self._snapshots[place.source].context_at(place.start))

    def nearest(self, claim: str) -> list[int]:
        """The numbers of the sentences that speak of the claim, the likeliest first."""
        language, terms = detect(claim), set(index_terms(claim))
        figures = set(index_terms(" ".join(each.written for each in quantities(claim, language))))
        shares: Counter[int] = Counter()
        for term in terms:
            shares.update({n: weight / len(terms) for n, weight in self._holders.get(term, {}).items()})
        least = RELATED * len(terms - figures) / len(terms)
        found = sorted((n for n in shares if shares[n] >= least), key=lambda n: (-round(shares[n], 6), self._name(n)))
        try:
            model = reranker(multilingual=language != "en")
        except ModelUnavailableError:
            return found[:SHORTLIST]
        shown = {n: in_setting(self.quote(self._places[n]), self.context(self._places[n])) for n in found[:SHORTLIST]}
        return sorted(shown, key=lambda n: -model.score(claim, shown[n]))

    def passages(self, number: int, claim: str) -> Iterator[Place]:
        """The sentence, then the sentence with each neighbour that has more of the claim."""
        yield (own := self._places[number])
        lacking = set(index_terms(claim)) - set(index_terms(in_setting(self.quote(own), self.context(own))))
        for other in (self._places[n] for n in (number - 1, number + 1) if 0 <= n < len(self._places)):
            beside = other.source == own.source and self.context(other) == self.context(own)
            if beside and not lacking.isdisjoint(index_terms(self.quote(other))):
                yield Place(own.source, min(own.start, other.start), max(own.end, other.end))

    def _add(self, place: Place) -> None:
        above = dict.fromkeys(index_terms(" ".join(self.context(place))), IN_CONTEXT)
        for term, weight in (above | dict.fromkeys(index_terms(self.quote(place)), 1.0)).items():
            self._holders.setdefault(term, {})[len(self._places)] = weight
        self._places.append(place)

    def _name(self, number: int) -> tuple[str, int]:
        return self._places[number].source, self._places[number].start

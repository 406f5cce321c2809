"""Headings and gaps cite nothing, so they may hold no number, name or address that is not already known."""

from collections.abc import Iterable
from functools import cached_property

from queue_specs.plan import Plan
from worker.language.agreement import states
from worker.language.cues import VAGUE_AMOUNTS
from worker.language.detection import detect
from worker.language.links import links
from worker.language.names import names
from worker.language.parsed_text import ParsedText, parse_text, visible
from worker.language.terms import index_terms

_HEADING_WORDS = frozenset(
    index_terms(
        "analysis answer application approach background benefit cause challenge comparison conclusion context cost "
        "current data detail development effect evidence finding further future history impact implication key "
        "limitation main mechanism method open other outcome outlook overview question recent research result risk "
        "role state summary trend"
    )
)


class Grounds:
    """The plan's words and the cited quotes."""

    def __init__(self, plan: Plan, quotes: Iterable[str], language: str) -> None:
        asked = [text for each in plan.dimensions for text in (each.dimension, *each.specific_questions)]
        self._texts = list(dict.fromkeys([plan.question, *plan.keywords, *asked, *quotes]))
        self._language = language

    @cached_property
    def _terms(self) -> frozenset[str]:
        return _HEADING_WORDS.union(index_terms("\n".join(self._texts)))

    @cached_property
    def _wordings(self) -> list[ParsedText]:
        return [parse_text(text) for text in self._texts]

    def objection(self, text: str) -> str | None:
        text = visible(text)
        if text in self._texts:
            return None
        for link in links(text):
            if not any(link in links(known) for known in self._texts):
                return f'neither the plan nor a cited quote holds the address "{link}"'
        language = detect(text, self._language)
        if number := self._new_number(parse_text(text, language)):
            return f'neither the plan nor a cited quote states "{number}"'
        for name in names(text):
            # German gives every noun a capital, so a lone one says nothing.
            if not (language == "de" and name.istitle() and " " not in name) and set(index_terms(name)) - self._terms:
                return f'neither the plan nor a cited quote names "{name}"'
        return None

    def _new_number(self, said: ParsedText) -> str | None:
        for quantity in said.quantities:
            if not any(states(known, quantity) for known in self._wordings):
                return quantity.written
        for word in said.words:
            counts = (not word.lower.isalpha() and word.is_name) or word.lower in VAGUE_AMOUNTS
            if counts and not any(word.lower in known.written for known in self._wordings):
                return word.written
        return None

"""Whether the word that opens a sentence is a name, which its capital cannot tell."""

import re

from worker.language.terms import terms, words

_ENDING = re.compile(
    r"\w{2}(?:(?:ing|[st]ion|[ae]nce|ship|ure|ive|al|ist|[ae]nt)s?|[eo]rs|ians|ies|ices|ed|ly|ity|ness|ous|ful)$"
)
_COMMON = frozenset(
    terms(
        """access adult aid area average budget capacity care cash cause child city consumer cost country coverage crime
        customer damage data death debt demand doctor dose earlier economy employer energy entry evidence expert export
        fare fee figure food fuel fund get good government growth half health help home household import income industry
        interest job keep land last later law level loss make many market member money most much new next number output
        pay people person plan policy power price profit proof rain rainfall rate rent research result revenue risk rule
        salary sale school service share size speed staff student study supply support take tax team test time today
        total trade traffic travel turnover usage use user value visitor volume wage water weather work worker year
        yield"""
    )
)


class Openers:
    def __init__(self, text: str) -> None:
        self._lower = set(terms(" ".join({word for word in words(text) if word.islower()})))
        self._within = set(re.findall(r"(?<=[a-z,] )[^\W\d_a-z]\w+", text))

    def is_name(self, word: str) -> bool:
        """By how the page writes it elsewhere; failing that, unless it looks like a common English word."""
        stems = set(terms(word))
        if stems <= self._lower:
            return False
        return word in self._within or (word.isascii() and not stems <= _COMMON and not _ENDING.search(word))

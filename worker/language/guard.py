"""Text that a model wrote and that cites nothing may add no number, name or address to what is already known."""

import re
import unicodedata
from collections.abc import Iterable

from queue_specs.plan import Plan
from worker.language.names import names
from worker.language.terms import index_terms, words

MOST_QUERY_WORDS, LONGEST_QUERY = 14, 150
_ADDRESS = re.compile(r"\S*(?:://|www\.|@|\w\.[a-z]{2,}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b)\S*", re.I)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|\b(?:hundred|thousand|[mb]illion|trillion|per ?cent)", re.I)
_MARKUP = re.compile(r"[<>\[\]{}`|\\*#]")
_OPERATOR = re.compile(r"\S+:\S+|(?<!\S)[!:<-]\S*|\b(?:AND|OR|NOT)\b")


def one_line(text: str) -> str:
    visible = "".join(each for each in text if each.isspace() or unicodedata.category(each)[0] != "C")
    return " ".join(visible.split())


class Known:
    """What the plan says, and whatever else the model's words may draw on."""

    def __init__(self, plan: Plan, more: Iterable[str] = (), language: str = "en") -> None:
        asked = [text for each in plan.dimensions for text in (each.dimension, *each.specific_questions)]
        text = "\n".join([plan.question, *plan.keywords, *asked, *more])
        self._lower, self._terms, self._language = text.lower(), set(index_terms(text)), language
        self._numbers = set(_NUMBER.findall(self._lower))

    def allow_common_words(self, texts: Iterable[str]) -> None:
        """A word that is also written in lower case is no name, so a label in Title Case is not taken for one."""
        self._terms.update(index_terms(" ".join(word for text in texts for word in words(text) if word.islower())))

    def sentence(self, text: str, longest: int = 200) -> str | None:
        """The text on one line, or None if it may not be shown."""
        text = one_line(text)
        if not (any(map(str.isalpha, text)) and len(text) <= longest) or _MARKUP.search(text):
            return None
        if self._strange_addresses(text) or set(_NUMBER.findall(text.lower())) - self._numbers:
            return None
        return None if any(set(index_terms(name)) - self._terms for name in self._names(text)) else text

    def label(self, text: str) -> str | None:
        """A dimension's name or a heading: a few words, and no sentence."""
        label = self.sentence(text, longest=60)
        if not label or len(label.split()) > 7 or label[-1] in ".!。":
            return None
        return label[0].upper() + label[1:] if label.split()[0].islower() else label

    def query(self, text: str) -> str | None:
        """Plain words to search for. They may be new, but must hold no address or search operator."""
        text = one_line(text)
        if self._strange_addresses(text):
            return None
        parts = re.sub(r"""[<>\[\]{}()`|\\*"“”?]""", " ", _OPERATOR.sub(" ", text)).split()
        query = " ".join(part.lstrip("!:-") for part in parts).strip(" .")
        return query if index_terms(query) and len(parts) <= MOST_QUERY_WORDS and len(query) <= LONGEST_QUERY else None

    def _strange_addresses(self, text: str) -> bool:
        return any(found.lower().strip("().,;:?!\"'") not in self._lower for found in _ADDRESS.findall(text))

    def _names(self, text: str) -> list[str]:
        # German gives every noun a capital, so a lone one says nothing.
        return [name for name in names(text) if self._language != "de" or " " in name or not name.istitle()]


def shares_a_term(text: str, other: str) -> bool:
    return not set(index_terms(text)).isdisjoint(index_terms(other))

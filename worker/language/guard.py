"""Text that a model wrote and that cites nothing may add no number, name or address to what is already known."""

import re
import unicodedata
from collections.abc import Iterable

from queue_specs.plan import Plan
from worker.language.agreement import disagreement
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, words
from worker.language.vetoes import strange_names, visible

MOST_QUERY_WORDS, LONGEST_QUERY = 14, 150
MOST_LABEL_WORDS, LONGEST_LABEL = 9, 80
_ADDRESS = re.compile(r"\S*(?:://|www\.|@|\w\.[a-z]{2,}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b)\S*", re.I)
_MARKUP = re.compile(r"[<>\[\]{}`|\\*#]")
_OPERATOR = re.compile(r"\S+:\S+|(?<!\S)[!:<-]\S*|\b(?:AND|OR|NOT)\b")


def visible_line(text: str) -> str:
    """A model's text on one line, without the characters that nobody sees."""
    return " ".join("".join(each for each in text if each.isspace() or unicodedata.category(each)[0] != "C").split())


class Known:
    """What the plan says, and whatever else the model's words may draw on."""

    def __init__(self, plan: Plan, more: Iterable[str] = (), language: str = "en") -> None:
        asked = [text for each in plan.dimensions for text in (each.dimension, *each.specific_questions)]
        self._texts = list(dict.fromkeys([plan.question, plan.instructions, *plan.keywords, *asked, *more]))
        self._text, self._language = "\n".join(self._texts), language
        self._common: list[str] = []

    def allow_common_words(self, texts: Iterable[str]) -> None:
        """A word that is also written in lower case is no name, so a label in Title Case is not taken for one."""
        self._common += [word for text in texts for word in words(text) if word.islower() and word.isalpha()]

    def objection(self, text: str) -> str | None:
        """Why it may not be shown, if it may not."""
        if not text or text in self._texts:
            return None
        if address := self._strange_address(text):
            return f'neither the plan nor a cited quote holds the address "{address}"'
        if wrong := disagreement(visible(text), self._text, self._language):
            return f"it has a number that the plan and the cited quotes lack: {wrong.reason}"
        grounds = " ".join([self._text, *self._common])
        if strange := strange_names(visible(text), grounds, self._language):
            return f'neither the plan nor a cited quote names "{next(iter(strange))}"'
        return None

    def sentence(self, text: str, longest: int = 200) -> str | None:
        """The text on one line, or None if it may not be shown."""
        text = visible_line(text)
        is_plain = any(map(str.isalpha, text)) and len(text) <= longest and not _MARKUP.search(text)
        return text if is_plain and not self.objection(text) else None

    def question(self, text: str) -> str | None:
        """One that asks, and so claims nothing."""
        asked = visible_line(text)
        is_one = asked.endswith(("?", "？", "؟")) and len(sentence_spans(asked, self._language)) == 1
        return self.sentence(asked) if is_one else None

    def query(self, text: str) -> str | None:
        """Plain words to search for. They may be new, but must hold no address or search operator."""
        text = visible_line(text)
        if self._strange_address(text):
            return None
        parts = re.sub(r"""[<>\[\]{}()`|\\*"“”?]""", " ", _OPERATOR.sub(" ", text)).split()
        query = " ".join(part.lstrip("!:-") for part in parts).strip(" .")
        return query if index_terms(query) and len(parts) <= MOST_QUERY_WORDS and len(query) <= LONGEST_QUERY else None

    def _strange_address(self, text: str) -> str:
        found = (each.lower().strip("().,;:?!\"'") for each in _ADDRESS.findall(text))
        return next((each for each in found if each not in self._text.lower()), "")


def is_label(text: str) -> bool:
    """A heading, or the name of a row or a column: a few words, and no sentence."""
    return 0 < len(text) <= LONGEST_LABEL and len(text.split()) <= MOST_LABEL_WORDS and text[-1] not in ".!。"

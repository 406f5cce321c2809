"""A text taken apart for comparison: its words and quantities, by clause and sentence."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from worker.language import cues
from worker.language.detection import detect
from worker.language.directions import directions
from worker.language.quantities import Quantity, quantities
from worker.language.scripts import UNSPACED
from worker.language.sentences import sentence_spans
from worker.language.terms import terms

UP, DOWN = "↑", "↓"
_TOKEN = re.compile(rf"[{UNSPACED}]+|n['’]t\b|\w+?(?=n['’]t\b)|[^\W{UNSPACED}]+|[,;:—，；：]| [-–]+ ")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_HAN_CUES = re.compile(f"({cues.HAN_NEGATION}|{cues.HAN_HEDGE})")


@dataclass(frozen=True, slots=True)
class Word:
    written: str
    lower: str
    term: str
    """Its stem, which synonyms share. Empty for a word that carries only grammar."""
    start: int
    clause: int
    sentence: int
    is_name: bool = False


@dataclass(frozen=True)
class ParsedText:
    text: str
    language: str
    words: list[Word]
    """Without the quantities."""
    quantities: list[Quantity]
    clause_starts: list[int]
    sentence_starts: list[int]

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.term]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(word.term for word in self.content)

    @cached_property
    def written(self) -> frozenset[str]:
        """Every word in lower case, the quantities' too."""
        return frozenset(_TOKEN.findall(self.text.lower()))

    @cached_property
    def initials(self) -> str:
        return "".join(word.lower[0] for word in self.content)

    @cached_property
    def _by_beginning(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for term in self.terms:
            found.setdefault(term[:4], []).append(term)
        return found

    def holds(self, word: Word) -> bool:
        """Whether it has the word or another form of it."""
        term = word.term
        if term in self.terms or word.lower in self.written:
            return True
        if not term.isalpha() or len(term) < 4:
            return False
        # Stems miss "Libyan" for "Libya" and "tumorigenic" for "tumor".
        for other in self._by_beginning.get(term[:4], ()):
            short, long = sorted((term, other), key=len)
            if long.startswith(short) and (len(long) - len(short) < 3 if word.is_name else len(short) > 4):
                return True
            if not word.is_name and len(short) > 5 and short[:6] == long[:6]:
                return True
        return False

    def clause_at(self, offset: int) -> int:
        return bisect_right(self.clause_starts, offset) - 1

    def sentence_at(self, offset: int) -> int:
        return max(0, bisect_right(self.sentence_starts, offset) - 1)

    def clause(self, number: int) -> list[Word]:
        return self._clauses.get(number, [])

    @cached_property
    def _clauses(self) -> dict[int, list[Word]]:
        return {number: list(words) for number, words in groupby(self.content, key=lambda word: word.clause)}


def visible(text: str) -> str:
    """Without the unseen characters that could split a word or a number in two."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFC", text) if unicodedata.category(char) != "Cf")


@lru_cache(maxsize=256)
def parse_text(text: str, language: str = "") -> ParsedText:
    text = visible(text)
    language = language or detect(text)
    found = quantities(text, language)
    masked = list(text)
    for quantity in found:
        start = quantity.start - len(quantity.qualifier)
        masked[start : quantity.end] = "\0" * (quantity.end - start)
    moves = {move.start: UP if move.sign > 0 else DOWN for move in directions(text)}
    sentence_starts = [start for start, _ in sentence_spans(text, language)] or [0]
    clause_starts, words, sentence = [0], [], 0
    for token in _TOKEN.finditer("".join(masked)):
        written, start = token[0], token.start()
        while sentence + 1 < len(sentence_starts) and sentence_starts[sentence + 1] <= start:
            sentence += 1
            clause_starts.append(sentence_starts[sentence])
        lower = written.lower()
        if not written[0].isalnum() or lower in cues.CONJUNCTIONS.get(language, ()):
            clause_starts.append(start)
        place = (len(clause_starts) - 1, sentence)
        if _UNSPACED.match(written):
            words += _unspaced_words(written, start, *place)
        elif written[0].isalnum():
            term = _term(lower, language) or (lower if len(written) > 1 and written.isupper() else "")
            opens = not any(char.isalnum() for char in text[sentence_starts[sentence] : start][:20])
            # German gives every noun a capital, and any language the first word.
            plain_capital = written[1:] == lower[1:] and (opens or language == "de")
            is_name = bool(term) and ((written != lower and not plain_capital) or not written.isalpha())
            words.append(Word(written, lower, term if is_name else moves.get(start, term), start, *place, is_name))
    clause_starts += sentence_starts[sentence + 1 :]
    return ParsedText(text, language, words, found, clause_starts, sentence_starts)


def _unspaced_words(run: str, start: int, clause: int, sentence: int) -> list[Word]:
    words = []
    for n, part in enumerate(_HAN_CUES.split(run)):
        pairs = [(part, "")] if n % 2 else [(pair, pair) for pair in terms(part, "zh")]
        words += [Word(pair, pair, term, start + max(0, part.find(pair)), clause, sentence) for pair, term in pairs]
        start += len(part)
    return words


@lru_cache(maxsize=20_000)
def _term(lower: str, language: str) -> str:
    if lower in cues.negations(language) or lower in cues.HEDGES or lower in cues.FILLERS:
        return ""
    stem = next(iter(terms(lower, language)), "") if len(lower) < 50 else lower
    return _synonyms().get(stem, stem) if language == "en" else stem


@lru_cache
def _synonyms() -> dict[str, str]:
    groups = [terms(group) for group in cues.SYNONYMS]
    effects = dict.fromkeys(terms(cues.FURTHERING), UP) | dict.fromkeys(terms(cues.HINDERING), DOWN)
    return {stem: group[0] for group in groups for stem in group} | effects

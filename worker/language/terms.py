"""Text as search terms. Scripts without spaces become overlapping pairs of characters."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from worker.language.scripts import HANGUL, UNSPACED
from worker.language.stopwords import CHINESE_FUNCTION_WORDS, STOPWORDS

INDEX_VERSION = 5
"""Raise it whenever `index_terms` changes: stored documents are then indexed again."""
LONGEST_WORD = 60
# Korean has spaces, but joins its particles to the word, so pairs serve it too.
_PAIRED = UNSPACED + HANGUL
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(f"[{_PAIRED}]+|(?:[^\\W{_PAIRED}]|[{_MARKS}])+")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_PAIRED_START = re.compile(f"[{_PAIRED}]")
_CHINESE_FUNCTION_WORD = re.compile("|".join(CHINESE_FUNCTION_WORDS))
_STEMMED = frozenset("ar de el en es fr hi it nl pt ru sv tr".split())
_SINGULARS = dict(
    pair.split("/")
    for pair in """buses/bus gases/gas lenses/lens children/child women/woman men/man mice/mouse teeth/tooth
    criteria/criterion crises/crisis diagnoses/diagnosis hypotheses/hypothesis""".split()
)
"""English plurals that the stemmer parts from their singular."""
_stemmers = threading.local()


def words(text: str) -> list[str]:
    """As written. A run of a script without spaces is one word."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def index_terms(text: str) -> list[str]:
    """The same for a query and a document, whatever their languages."""
    return terms(text, "")


def terms(text: str, language: str = "en") -> list[str]:
    """Stems in lower case and without accents, in order, less the language's function words."""
    plain = unicodedata.normalize("NFKC", text).lower()
    return [term for word in words(plain) for term in _terms_of(word, language)]


@lru_cache(maxsize=30_000)
def _terms_of(word: str, language: str) -> tuple[str, ...]:
    if _PAIRED_START.match(word):
        runs = _CHINESE_FUNCTION_WORD.split(word)
        return tuple(run[at : at + 2] for run in runs if run for at in range(max(1, len(run) - 1)))
    if len(word) > LONGEST_WORD:
        return ()
    if "_" in word:
        parts = [term for part in word.split("_") if part for term in _terms_of(part, language)]
        return (word, *parts) if parts else ()
    if "\u0400" <= word[0] <= "\u04ff":
        word, language = word.replace("ё", "е"), language if language == "uk" else "ru"
    elif language not in STOPWORDS or language in ("ru", "uk"):
        language = "en"
    if word in STOPWORDS[language]:
        return ()
    if language == "en":
        word = _SINGULARS.get(word, word)
    return (_without_accents(_stem(word, language) if language in _STEMMED else word),)


def _stem(word: str, language: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    stem = str(getattr(_stemmers, language).stemWord(word)) or word
    # Snowball leaves a German verb its -t, which parts "umfasst" from "umfassen".
    return re.sub(r"(?<=\w{4}[^aeiou\W])t$", "", stem) if language == "de" else stem


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)).replace("ß", "ss") or word

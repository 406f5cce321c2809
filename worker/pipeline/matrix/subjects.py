"""Where a text names a row's subject, as against a longer name that only holds it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from worker.language.names import names
from worker.language.scripts import UNSPACED
from worker.language.terms import index_terms

_BRACKETED = re.compile(r"(.+?)\s*\(([^()]+)\)")
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:\+\+?|#)?")
_LEGAL_FORMS = frozenset("inc ltd llc plc corp gmbh ag sa bv".split())
_TITLE_PARTS = re.compile(r"\s+[-–—|·:»]\s+|\s*\|\s*")
_GOES_ON = re.compile(r"(?:: The | of the |: | (?:of|de|von|van) | |-)([^\W_]+)|\.(\d)")
_GOES_BEFORE = re.compile(r"([^\W_]+)(?: |-| (?:of|of the|de|von|van) )$")
_KIND = re.compile(r"(?i)\b(?:these|those|the following) ((?:[\w-]+ ){0,2}?(?:[\w-]+s|people))\b")


def key_of(name: str) -> tuple[str, ...]:
    """The same for every spelling of a name: whatever its case, accents, punctuation and legal form."""
    words = [_folded(word) for word in _TOKEN.findall(name.replace("&", " and "))]
    return tuple(words[:-1] if words[1:] and words[-1] in _LEGAL_FORMS else words)


def split_name(name: str) -> tuple[str, str]:
    """A name, and what its brackets say to tell it from its namesakes."""
    found = _BRACKETED.fullmatch(name.strip())
    return (found[1], found[2]) if found else (name.strip(), "")


def kind_in(question: str) -> str:
    """What the rows are, if the question says so: "films" in "Facts on these films"."""
    found = _KIND.search(question)
    return found[1] if found else ""


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    whole: str
    """With the capitals and numerals that adjoin it, as "Alien 3" is for Alien."""
    is_longer: bool


@dataclass(frozen=True)
class Subject:
    row: str
    rows: tuple[str, ...] = ()
    kind: str = ""

    @cached_property
    def name(self) -> str:
        return split_name(self.row)[0]

    @cached_property
    def qualifier(self) -> str:
        return split_name(self.row)[1]

    @cached_property
    def key(self) -> tuple[str, ...]:
        return key_of(self.name)

    def is_named_by(self, title: str) -> bool:
        """The title is the name, perhaps with a bracket, or with a site's name or a topic beside it."""
        parts = [title, *_TITLE_PARTS.split(title)]
        return any(key_of(each) == self.key for part in parts for each in (part, split_name(part)[0]))

    def qualifier_in(self, title: str) -> str:
        parts = map(split_name, [title, *_TITLE_PARTS.split(title)])
        return next((bracket for name, bracket in parts if bracket and key_of(name) == self.key), "")

    def mentions(self, text: str) -> list[Mention]:
        """Not those within another row's name."""
        tokens = _tokens(text)
        words, size = [word for word, _, _ in tokens], len(self.key)
        longer = [span for key, span in _rows_among(words, self.rows) if len(key) > size]
        return [
            _mention(text, tokens[at][1], tokens[at + size - 1][2])
            for at in range(len(words) - size + 1)
            if size
            and tuple(words[at : at + size]) == self.key
            and not any(at in span for span in longer)
            and not (text[tokens[at][1] : tokens[at + size - 1][2]].islower() and self.name[0].isupper())
        ]

    def is_mentioned(self, text: str) -> bool:
        return any(not each.is_longer for each in self.mentions(text))

    def may_be_in(self, text: str) -> bool:
        """A quick test, which spares the reading of most pages."""
        folded = _folded(text)
        return all(word in folded for word in self.key if word != "and")

    def neighbours_in(self, text: str) -> list[str]:
        """The other rows that it names."""
        tokens = _tokens(text)
        spans = list(_rows_among([word for word, _, _ in tokens], self.rows))
        own = [span for key, span in spans if key == self.key]
        named = [
            text[tokens[span[0]][1] : tokens[span[-1]][2]]
            for _, span in spans
            if not any(span[0] in each and span[-1] in each for each in own)
        ]
        return [name for name in named if not (name.islower() and self.name[0].isupper())]


def _mention(text: str, start: int, end: int) -> Mention:
    first, last = start, end
    after = _GOES_ON.match(text, end)
    word = (after[1] or after[2]) if after else ""
    is_a_figure = after and word.isdigit() and after[0].startswith(":")
    is_of_a_name = word.isdigit() or (word[:1].isupper() and index_terms(word) and _folded(word) not in _LEGAL_FORMS)
    if after and is_of_a_name and not is_a_figure:
        last = after.end()
    before = _GOES_BEFORE.search(text, max(0, start - 40), start)
    if before and any(name.startswith(before[0]) or f" {before[0]}" in name for name in names(text, openers=True)):
        first = before.start()
    return Mention(start, end, text[first:last], (first, last) != (start, end))


def _rows_among(words: Sequence[str], rows: tuple[str, ...]) -> list[tuple[tuple[str, ...], range]]:
    keys, sizes = _keys(rows)
    return [
        (key, range(at, at + size))
        for at in range(len(words))
        for size in sizes
        if at + size <= len(words) and (key := tuple(words[at : at + size])) in keys
    ]


@lru_cache(maxsize=4)
def _keys(rows: tuple[str, ...]) -> tuple[frozenset[tuple[str, ...]], frozenset[int]]:
    keys = frozenset(filter(None, (key_of(split_name(row)[0]) for row in rows)))
    return keys, frozenset(map(len, keys))


def _tokens(text: str) -> list[tuple[str, int, int]]:
    found = re.finditer(f"{_TOKEN.pattern}|&", text)
    return [("and" if each[0] == "&" else _folded(each[0]), *each.span()) for each in found]


def _folded(text: str) -> str:
    return (
        text.lower()
        if text.isascii()
        else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    )

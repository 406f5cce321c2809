"""Words as the search index keeps them, and as a person asks for them.

Postgres's own parser depends on the database's locale and cannot split Chinese, so text is cut up here and
handed over as finished `tsvector` and `tsquery` values. Changing how it is cut needs a migration that indexes anew.
"""

import hashlib
import os
import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, pairwise

import Stemmer

from queue_specs.errors import InputError

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no spaces, or particles joined to the word.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0df3"  # their vowel signs are no letters to `re`
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_INDIC}]|(?<=\d)\.(?=\d))+(?:\+\+|#)?")
_IGNORED = re.compile(
    "(?<!и)\u0306|"  # й is a letter of its own, and ends many a Russian word
    "[\u00ad\u0300-\u0305\u0307-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u200c\u200d]"
    r"|(?<=\w)['’]s\b|(?<=\d),(?=\d{3}\b)"
)
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_PART = re.compile(r"""(-?)(?:["“«]([^"”»]*)["”»]?|([^\s"“«]+))""")
_FILLERS = frozenset(
    "a an and are as at be by did do does for from how in is it of on or that the there to was were what when "
    "where which who why with".split()
)
_LONGEST_WORD, _LAST_POSITION, _MOST_POSITIONS, _MOST_QUERY_TERMS = 80, 8000, 50, 400
_stemming = threading.Lock()


def fold(text: str) -> str:
    """Without case, accents, possessives or thousands separators."""
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemming:
        if "а" <= word[0] <= "я":  # twice, since one pass may take a noun's bare form for a verb and cut it further
            stem = _stemmer("russian").stemWord(_stemmer("russian").stemWord(word))
        else:
            stem = _stemmer("english").stemWord(word)
    return str(stem or word)[:_LONGEST_WORD]


def _pairs(characters: str) -> list[str]:
    return [first + second for first, second in pairwise(characters)]


def _terms(text: str) -> Iterator[list[str]]:
    """For each position, its terms: a stem, or a character and the pair that it begins."""
    for found in _WORD.finditer(fold(text)):
        if unspaced := found[1]:
            yield from ([pair[0], pair] for pair in _pairs(unspaced))
            yield [unspaced[-1]]
        else:
            yield [_stem(found[0])]


def _neighbours(positions: list[list[str]]) -> list[str]:
    """A short hash for each two words in a row. The index keeps no positions, so without these a phrase of common
    words would be looked for in every row that has those words. Unspaced text has its pairs already."""
    return [
        f"'~{hashlib.md5(f'{first[0]} {second[0]}'.encode(), usedforsecurity=False).hexdigest()[:4]}'"
        for first, second in pairwise(positions)
        if len(first) == len(second) == 1
    ]


def vector(claim: str, quotes: Iterable[str] = ()) -> str:
    """A `tsvector` in which the claim's words weigh more than those of its quotes."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    position, neighbours = 0, []
    for text in dict.fromkeys([claim, *quotes]):
        positions = list(islice(_terms(text), max(0, _LAST_POSITION - position)))
        neighbours += _neighbours(positions)
        for terms in positions:
            position += 1
            for term in terms:
                places[term].append(f"{position}{'A' if text == claim else 'C'}")
        position += 10  # no phrase runs from one text into the next
    placed = [f"'{term}':{','.join(found[:_MOST_POSITIONS])}" for term, found in places.items()]
    return " ".join([*placed, *neighbours])


@dataclass(frozen=True)
class TsQueries:
    """Three `tsquery` values: what must match, and two by which the matches are ranked."""

    matching: str
    any_term: str
    every_term: str


def parse(written: str) -> TsQueries:
    """Every word must occur. "A phrase" is matched in order, `OR` joins two alternatives, and -word excludes."""
    wanted: list[list[str]] = []
    unwanted, fillers, joining = [], [], False
    for minus, phrase, word in _PART.findall(written):
        if word == "OR" and wanted:
            joining = True
        elif condition := _phrase(phrase) if phrase else _loose(word):
            if minus:
                unwanted.append(f"!({condition})")
            elif joining:
                wanted[-1].append(condition)
            elif word.lower() in _FILLERS and not (len(word) > 1 and word.isupper()):  # WHO is no filler
                fillers.append([condition])
            else:
                wanted.append([condition])
            joining = False
    groups = [f"({' | '.join(alternatives)})" for alternatives in wanted or fillers]
    if not groups:
        raise InputError(f"{written!r} holds no word to look for. Give at least one that is not excluded.")
    matching = " & ".join([*groups, *unwanted])
    if matching.count("'") > 2 * _MOST_QUERY_TERMS:
        raise InputError("That is too much to look for at once. Give a few words.")
    terms = list(dict.fromkeys(term for term in re.findall("'[^']+'", " ".join(groups)) if term[1] != "~"))
    return TsQueries(matching, " | ".join(terms), " & ".join(terms))


def _phrase(text: str) -> str:
    positions = list(_terms(text))
    in_order = " <-> ".join(f"'{terms[-1]}'" for terms in positions)
    return " & ".join([in_order, *_neighbours(positions)])


def _loose(text: str) -> str:
    """Unspaced text may be several words, so each character need only occur with one of its neighbours."""
    conditions = []
    for found in _WORD.finditer(fold(text)):
        if pairs := [f"'{pair}'" for pair in _pairs(found[1] or "")]:
            conditions += [pairs[0], *(f"({one} | {other})" for one, other in pairwise(pairs[1:-1])), pairs[-1]]
        else:
            conditions.append(f"'{found[1] or _stem(found[0])}'")
    return " & ".join(dict.fromkeys(conditions))


def places(written: str, text: str) -> list[tuple[int, int]]:
    """The spans of `text` that are words which a search for `written` looks for."""
    wanted, spans = set(re.findall("'([^']+)'", parse(written).any_term)), []
    for found in _WORD.finditer(re.sub(r"(?<=\d),(?=\d{3}\b)", ".", text)):  # 12,400 is one word
        if found[1]:
            starts = [(at, size) for at in range(*found.span()) for size in (1, 2)]
            spans += [(at, at + size) for at, size in starts if fold(text[at : at + size]) in wanted]
        elif (folded := fold(text[found.start() : found.end()])) and _stem(folded) in wanted:
            spans.append(found.span())
    return spans


def patterns(written: str) -> list[str]:
    """For text that has no index: a regular expression for each word's stem, in any case and with any accents."""
    found = []
    for word in unicodedata.normalize("NFC", written).split():
        word = word.strip("\"'“”«»?？!,，.。;:") or word
        if len(folded := fold(word)) == len(word) and folded.isalpha():
            word = word[: len(os.path.commonprefix([folded, _stem(folded)])) or None]  # noqa: RUF071
        found.append("".join(map(_any_form, word)))
    return found


def _any_form(character: str) -> str:
    if not character.isalpha():
        return re.escape(character)
    return f"[{character}{_forms().get(fold(character), '')}]"


@cache
def _forms() -> dict[str, str]:
    forms: defaultdict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, [*range(0x590), *range(0x1E00, 0x2000)])):
        forms[fold(letter)] += letter
    return forms

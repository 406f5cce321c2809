"""What a piece of text says, in a form in which two wordings can be compared."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

from worker.language.detection import detect
from worker.language.quantities import Direction, Quantity, directions, quantities
from worker.language.terms import terms, words

NOT, UP, DOWN, VALUE, DATE = "¬", "↑", "↓", "#", "@"
"""Tokens that are not words start with one of these."""

_NEGATION = re.compile(
    r"\b(?:(?:can|wo|do|does|did|is|are|was|were|has|have|had|would|could|should)n?n['’]t|cannot|fail(?:s|ed)? to|"
    r"no evidence|no(?![-.])|not(?! only)|never|neither|"
    r"nicht|kein\w{0,2}|nie|niemals|nunca|pas|jamais|não|niet|geen|не|нет)\b"
    r"|没有|并非|不是|不会|不能|不(?![同仅过断少])",
    re.IGNORECASE,
)
# A search drops these, but they change what a sentence says.
_TELLING = frozenset(
    """before after over under all some many each both may might could must should will would if when or he she his
    her vor nach oder kann можно после до или antes avant""".split()
)
# As written: the stem of "listed" is also that of a list.
_FILLER = frozenset(
    """however indeed actually instead overall moreover furthermore significantly clearly really officially total
    approximately roughly nearly around estimated reportedly percent located situated""".split()
)
_SYNONYMS = {
    stem: group.split()[0]
    for group in (
        "length long spans",
        "height tall",
        "width wide",
        "depth deep",
        "weight weighs",
        "population inhabitants residents",
        "founded established",
        "opened inaugurated",
        "completed finished",
        "began begins begun started",
        "cost price",
        "employees employs staff",
        "largest biggest",
        "kept keeps retained",
        "bought buys purchased",
    )
    for stem in terms(group)
}
_OPPOSITES = {
    terms(negative)[0]: terms(positive)[0]
    for positive, negative in (
        pair.split("/")
        for pair in """safe/unsafe effective/ineffective legal/illegal possible/impossible reliable/unreliable
        stable/unstable related/unrelated changed/unchanged affected/unaffected compatible/incompatible
        necessary/unnecessary available/unavailable supported/unsupported harmful/harmless enabled/disabled
        reversible/irreversible sufficient/insufficient dependent/independent legal/unlawful""".split()
    )
}
_SLANTED = {
    stem: (f"{pair.split('/')[0].split()[0]}?", sign)
    for pair in (
        "improves/worsens impairs",
        "promotes stimulates/inhibits suppresses",
        "causes induces/prevents",
        "strengthens/weakens",
        "lengthens/shortens",
        "more/less fewer",
    )
    for side, sign in zip(pair.split("/"), (UP, DOWN), strict=True)
    for stem in terms(side)
}
"""Opposite words, as what they share and a direction."""
_LABEL_CUE = re.compile(
    r"(?:\b(?:version|release|type|phase|stage|grade|level|class|group|model|chapter|section|figure|fig\.|table|page|"
    r"step|number|no\.|episode|season|volume|article|rule|line|row|item|aged?|week|day|port)s? |[#§№第] ?|[^\W\d_]-)$",
    re.IGNORECASE,
)
# The value's own token holds its bound, and the verb that brings it in adds nothing.
_QUALIFIER = re.compile(
    r"(?:\b(?:stands|stood|reache[sd]|measure[sd]|amount(?:s|ed)|comes|came|runs|listed|recorded|put) (?:at |to )?)?"
    r"(?:\b(?:(?:more|less|fewer) than|over|under|above|below|at (?:least|most)|up to|some|almost|about|only|just) )?$",
    re.IGNORECASE,
)
_PERIOD = re.compile(r" (?:hour|dai|week|month|year)ly (\w+)")
_OPENERS = frozenset(
    """about almost approximately around nearly only over roughly some just under today now currently
    rund etwa fast около более""".split()
)


@dataclass(frozen=True)
class Wording:
    text: str
    tokens: tuple[str, ...]
    """Stems, negations, directions and values, in order."""
    offsets: tuple[int, ...]
    """For each token, where the stretch of text that it comes from starts."""
    values: tuple[Quantity, ...]
    """Amounts and measures: neither dates nor the numbers in names."""
    dates: tuple[Quantity, ...]


def is_word(token: str) -> bool:
    return token[0] not in (NOT, UP, DOWN, VALUE, DATE)


@lru_cache(maxsize=4096)
def wording(text: str, language: str) -> Wording:
    marks: list[tuple[int, int, str]] = [(*found.span(), NOT) for found in _NEGATION.finditer(text)]
    marks += [(each.start, each.end, _arrow(each)) for each in directions(text) if not _in_a_name(each, text)]
    values, dates = [], []
    for quantity in quantities(text, language):
        if quantity.is_date:
            dates.append(quantity)
            marks.append((quantity.start, quantity.end, f"{DATE}{quantity.date}{quantity.unit}"))
        elif is_label(quantity, text):
            marks.append((quantity.start, quantity.end, f"{quantity.kind}:{quantity.written.lower()}"))
        else:
            # In "99.9% monthly uptime" the period is a word like any other, as it is in "a monthly uptime of 99.9%".
            if (period := _PERIOD.match(text, quantity.end)) and terms(period[1], language):
                quantity = replace(quantity, per="")
            values.append(quantity)
            marks.append((quantity.start, quantity.end, _value_token(quantity)))
    found: list[tuple[str, int]] = []
    reach = 0
    for start, end, token in [*sorted(marks), (len(text), len(text), "")]:
        if start >= reach:
            stretch = _QUALIFIER.sub("", text[reach:start]) if token[:1] == VALUE else text[reach:start]
            found += [(stem, reach) for stem in _stems(stretch, language, opens=not reach)]
            found += [(token, start)] if token else []
            reach = end
    return Wording(text, tuple(t for t, _ in found), tuple(at for _, at in found), tuple(values), tuple(dates))


def resembling_another(texts: list[str], usual: str, share: float) -> set[int]:
    """The places of those texts that have `share` of their terms, or of its, in common with another.

    Reading a wording costs ten times as much as this, and most findings resemble no other.
    """
    found: set[int] = set()
    sets = [frozenset(terms(text, detect(text, usual))) for text in texts]
    for (i, first), (j, second) in combinations(enumerate(sets), 2):
        fewer = min(len(first), len(second))
        if len(first & second) >= max(min(2, fewer - 1), share * fewer):
            found |= {i, j}
    return found


def is_label(quantity: Quantity, text: str) -> bool:
    """Whether a number names something, as in "Apollo 11" or "section 4.2", and measures nothing."""
    if quantity.kind == "ordinal":
        return True
    before, after = text[max(0, quantity.start - 30) : quantity.start], text[quantity.end : quantity.end + 2]
    if quantity.kind != "number":
        return bool(re.search(r"\baged? $", before))
    if _LABEL_CUE.search(before) or re.match(r"\.\d|:\d|[-(][^\W\d]", after) or re.search(r"\d[.:]$", before):
        return True
    last = re.search(r"(\w+) $", before)
    return bool(last and last[1][0].isupper() and last[1].lower() not in _OPENERS and _is_subject_matter(last[1]))


def swaps_roles(first: Wording, second: Wording) -> bool:
    """Whether three shared tokens come in reverse order, as in "A beat B" and "B beat A"."""
    places = [second.tokens.index(token) for token in dict.fromkeys(first.tokens) if token in second.tokens]
    places = [place for place in places if second.tokens[place][0] != DATE]
    return any(max(places[:n]) > places[n] > min(places[n + 1 :]) for n in range(1, len(places) - 1))


def _is_subject_matter(word: str) -> bool:
    return bool(terms(word, "en") and terms(word, "de"))


def _arrow(direction: Direction) -> str:
    return UP if direction.sign > 0 else DOWN


def _in_a_name(direction: Direction, text: str) -> bool:
    """As in "Lower Saxony" or "Niagara Falls"."""
    return direction.written[0].isupper() and (direction.start > 0 or text[direction.end + 1 :][:1].isupper())


def _value_token(quantity: Quantity) -> str:
    return f"{VALUE}{quantity.bound}{quantity.base_value:.12g}{quantity.dimension}/{quantity.per}"


def _stems(text: str, language: str, *, opens: bool) -> list[str]:
    stems: list[str] = []
    for number, word in enumerate(words(text)):
        lower = word.lower()
        # The A of "vitamin A" and the WHO are no function words.
        if lower in _TELLING or (word.isupper() and (len(word) > 1 or number or not opens) and not terms(word)):
            stems.append(lower)
            continue
        if lower in _FILLER and not (word[0].isupper() and (number or not opens)):
            continue
        for stem in terms(word, language):
            if stem in _OPPOSITES:
                stems += [NOT, _OPPOSITES[stem]]
            elif stem in _SLANTED:
                stems += _SLANTED[stem]
            else:
                stems.append(_SYNONYMS.get(stem, stem))
    return stems

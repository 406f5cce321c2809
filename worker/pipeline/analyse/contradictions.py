"""Find sources that cannot both be right. A false alarm costs more than a miss, so any doubt means no flag."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

from ledger.records.analysis import Contradiction
from ledger.records.findings import Finding
from ledger.records.sources import Source, SourcesById
from worker.language.cues import OPPOSITES
from worker.language.detection import detect
from worker.language.names import names
from worker.language.quantities import Quantity, directions
from worker.language.questions import questions
from worker.language.terms import terms
from worker.models.entailment import Entailment
from worker.pipeline.analyse.clauses import Assertion, assertions
from worker.pipeline.analyse.values import at_odds, comparable, far_apart
from worker.pipeline.analyse.wording import (
    DATE,
    DOWN,
    NOT,
    UP,
    VALUE,
    Wording,
    is_word,
    resembling_another,
    swaps_roles,
    wording,
)

_BACK_REFERENCE = re.compile(
    r"\b(?:this|these|those|such|we|our|another|latter|it (?:ha[ds]|was)|diese[mnrs]?|эт\w+)\b|^[它他她这该其]"
    r"|^(?:[^,]{0,40}, )?(?:\w+ )?(?:its?|they|their|he|she|his|her|es|er|sie|он|она|они)\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:may|might|could|some|sometimes|possibly|perhaps|for example|e\.g|suppose|whether|either)\b(?! \d)"
)
_CONDITION = re.compile(
    r"\b(?:if|when|unless|whenever|who|(?<!evidence )that|which|where|wenn|si|если)\b", re.IGNORECASE
)
_ONCE_ONLY = re.compile(
    r"\b(?:born|died|founded|established|opened|inaugurated|completed|built|invented|discovered|launched|"
    r"gegründet|geboren|eröffnet|fundad[oa]|fondée?|основан\w?|родил\w+)\b|成立|建成|出生",
    re.IGNORECASE,
)
_SETTING = re.compile(r"\b(?:for|with|after|before|within|in|on|every|using|between|and|or)(?: \w+)? $|[-–] ?$")
_TERM = re.compile(
    r"\b(?:(?:is|are) (?:kept|retained|stored|held|valid|due|payable)|keeps?|retains?|lasts?|runs|expires?)"
    r"(?: [a-z]+)? (?:for|after|within) $"
)
"""Here a duration is what the sentence tells, and no setting."""
_SEASON = re.compile(r"\b(?:winter|summer|spring|autumn)\b", re.IGNORECASE)
_PAST_MOVE = re.compile(r"\b(?:rose|fell|grew|dropped|climbed|jumped|gained|declined|sank|surged)\b")
_EDITION = re.compile(r"\b(?:(?:1[89]|20)\d\d|v?\d+\.\d+)\b(?!\.\s)|(?<=[a-z][A-Z]{3} )\d+\b")
_ATTRIBUTE = re.compile(
    r"\bthe (?:\w+ )?(?:population|default|value|price|cost|length|height|area|size|rate|total|number|result|limit|"
    r"minimum|maximum|mean|median|average|age|budget|capacity) (?:is|was)\b",
    re.IGNORECASE,
)
_CIRCUMSTANCE = re.compile(r"\b(?:in|among|for|at|on|with|under|during|after|before|when|if|than)\b")
_DEGREE = re.compile(r"\b(?:substantial|strong|great|marked|considerab|slight|sharp|high|consistent)ly\b")
_EFFECT = re.compile(
    r"\b(?:no (?:\w+ )?(?:effect|impact|influence)|(?:not|n['’]t) (?:\w+ )?(?:affect|alter|change|influence))\b"
)
_EFFECT_WORDS = frozenset(terms("effect impact influence affect alter change measurable detectable"))
_IMPLIED_BY_FIGURE = frozenset("length height high weight cost population peopl".split())
MOST_JUDGED, SURE = 12, 0.95
"""How many pairs the entailment model is asked about in one analysis, and how sure it must be both ways."""


class _Clash(NamedTuple):
    kind: Literal["stated", "implied"]
    sides: tuple[str, str]
    major: bool = True


@dataclass(frozen=True)
class _QuotedAssertion:
    """One assertion in one quote."""

    finding: int
    source: Source
    assertion: Assertion
    about: frozenset[str]
    """What it speaks of, and under which conditions: all but the figures and the yes or no."""
    polarity: tuple[str, ...]
    dates: frozenset[str]
    setting: frozenset[str]
    """The words of its page's title and its heading."""
    editions: frozenset[str]
    named: bool

    @property
    def says(self) -> Wording:
        return self.assertion.says


def contradictions(
    findings: list[Finding],
    sources: SourcesById,
    question: str,
    language: str,
    model: Entailment | None = None,
    *,
    reported: int | None = None,
) -> list[Contradiction]:
    """At most one for each pair of findings, major ones first. With `reported`, one side is among that many."""
    alike = resembling_another([finding.evidence[0].quote for finding in findings], language, 0.35)
    quoted_assertions = [
        quoted for place in sorted(alike) for quoted in _quoted_assertions(findings[place], sources, language)
    ]
    # A quote that answers one of several questions need not hold the words of the others.
    parts = dict.fromkeys([question, *questions(question, language)])
    asked = [frozenset(filter(is_word, wording(part, language).tokens)) for part in parts]
    asked = [asked[0], *(part for part in asked[1:] if len(part) >= 2)]
    found: dict[tuple[int, int], Contradiction] = {}
    open_pairs = []
    for a, b in combinations(quoted_assertions, 2):
        if reported is not None and a.finding > reported:
            break
        shared = len(a.about & b.about)
        if shared < 2 or shared * 2 < max(len(a.about), len(b.about)):
            continue
        if not any(_same_subject(a, b, part) for part in asked):
            continue
        if not _same_words(a, b):
            open_pairs.append((a, b))
        elif clash := _clash(a, b):
            found.setdefault((a.finding, b.finding), _record(a, b, clash))
    if model:
        open_pairs = [pair for pair in open_pairs if _worth_judging(*pair)]
        open_pairs.sort(key=lambda pair: len(pair[0].about ^ pair[1].about))
        for a, b in open_pairs[:MOST_JUDGED]:
            if (a.finding, b.finding) not in found and (clash := _judged(a, b, model)):
                found[a.finding, b.finding] = _record(a, b, clash)
    return sorted(found.values(), key=lambda pair: (pair.severity, pair.findings))


def _record(a: _QuotedAssertion, b: _QuotedAssertion, clash: _Clash) -> Contradiction:
    return Contradiction(
        findings=(a.finding, b.finding),
        kind=clash.kind,
        severity="major" if clash.major and not (a.source.retracted or b.source.retracted) else "minor",
        reason=f"“{clash.sides[0]}” ≠ “{clash.sides[1]}”",
    )


def _quoted_assertions(finding: Finding, sources: SourcesById, usual_language: str) -> Iterator[_QuotedAssertion]:
    """From the first quote, which is the one that a reader is shown."""
    evidence = finding.evidence[0]
    source, language = sources[evidence.source], detect(evidence.quote, usual_language)
    above = f"{source.title}\n{evidence.heading}"
    for assertion in assertions(evidence.quote, language):
        says = assertion.says
        if _BACK_REFERENCE.search(says.text) or _HEDGE.search(says.text):
            continue
        # "If prices rise" and "those who do not smoke" pick out a case, and assert nothing.
        condition = _CONDITION.search(says.text)
        limit = condition.start() if condition else len(says.text)
        tokens = list(zip(says.tokens, says.offsets, strict=True))
        about = {token for token, at in tokens if is_word(token) or (at > limit and token[0] != DATE)}
        about |= {token for token in assertion.scope if token[0] != DATE}
        if NOT not in says.tokens:
            about -= set(terms(" ".join(_DEGREE.findall(says.text))))
        if len(about) >= 2 and about & set(says.tokens):
            yield _QuotedAssertion(
                finding.id,
                source,
                assertion,
                about=frozenset(about),
                polarity=tuple(token for token, at in tokens if token in (NOT, UP, DOWN) and at <= limit),
                dates=frozenset(token for token in (*says.tokens, *assertion.scope) if token[0] == DATE),
                setting=frozenset(filter(is_word, wording(above, language).tokens)),
                editions=frozenset(_EDITION.findall(above)),
                named=language != "de" and bool(names(says.text)),
            )


def _same_words(a: _QuotedAssertion, b: _QuotedAssertion) -> bool:
    """One side may leave out what goes without saying: a page about the Harlow Bridge calls it "the bridge"."""
    fuller, shorter = (a, b) if a.about >= b.about else (b, a)
    if _denies_any_effect(a, b) or _denies_any_effect(b, a):
        return all(token in _EFFECT_WORDS or token.endswith("?") for token in a.about ^ b.about)
    understood = shorter.setting | (_IMPLIED_BY_FIGURE if shorter.says.values else frozenset())
    return shorter.about <= fuller.about and fuller.about - shorter.about <= understood


def _denies_any_effect(a: _QuotedAssertion, b: _QuotedAssertion) -> bool:
    """As "has no effect on" does, against "raises" and "lowers" alike."""
    return a.polarity == (NOT,) and b.polarity in ((UP,), (DOWN,)) and bool(_EFFECT.search(a.says.text))


def _worth_judging(a: _QuotedAssertion, b: _QuotedAssertion) -> bool:
    """The model takes any two subjects for a contradiction, so it sees only pairs with one subject and setting."""
    if a.dates != b.dates or _at_other_times(a, b) or not (a.says.text + b.says.text).isascii():
        return False
    if a.assertion.scope != b.assertion.scope or _circumstances(a) != _circumstances(b):
        return False
    subjects = [next(token for token in quoted.says.tokens if token in quoted.about) for quoted in (a, b)]
    if subjects[0] != subjects[1] or names(a.says.text) != names(b.says.text):
        return False
    if a.says.values or b.says.values:
        return a.polarity != b.polarity and _clash(a, b) is not None
    return a.polarity != b.polarity or _are_opposites(a.about - b.about, b.about - a.about)


def _circumstances(quoted: _QuotedAssertion) -> set[str]:
    found = _CIRCUMSTANCE.search(quoted.says.text)
    return set(terms(quoted.says.text[found.start() :])) if found else set()


def _are_opposites(first: frozenset[str], second: frozenset[str]) -> bool:
    pairs = [(set(terms(" ".join(one))), set(terms(" ".join(other)))) for one, other in OPPOSITES]
    return any((first & one and second & other) or (first & other and second & one) for one, other in pairs)


def _judged(a: _QuotedAssertion, b: _QuotedAssertion, model: Entailment) -> _Clash | None:
    sides = a.says.text, b.says.text
    if model.contradiction(*sides) >= SURE and model.contradiction(*reversed(sides)) >= SURE:
        return _Clash("stated" if (NOT in a.polarity) != (NOT in b.polarity) else "implied", sides)
    return None


def _same_subject(a: _QuotedAssertion, b: _QuotedAssertion, asked: frozenset[str]) -> bool:
    if a.finding == b.finding or a.source.id == b.source.id:
        return False
    if a.editions and b.editions and a.editions != b.editions and not (a.dates and b.dates):
        return False
    shared = a.about & b.about
    on_question = (a.about | b.about) & asked
    on_question |= a.setting & b.setting & asked if on_question else frozenset()
    if len(on_question) < min(2, len(asked), len(shared) - 1) and not (a.named and b.named):
        return False
    if a.named and b.named:
        return len(shared) >= 2
    # "The population was 5,000" is about whatever its page is about.
    if any(_ATTRIBUTE.search(quoted.says.text) for quoted in (a, b)) and not a.setting & b.setting & (asked - shared):
        return False
    leans_on_page = any(re.search(r"\b(?:the|there|der|die|das)\b", v.says.text, re.IGNORECASE) for v in (a, b))
    own = [(quoted.setting | quoted.about) & asked for quoted in (a, b)]
    if own[0] - own[1] and own[1] - own[0]:
        return False
    return not leans_on_page or (own[0] == own[1] and len(own[0]) * 2 >= len(asked))


def _clash(a: _QuotedAssertion, b: _QuotedAssertion) -> _Clash | None:
    if (NOT in a.polarity) == (NOT in b.polarity) and re.search(r"\bcan\b", f"{a.says.text} {b.says.text}"):
        return None  # what can rise can also fall
    if a.polarity == b.polarity:
        return None if NOT in a.polarity else _other_date(a, b) or _other_value(a, b)
    if _reaches_a_level(a, b) or _reaches_a_level(b, a):
        return _other_value(a, b)
    if a.dates != b.dates or swaps_roles(_bare(a.says), _bare(b.says)):
        return None
    if _PAST_MOVE.search(f"{a.says.text} {b.says.text}") and _at_other_times(a, b):
        return None
    values = [[token for token in quoted.says.tokens if token[0] == VALUE] for quoted in (a, b)]
    moves = [[token for token in quoted.polarity if token != NOT] for quoted in (a, b)]
    denials = [quoted.polarity.count(NOT) for quoted in (a, b)]
    if sorted(denials) == [0, 1] and (moves[0] == moves[1] or _denies_any_effect(a, b) or _denies_any_effect(b, a)):
        if values[denials.index(1)] in ([], values[denials.index(0)]):
            return _Clash("stated", (a.says.text, b.says.text))
    elif denials == [0, 0] and all(moves) and moves[0][:-1] == moves[1][:-1]:
        amounts = [(quoted.says, value) for quoted in (a, b) for value in quoted.says.values]
        sized = max(map(len, values)) <= 1 and all(_is_asserted(*each) for each in amounts)
        if all(_move_is_asserted(quoted.says) for quoted in (a, b)) and (sized or values[0] == values[1]):
            return _Clash("implied", (_move(a.says), _move(b.says)))
    return None


def _reaches_a_level(a: _QuotedAssertion, b: _QuotedAssertion) -> bool:
    """As "fell to 165 km in winter" does, against "was 140 km in winter"."""
    if a.polarity not in ((UP,), (DOWN,)) or b.polarity or not len(a.says.values) == len(b.says.values) == 1:
        return False
    # With no time given, the other figure may be the one from before the move.
    placed = a.dates or all(_SEASON.search(quoted.says.text) for quoted in (a, b))
    return bool(placed) and _leads_to(a.says, a.says.values[0]) == "to"


def _bare(says: Wording) -> Wording:
    """With both directions alike, so that "A is higher than B" and "B is lower than A" show as swapped."""
    return Wording(says.text, tuple(UP if token == DOWN else token for token in says.tokens), says.offsets, (), ())


def _move_is_asserted(says: Wording) -> bool:
    """Unlike that in "Lower doses are safe"."""
    last = max(n for n, token in enumerate(says.tokens) if token in (UP, DOWN))
    return any(is_word(token) and not token.endswith("?") for token in says.tokens[:last])


def _move(says: Wording) -> str:
    moves = directions(says.text)
    return says.text[moves[0].start :] if len(moves) == says.tokens.count(UP) + says.tokens.count(DOWN) else says.text


def _other_date(a: _QuotedAssertion, b: _QuotedAssertion) -> _Clash | None:
    """Two dates disagree only for what happens once."""
    if not all(len(v.says.dates) == len(v.dates) == 1 and not v.says.values for v in (a, b)):
        return None
    first, second = a.says.dates[0], b.says.dates[0]
    once = all(
        _ONCE_ONLY.search(v.says.text) and not re.search(r"^An? |\b(?:by|before|after|since) \d", v.says.text)
        for v in (a, b)
    )
    if once and at_odds(first, second) and not swaps_roles(a.says, b.says):
        return _Clash("implied", (first.written, second.written))
    return None


def _other_value(a: _QuotedAssertion, b: _QuotedAssertion) -> _Clash | None:
    """With two figures differing, one is likely the setting of the other, as a dose is of an effect."""
    if a.dates != b.dates or len(a.says.values) != len(b.says.values):
        return None
    pairs = list(zip(a.says.values, b.says.values, strict=True))
    differing = [pair for pair in pairs if not comparable(*pair) or at_odds(*pair)]
    if len(differing) != 1 or not comparable(*differing[0]):
        return None
    first, second = differing[0]
    if not (_is_asserted(a.says, first) and _is_asserted(b.says, second)):
        return None
    if a.polarity == b.polarity and _leads_to(a.says, first) != _leads_to(b.says, second):
        return None
    if first.kind != "measure" and _at_other_times(a, b):
        return None
    return _Clash("implied", (first.written, second.written), far_apart(first, second))


def _is_asserted(says: Wording, value: Quantity) -> bool:
    """Whether the figure is what the sentence tells, and not a setting or one end of a range."""
    before, after = says.text[: value.start], says.text[value.end :]
    if _SETTING.search(before) and not (_TERM.search(before) and len(says.values) == 1):
        return False
    if re.match(r" ?(?:[-–]|to |and |or )\W?\d", after) or re.search(r"\d\S* to $", before):
        return False
    follows = [token for token, at in zip(says.tokens, says.offsets, strict=True) if at >= value.end]
    if value.kind == "measure" and (UP in follows or DOWN in follows or not re.search(r"\w", before)):
        return False
    return not re.match(r"An? ", says.text) or len(follows) <= 1


def _leads_to(says: Wording, value: Quantity) -> str:
    """A change "by" an amount is not one "to" or "from" it."""
    found = re.search(r"\b(to|from)(?: \w+)? $", says.text[: value.start])
    return found[1] if found and (UP in says.tokens or DOWN in says.tokens) else ""


def _at_other_times(a: _QuotedAssertion, b: _QuotedAssertion) -> bool:
    """An undated figure is as of its survey, or else its page."""
    if a.dates:
        return False
    if a.assertion.cited_dates != b.assertion.cited_dates:
        return True
    first, second = a.source.published, b.source.published
    return bool(first and second and first.year != second.year)

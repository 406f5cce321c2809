"""Which figures and dates of a statement have changed. They are compared by value, never as they are written."""

import re
from math import isclose

from ledger.records.report import Difference
from worker.language.agreement import disagreement, states
from worker.language.parsed_text import DOWN, UP, ParsedText
from worker.language.quantities import Quantity, directions
from worker.language.terms import words
from worker.pipeline.analyse.values import at_odds, comparable
from worker.pipeline.analyse.wording import is_label

_SIDES = {"more than": 1, "at least": 1, "less than": -1, "at most": -1, "": 0}
_SELDOM_COUNTS = ("one", "first", "uno", "один", "одна", "一")
_ROLES = ("to", "by", "from")


def figure_differences(old: ParsedText, new: ParsedText) -> list[Difference]:
    """A figure that has only been added is none: all that was said still stands."""
    spare, kept, lost = list(new.quantities), [], []
    for said in old.quantities:
        equals = [each for each in new.quantities if _is_same(said, each, old, new)]
        if same := max(equals, key=lambda each: (each in spare, _fit(said, each, old, new)), default=None):
            kept.append((said, same))
            spare = [each for each in spare if each is not same]
        else:
            lost.append(said)
    pairs: list[tuple[Quantity, Quantity | None]] = []
    for said in lost:
        others = [each for each in spare if each.is_date == said.is_date and _may_replace(said, each)]
        other = max(others, key=lambda each: (_fit(said, each, old, new), comparable(said, each)), default=None)
        spare = [each for each in spare if each is not other]
        if other or said.written.lower() not in _SELDOM_COUNTS:
            pairs.append((said, other))
    # In "5 million, up from 4 million" the old figure is still there, but another has taken its place.
    for said, same in kept:
        rivals = (each for each in spare if comparable(said, each) and not _keeps_its_subject(same, each, old, new))
        fit = max(1, _fit(said, same, old, new))
        if rival := next((each for each in rivals if _fit(said, each, old, new) > fit), None):
            pairs.append((said, rival))
    pairs = pairs or _exchanged(kept, old, new)
    found = [_difference(said, other) for said, other in sorted(pairs, key=lambda pair: pair[0].start)]
    return found or _other_roles(kept, old, new) or _demotions(spare, old)


def _keeps_its_subject(same: Quantity, rival: Quantity, old: ParsedText, new: ParsedText) -> bool:
    """As when two sentences have been made one, and the rival is the other's figure."""
    own, theirs = ({word.term for word in new.clause(new.clause_at(each.start))} for each in (same, rival))
    return bool((own - theirs) & old.terms - {UP, DOWN})


def _demotions(added: list[Quantity], old: ParsedText) -> list[Difference]:
    """The one figure that takes back what was said by being added: "the largest" has become "the second largest"."""
    return [
        Difference(kind="figure", old=each.noun, new=f"{each.written} {each.noun}")
        for each in added
        if each.kind == "ordinal"
        and each.value > 1
        and re.search("est$|^most$", each.noun)
        and each.noun in old.written
    ]


def _is_same(a: Quantity, b: Quantity, old: ParsedText, new: ParsedText) -> bool:
    if _SIDES[a.bound] != _SIDES[b.bound] or (a.per and b.per and a.per[:4] != b.per[:4]):
        return False
    if a.is_date and b.is_date:
        shared = [(x, y) for x, y in zip(a.date, b.date, strict=True) if x and y]
        return a.unit == b.unit and bool(shared) and all(x == y for x, y in shared)
    if a.is_date or b.is_date or (a.kind, a.dimension) != (b.kind, b.dimension):
        shortened = any(x.noun and not x.unit and y.unit.startswith(x.noun) for x, y in ((a, b), (b, a)))
        return a.value == b.value and (shortened or states(new, a) or states(old, b))  # "aged 65", "65 years old"
    if _is_version(a, old) and _is_version(b, new):
        return a.written == b.written  # 3.10 is not 3.1
    converted = a.unit != b.unit and a.value != b.value and not a.bound and not at_odds(a, b)
    return converted or isclose(a.base_value, b.base_value, rel_tol=1e-12)


def _is_version(quantity: Quantity, text: ParsedText) -> bool:
    return bool(re.fullmatch(r"\d+\.\d+", quantity.written)) and is_label(quantity, text.text)


def _may_replace(said: Quantity, other: Quantity) -> bool:
    loose = any(each.written.lower() in _SELDOM_COUNTS for each in (said, other))
    return not loose or (said.kind == other.kind and said.noun[:4] == other.noun[:4])


def _fit(a: Quantity, b: Quantity, old: ParsedText, new: ParsedText) -> int:
    """How many of the words beside them are the same."""
    before = zip(reversed(_before(a, old)), reversed(_before(b, new)), strict=False)
    return sum(x == y for x, y in before) + (bool(a.noun) and a.noun == b.noun)


def _before(quantity: Quantity, text: ParsedText) -> list[str]:
    start = quantity.start - len(quantity.qualifier)
    return words(text.text[max(0, start - 60) : start].lower())[-3:]


def _exchanged(
    kept: list[tuple[Quantity, Quantity]], old: ParsedText, new: ParsedText
) -> list[tuple[Quantity, Quantity | None]]:
    """The same figures, said of other things."""
    swaps: list[tuple[Quantity, Quantity | None]] = []
    for said, same in kept:
        rivals = [other for _, other in kept if comparable(said, other) and not _is_same(said, other, old, new)]
        rival = max(rivals, key=lambda each: _fit(said, each, old, new), default=None)
        if rival and _fit(said, rival, old, new) > _fit(said, same, old, new):
            swaps.append((said, rival))
    if not swaps or [word.lower for word in old.words] == [word.lower for word in new.words]:
        return swaps
    # The clauses may have changed places together with their figures.
    objection = disagreement(old, new)
    return swaps if objection and objection.verdict == "contradicted" else []


def _other_roles(kept: list[tuple[Quantity, Quantity]], old: ParsedText, new: ParsedText) -> list[Difference]:
    """A rise "to" an amount is not one "by" it."""
    found = []
    for said, same in kept:
        first, second = ("".join(_before(*each)[-1:]) for each in ((said, old), (same, new)))
        if first != second and {first, second} <= set(_ROLES) and not said.is_date and directions(old.text):
            found.append(Difference(kind="figure", old=f"{first} {said.written}", new=f"{second} {same.written}"))
    return found


def _difference(said: Quantity, other: Quantity | None) -> Difference:
    return Difference(kind="date" if said.is_date else "figure", old=said.shown, new=other.shown if other else "")

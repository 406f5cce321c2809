"""The numbers check: every quantity of a claim is one that its quote states, of the same thing."""

from dataclasses import replace
from decimal import Decimal
from math import isclose

from ledger.records.findings import Judgement
from worker.language import cues
from worker.language.parsed_text import ParsedText
from worker.language.quantities import Quantity

ROUNDING = 0.1
"""How far a figure called approximate may lie from the quote's, when it is that figure rounded."""
CONVERSION = 0.02
"""The same when it is no plain rounding, as after a change of unit."""
BOUND = 1.5
"""By what factor the quote's figure may pass a claim's "more than". Beyond it, the bound is an invented number."""
BOUND_YEARS = 5
"""The same for "before" and "after" a year."""
NEAREST_RIVALS = 12
_SIDES = {"more than": 1, "at least": 1, "less than": -1, "at most": -1, "": 0}


def disagreement(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    for said in claim.quantities:
        matches: list[Quantity] = []
        rivals: list[Quantity] = []
        for stated in quote.quantities:
            if _agrees(said, stated, quote):
                matches.append(stated)
            elif _alike(said, stated):
                rivals.append(stated)
        if _is_loose(said, rivals) or _ends_a_name(said, claim, quote):
            continue
        if not matches:
            if not (rivals := rivals or [stated for stated in quote.quantities if stated.value == said.value]):
                return Judgement(verdict="unsupported", reason=f'the quote does not state "{said.shown}"')
            nearest = min(rivals, key=lambda rival: abs(rival.base_value - said.base_value))
            reason = f'the claim has "{said.shown}" where the quote has "{nearest.shown}"'
            return Judgement(verdict="contradicted", reason=reason)
        owners = (_true_owner(said, stated, rivals, claim, quote) for stated in matches)
        if (owner := next(owners)) and all(owners):
            reason = f'the quote states "{said.written}" of something else, and "{owner.written}" of this'
            return Judgement(verdict="contradicted", reason=reason)
    for word in claim.words:
        # Digits that were read as no quantity, and are not the end of a name such as COVID-19.
        stray = word.lower[0].isnumeric() and not word.lower.isalpha() and claim.text[word.start - 1] not in "-./"
        if (stray or word.lower in cues.VAGUE_AMOUNTS) and word.lower not in quote.written:
            return Judgement(verdict="unsupported", reason=f'the quote does not state "{word.written}"')
    return None


def states(quote: ParsedText, said: Quantity) -> bool:
    return _is_loose(said, []) or any(_agrees(said, stated, quote) for stated in quote.quantities)


def _is_loose(said: Quantity, rivals: list[Quantity]) -> bool:
    """ "One" and "first" are mostly not counts. They are held to the quote when it counts the same thing."""
    if said.written.lower() not in ("one", "first", "uno", "один", "одна", "одного", "一"):
        return False
    return not any(said.noun and rival.noun.startswith(said.noun[:5]) for rival in rivals)


def _ends_a_name(said: Quantity, claim: ParsedText, quote: ParsedText) -> bool:
    """ "BRCA 1" is the quote's "BRCA1", and "fibroblast growth factor 21" its "FGF21"."""
    if said.kind != "number" or not said.written.isdigit():
        return False
    before = claim.text[max(0, said.start - 80) : said.start].lower().split()[-3:]
    stems = {*before[-1:], "".join(word[0] for word in before)}
    return any(len(stem) > 2 and stem.isalpha() and stem + said.written in quote.written for stem in stems)


def _alike(one: Quantity, other: Quantity) -> bool:
    if one.is_date or other.is_date:
        return one.is_date and other.is_date
    return one.kind == other.kind and one.dimension == other.dimension


def _agrees(said: Quantity, stated: Quantity, quote: ParsedText) -> bool:
    if said.is_date and stated.is_date:
        return _same_date(said, stated, quote)
    if said.noun == "century" and stated.is_date:
        return said.value == stated.value // 100 + 1
    if said.is_date or stated.is_date:
        return said.written == stated.written
    if said.per and stated.per and said.per[:4] != stated.per[:4]:
        return False
    if not _alike(said, stated):
        if not _may_omit_unit(said, stated, quote):
            return False
        said, stated = replace(said, factor=1), replace(stated, factor=1)
    return _same_value(said, stated)


def _may_omit_unit(said: Quantity, stated: Quantity, quote: ParsedText) -> bool:
    """ "Aged 65" is "65 years old", and "ranked 3" is "third"; "5 patients" is never "5%"."""
    if {said.kind, stated.kind} == {"number", "ordinal"}:
        return not quote.written.isdisjoint(("no", "number", "rank", "ranked", "ranks", "phase", "season", "grade"))
    if said.unit == "years" and stated.kind == "number":
        return not quote.written.isdisjoint(("age", "aged", "ages"))
    return said.kind == "number" and stated.unit == "years" and not said.noun.endswith("s")


def _same_date(said: Quantity, stated: Quantity, quote: ParsedText) -> bool:
    if said.unit == "decade":
        return said.value <= stated.value < said.value + 10
    if stated.unit == "decade":
        return False
    if said.bound and not stated.bound and said.value != stated.value:
        return 0 < (stated.value - said.value) * _SIDES[said.bound] <= BOUND_YEARS
    if said.bound != stated.bound and stated.kind == "year":
        return False
    year, month, day = stated.date
    # "On 5 March" takes its year from elsewhere in the quote, if that has but one.
    if year is None and len(years := {each.date[0] for each in quote.quantities if each.date[0]}) == 1:
        year = years.pop()
    return all(part in (None, known) for part, known in zip(said.date, (year, month, day), strict=True))


def _same_value(said: Quantity, stated: Quantity) -> bool:
    value, truth = said.value, stated.base_value / said.factor
    side, stated_side = _SIDES[said.bound], _SIDES[stated.bound]
    if isclose(value, truth, rel_tol=1e-12):
        if stated.bound:
            # To drop "more than" understates; to drop "up to" overstates.
            return side == stated_side or said.approximate or (not side and stated_side > 0)
        return said.bound in ("", "at least", "at most") or stated.approximate
    if side:
        low, high = (value, truth) if side > 0 else (truth, value)
        if stated_side == -side or not 0 <= low < high:
            return False
        return _is_rounded(value, truth) if stated_side else high <= low * BOUND
    return said.approximate and _is_rounded(value, truth)


def _is_rounded(value: float, truth: float) -> bool:
    last_digit = 10.0 ** int(Decimal(f"{value:.12g}").normalize().as_tuple().exponent)
    error = abs(value - truth) * (1 - 1e-9)
    return error < last_digit and error <= abs(truth) * (ROUNDING if error <= last_digit / 2 else CONVERSION)


def _true_owner(
    said: Quantity, stated: Quantity, rivals: list[Quantity], claim: ParsedText, quote: ParsedText
) -> Quantity | None:
    """Another of the quote's figures that fits the claim's words better than the one whose value it has."""
    if not rivals:
        return None
    about, own = _subject(said, claim), _subject(stated, quote)
    for rival in sorted(rivals, key=lambda rival: abs(rival.start - stated.start))[:NEAREST_RIVALS]:
        ends = (_end(said, claim), _end(stated, quote), _end(rival, quote))
        if ends in (("from", "to", "from"), ("to", "from", "to")):
            return rival
        if said.noun and said.noun == rival.noun != stated.noun and _counts(said, claim) and _counts(stated, quote):
            return rival
        theirs = _subject(rival, quote)
        only_own, only_theirs = own - theirs, theirs - own
        if only_own and only_theirs and "respectively" not in quote.written:
            fit = len(about & only_theirs) / len(only_theirs)
            if fit >= 0.5 and fit > len(about & only_own) / len(only_own):
                return rival
    return None


def _subject(quantity: Quantity, text: ParsedText) -> set[str]:
    """The words of its clause, and the figures of other kinds there."""
    clause = text.clause_at(quantity.start)
    beside = [each for each in text.quantities if text.clause_at(each.start) == clause and not _alike(each, quantity)]
    return {word.term for word in text.clause(clause)} | {f"{each.base_value:g}" for each in beside}


def _end(quantity: Quantity, text: ParsedText) -> str:
    before = text.text[max(0, quantity.start - 8) : quantity.start].lower().split()[-1:]
    return {"von": "from", "auf": "to"}.get(before[0], before[0]) if before else ""


def _counts(quantity: Quantity, text: ParsedText) -> bool:
    return not quantity.is_date and any(word.lower == quantity.noun for word in text.content)

"""The numbers check: every quantity of a claim is one that its quote states."""

import re
from dataclasses import replace
from decimal import Decimal
from math import isclose

from ledger.records.findings import Judgement
from worker.language.detection import detect_pair
from worker.language.lexicon import VAGUE_AMOUNTS
from worker.language.quantities import Quantity, quantities
from worker.language.scripts import UNSPACED

ROUNDING = 0.1
"""How far a figure called approximate may lie from the quote's, when it is that figure rounded."""
CONVERSION = 0.02
"""The same when it is no plain rounding, as after a change of unit."""
BOUND = 1.5
"""By what factor the quote's figure may pass a claim's "more than". Beyond it, the bound is an invented number."""
BOUND_YEARS = 5
"""The same for "before" and "after" a year."""
SIDES = {"more than": 1, "at least": 1, "less than": -1, "at most": -1, "": 0}
_CODE = re.compile(rf"\d+(?:\.\d+){{2,}}|[^\W{UNSPACED}]*[\d⁰¹²³⁴-⁹][^\W{UNSPACED}]*")
_NOTE_MARK = re.compile(r"\[\d{1,3}(?:[,–-] ?\d{1,3})*\]")


def disagreement(claim: str, quote: str, usual_language: str = "en") -> Judgement | None:
    own, theirs = read_both(claim, quote, usual_language)
    for said in own:
        if matching(said, theirs) or is_loose(said, theirs) or _ends_a_name(said, claim, quote):
            continue
        rivals = [each for each in theirs if alike(said, each)] or [each for each in theirs if each.value == said.value]
        if not rivals:
            return Judgement(verdict="unsupported", reason=f'the quote does not state "{said.shown}"')
        nearest = min(rivals, key=lambda rival: abs(rival.base_value - said.base_value))
        first, second = told_apart(said, nearest)
        return Judgement(verdict="contradicted", reason=f'the claim has "{first}" where the quote has "{second}"')
    rest = _NOTE_MARK.sub("", without(claim, own))
    for found in (*_CODE.finditer(rest), *VAGUE_AMOUNTS.finditer(rest)):
        if not holds_code(quote, found[0]):
            return Judgement(verdict="unsupported", reason=f'the quote does not state "{found[0]}"')
    return None


def read_both(claim: str, quote: str, usual_language: str = "en") -> tuple[list[Quantity], list[Quantity]]:
    of_claim, of_quote = detect_pair(claim, quote, usual_language)
    return quantities(claim, of_claim), quantities(quote, of_quote)


def restated(claim: str, quote: str, usual_language: str = "en") -> str:
    """With the quote's spelling of each figure that agrees, so that a judge of meaning need do no sums."""
    own, theirs = read_both(claim, quote, usual_language)
    for said in reversed(own):
        if same := [each for each in matching(said, theirs) if each.date == said.date]:
            stated = min(same, key=lambda each: abs(each.base_value - said.base_value))
            in_digits = all(re.search(r"\d", each.written) for each in (said, stated))
            if (in_digits or said.value != stated.value) and alike(said, stated) and not _is_one_end(said, own):
                start = said.start - len(said.qualifier)
                claim = f"{claim[:start]}{stated.qualifier}{stated.written}{claim[said.end :]}"
    return claim


def matching(said: Quantity, stated: list[Quantity]) -> list[Quantity]:
    return [each for each in stated if _agrees(said, each, stated)]


def holds_code(text: str, code: str) -> bool:
    """Digits that are no quantity, as in BRCA1 or 3.11.2. A hyphen or a space may part them from the letters."""
    spelled = "[- ]?".join(map(re.escape, re.findall(r"[\d.]+|[^\d.]+", code)))
    return bool(re.search(rf"(?<!\d){spelled}(?!\d)", text, re.IGNORECASE))


def told_apart(one: Quantity, other: Quantity) -> tuple[str, str]:
    if one.shown != other.shown:
        return one.shown, other.shown
    if one.role != other.role:
        return f"{one.role} {one.shown}".strip(), f"{other.role} {other.shown}".strip()
    return f"{one.shown} {one.symbol}".strip(), f"{other.shown} {other.symbol}".strip()


def is_loose(said: Quantity, stated: list[Quantity]) -> bool:
    """ "One" and "first" are mostly not counts. They are held to the quote when it counts the same thing."""
    if said.written.lower() not in ("one", "first", "uno", "один", "одна", "одного", "一"):
        return False
    return not any(said.noun and alike(said, each) and each.noun.startswith(said.noun[:5]) for each in stated)


def alike(one: Quantity, other: Quantity) -> bool:
    if one.is_date or other.is_date:
        return one.is_date and other.is_date
    return one.kind == other.kind and one.dimension == other.dimension


def _is_one_end(said: Quantity, beside: list[Quantity]) -> bool:
    """Of a range, whose ends share their scale and unit."""
    return any(0 < max(each.start - said.end, said.start - each.end) <= len(" and ") for each in beside)


def without(text: str, found: list[Quantity]) -> str:
    for each in found:
        text = text[: each.start] + "_" * (each.end - each.start) + text[each.end :]
    return text


def _ends_a_name(said: Quantity, claim: str, quote: str) -> bool:
    """ "BRCA 1" is the quote's "BRCA1", and "fibroblast growth factor 21" its "FGF21"."""
    if said.kind != "number" or not said.written.isdigit():
        return False
    before = claim[max(0, said.start - 80) : said.start].split()[-3:]
    stems = {*before[-1:], "".join(word[0] for word in before)}
    joined = [rf"\b{stem}-?{said.written}\b" for stem in stems if len(stem) > 2 and stem.isalpha()]
    return any(re.search(each, quote, re.IGNORECASE) for each in joined)


def _agrees(said: Quantity, stated: Quantity, beside: list[Quantity]) -> bool:
    if said.is_date and stated.is_date:
        return _same_date(said, stated, beside)
    if said.noun == "century" and stated.is_date:
        return said.value == stated.value // 100 + 1
    if said.is_date or stated.is_date:
        return said.written == stated.written
    for own, theirs in ((said.per[:4], stated.per[:4]), (said.role, stated.role), (said.symbol, stated.symbol)):
        if own and theirs and own != theirs:
            return False
    if (said.is_label or stated.is_label) and "." in said.written and not (said.unit or stated.unit):
        return said.written == stated.written  # version 2.2 is not 2.20
    if not alike(said, stated):
        if not _may_omit_unit(said, stated):
            return False
        said, stated = replace(said, factor=1), replace(stated, factor=1)
    return _same_value(said, stated)


def _may_omit_unit(said: Quantity, stated: Quantity) -> bool:
    """ "Aged 65" is "65 years old", and "phase 3" is "the third phase"; "5 patients" is never "5%"."""
    bare, other = (said, stated) if said.kind == "number" else (stated, said)
    if bare.kind != "number":
        return False
    return bare.is_label if other.kind == "ordinal" else other.unit == "years" and not bare.noun.endswith("s")


def _same_date(said: Quantity, stated: Quantity, beside: list[Quantity]) -> bool:
    if said.unit == "decade":
        return said.value <= stated.value < said.value + 10
    if stated.unit == "decade":
        return False
    if said.bound and not stated.bound and said.value != stated.value:
        return 0 < (stated.value - said.value) * SIDES[said.bound] <= BOUND_YEARS
    if said.bound != stated.bound and stated.kind == "year":
        return False
    year, month, day = stated.date
    # "On 5 March" takes its year from elsewhere in the quote, if that has but one.
    if year is None and len(years := {each.date[0] for each in beside if each.date[0]}) == 1:
        year = years.pop()
    return all(part in (None, known) for part, known in zip(said.date, (year, month, day), strict=True))


def _same_value(said: Quantity, stated: Quantity) -> bool:
    value, truth = said.value, stated.base_value / said.factor
    side, stated_side = SIDES[said.bound], SIDES[stated.bound]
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

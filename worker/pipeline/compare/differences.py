"""Given two wordings of one statement: whether it has changed, and in what. In doubt, it has."""

import re
from math import isclose
from typing import Literal

from rapidfuzz.distance import Postfix, Prefix

from ledger.records.report import Difference
from worker.language.agreement import SIDES, alike, is_loose, matching, restated, told_apart
from worker.language.quantities import Quantity, quantities
from worker.language.relation import SAME, NoJudgeError, relate
from worker.language.units import UNITS
from worker.language.vetoes import dropped_qualifier, strange_names

LONGEST_VALUE = 3
"""Words. A cell with more is prose, which may be reworded."""
_STAMP = re.compile(
    r"(?:(?:^|(?<=[(\[])|(?<=[.,;|·–—] ))(?:(?:this )?(?:page|article|data|figures) (?:was |were )?)?(?:last )?"
    r"(?:updated|modified|edited|reviewed|checked|retrieved|accessed|generated|stand|zuletzt aktualisiert)"
    r"(?: on| at| am)?|(?P<day>\bas (?:of|at))|(?:©|\bcopyright)(?: \d{4} ?[-–])?):? ?(?:\w+day,? )?$",
    re.IGNORECASE,
)
_TIME = re.compile(r",?(?: at| um)?[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?\(?(?:UTC|GMT|[A-Z]{1,3}T|Z)\b\)?)?")
_FOOTNOTE = re.compile(r"\[(?:\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z]|citation needed)\]")
_UNIT_APART = re.compile(r"\((?:in )?([^()]{1,12})\):")
_CELL = re.compile(r"([^:;]{1,60}): (.+)")


def bare(sentence: str, language: str) -> str:
    """Without footnote marks, and without a stamp that only says when the page was last touched."""
    text = " ".join(_FOOTNOTE.sub("", sentence).split())
    for date in reversed([each for each in quantities(text, language) if each.is_date]):
        stamp = _STAMP.search(text, 0, date.start)
        # "As of 2024" gives a figure's period; "as of" a day is moved on with every edition.
        if stamp and (date.date[2] or not stamp["day"]):
            time = _TIME.match(text, date.end)
            text = f"{text[: stamp.start()]}{text[time.end() if time else date.end :]}".lstrip(" ,.")
    return text


def cells(text: str) -> dict[str, str]:
    """Of a table's row, as the reader writes one, or of a labelled value. Empty for prose."""
    found = [_CELL.fullmatch(cell) for cell in text.split("; ")]
    is_row = all(found) and not (len(found) == 1 and len(text.split()) > 2 * LONGEST_VALUE + 1)
    return {cell[1]: cell[2].rstrip(".") for cell in found if cell} if is_row else {}


def differences(old: str, new: str, language: str, beside: str = "") -> list[Difference]:
    """None if the one only rewords the other. `beside` is the old text around `old`, which `new` may have taken in."""
    if old.casefold() == new.casefold():
        return []
    first, second = cells(old), cells(new)
    if first and first.keys() <= second.keys():
        return [each for key in first for each in _of_cell(first[key], second[key], language)]
    if exact := [*_figures(old, new, language), *_units(old, new), *_names(old, new, language)]:
        return exact
    return [] if _entails(new, old) and _entails(beside or old, new, old) else [_stretch(old, new)]


def _entails(premise: str, statement: str, qualified: str = "") -> bool:
    try:
        kept = not dropped_qualifier(statement, qualified or premise)
        return kept and relate(premise, restated(statement, premise)).entailment >= SAME
    except NoJudgeError:
        return False


def _of_cell(old: str, new: str, language: str) -> list[Difference]:
    if old.casefold() == new.casefold():
        return []
    if max(len(old.split()), len(new.split())) > LONGEST_VALUE:
        return differences(old.replace(": ", " "), new.replace(": ", " "), language)
    only_figures = all([each.shown for each in quantities(text, language)] == [text] for text in (old, new))
    return _figures(old, new, language) or ([] if only_figures else [Difference(kind="meaning", old=old, new=new)])


def _figures(old: str, new: str, language: str) -> list[Difference]:
    """They are compared by value, never as they are written."""
    before, after = quantities(old, language), quantities(new, language)
    lost = [said for said in before if not any(_is_same(said, each) for each in after) and not is_loose(said, after)]
    gained = [each for each in after if not any(_is_same(said, each) for said in before)]
    found = []
    for said in lost:
        others = [each for each in gained if alike(said, each)] or [x for x in gained if x.is_date == said.is_date]
        gained = [each for each in gained if each not in others[:1]]
        shown = told_apart(said, others[0]) if others else (said.shown, "")
        kind: Literal["date", "figure"] = "date" if said.is_date else "figure"
        found.append(Difference(kind=kind, old=shown[0], new=shown[1]))
    return found


def _is_same(a: Quantity, b: Quantity) -> bool:
    exact = a.is_date or a.value == b.value or isclose(a.base_value, b.base_value, rel_tol=1e-12)
    return exact and SIDES[a.bound] == SIDES[b.bound] and bool(matching(a, [b]) and matching(b, [a]))


def _units(old: str, new: str) -> list[Difference]:
    """Those that stand apart from their figure, as in a column's heading."""
    pairs = zip(_UNIT_APART.findall(old), _UNIT_APART.findall(new), strict=False)
    return [Difference(kind="figure", old=a, new=b) for a, b in pairs if UNITS.get(a, a) != UNITS.get(b, b)]


def _names(old: str, new: str, language: str) -> list[Difference]:
    """Only one name for another counts: a name may give way to a pronoun, and be spelled out in place of one."""
    lost, gained = strange_names(old, new, language), strange_names(new, old, language)
    return [Difference(kind="name", old=", ".join(lost), new=", ".join(gained))] if lost and gained else []


def _stretch(old: str, new: str) -> Difference:
    """From the first word that differs to the last; with the next one too, if a side would be empty."""
    first, second = old.rstrip(".。").split(), new.rstrip(".。").split()
    head = Prefix.similarity(first, second)
    tail = Postfix.similarity(first[head:], second[head:])
    if tail and head + tail in (len(first), len(second)):
        tail -= 1
    before, after = (" ".join(each[head : len(each) - tail]) for each in (first, second))
    return Difference(kind="meaning", old=before, new=after)

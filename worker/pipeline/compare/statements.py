"""Given two wordings of one statement: whether the facts differ, and which."""

import re
from collections.abc import Callable
from typing import Literal

from rapidfuzz.distance import Postfix, Prefix

from ledger.records.report import Difference
from worker.language.names import german_names
from worker.language.naming import foreign_names, names
from worker.language.parsed_text import ParsedText, Word, parse_text
from worker.language.quantities import quantities
from worker.language.units import UNITS
from worker.pipeline.analyse import wording as analysis
from worker.pipeline.compare.contrasts import contrast
from worker.pipeline.compare.figures import figure_differences
from worker.pipeline.verify import rules

IsName = Callable[[str], bool]
"""Whether a word that opens a sentence would have its capital anywhere."""
MOSTLY_KEPT = 2 / 3
"""A sentence that has only been cut, and keeps a smaller share of its words, has lost something that it said."""
_STAMP = re.compile(
    r"(?:(?:^|(?<=[(\[])|(?<=[.,;|·–—] ))(?:(?:this )?(?:page|article|data|figures) (?:was |were )?)?(?:last )?"
    r"(?:updated|modified|edited|reviewed|checked|retrieved|accessed|generated|stand|zuletzt aktualisiert)"
    r"(?: on| at| am)?|(?P<day>\bas (?:of|at))|(?:©|\bcopyright)(?: \d{4} ?[-–])?):? ?(?:\w+day,? )?$",
    re.IGNORECASE,
)
_TIME = re.compile(r",?(?: at| um)?[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?\(?(?:UTC|GMT|[A-Z]{1,3}T|Z)\b\)?)?")
_FOOTNOTE = re.compile(r"\[(?:\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z]|citation needed)\]")
_DENIAL = re.compile(r"\b(?:(?<!not )yet to|no longer)\b")
_NO_DENIAL = re.compile(r"\bnot? (?=(?:more|less|fewer|later) than)")
_CELL = re.compile(r"([^:;]{1,60}): (.+)")
LONGEST_VALUE = 3
"""Words. A cell with more is prose, which may be reworded."""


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


def differences(old_text: str, new_text: str, language: str, is_name: IsName) -> list[Difference]:
    """None if the one only rewords the other. Both are `bare`."""
    first, second = cells(old_text), cells(new_text)
    if first and first.keys() <= second.keys():
        return [each for key in first for each in _of_cell(first[key], second[key], language)]
    old, new = parse_text(old_text, language), parse_text(new_text, language)
    facts = [*figure_differences(old, new), *_units(old, new), *_names(old, new, is_name)]
    if kind := _turned(old, new) or (None if facts else _altered(old, new)):
        facts.append(_stretch(kind, old_text, new_text))
    return facts


def share_kept(old: ParsedText, new: ParsedText) -> float:
    """Of the old words. A name counts once, however long, since it tells only what the sentence is about."""
    own = names(old)
    named = {word.start for name in own for word in name}
    held = list({word.term: new.holds(word) for word in old.content if word.start not in named}.values())
    held += [any(map(new.holds, name)) for name in own]
    return sum(held) / len(held) if held else 1


def _of_cell(old: str, new: str, language: str) -> list[Difference]:
    before, after = parse_text(old, language), parse_text(new, language)
    if old.casefold() == new.casefold():
        return []
    if max(len(before.words), len(after.words)) > LONGEST_VALUE:
        return differences(old.replace(": ", " "), new.replace(": ", " "), language, lambda _: False)
    if before.quantities and len(before.quantities) == len(after.quantities):
        return figure_differences(before, after)
    same = before.terms and before.terms == after.terms and len(before.quantities) == len(after.quantities)
    return [] if same and not _turned(before, after) else [Difference(kind="meaning", old=old, new=new)]


def _units(old: ParsedText, new: ParsedText) -> list[Difference]:
    """Those that stand apart from their figure, as in a column's heading."""

    def units(text: ParsedText) -> dict[str, str]:
        found = re.findall(r"\((?:in )?([^()]{1,20})\)", text.text)
        known = {UNITS[each.lower()].name: each for each in found if each.lower() in UNITS}
        return known | {each: each for each in found if len(each) == 1 and each.isalpha() and each.lower() not in UNITS}

    first, second = units(old), units(new)
    lost, gained = [first[n] for n in first if n not in second], [second[n] for n in second if n not in first]
    return [Difference(kind="figure", old=a, new=b) for a, b in zip(lost, gained, strict=False)]


def _names(old: ParsedText, new: ParsedText, is_name: IsName) -> list[Difference]:
    """Only one name for another counts: a name may give way to a pronoun, and be spelled out in place of one."""
    lost, gained = _own_names(old, new, is_name), _own_names(new, old, is_name)
    return [Difference(kind="name", old=", ".join(lost), new=", ".join(gained))] if lost and gained else []


def _own_names(text: ParsedText, other: ParsedText, is_name: IsName) -> list[str]:
    foreign = [word for word in foreign_names(text, other, []) if word.lower not in UNITS]
    for word in text.content:
        opens = word.written.istitle() and not word.is_name and text.language != "de"
        if opens and not other.holds(word) and is_name(word.written) and not _is_spelled_out(word, text, other):
            foreign.append(word)
    whole = {word.start: name for name in names(text) for word in name}
    runs = [whole.get(word.start, [word]) for word in sorted(foreign, key=lambda word: word.start)]
    found = [text.text[run[0].start : run[-1].start + len(run[-1].written)] for run in runs]
    if text.language == "de":
        found += [name for name in german_names(text.text) if not other.written.issuperset(name.lower().split())]
    return list(dict.fromkeys(found))


def _is_spelled_out(word: Word, text: ParsedText, other: ParsedText) -> bool:
    """It opens a longer name, whose other words the other text accounts for by their initials."""
    name = next((name for name in names(text) if word in name), [])
    return len(name) > 1 and "".join(each.written[0] for each in name) in other.text


def _turned(old: ParsedText, new: ParsedText) -> Literal["negation", "meaning"] | None:
    first, second = _tokens(old), _tokens(new)
    denied, now_denied = _denied(first), _denied(second)
    lifted = any(token in second and token not in now_denied for token in denied)
    placed = any(token in first and token not in denied for token in now_denied)
    if denied and len(denied) == len(now_denied):  # "not safe" and "unsafe" deny the same
        if lifted and placed:
            return "negation"
        return "meaning" if _moves(first) != _moves(second) and rules.reversal(old, new) else None
    if lifted or placed or (not (denied or now_denied) and rules.negation(old, new)):
        return "negation"
    if len(denied) != len(now_denied):  # "not allowed" may have become "banned"
        return "negation" if rules.negation(old, new) and not contrast(old, new) else None
    return "meaning" if rules.reversal(old, new) or contrast(old, new) else None


def _tokens(text: ParsedText) -> tuple[str, ...]:
    return analysis.wording(_NO_DENIAL.sub("", _DENIAL.sub("not", text.text)), text.language).tokens


def _denied(tokens: tuple[str, ...]) -> list[str]:
    return ["".join(tokens[n + 1 : n + 2]) for n, token in enumerate(tokens) if token == analysis.NOT]


def _moves(tokens: tuple[str, ...]) -> list[str]:
    return [token for token in tokens if token in (analysis.UP, analysis.DOWN)]


def _altered(old: ParsedText, new: ParsedText) -> Literal["meaning"] | None:
    is_cut = all(map(old.holds, new.content)) and share_kept(old, new) < MOSTLY_KEPT
    hedged = rules.certainty(old, new) or rules.certainty(new, old)
    return "meaning" if is_cut or hedged or rules.exchanged_roles(old, new) else None


def _stretch(kind: Literal["negation", "meaning"], old: str, new: str) -> Difference:
    """From the first word that differs to the last; with the next one too, if a side would be empty."""
    first, second = old.rstrip(".。").split(), new.rstrip(".。").split()
    head = Prefix.similarity(first, second)
    tail = Postfix.similarity(first[head:], second[head:])
    if tail and head + tail in (len(first), len(second)):
        tail -= 1
    before, after = (" ".join(each[head : len(each) - tail]) for each in (first, second))
    return Difference(kind=kind, old=before, new=after)

"""What a claim may not add to its grounds, whatever a model makes of the wording: numbers, addresses and names."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from ledger.records.findings import Judgement
from worker.language.agreement import disagreement, without
from worker.language.detection import detect_pair
from worker.language.lexicon import QUALIFIERS
from worker.language.links import links
from worker.language.names import german_names, names
from worker.language.quantities import quantities
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, words

STEM = 4
"""Letters that "Libya" and "Libyan" have in common, and that most different names do not."""
_CLAUSE_END = re.compile(r"[,;:()，；]")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+")


def visible(text: str) -> str:
    """Without the unseen characters that could split a word or a number in two."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFC", text) if unicodedata.category(char) != "Cf")


def veto(claim: str, grounds: str, usual_language: str = "en") -> Judgement | None:
    claim, grounds = visible(claim), visible(grounds)
    return disagreement(claim, grounds, usual_language) or foreign_reference(claim, grounds, usual_language)


def foreign_reference(claim: str, grounds: str, usual_language: str = "en") -> Judgement | None:
    """An address, an identifier, or a name of which the grounds have no part."""
    known = links(grounds)
    if link := next((each for each in links(claim) if each not in known), None):
        return Judgement(verdict="unsupported", reason=f'the quote does not hold the address "{link}"')
    if code := min(identifiers(claim) - identifiers(grounds), default=""):
        return Judgement(verdict="unsupported", reason=f'the quote does not name "{code}"')
    # Names are translated too, so across languages a strange one only raises the bar.
    if len(set(detect_pair(claim, grounds, usual_language))) == 1:
        for name, lacking in strange_names(claim, grounds, usual_language).items():
            if len(lacking) == len(_parts(name)):
                return Judgement(verdict="unsupported", reason=f'the quote does not name "{name}"')
    return None


def identifiers(text: str) -> set[str]:
    """Such as work_mem, which is not max_work_mem."""
    return set(_IDENTIFIER.findall(text.casefold()))


def strange_names(
    claim: str, grounds: str, usual_language: str = "en", *, openers: bool = False
) -> dict[str, list[str]]:
    """Each name of the claim with those of its words that the grounds lack, in any form or abbreviation."""
    language = detect_pair(claim, grounds, usual_language)[0]
    # A currency's code and a month have capitals too, but are compared by value.
    claim = without(claim, [each for each in quantities(claim, language) if not each.is_label])
    held = [_plain(word) for word in words(grounds)]
    beginnings = {word[:STEM] for word in held}
    initials = {"".join(word[0] for word in held), "".join(word[0] for word in held if len(word) > 3)}
    strange = {}
    for name in german_names(claim) if language == "de" else names(claim, openers=openers):
        parts = _parts(name)
        letters = _plain("".join(part[0] for part in parts) if parts[1:] else name.removesuffix("s"))
        spelled_out = name.removesuffix("s").isupper() and any(letters in each for each in initials)
        shortened = len(parts) > 1 and letters.upper() in words(grounds.replace(".", ""))
        lacking = [part for part in parts if _plain(part)[:STEM] not in beginnings]
        if lacking and not (spelled_out or shortened):
            strange[name] = lacking
    return strange


def dropped_qualifier(claim: str, quote: str) -> tuple[str, str] | None:
    """The kind and the word of a hedge, attribution or condition in a sentence that the claim draws on."""
    said, sentences = set(index_terms(claim)), drawn_on(claim, quote)
    for kind, pattern in (each for each in QUALIFIERS.items() if not each[1].search(claim)):
        for sentence in sentences:
            for found in pattern.finditer(sentence):
                clause = set(index_terms(_CLAUSE_END.split(sentence[found.end() :])[0]))
                is_repeated = 2 * len(clause & said) >= len(clause)
                # A hedge matters if the claim tells what it covers; a condition, if the claim leaves its terms out.
                if not clause or kind == "attribution" or is_repeated == (kind == "hedge"):
                    return kind, found[0]
    return None


def unqualified(quote: str) -> str:
    """What it says outright: each sentence up to its first part, between semicolons, that has a qualifier."""
    kept: list[str] = []
    for start, end in sentence_spans(quote):
        parts = re.split(r"(?<=;) ", quote[start:end])
        kept += takewhile(lambda part: not any(each.search(part) for each in QUALIFIERS.values()), parts)
    return " ".join(kept)


def drawn_on(claim: str, quote: str) -> list[str]:
    """The fewest of the quote's sentences that have what it has of the claim's terms, in their order."""
    sentences = [quote[start:end] for start, end in sentence_spans(quote)]
    return [sentences[n] for n in covering(claim, sentences)] or sentences


def covering(claim: str, texts: Sequence[str]) -> list[int]:
    missing, used = set(index_terms(claim)), []
    held = [set(index_terms(text)) for text in texts]
    while gains := [(len(each & missing), -n) for n, each in enumerate(held) if each & missing]:
        used.append(-max(gains)[1])
        missing -= held[used[-1]]
    return sorted(used)


def _parts(name: str) -> list[str]:
    return [word for word in words(name) if not word.islower()] or [name]


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", word).casefold()) or word

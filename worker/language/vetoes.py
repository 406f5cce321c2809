"""What a claim may not add to its grounds, whatever a model makes of the wording: numbers, addresses and names."""

import re
import unicodedata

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
    said = set(index_terms(claim))
    sentences = [quote[start:end] for start, end in sentence_spans(quote)]
    shared = [len(said.intersection(index_terms(sentence))) for sentence in sentences]
    drawn_on = " ".join(each for each, count in zip(sentences, shared, strict=True) if 2 * count >= max(shared))
    for kind, pattern in QUALIFIERS.items():
        if (found := pattern.search(drawn_on)) and not pattern.search(claim):
            return kind, found[0]
    return None


def _parts(name: str) -> list[str]:
    return [word for word in words(name) if not word.islower()] or [name]


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", word).casefold()) or word

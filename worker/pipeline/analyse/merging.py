"""Say each thing once, and keep every source that says it."""

import re
from collections import Counter

from ledger.records.findings import Evidence, Finding
from ledger.records.sources import SourcesById
from worker.language.detection import detect
from worker.language.names import names
from worker.pipeline.analyse.clauses import assertions
from worker.pipeline.analyse.wording import (
    DATE,
    NOT,
    VALUE,
    Wording,
    is_word,
    resembling_another,
    swaps_roles,
    wording,
)

LONGEST_JOINED = 700
"""Characters. Overlapping quotes are not joined into more than a reader takes in at once."""
_BACK_REFERENCE = re.compile(r"(?:it|its|this|these|they|their|he|she|his|her)\b", re.IGNORECASE)
_SIGNS = re.compile(r"[<>=≤≥≠+#*^|&!]|\bcan\b")
_ROLE = re.compile(r"\b(from|to|than|by) (?:the |an? )?(\w+)")


def merge(findings: list[Finding], sources: SourcesById, language: str) -> list[Finding]:
    """Copies. Each keeps the claim, the checks and the first evidence of one and the same finding."""
    copies = [
        finding.model_copy(update={"evidence": list(finding.evidence), "checks": dict(finding.checks)})
        for finding in sorted(findings, key=lambda finding: -finding.relevance)
    ]
    return _by_statement(_by_span(copies, language), sources, language)


def _by_span(findings: list[Finding], language: str) -> list[Finding]:
    kept: dict[str, list[Finding]] = {}
    # Quotes first: a model's claim is then weighed against the whole of what they say.
    for finding in sorted(findings, key=lambda finding: finding.author == "model"):
        peers = kept.setdefault(finding.evidence[0].snapshot, [])
        for peer in list(peers):
            if _overlap(peer.evidence[0], finding.evidence[0]) and (lead := _lead(peer, finding, language)):
                peers[:] = [each for each in peers if each is not peer]
                finding = _absorb(lead, peer, finding)
        peers.append(finding)
    return [finding for peers in kept.values() for finding in peers]


def _lead(earlier: Finding, later: Finding, language: str) -> Finding | None:
    """Of two findings whose spans overlap, one that says what both do."""
    if "inference" in (earlier.kind, later.kind) or earlier.author == later.author == "model":
        return None
    if earlier.author == later.author:
        return _joined(earlier, later)
    quoted, worded = (earlier, later) if earlier.author == "source" else (later, earlier)
    if _within(quoted.evidence[0], worded.evidence[0]) and _tells_as_much(worded.claim, quoted.claim, language):
        return worded
    return quoted if all(_within(each, quoted.evidence[0]) for each in worded.evidence) else None


def _joined(a: Finding, b: Finding) -> Finding | None:
    if _within(b.evidence[0], a.evidence[0]):
        return a
    if _within(a.evidence[0], b.evidence[0]):
        return b
    left, right = sorted((a.evidence[0], b.evidence[0]), key=lambda evidence: evidence.start)
    if right.end - left.start > LONGEST_JOINED or len(a.evidence) + len(b.evidence) > 2:
        return None
    quote = left.quote + right.quote[left.end - right.start :]
    return a.model_copy(
        update={"claim": quote, "evidence": [left.model_copy(update={"end": right.end, "quote": quote})]}
    )


def _tells_as_much(claim: str, quote: str, usual: str) -> bool:
    """A model's wording stands in for a quote only if it keeps the figures and most of the substance."""
    languages = detect(claim, usual), detect(quote, usual)
    said, source = set(wording(claim, languages[0]).tokens), set(wording(quote, languages[1]).tokens)
    if any(token[0] in (VALUE, DATE) for token in source - said):
        return False
    return languages[0] != languages[1] or len(source & said) * 2 >= len(source)


def _by_statement(findings: list[Finding], sources: SourcesById, language: str) -> list[Finding]:
    """The fuller wording leads, since it holds all that the shorter one says."""
    alike = resembling_another([finding.claim for finding in findings], language, 0.4)
    read = [(wording(f.claim, detect(f.claim, language)), f) for n, f in enumerate(findings) if n in alike]
    read.sort(key=lambda pair: (-len(pair[0].tokens), _is_retracted(sources, pair[1]), -pair[1].relevance))
    kept = [finding for n, finding in enumerate(findings) if n not in alike]
    saying: dict[tuple[str, ...], list[tuple[Wording, Finding]]] = {}
    for said, finding in read:
        for other, lead in saying.get(tuple(sorted(said.tokens)), []):
            if lead.kind == finding.kind and _same(said, other) and _same_subject(sources, lead, finding):
                _absorb(lead, lead, finding)
                break
        else:
            kept.append(finding)
            for each in [said, *_gists(said, detect(finding.claim, language))]:
                saying.setdefault(tuple(sorted(each.tokens)), []).append((each, finding))
    return kept


def _gists(whole: Wording, language: str) -> list[Wording]:
    """What is left without an attribution or a remark in passing that holds no name, number or negation."""
    found = []
    for each in assertions(whole.text, language):
        dropped = Counter(whole.tokens) - Counter(each.says.tokens)
        plain = all(is_word(token) and token.isalpha() for token in dropped)
        if dropped and plain and not each.scope and all(name in each.says.text for name in names(whole.text)):
            found.append(each.says)
    return found


def _same(a: Wording, b: Wording) -> bool:
    """Given that they hold the same tokens: whether these play the same parts."""
    if len(a.tokens) < 3 or a.tokens == b.tokens:
        return _roles_agree(a, b) and (len(a.tokens) >= 3 or _letters(a.text) == _letters(b.text))
    figures = [[token for token in each.tokens if not is_word(token) and token[0] != DATE] for each in (a, b)]
    dates = [[token for token in each.tokens if token[0] == DATE] for each in (a, b)]
    denied = [[each.tokens[n + 1 : n + 2] for n, token in enumerate(each.tokens) if token == NOT] for each in (a, b)]
    if any(first != second for first, second in (figures, dates, denied)) or len(a.values) > 1 or len(a.dates) > 1:
        return False
    return _roles_agree(a, b) and not swaps_roles(a, b)


def _roles_agree(a: Wording, b: Wording) -> bool:
    """Neither "rose to 5%" and "rose by 5%", nor "beat Spain" and "was beaten by Spain"."""
    first, second = ({word: role for role, word in _ROLE.findall(each.text)} for each in (a, b))
    passive = ["by" in (role for word, role in roles.items() if not word[0].isdigit()) for roles in (first, second)]
    signs = [_SIGNS.findall(each.text) for each in (a, b)]
    return (
        signs[0] == signs[1]
        and passive[0] == passive[1]
        and all(second.get(word, role) == role for word, role in first.items())
    )


def _same_subject(sources: SourcesById, a: Finding, b: Finding) -> bool:
    """On two pages, "It opened in 1932" is about two things."""
    if len(b.claim) > 80 or not _BACK_REFERENCE.match(b.claim):
        return True
    first, second = a.evidence[0], b.evidence[0]
    return (sources[first.source].title, first.heading) == (sources[second.source].title, second.heading)


def _absorb(lead: Finding, *parts: Finding) -> Finding:
    """A source that is already cited gains nothing from a second quote of the same statement."""
    best = max(parts, key=lambda part: part.relevance)
    lead.relevance, lead.dimension, lead.cycle = best.relevance, best.dimension, min(part.cycle for part in parts)
    cited = {evidence.source for evidence in lead.evidence}
    for part in parts:
        lead.evidence += [evidence for evidence in part.evidence if evidence.source not in cited]
        cited = {evidence.source for evidence in lead.evidence}
    return lead


def _overlap(a: Evidence, b: Evidence) -> bool:
    return a.start < b.end and b.start < a.end


def _within(inner: Evidence, outer: Evidence) -> bool:
    return inner.snapshot == outer.snapshot and outer.start <= inner.start and inner.end <= outer.end


def _is_retracted(sources: SourcesById, finding: Finding) -> bool:
    return sources[finding.evidence[0].source].retracted


def _letters(text: str) -> str:
    return re.sub(r"[\s.]+", "", text.casefold())

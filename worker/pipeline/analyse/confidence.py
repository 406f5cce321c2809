"""How far a finding can be trusted. docs/analysis.md states the formula."""

import re
from itertools import combinations
from math import prod

from ledger.records.findings import Evidence, Finding
from ledger.records.sources import Source, SourcesById
from worker.language.terms import terms

LEAST_TRUST, MOST_TRUST, RETRACTED_TRUST = 0.35, 0.9, 0.1
FURTHER_SOURCE = 0.6
"""Sources that look independent may still draw on one another, so each further one counts for less."""
UNJUDGED, INFERENCE, UNREACHABLE, QUOTE_GONE = 0.8, 0.8, 0.85, 0.6
CONFIRMING = 0.6
"""The share of a model's claim that a further quote must hold to count as a source for it."""
COPIED_RUN = 60
"""Two writers do not hit on this many letters in a row by chance."""


def rate(finding: Finding, sources: SourcesById) -> None:
    """Set `confidence` and `independent_sources` from the finding's sources and checks as they now stand."""
    groups = _independent_groups(_bearing(finding), sources)
    best, *further = sorted((max(map(_trust, together)) for together in groups), reverse=True)
    if finding.kind == "inference":
        # Its sources are links of one chain, and do not confirm each other.
        trust, finding.independent_sources = min([best, *further]), 1
    else:
        further = [each for each in further if each > RETRACTED_TRUST]
        trust = 1 - (1 - best) * prod(1 - FURTHER_SOURCE * each for each in further)
        finding.independent_sources = 1 + len(further)
    finding.confidence = round(min(trust, 0.99) * _checks(finding), 2)


def _bearing(finding: Finding) -> list[Evidence]:
    """A model may cite several quotes that each give a part of its claim, or nothing. Those confirm nothing."""
    first, *further = finding.evidence
    if not further or finding.author == "source" or finding.kind == "inference":
        return finding.evidence
    claimed = set(terms(finding.claim))
    needed = CONFIRMING * len(claimed)
    return [first, *(each for each in further if len(claimed.intersection(terms(each.quote))) >= needed)]


def _trust(source: Source) -> float:
    return RETRACTED_TRUST if source.retracted else LEAST_TRUST + (MOST_TRUST - LEAST_TRUST) * source.reliability


def _checks(finding: Finding) -> float:
    if not finding.passed:
        return 0
    factor = INFERENCE if finding.kind == "inference" else 1.0
    support, refetch = finding.checks.get("support"), finding.checks.get("refetch")
    if finding.author == "model" and not (support and support.result == "passed"):
        factor *= UNJUDGED
    if refetch and refetch.result == "failed":
        factor *= QUOTE_GONE if finding.refetch_result == "quote gone" else UNREACHABLE
    return factor


def _independent_groups(evidence: list[Evidence], sources: SourcesById) -> list[list[Source]]:
    """The sources, grouped so that one site, or copies of one text, speak once."""
    group = list(range(len(evidence)))
    for i, j in combinations(range(len(evidence)), 2):
        if group[i] != group[j] and _are_dependent(evidence[i], evidence[j], sources):
            group = [group[i] if each == group[j] else each for each in group]
    groups: dict[int, list[Source]] = {}
    for number, each in zip(group, evidence, strict=True):
        groups.setdefault(number, []).append(sources[each.source])
    return list(groups.values())


def _are_dependent(a: Evidence, b: Evidence, sources: SourcesById) -> bool:
    first, second = sources[a.source], sources[b.source]
    if first.id == second.id or a.snapshot == b.snapshot or (first.site and first.site == second.site):
        return True
    one, other = _letters(a.quote), _letters(b.quote)
    if one == other and first.title and first.title == second.title:
        return True
    run = COPIED_RUN if _is_spaced(a.quote) else COPIED_RUN // 3
    return any(one[start : start + run] in other for start in range(len(one) - run + 1))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _is_spaced(text: str) -> bool:
    """Scripts without spaces say as much in about a third of the characters."""
    return text.count(" ") * 15 >= len(text)

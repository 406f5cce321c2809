"""What a source's own text shows of it: that it was retracted, or that it copies another."""

import re
from collections.abc import Mapping
from itertools import combinations

from ledger.records.findings import Evidence, Finding
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source, SourcesById

COPIED_RUN = 60
"""Two writers do not hit on this many letters in a row by chance."""
AROUND = 400
"""Characters on each side of a quote that are compared too, since a short sentence proves no copy."""
TOP = 2000
_STAMP = re.compile(
    r"^\W*(?:RETRACTED\b|(?i:retracted(?: article| paper)?\W*(?::|$)))"
    r"|(?i:\bthis (?:article|paper|study|publication) (?:has been|was) retracted\b)",
    re.MULTILINE,
)


def is_retracted(source: Source, page: Snapshot) -> bool:
    return bool(_STAMP.search(f"{source.title}\n{page.text[:TOP]}"))


def independent_sources(finding: Finding, sources: SourcesById, snapshots: Mapping[str, Snapshot]) -> int:
    """One site, or copies of one text, speak once. An inference's sources are links of a chain, and confirm nothing."""
    evidence = [each for each in finding.evidence if not sources[each.source].retracted and finding.kind != "inference"]
    group = list(range(len(evidence)))
    for i, j in combinations(range(len(evidence)), 2):
        if group[i] != group[j] and _are_dependent(evidence[i], evidence[j], sources, snapshots):
            group = [group[i] if each == group[j] else each for each in group]
    return max(1, len(set(group)))


def _are_dependent(a: Evidence, b: Evidence, sources: SourcesById, snapshots: Mapping[str, Snapshot]) -> bool:
    first, second = sources[a.source], sources[b.source]
    if first.id == second.id or a.snapshot == b.snapshot or (first.site and first.site == second.site):
        return True
    if _letters(a.quote) == _letters(b.quote) and first.title and first.title == second.title:
        return True
    one, other = (_letters(_around(each, snapshots)) for each in (a, b))
    # Scripts without spaces say as much in about a third of the characters.
    run = COPIED_RUN if a.quote.count(" ") * 15 >= len(a.quote) else COPIED_RUN // 3
    return any(one[start : start + run] in other for start in range(len(one) - run + 1))


def _around(evidence: Evidence, snapshots: Mapping[str, Snapshot]) -> str:
    page = snapshots.get(evidence.snapshot)
    return page.text[max(0, evidence.start - AROUND) : evidence.end + AROUND] if page else evidence.quote


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())

"""Which of the passages that a claim cites bear it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ledger.records.findings import Evidence
from ledger.records.snapshots import Snapshot
from worker.text.languages import detect
from worker.text.terms import index_terms
from worker.verification.support import Assessment, Case, assess

LEAD_IN = 400
"""How many characters before a quote may tell of whom it speaks."""


@dataclass(frozen=True)
class Citing:
    used: list[int]
    """The positions of the citations that the assessment rests on."""
    case: Case
    assessment: Assessment


def cite(
    claim: str, cited: Sequence[Sequence[Evidence]], snapshots: Mapping[str, Snapshot], language: str = ""
) -> Citing:
    """Every citation that supports the claim alone; failing that, those that do so together. `cited` is not empty."""

    def trial(used: list[int], evidence: Sequence[Evidence]) -> Citing:
        quotes = tuple(dict.fromkeys(item.quote for item in evidence))
        context = "\n".join(_context(item, snapshots.get(item.snapshot)) for item in evidence)
        case = Case(claim, quotes, context, language)
        return Citing(used, case, assess(case))

    wanted = set(index_terms(claim))
    shared = [wanted.intersection(index_terms(" ".join(item.quote for item in evidence))) for evidence in cited]
    order = sorted(range(len(cited)), key=lambda n: -len(shared[n]))
    alone = [trial([n], [item]) for n in order for item in cited[n]]
    if passing := [each for each in alone if each.assessment.passed]:
        best = passing[0]
        # A sentence that joins two findings may pass on the words of one; the other must stay cited.
        if all(len(shared[n] - shared[best.used[0]]) < 2 for n in order):
            return Citing(sorted({each.used[0] for each in passing}), best.case, best.assessment)
    if len(alone) == 1:
        return alone[0]
    translated = any(detect(item.quote) != detect(claim) for evidence in cited for item in evidence)
    needed = order[:1]
    for n in order[1:]:
        # A translation shares no words with its quotes, so nothing tells which of them it needs.
        if translated or shared[n].difference(*(shared[other] for other in needed)):
            needed.append(n)
    return trial(sorted(needed), [item for n in sorted(needed) for item in cited[n]])


def context_of(snapshot: Snapshot, start: int, end: int) -> str:
    return f"{snapshot.title}\n{snapshot.heading_at(start)}\n{snapshot.text[max(0, start - LEAD_IN) : end]}"


def _context(evidence: Evidence, snapshot: Snapshot | None) -> str:
    return context_of(snapshot, evidence.start, evidence.end) if snapshot else evidence.quote

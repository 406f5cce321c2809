"""Which of the passages that a claim cites bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ledger.records.findings import Check, Evidence
from ledger.records.snapshots import Snapshot
from worker.language.detection import detect, detect_pair
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.verify.support import RULES, Assessment, Case, assess

LEAD_IN = 400
"""How many characters before a quote may tell of whom it speaks."""
NEARBY = 2000
"""How many characters on each side of a quote are searched for the sentence that a claim really came from."""
SAME_STATEMENT, BORROWED_WORDS = 0.8, 3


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
        assessment = assess(case)
        if assessment.passed and _follows_another_sentence(claim, evidence, snapshots):
            reason = "the claim follows another sentence of a source, not this quote"
            wrong = Check(result="failed", reason=reason, judge=RULES)
            assessment = replace(assessment, support=wrong, verdict="unsupported", models=())
        return Citing(used, case, assessment)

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
    translated = any(len(set(detect_pair(claim, item.quote))) > 1 for evidence in cited for item in evidence)
    needed = order[:1]
    for n in order[1:]:
        # A translation shares no words with its quotes, so nothing tells which of them it needs.
        if translated or shared[n].difference(*(shared[other] for other in needed)):
            needed.append(n)
    return trial(sorted(needed), [item for n in sorted(needed) for item in cited[n]])


def _follows_another_sentence(claim: str, evidence: Sequence[Evidence], snapshots: Mapping[str, Snapshot]) -> bool:
    """Sentences on one subject share many words, so a claim made from one could pass on its neighbour's."""
    said = set(index_terms(claim))
    held = said.intersection(index_terms(" ".join(item.quote for item in evidence)))
    if len(held) >= SAME_STATEMENT * len(said):
        return False
    if any(claim.rstrip(".") in snapshot.text for snapshot in snapshots.values()):
        return True
    fits = (said.intersection(index_terms(each)) for item in evidence for each in _nearby(item, snapshots))
    return any(len(fit) > len(held) and len(fit - held) >= BORROWED_WORDS for fit in fits)


def _nearby(evidence: Evidence, snapshots: Mapping[str, Snapshot]) -> Iterator[str]:
    if snapshot := snapshots.get(evidence.snapshot):
        text = snapshot.text[max(0, evidence.start - NEARBY) : evidence.end + NEARBY]
        yield from (text[start:end] for start, end in sentence_spans(text, detect(evidence.quote)))


def context_of(snapshot: Snapshot, start: int, end: int) -> str:
    return f"{snapshot.title}\n{snapshot.heading_at(start)}\n{snapshot.text[max(0, start - LEAD_IN) : end]}"


def _context(evidence: Evidence, snapshot: Snapshot | None) -> str:
    return context_of(snapshot, evidence.start, evidence.end) if snapshot else evidence.quote

"""Which of the passages that a claim cites bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ledger.records.findings import Evidence
from worker.language.terms import index_terms
from worker.language.vetoes import covering
from worker.pipeline.verify.support import OWN, Assessment, Bar, Case, Quoted, assess

MOST_CITED = 6


@dataclass(frozen=True)
class Citing:
    used: list[int]
    """The positions of the citations that the assessment rests on."""
    case: Case
    assessment: Assessment


def cite(claim: str, cited: Sequence[Evidence], language: str = "en", bar: Bar = OWN) -> Citing:
    """Every citation that supports the claim alone; failing that, those that lend it words, together."""

    def trial(used: Sequence[int]) -> Citing:
        case = Case(claim, tuple(dict.fromkeys(quoted(cited[n]) for n in used)), language, bar)
        return Citing(list(used), case, assess(case))

    places = range(min(MOST_CITED, len(cited)))
    tried = [trial([n]) for n in places]
    if passing := [each for each in tried if each.assessment.passed]:
        return Citing([each.used[0] for each in passing], passing[0].case, passing[0].assessment)
    # First the fewest that lend it words, since the rest would only pose as further sources.
    texts = [" ".join([each.quote, *each.context[-1:]]) for each in cited[:MOST_CITED]]
    lending = covering(claim, texts)
    if len(lending) == 1 and set(index_terms(claim)) <= set(index_terms(texts[lending[0]])):
        return tried[lending[0]]  # the others have nothing to add, so a pass with them would be chance
    together = dict.fromkeys(tuple(used) for used in (lending, places) if len(used) > 1)
    for used in together:
        tried.append(trial(used))
        if tried[-1].assessment.passed:
            break
    return tried[-1]


def quoted(evidence: Evidence) -> Quoted:
    return Quoted(evidence.quote, tuple(evidence.context or filter(None, [evidence.heading])))

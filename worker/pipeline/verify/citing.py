"""Which of the passages that a claim cites bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ledger.records.findings import Evidence
from worker.pipeline.verify.support import OWN, Assessment, Case, Quoted, assess

MOST_CITED = 3


@dataclass(frozen=True)
class Citing:
    used: list[int]
    """The positions of the citations that the assessment rests on."""
    case: Case
    assessment: Assessment


def cite(claim: str, cited: Sequence[Evidence], language: str = "en") -> Citing:
    """Every citation that supports the claim alone; failing that, the fewest that do so together."""

    def trial(used: Sequence[int]) -> Citing:
        case = Case(claim, tuple(dict.fromkeys(quoted(cited[n]) for n in used)), language, OWN)
        return Citing(list(used), case, assess(case))

    places = range(min(MOST_CITED, len(cited)))
    tried = [trial([n]) for n in places]
    if passing := [each for each in tried if each.assessment.passed]:
        return Citing([each.used[0] for each in passing], passing[0].case, passing[0].assessment)
    for used in (each for size in places[1:] for each in combinations(places, size + 1)):
        tried.append(trial(used))
        if tried[-1].assessment.passed:
            break
    return tried[-1]


def quoted(evidence: Evidence) -> Quoted:
    return Quoted(evidence.quote, tuple(evidence.context or filter(None, [evidence.heading])))

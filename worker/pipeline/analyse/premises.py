"""Whether the best passage for a question denies what that question takes for granted."""

import re
from contextlib import suppress

from ledger.records.findings import Finding
from worker.language.asking import Ask
from worker.language.relation import NoJudgeError, relate
from worker.language.terms import index_terms

SURE = 0.95
SAME_MATTER = 0.6
"""The share of the premise's terms that the passage must hold: the judge takes look-alikes for contradictions."""
_WHY = re.compile(r"(?i)(?:why|how come) (?:do|does|did|is|are|was|were|has|have|had|can|will|must) (.+)\?")


def is_refuted(ask: Ask, finding: Finding) -> bool:
    """Only a question that asks why something is so states its premise plainly enough to be judged."""
    if not (found := _WHY.fullmatch(ask.question)) or re.search(r"(?i)\b(?:my|our|I|we)\b", found[1]):
        return False
    premise, evidence = f"{found[1][0].upper()}{found[1][1:]}.", finding.evidence[0]
    asked = set(index_terms(premise))
    if len(asked.intersection(index_terms(" ".join([*evidence.context, evidence.quote])))) < SAME_MATTER * len(asked):
        return False
    with suppress(NoJudgeError):
        return relate(evidence.quote, premise).contradiction >= SURE
    return False

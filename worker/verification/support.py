"""Whether quotes bear a claim out. Rules always run; a model may be asked after them."""

from collections.abc import Callable

from ledger.records.findings import Judgement
from worker.verification import rules
from worker.verification.agreement import disagreement
from worker.verification.wording import wording

SecondJudge = Callable[[list[tuple[str, str]]], list[Judgement | None]]
"""Judges (claim, evidence) pairs in one call; None is no answer. It can refuse a claim, never rescue one."""


def judge(claim: str, evidence: str, *, context: str = "") -> Judgement:
    """`context` may tell whom or what the evidence speaks of; it vouches for no number."""
    said, stated, around = wording(claim), wording(evidence), wording(context)
    return (
        disagreement(said, stated)
        or rules.foreign_link(said, stated)
        or rules.foreign_name(said, stated, around)
        or rules.negation(said, stated)
        or rules.certainty(said, stated)
        or rules.overstatement(said, stated)
        or rules.reversal(said, stated)
        or rules.exchanged_roles(said, stated)
        or rules.substitution(said, stated)
        or rules.addition(said, stated, around)
        or Judgement(verdict="supported", reason="the quote holds what the claim says")
    )

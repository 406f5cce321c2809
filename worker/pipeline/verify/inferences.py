"""What code and the entailment model can say of an inference. Whether it follows is for a language model to judge."""

from collections.abc import Sequence

from ledger.records.findings import Evidence
from worker.language.relation import relate
from worker.language.terms import index_terms
from worker.language.vetoes import strange_names, veto
from worker.pipeline.verify.citing import quoted
from worker.pipeline.verify.support import Case

RESTATES = 2 / 3
"""The share of its terms, taken from its premises, from which an inference only says them again."""
NEIGHBOURS = 600
"""Characters between two quotes of one section, within which they are one passage."""
CONTRADICTED = 0.5


def is_only_a_fact(text: str, premises: Sequence[Evidence]) -> bool:
    """The label is no way round the check of a fact."""
    first, said = premises[0], set(index_terms(text))
    one_passage = all(
        (each.snapshot, each.heading) == (first.snapshot, first.heading)
        and max(each.start - first.end, first.start - each.end) <= NEIGHBOURS
        for each in premises
    )
    held = said.intersection(index_terms(" ".join(each.quote for each in premises)))
    return one_passage or len(held) >= RESTATES * len(said)


def objection(text: str, premises: Sequence[Evidence], asked: str, language: str) -> str:
    """Empty if there is none. What the plan itself states may be used too. Raises `NoJudgeError`."""
    grounds = f"{asked}\n{Case(text, tuple(map(quoted, premises))).grounds}"
    if vetoed := veto(text, grounds, language):
        return vetoed.reason
    if strange := strange_names(text, grounds, language):
        return f'its premises do not name "{next(iter(strange))}"'
    for premise in premises:
        if relate(Case(text, (quoted(premise),)).grounds, text).contradiction >= CONTRADICTED:
            return "one of its premises says otherwise"
    return ""

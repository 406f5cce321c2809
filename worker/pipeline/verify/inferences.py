"""What code and the entailment model can say of an inference. Whether it follows is for a language model to judge."""

from collections.abc import Sequence
from itertools import pairwise

from ledger.records.findings import Evidence
from queue_specs.plan import Plan
from worker.language.aboutness import is_on_another_subject
from worker.language.agreement import matching, read_both
from worker.language.names import names
from worker.language.relation import in_setting, relate
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.language.vetoes import strange_names, veto
from worker.pipeline.verify.citing import quoted
from worker.pipeline.verify.support import CONTRADICTED, Case

RESTATES = 0.6
"""The share of its pairs of terms, taken from its premises, from which an inference only says them again."""
NEIGHBOURS = 600
"""Characters between two quotes of one section, within which they are one passage."""


def given_by(text: str, premises: Sequence[Evidence], plan: Plan, stated: Sequence[str], language: str) -> str:
    """The words of the plan that it draws on: one of the `stated` premises, or a sentence whose figure it uses."""
    grounds, said = Case(text, tuple(map(quoted, premises))).grounds, set(index_terms(text))
    own, theirs = read_both(text, grounds, language)
    borrowed = [each for each in own if not matching(each, theirs)]
    sentences = [x[start:end] for x in (plan.question, plan.instructions) for start, end in sentence_spans(x, language)]
    for words in (*stated, *sentences):
        if any(matching(each, read_both(text, words, language)[1]) for each in borrowed):
            return words
    return next((x for x in stated if 2 * len(said.intersection(index_terms(x))) >= len(set(index_terms(x)))), "")


def sentence_at(text: str, offsets: Sequence[int]) -> str:
    """From the first to the last of the sentences that hold these offsets."""
    spans = [(start, end) for start, end in sentence_spans(text) if any(start <= at < end for at in offsets)]
    return text[spans[0][0] : spans[-1][1]] if spans else ""


def only_a_fact(text: str, premises: Sequence[Evidence], given: str) -> str:
    """Why it must meet the check of a fact, if it must: the label is no way round that."""
    first, said = premises[0], set(pairwise(index_terms(text)))
    if not given and all(
        (each.snapshot, each.heading) == (first.snapshot, first.heading)
        and max(each.start - first.end, first.start - each.end) <= NEIGHBOURS
        for each in premises
    ):
        return "it rests on a single passage"
    held = said.intersection(pair for each in premises for pair in pairwise(index_terms(each.quote)))
    return "it mostly restates its premises" if said and len(held) >= RESTATES * len(said) else ""


def objection(text: str, premises: Sequence[Evidence], plan: Plan, language: str) -> str:
    """Empty if there is none. What the plan itself states may be used too. Raises `NoJudgeError`."""
    cited = Case(text, tuple(map(quoted, premises))).grounds
    grounds = f"{plan.question}\n{plan.instructions}\n{cited}"
    if vetoed := veto(text, grounds, language):
        return vetoed.reason
    if strange := strange_names(_with_small_verb(text, grounds), grounds, language):
        return f'its premises do not name "{next(iter(strange))}"'
    if is_on_another_subject(text, [plan.question, *(in_setting(*quoted(each)) for each in premises)], language):
        return "the question and its premises are on another subject"
    return "its premises say otherwise" if relate(cited, text).contradiction >= CONTRADICTED else ""


def _with_small_verb(text: str, grounds: str) -> str:
    """Advice opens with a capital too: "Choose Acme" names no stranger, unless Acme is known by another first word."""
    rest = text.partition(" ")[2]
    later = {term for name in names(grounds, openers=True) for term in index_terms(name)[1:]}
    return text if later.intersection(index_terms(rest)[:1]) or not text[1:2].islower() else text[0].lower() + text[1:]

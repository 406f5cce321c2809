"""Whether quotes bear a claim out. Code vetoes what is exact, and the entailment model judges the rest."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ledger.records.findings import Check, Judgement, Verdict
from worker.language.aboutness import is_on_another_subject
from worker.language.agreement import disagreement, read_both, restated
from worker.language.lexicon import PRONOUNS
from worker.language.names import names
from worker.language.relation import NoJudgeError, Relation, in_setting, relate
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.language.vetoes import (
    dropped_qualifier,
    foreign_reference,
    identifiers,
    strange_names,
    unqualified,
    visible,
)

RULES = "rules"
LONGEST_CLAIM, MOST_FIGURES = 2000, 50
CONTRADICTED, CLEARLY = 0.8, 0.9


@dataclass(frozen=True)
class Bar:
    """The probability of entailment that a claim needs."""

    usual: float
    raised: float
    """For a claim that drops a hedge, an attribution or a condition, or adds to a name."""


GIVEN = Bar(0.1, 0.99)
"""For evidence that the user chose. The model calls much of what people accept as support neutral."""
SEARCHED = Bar(0.95, 0.99)
"""For passages that we searched for, of which one may pass by chance."""
OWN = Bar(0.975, 0.99)
"""For a report's own sentences, where a refusal costs only their wording."""


class Quoted(NamedTuple):
    text: str
    context: tuple[str, ...] = ()
    """The title and headings above it. They tell what it speaks of, but cannot bear a claim out alone."""


@dataclass(frozen=True)
class Case:
    claim: str
    quotes: tuple[Quoted, ...]
    language: str = "en"
    """In doubt, that of the claim."""
    bar: Bar = GIVEN

    @classmethod
    def of_pair(cls, claim: str, evidence: str, context: str = "") -> "Case":
        """With no context, evidence that says "she" or "it" is taken to mean the first name of the claim."""
        subject = next(iter(names(claim, openers=True)), "")
        if not context and PRONOUNS.search(evidence) and subject in strange_names(claim, evidence, openers=True):
            context = subject
        return cls(claim, (Quoted(evidence, (context,) if context else ()),))

    @property
    def grounds(self) -> str:
        contexts = [(), *(each.context for each in self.quotes)]
        shown = zip(self.quotes, contexts, strict=False)
        return visible(" ".join(in_setting(text, () if own == last else own) for (text, own), last in shown))


@dataclass(frozen=True)
class Assessment:
    numbers: Check
    support: Check
    verdict: Verdict
    verbatim: bool = False
    unjudged: str = ""
    """Why no model could rule."""

    @property
    def passed(self) -> bool:
        return "failed" not in (self.numbers.result, self.support.result)

    @property
    def judgement(self) -> Judgement:
        check = self.numbers if self.numbers.result == "failed" else self.support
        return Judgement(verdict=self.verdict, reason=check.reason, judge=check.judge)


def assess(case: Case) -> Assessment:
    if case.claim.strip() and any(case.claim.split() == quote.text.split() for quote in case.quotes):
        same = Check(result="passed", reason="the claim is the quote, word for word", judge=RULES)
        return Assessment(same, same, "supported", verbatim=True)
    claim, grounds = visible(case.claim[:LONGEST_CLAIM]), case.grounds
    figures = list(dict.fromkeys(each.written for each in read_both(claim, grounds, case.language)[0]))
    if len(case.claim) > LONGEST_CLAIM or len(figures) > MOST_FIGURES:
        reason = f"the claim has more than {LONGEST_CLAIM} characters or {MOST_FIGURES} figures; split it"
        return judged(Check(result="skipped", reason=reason), Judgement(verdict="unsupported", reason=reason))
    if wrong := disagreement(claim, grounds, case.language):
        skipped = Check(result="skipped", reason="the numbers already disagree")
        return Assessment(Check(result="failed", reason=wrong.reason, judge=RULES), skipped, wrong.verdict)
    reason = f"these agree with the quote by value: {', '.join(figures)}" if figures else "the claim states no number"
    numbers = Check(result="passed", reason=reason, judge=RULES)
    if not index_terms(claim):
        return judged(numbers, Judgement(verdict="unsupported", reason="the claim states nothing to check"))
    if foreign := foreign_reference(claim, grounds, case.language):
        return judged(numbers, foreign)
    if case.bar != GIVEN and is_on_another_subject(claim, [in_setting(*each) for each in case.quotes], case.language):
        return judged(numbers, Judgement(verdict="unsupported", reason="the quote is on another subject"))
    try:
        return judged(numbers, _by_meaning(restated(claim, grounds, case.language), case))
    except NoJudgeError as error:
        ruling = Judgement(verdict="unsupported", reason=f"it is no exact quote, and no model could judge it. {error}")
        return replace(judged(numbers, ruling), unjudged=str(error))


def judged(numbers: Check, judgement: Judgement) -> Assessment:
    passed = judgement.verdict == "supported"
    support = Check(result="passed" if passed else "failed", reason=judgement.reason, judge=judgement.judge)
    return Assessment(numbers, support, judgement.verdict)


def _by_meaning(claim: str, case: Case) -> Judgement:
    relation, quote = relate(case.grounds, claim), visible(" ".join(each.text for each in case.quotes))
    if relation.contradiction >= CONTRADICTED:
        return _ruling("contradicted", "the quote says otherwise", relation)
    if relation.entailment < max(case.bar.usual, relation.contradiction):
        return _ruling("unsupported", "the quote does not clearly say so", relation)
    if relation.entailment < case.bar.raised and (doubt := _doubt(claim, quote, case)):
        return _ruling("unsupported", doubt, relation)
    if stranger := _borrowed_from(claim, case) or _defines_another(claim, case):
        return _ruling("unsupported", f'a quote speaks of "{stranger}", and the claim does not', relation)
    if _rests_on_context(claim, quote, case):
        return _ruling("unsupported", "the title or a heading says so, but the quote does not", relation)
    return _ruling("supported", "the quote entails the claim", relation)


def _doubt(claim: str, quote: str, case: Case) -> str:
    if (dropped := dropped_qualifier(claim, quote)) and not _stands_without_qualified(claim, case):
        return 'the claim drops the quote\'s {} "{}"'.format(*dropped)
    if case.bar == GIVEN:
        return ""
    lacking = [word for each in strange_names(claim, case.grounds, case.language).values() for word in each]
    return f'the quote does not name "{lacking[0]}"' if lacking else ""


def _stands_without_qualified(claim: str, case: Case) -> bool:
    """A long quote may say it plainly in one place, and something else with a hedge in another."""
    plain = tuple(Quoted(text, each.context) for each in case.quotes if (text := unqualified(each.text)))
    bar = max(case.bar.usual, CLEARLY)
    return bool(plain) and relate(replace(case, quotes=plain).grounds, claim).entailment >= bar


def _borrowed_from(claim: str, case: Case) -> str:
    """Shown several quotes, the model lets a claim take its subject from one and the rest from another's."""
    subject = "".join(names(claim, openers=True)[:1])
    for quote in case.quotes if case.quotes[1:] else ():
        others = " ".join([claim, *(in_setting(*each) for each in case.quotes if each != quote)])
        own = [name for name in names(quote.text, openers=True)[:1] if name in quote.text[: len(name) + len("The ")]]
        if (
            own
            and strange_names(own[0], others, openers=True)
            and strange_names(subject, in_setting(*quote), openers=True)
        ):
            return own[0]
    return ""


def _defines_another(claim: str, case: Case) -> str:
    """Under one setting's name, "it" is that setting, though the text goes on to mention the claim's."""
    claimed = identifiers(claim)
    for text, context in case.quotes if claimed and not case.quotes[1:] else ():
        defined = identifiers("".join(context[-1:]))
        opening = "".join(text[start:end] for start, end in sentence_spans(text)[:1])
        if defined and claimed.isdisjoint(defined | identifiers(opening)):
            return min(defined)
    return ""


def _rests_on_context(claim: str, quote: str, case: Case) -> bool:
    above = ". ".join(dict.fromkeys(line for each in case.quotes for line in each.context))
    if 2 * len(set(index_terms(claim)) & set(index_terms(above))) <= len(set(index_terms(claim))):
        return False
    return relate(above, claim).kind == "entails" and relate(quote, claim).entailment < case.bar.usual


def _ruling(verdict: Verdict, reason: str, relation: Relation) -> Judgement:
    figures = f"entailment {relation.entailment:.2f}, contradiction {relation.contradiction:.2f}"
    return Judgement(verdict=verdict, reason=f"{reason} ({figures})", judge=f"{RULES} and {relation.judge}")

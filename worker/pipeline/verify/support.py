"""Whether quotes bear a claim out. Rules always run; a model may be asked after them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ledger.records.findings import Check, Judgement, Verdict
from worker.language.agreement import disagreement
from worker.language.detection import detect_pair
from worker.language.naming import foreign_names, understood
from worker.language.parsed_text import ParsedText, parse_text
from worker.models import entailment
from worker.pipeline.verify import rules
from worker.pipeline.verify.pooling import mixture

SecondJudge = Callable[[list[tuple[str, str]]], list[Judgement | None]]
"""Judges (claim, evidence) pairs in one call; None is no answer. It can refuse a claim, never rescue one."""

RULES = "rules"
LONGEST_CLAIM, MOST_FIGURES = 2000, 50
# The least probability of entailment: of any claim; of one with a name that may stand in the quote's unseen
# surroundings; and of one that copies the quote but for some words, as a forgery does.
ENTAILED, ENTAILED_UNNAMED, ENTAILED_ALTERED = 0.01, 0.05, 0.5
CONTRADICTED = 0.8
CLOSE_CALL = 20
"""Within this factor of the bar, the first model is right only about two times in three."""
_PREMISE_CHARACTERS = 1500


@dataclass(frozen=True)
class Case:
    claim: str
    quotes: tuple[str, ...]
    context: str = ""
    """What stands around the quotes. It may tell of whom they speak; it vouches for nothing else."""
    language: str = ""
    """A claim in this language may translate quotes in another."""


@dataclass(frozen=True)
class Assessment:
    numbers: Check
    support: Check
    verdict: Verdict
    verbatim: bool = False
    translation: bool = False
    """The claim is in another language than its quotes, so that rules could not compare the wording."""
    models: tuple[str, ...] = ()
    """Those whose judgement of support it holds, beside that of the rules."""

    @property
    def passed(self) -> bool:
        return "failed" not in (self.numbers.result, self.support.result)

    @property
    def judgement(self) -> Judgement:
        check = self.numbers if self.numbers.result == "failed" else self.support
        return Judgement(verdict=self.verdict, reason=check.reason, judge=check.judge)


def judge(claim: str, evidence: str, *, context: str = "") -> Judgement:
    """By the rules and, if its extra is installed, the entailment model. A run's checks are the same."""
    return assess(Case(claim, (evidence,), context)).judgement


def assess(case: Case) -> Assessment:
    """A translation that nothing speaks against is still refused here: only `second_opinions` can let it through."""
    if case.claim.strip() and any(case.claim.split() == quote.split() for quote in case.quotes):
        same = Check(result="passed", reason="the claim is the quote, word for word", judge=RULES)
        return Assessment(same, same, "supported", verbatim=True)
    evidence = "\n".join(case.quotes)
    claim_language, language = detect_pair(case.claim, evidence, case.language or "en")
    claim, quote = parse_text(case.claim[:LONGEST_CLAIM], claim_language), parse_text(evidence, language)
    if len(case.claim) > LONGEST_CLAIM or len(claim.quantities) > MOST_FIGURES:
        reason = f"the claim has more than {LONGEST_CLAIM} characters or {MOST_FIGURES} figures; split it"
        return _assessment(Check(result="skipped", reason=reason), Judgement(verdict="unsupported", reason=reason))
    if wrong := disagreement(claim, quote):
        skipped = Check(result="skipped", reason="the numbers already disagree")
        return Assessment(Check(result="failed", reason=wrong.reason, judge=RULES), skipped, wrong.verdict)
    figures = ", ".join(dict.fromkeys(each.written for each in claim.quantities))
    reason = f"these agree with the quote by value: {figures}" if figures else "the claim states no number"
    numbers = Check(result="passed", reason=reason, judge=RULES)
    # Reading the context costs as much as all the rest, and it matters only for a name that the quote lacks.
    wanted = len(case.quotes) > 1 or any(word.written != word.lower and not quote.holds(word) for word in claim.content)
    context = parse_text(case.context, language) if case.context and wanted else None
    if claim_language != language:
        if objection := rules.foreign_link(claim, quote) or rules.mistranslation(claim, quote, context):
            return _assessment(numbers, objection)
        reason = f"the claim is in {claim_language} and the quote in {language}, so rules could not compare the wording"
        unread = _assessment(numbers, Judgement(verdict="unsupported", reason=reason))
        return replace(unread, translation=claim_language == case.language)
    if len(case.quotes) > 1 and (
        mixed := mixture(claim, [parse_text(each, language) for each in case.quotes], context)
    ):
        return _assessment(numbers, mixed)
    return _support(numbers, claim, quote, context)


def second_opinions(cases: list[Case], assessments: list[Assessment], ask: SecondJudge | None) -> list[Assessment]:
    """The assessments after one call about those that the rules let stand."""
    asked = [n for n, each in enumerate(assessments) if each.translation or (each.passed and not each.verbatim)]
    if not ask or not asked:
        return assessments
    result = list(assessments)
    for n, opinion in zip(asked, ask([(cases[n].claim, "\n".join(cases[n].quotes)) for n in asked]), strict=False):
        if opinion is None:
            continue
        first, judges = assessments[n], f"{assessments[n].support.judge} and {opinion.judge}"
        if opinion.verdict != "supported":
            result[n] = _assessment(first.numbers, opinion)
        elif first.translation:
            reason = f"{first.support.reason}; the wording rests on the model's own judgement"
            result[n] = replace(
                first, support=Check(result="skipped", reason=reason, judge=judges), verdict="supported"
            )
        else:
            # The model's own reason is unchecked prose, so it is not kept beside a claim that is shown.
            result[n] = replace(first, support=first.support.model_copy(update={"judge": judges}))
        result[n] = replace(result[n], models=(*result[n].models, opinion.judge))
    return result


def _assessment(numbers: Check, judgement: Judgement) -> Assessment:
    passed = judgement.verdict == "supported"
    support = Check(result="passed" if passed else "failed", reason=judgement.reason, judge=judgement.judge)
    return Assessment(numbers, support, judgement.verdict)


def _support(numbers: Check, claim: ParsedText, quote: ParsedText, context: ParsedText | None) -> Assessment:
    implied = understood(claim, quote, context)
    unnamed = rules.foreign_name(foreign_names(claim, quote, implied))
    if final := (
        rules.foreign_link(claim, quote)
        or (unnamed if context else None)
        or rules.exchanged_roles(claim, quote)
        or rules.moved_subject(claim, quote)
    ):
        return _assessment(numbers, final)
    opposed = rules.negation(claim, quote) or rules.reversal(claim, quote)
    altered = (
        rules.certainty(claim, quote)
        or rules.substitution(claim, quote, implied)
        or rules.addition(claim, quote, implied)
    )
    doubt = (
        unnamed or opposed or altered or rules.overstatement(claim, quote) or rules.other_words(claim, quote, implied)
    )
    if claim.language == "en" and claim.content and quote.content and (model := entailment.load()):
        least = ENTAILED_ALTERED if altered else ENTAILED_UNNAMED if unnamed else ENTAILED
        trust, pair = 1.6 if unnamed or opposed else 7.4, (premise(claim, quote), claim.text)
        odds = model.probabilities(*pair)
        if 1 / CLOSE_CALL < _clearance(odds, least, trust) < CLOSE_CALL and (second := entailment.load_second()):
            model, odds = second, second.probabilities(*pair)
        judgement = _by_entailment(model.name, odds, _clearance(odds, least, trust) >= 1, doubt)
        return replace(_assessment(numbers, judgement), models=(model.name,))
    reason = "the quote holds the claim's names and main words, and no rule speaks against it"
    if implied:
        reason += f"; it is taken to speak of {' '.join(word.written for word in implied)}"
    return _assessment(numbers, doubt or Judgement(verdict="supported", reason=reason))


def _clearance(odds: entailment.Probabilities, least: float, trust: float) -> float:
    """The factor by which a claim clears the nearer of its two bars; below 1 it fails."""
    likely = odds.entailment / max(1 - odds.entailment, 1e-9) / (least / (1 - least))
    # The model calls much of what people accept neutral, but then leans clearly towards entailment.
    leaning: float = odds.entailment**1.5 * trust / max(odds.contradiction, 1e-9)
    return min(likely, leaning)


def _by_entailment(name: str, odds: entailment.Probabilities, passed: bool, doubt: Judgement | None) -> Judgement:
    figures = f"entailment {odds.entailment:.2f}, contradiction {odds.contradiction:.2f}"
    verdict: Verdict = "contradicted" if odds.contradiction >= CONTRADICTED else "unsupported"
    if passed:
        verdict, reason = "supported", "the entailment model accepts the claim"
    else:
        reason = doubt.reason if doubt else "the entailment model does not accept the claim"
    return Judgement(verdict=verdict, reason=f"{reason} ({figures})", judge=f"{RULES} and {name}")


def premise(claim: ParsedText, quote: ParsedText) -> str:
    """Of a quote too long for the model, the sentences that share most with the claim, in their order."""
    if len(quote.text) <= _PREMISE_CHARACTERS:
        return quote.text
    ends = [*quote.sentence_starts, len(quote.text)]
    shared: list[set[str]] = [set() for _ in quote.sentence_starts]
    for word in quote.content:
        if word.term in claim.terms:
            shared[word.sentence].add(word.term)
    chosen: list[int] = []
    room = _PREMISE_CHARACTERS
    for n in sorted(range(len(shared)), key=lambda n: -len(shared[n])):
        if not chosen or ends[n + 1] - ends[n] <= room:
            chosen.append(n)
            room -= ends[n + 1] - ends[n]
    return "".join(quote.text[ends[n] : ends[n + 1]] for n in sorted(chosen))

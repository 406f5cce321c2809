"""Whether a clue bears a value out for this row and this column."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from statistics import mean

from ledger.records.findings import Check
from ledger.records.matrix import Clue
from worker.language.names import names
from worker.language.relation import Relation, in_setting, relate
from worker.language.terms import index_terms
from worker.language.vetoes import dropped_qualifier
from worker.pipeline.matrix.ownership import is_a_namesake
from worker.pipeline.matrix.subjects import Subject, key_of, split_name
from worker.pipeline.matrix.values import NO, YES, Typed, typed
from worker.pipeline.matrix.wording import Wording
from worker.pipeline.verify.support import RULES

ONE_SIDED = 0.7
"""What a yes needs whose no is as surely contradicted as a value must be entailed."""
DOUBT = 0.4
"""The share of the usual leeway that is left where a sentence has a hedge, an attribution or a condition."""
REWORDED = 0.96
MOST_RIVALS = 3

Claims = Callable[[Wording], list[str]]


@dataclass(frozen=True)
class Backed:
    """A value that passed."""

    value: Typed
    clue: Clue
    support: Check
    strength: float


def is_its_label(wording: Wording, label: str) -> bool:
    """The same words, but for a unit in brackets. A column that names a unit is held to it."""
    wanted = set(index_terms(wording.column.name))
    return bool(wanted) and wanted in (set(index_terms(label)), set(index_terms(split_name(label)[0])))


def looked_up(wording: Wording, clues: Iterable[Clue]) -> list[Backed]:
    """The values that stand under the column's own label. They need no reader and no judge."""
    found = []
    for clue in (each for each in clues if is_its_label(wording, each.label)):
        if value := typed(wording.column, clue.text, clue.language, clue.unit):
            reason = f"“{value.written}” is what the quote gives under “{clue.label}” for {wording.name}"
            found.append(Backed(value, clue, Check(result="passed", reason=reason, judge=RULES), 1))
    return found


@dataclass(frozen=True)
class Judge:
    """Its methods raise `NoJudgeError`."""

    subject: Subject
    wording: Wording
    bar: float
    """The entailment that a value needs. It is lower, the surer its reader was."""

    def value(self, value: Typed, clue: Clue) -> Backed | None:
        if key_of(value.written) == self.subject.key or self.subject.is_mentioned(value.written):
            return None
        return self._best(value, clue, lambda wording: wording.claims(value.written))

    def holds_when_reworded(self, backed: Backed) -> bool:
        """Under a vague heading such as "Status", the judge lets almost any words pass in one wording."""
        clue, others = backed.clue, self.wording.restatements(backed.value.written)
        if not others or clue.label or self.wording.column.type != "text":
            return True
        again = [
            self._relate(clue, others[0]).entailment,
            relate(clue.text, others[1], (clue.language, "en")).entailment,
        ]
        return mean([backed.strength, *again]) >= REWORDED

    def option(self, clue: Clue) -> Backed | None:
        """The one choice that it bears out. A no must be said as much as a yes: silence is neither."""
        if choices := self.wording.column.choices:
            return _the_only([self.value(Typed(each, each), clue) for each in choices])
        return _the_only([self._side(clue, 0), self._side(clue, 1)])

    def _side(self, clue: Clue, side: int) -> Backed | None:
        word, denial = (YES, NO)[side], self.wording.yes_and_no()[0][1]
        is_one_sided = word == YES and self._relate(clue, denial).contradiction >= self.bar
        judge = replace(self, bar=ONE_SIDED) if is_one_sided else self
        return judge._best(Typed(word, word), clue, lambda wording: [each[side] for each in wording.yes_and_no()])

    def _best(self, value: Typed, clue: Clue, claims: Claims) -> Backed | None:
        claim, relation = max(((x, self._relate(clue, x)) for x in claims(self.wording)), key=lambda x: x[1].entailment)
        doubt = dropped_qualifier(claim, clue.text)
        if relation.entailment < (1 - DOUBT * (1 - self.bar) if doubt else self.bar):
            return None
        if not clue.is_own and is_a_namesake(self.subject, self._premise(clue)):
            return None
        if self._suits_another(clue, value, claims, relation):
            return None
        reason = f"the quote entails “{claim}” (entailment {relation.entailment:.2f})"
        support = Check(result="passed", reason=reason, judge=f"{RULES} and {relation.judge}")
        return Backed(value, clue, support, relation.entailment)

    def _relate(self, clue: Clue, claim: str) -> Relation:
        return relate(self._premise(clue), claim, (clue.language, self.wording.language))

    def _premise(self, clue: Clue) -> str:
        if clue.label:
            return self.wording.stating(clue.label, f"{clue.text} {clue.unit}".strip())
        heading = clue.evidence.heading
        above = [self.subject.name, "" if self.subject.is_named_by(heading) else heading] if clue.is_own else []
        return in_setting(clue.text, above)

    def _suits_another(self, clue: Clue, value: Typed, claims: Claims, own: Relation) -> bool:
        """The judge lends a sentence's facts to anyone whom it names, so the subject must suit them best."""
        if clue.label:
            return False
        # A page of its own may give the subject a longer name at its top, and go on with that.
        titles = " ".join(clue.evidence.context) * clue.is_own
        mentions = [
            replace(x, is_longer=x.is_longer and x.whole not in titles) for x in self.subject.mentions(clue.text)
        ]
        at = clue.text.find(value.written)
        since = max((each.end for each in mentions if not each.is_longer and each.end <= at), default=0)
        between = clue.text[: at if at >= 0 else None]
        if since and not self.subject.neighbours_in(between[since:]) and mentions[0].start <= len("The "):
            return False
        rivals = [
            *self.subject.neighbours_in(clue.text),
            *reversed(names(between, openers=clue.opens_with_a_name or not clue.is_own)),
        ]
        own_terms = set(index_terms(f"{self.subject.name} {value.written} {self.wording.question}"))
        rivals = [x for x in dict.fromkeys(rivals) if own_terms.isdisjoint(index_terms(x))]
        rivals += [each.whole for each in mentions if each.is_longer and each.start < len(between)]
        return any(
            self._relate(clue, claim).entailment >= own.entailment
            for rival in rivals[:MOST_RIVALS]
            for claim in claims(replace(self.wording, name=rival))
        )


def _the_only(verdicts: list[Backed | None]) -> Backed | None:
    passed = list(filter(None, verdicts))
    return passed[0] if len(passed) == 1 else None

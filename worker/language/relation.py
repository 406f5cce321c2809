"""The one judge of meaning."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from worker.language.agreement import restated
from worker.language.detection import detect_pair
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.models.hub import ModelUnavailableError

if TYPE_CHECKING:
    from worker.models.entailment import Entailer

TAUGHT = frozenset("ar bg bn de el en es fa fr he hi id it ja ko mr nl pl ps pt ru sv sw ta th tr uk ur vi zh".split())
"""The languages in which the multilingual model was trained to judge."""
SAME = 0.8
"""The probability with which each of two wordings must entail the other."""


class NoJudgeError(ModelUnavailableError):
    """The model cannot be had, or does not know the language."""


@dataclass(frozen=True)
class Relation:
    entailment: float
    contradiction: float
    judge: str

    @property
    def kind(self) -> Literal["entails", "contradicts", "unrelated"]:
        if self.probability == self.entailment:
            return "entails"
        return "contradicts" if self.probability == self.contradiction else "unrelated"

    @property
    def probability(self) -> float:
        return max(self.entailment, self.contradiction, 1 - self.entailment - self.contradiction)


def relate(a: str, b: str, known_languages: Collection[str] = ()) -> Relation:
    """What `a`, if it is true, says about `b`. Raises `NoJudgeError`."""
    from worker.models.entailment import entailer  # late: only the processes that judge should pay for numpy

    languages = set(known_languages or detect_pair(b, a))
    if unknown := sorted(languages - TAUGHT):
        raise NoJudgeError(f"The entailment model does not know the language “{unknown[0]}”.")
    try:
        model = entailer(multilingual=languages != {"en"})
    except ModelUnavailableError as error:
        raise NoJudgeError(str(error)) from error
    odds = model.odds(a if model.fits(a, b) else _abridged(a, b, model), b)
    return Relation(odds.entailment, odds.contradiction, model.name)


def entail_each_other(a: str, b: str) -> bool:
    """Whether they say the same; without a judge, only if they are the same."""
    if a.split() == b.split():
        return True
    try:
        return all(relate(x, restated(y, x)).entailment >= SAME for x, y in ((a, b), (b, a)))
    except NoJudgeError:
        return False


def in_setting(text: str, setting: list[str] | tuple[str, ...]) -> str:
    """As the judge is shown a quote: after its document's title and the headings that it stands under."""
    above = " / ".join(filter(None, (each.strip().rstrip(".:") for each in setting)))
    return f"{above}: {text}" if above else text


def _abridged(a: str, b: str, model: "Entailer") -> str:
    """Of a text too long for the model, the first sentence and those that share most with `b`, in their order."""
    wanted, sentences = set(index_terms(b)), [a[start:end] for start, end in sentence_spans(a)]
    nearest = sorted(range(1, len(sentences)), key=lambda n: -len(wanted.intersection(index_terms(sentences[n]))))
    kept: list[int] = []
    for number in [*nearest[:1], 0, *nearest[1:40]]:
        if not kept or model.fits(" ".join(sentences[n] for n in sorted([*kept, number])), b):
            kept.append(number)
    return " ".join(sentences[n] for n in sorted(kept))

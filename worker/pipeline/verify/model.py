"""The model as a second judge of support. It gives verdicts only: the reasons that a reader sees are ours."""

from collections.abc import Callable

from ledger.records.findings import Judgement, Verdict
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, quoted

Pair = tuple[str, str, bool]
"""A claim, its evidence, and whether it is an inference."""
SecondJudge = Callable[[list[Pair]], list[Judgement | None]]
"""Judges the pairs in one call; None is no answer. It can refuse a claim, never rescue one."""
BATCH = 30
_JUDGE = """You check claims. Each numbered pair has a claim and its evidence. Judge by that evidence alone, not by \
what you know. The verdict is "supported" if the evidence entails all of the claim, "contradicted" if it says \
otherwise, and else "unsupported", as when the claim adds something or is more certain. A faithful translation is \
supported. An inference need not be stated: it is supported if a careful expert would draw it from that evidence. \
Give one verdict for every pair."""
REASONS: dict[Verdict, str] = {
    "supported": "the model judged that the quote entails the claim",
    "contradicted": "the model judged that the quote says otherwise",
    "unsupported": "the model judged that the quote does not entail the claim",
}


class PairVerdict(Shape):
    pair: int
    verdict: Verdict


class Verdicts(Shape):
    verdicts: list[PairVerdict]


def judge(model: Model, purpose: str, pairs: list[Pair]) -> list[Judgement | None]:
    """For each pair, in one call if they fit; None where the model gave no verdict."""
    waiting, verdicts = list(dict.fromkeys(pairs)), dict[Pair, Verdict]()
    while batch := waiting[:BATCH]:
        items = [
            f"[{n}] {'Inference' if infers else 'Claim'}: {quoted(claim)}\nEvidence: {quoted(text)}"
            for n, (claim, text, infers) in enumerate(batch, 1)
        ]
        if not (answer := model.ask(Prompt(purpose, _JUDGE, "", Verdicts, 40 + 24 * len(batch), items))):
            break
        for given in answer.value.verdicts:
            # Of two verdicts on one pair, the doubtful one stands.
            if given.pair - 1 in answer.shown and verdicts.get(batch[given.pair - 1], "supported") == "supported":
                verdicts[batch[given.pair - 1]] = given.verdict
        waiting = [pair for position, pair in enumerate(waiting) if position not in answer.shown]
    return [
        Judgement(verdict=verdict, reason=REASONS[verdict], judge=model.name) if verdict else None
        for verdict in map(verdicts.get, pairs)
    ]

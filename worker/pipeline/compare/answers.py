"""Whether a standing question's answer is another, which a source that was never quoted before can bring about."""

from ledger.records.answers import Reply
from ledger.records.report import ChangedAnswer
from worker.language.agreement import disagreement
from worker.language.quantities import quantities
from worker.pipeline.analyse.values import is_same_value
from worker.pipeline.compare.sides import Side, quote_of

MOST_QUOTES = 3


def changed_answers(earlier: Side, later: Side, *, all_checked: bool) -> list[ChangedAnswer]:
    """An answer that is missing while its source could not be read is not known to have changed."""
    before, changed = _replies(earlier), []
    for (question, subject), new in _replies(later).items():
        old = before.get((question, subject))
        if old and _differ(old, new) and (new.state != "not_found" or (all_checked and later.run.status != "partial")):
            changed.append(
                ChangedAnswer(
                    question=question,
                    subject=subject,
                    old_state=old.state,
                    new_state=new.state,
                    old=[each.text for each in old.values],
                    new=[each.text for each in new.values],
                    evidence=[
                        quote_of(later, later.analysis.findings[number - 1].evidence[0], number)
                        for number in (new.findings[:MOST_QUOTES] if new.state != "not_found" else ())
                    ],
                )
            )
    return changed


def _replies(side: Side) -> dict[tuple[str, str], Reply]:
    return {(part.question, each.subject): each for part in side.analysis.parts for each in part.compared or [part]}


def _differ(old: Reply, new: Reply) -> bool:
    def is_lost(one: Reply, other: Reply) -> bool:
        return any(not any(_is_same(x.text, y.text) for y in other.values) for x in one.values)

    return old.state != new.state or bool(old.values and new.values and (is_lost(old, new) or is_lost(new, old)))


def _is_same(a: str, b: str) -> bool:
    """Rounding, which may explain a difference between two sources, does not explain one between two runs."""
    if quantities(a) and quantities(b):
        return not disagreement(a, b) or not disagreement(b, a)
    return is_same_value(a, b)

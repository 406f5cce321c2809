"""Whether a standing question's answer is another, which a source that was never quoted before can bring about."""

from collections.abc import Collection

from ledger.records.answers import Reply, Value
from ledger.records.report import ChangedAnswer, Changes, DatedQuote
from worker.language.agreement import disagreement
from worker.language.quantities import quantities
from worker.pipeline.analyse.values import is_same_value
from worker.pipeline.compare.sides import Side, place, quote_of, visits

MOST_QUOTES = 3


def changed_answers(earlier: Side, later: Side, changes: Changes, news: Collection[int]) -> list[ChangedAnswer]:
    """`changes` are those of the quotes, and `news` the later run's findings that are new or changed."""
    before, changed = _replies(earlier), []
    edited = {place(x.old) for x in changes.changed} | {place(x.old) for x in (*changes.withdrawn, *changes.gone)}
    for (question, subject), new in _replies(later).items():
        if not ((old := before.get((question, subject))) and _differ(old, new)):
            continue
        rested_on, rests_on = _places(earlier, old), _places(later, new)
        has_a_cause = rested_on & edited or any(n in news for each in _beyond(new, old) for n in each.findings)
        # A source that is away for a night changes nothing, neither when it goes nor when it comes back.
        went = rested_on and (later.run.status == "partial" or rested_on & {place(x.old) for x in changes.unchecked})
        if has_a_cause or not (went or rests_on & (_not_checked_by(earlier) - edited)):
            changed.append(
                ChangedAnswer(
                    question=question,
                    subject=subject,
                    old_state=old.state,
                    new_state=new.state,
                    old=[each.text for each in old.values],
                    new=[each.text for each in new.values],
                    evidence=_first_quotes(later, new),
                )
            )
    return changed


def _replies(side: Side) -> dict[tuple[str, str], Reply]:
    return {(part.question, each.subject): each for part in side.analysis.parts for each in part.compared or [part]}


def _answering(reply: Reply) -> list[int]:
    return [] if reply.state == "not_found" else reply.findings


def _places(side: Side, reply: Reply) -> set[str]:
    return {place(side.sources[x.source]) for n in _answering(reply) for x in side.analysis.findings[n - 1].evidence}


def _first_quotes(side: Side, reply: Reply) -> list[DatedQuote]:
    return [quote_of(side, side.analysis.findings[n - 1].evidence[0], n) for n in _answering(reply)[:MOST_QUOTES]]


def _not_checked_by(side: Side) -> set[str]:
    """The places of the quotes that it took over from its own baseline, and could not read."""
    read = {where for where, visit in visits(side).items() if visit.source.snapshot}
    return set(map(place, side.recheck.watch.quotes)) - read if side.recheck else set()


def _differ(old: Reply, new: Reply) -> bool:
    return old.state != new.state or bool(old.values and new.values and (_beyond(old, new) or _beyond(new, old)))


def _beyond(reply: Reply, other: Reply) -> list[Value]:
    """Those of its values that the other lacks."""
    return [x for x in reply.values if not any(_is_same(x.text, y.text) for y in other.values)]


def _is_same(a: str, b: str) -> bool:
    """Rounding, which may explain a difference between two sources, does not explain one between two runs."""
    if quantities(a) and quantities(b):
        return not disagreement(a, b) or not disagreement(b, a)
    return is_same_value(a, b)

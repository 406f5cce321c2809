"""Decide what answers one ask: which value is in force, whether sources disagree, or that none has it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from ledger.records.answers import Reply, Role, Series, State, Value
from ledger.records.briefs import Bearing
from ledger.records.findings import Finding
from ledger.records.sources import Source, SourcesById
from worker.language.asking import Ask
from worker.pipeline.analyse.amendments import amends
from worker.pipeline.analyse.premises import is_refuted
from worker.pipeline.analyse.values import amounts, are_rivals, comparable, is_same_value
from worker.pipeline.select.editions import is_dated_later, names_a_date, version_order
from worker.pipeline.select.figures import LEAST_VALUE_MARGIN, SURE_MARGIN

HOLDS_ENOUGH = 0.6
"""The share of a question's terms below which one passage is taken to be only a link in a chain."""
RIVAL = 2.0
"""The margin that a value needs to dispute another."""
NEAR, RIVAL_NEAR, LATER_NEAR = 3.0, 7.0, 11.0
"""By how much these may rank below the best: a further quote, a rival value, and a later one."""
OPENING = 1100
"""Characters of quotes, for all parts together, after which no further quote joins the answer."""
MOST_VALUES, MOST_NEAREST = 4, 2
_EACH = re.compile(r"(?i)\beach of (?:the|our)\b")
_NOW = re.compile(r"(?i)\b(?:current(?:ly)?|latest|now|today|present|newest)\b")


@dataclass(frozen=True)
class QuotedSeries:
    """The findings of one series."""

    findings: list[Finding]
    bearing: Bearing
    source: Source

    @property
    def size(self) -> int:
        return sum(len(finding.claim) for finding in self.findings)

    @property
    def is_a_list(self) -> bool:
        return sum(each.evidence[0].form in ("list", "steps", "table") for each in self.findings) > 2

    def is_replaced_by(self, other: "QuotedSeries") -> bool:
        return other.source.id in self.bearing.later_editions

    def offset(self, finding: Finding) -> int:
        """In this source. Another list may have the same item at another place."""
        return next((x.start for x in finding.evidence if x.source == self.source.id), finding.evidence[0].start)

    def series(self, role: Role = "answer") -> Series:
        bearing, ids = self.bearing, [finding.id for finding in self.findings]
        calculation = bearing.calculation and bearing.calculation.model_copy(
            update={"operands": [each.model_copy(update={"finding": ids[0]}) for each in bearing.calculation.operands]}
        )
        told = bearing.model_dump(include={"left_out", "dated", "wording"})
        return Series(findings=ids, role=role, calculation=calculation, **told)

    @property
    def holder(self) -> Finding:
        """The one that has the value."""
        return next((each for each in self.findings if self.bearing.value in each.evidence[0].quote), self.findings[0])

    def value(self) -> Value:
        return Value(text=self.bearing.value, findings=[self.holder.id])

    def amends(self, other: "QuotedSeries") -> bool | None:
        return amends(self.holder.evidence[0], self.bearing.value, other.holder.evidence[0], other.bearing.value)


def quoted_for(ask: Ask, findings: list[Finding], sources: SourcesById) -> list[QuotedSeries]:
    """Best first; those from retracted sources last."""
    found: dict[tuple[int, int], QuotedSeries] = {}
    for finding in findings:
        for bearing in (each for each in finding.bearings if (each.part, each.subject) == (ask.part, ask.subject)):
            own = found.setdefault((bearing.source, bearing.series), QuotedSeries([], bearing, sources[bearing.source]))
            if finding not in own.findings:
                own.findings.append(finding)
    for own in found.values():
        own.findings.sort(key=own.offset)
    return sorted(found.values(), key=lambda each: (each.source.retracted, -each.bearing.rank))


def reply(ask: Ask, quoted: list[QuotedSeries], room: int, told: Collection[int] = ()) -> Reply:
    """`room` is in characters. `told` are the findings that answer earlier parts, and serve only if no other does."""
    myths = [each.series("disowned") for each in quoted if each.bearing.is_disowned][:1]
    usable = [each for each in quoted if each.bearing.is_on_subject and not each.bearing.is_disowned]
    unnamed = [
        name for each in quoted[:1] for name in each.bearing.unnamed if all(name in x.bearing.unnamed for x in quoted)
    ]
    current = [each for each in usable if not any(each.is_replaced_by(other) for other in usable)]
    # A page that names the myth in the question's own words answers it by what it sets against that.
    answering = [
        each
        for each in current
        if each.bearing.fit >= ask.least_fit or (myths and each.source.id == quoted[0].source.id)
    ]
    if unnamed or not answering:
        near = [] if unnamed else [each for each in current if not each.is_a_list]
        nearest = [each.series("nearest") for each in _fitting(near, room // 2)[:MOST_NEAREST]]
        return Reply(subject=ask.subject, state="not_found", series=nearest + myths, unnamed=unnamed)
    fresh = [each for each in answering if each.findings[0].id not in told]
    answering = fresh if fresh and fresh[0].bearing.rank >= answering[0].bearing.rank - NEAR else answering
    best = answering[0]
    if best.bearing.calculation:
        values = [Value(text=text, findings=[best.findings[0].id]) for text in best.bearing.values]
        return Reply(subject=ask.subject, state="answered", values=values, series=[best.series()])
    if is_refuted(ask, best.findings[0]):
        return Reply(subject=ask.subject, state="not_found", series=[best.series("correction")])
    best = next(
        (
            x
            for x in answering
            if x.bearing.value and x.bearing.margin >= SURE_MARGIN and x.bearing.rank >= best.bearing.rank - NEAR
        ),
        best,
    )
    standing, replaced = _in_force(ask, best, usable)
    is_sure = (
        bool(best.bearing.value)
        and not is_a_link(ask, best)
        and (best.bearing.margin >= SURE_MARGIN or len(standing) + len(replaced) > 1)
    )
    # Of things that the question does not name, there may be more than were found.
    state: State = "partly" if _EACH.search(ask.question) and is_sure else "disputed" if standing[1:] else "answered"
    further = [
        x
        for x in answering
        if x.bearing.rank >= best.bearing.rank - NEAR
        and not any(are_rivals(x.bearing.value, y.bearing.value, ignoring_bounds=True) for y in standing if replaced)
    ]
    further = [each for each in further if each not in (*standing, *replaced)][: 1 if is_sure else None]
    shown = _fitting([*standing, *further], room, len(standing))
    replaced = replaced or _changed_since(best, usable)
    series = [*(each.series() for each in shown), *(each.series("earlier") for each in replaced[:2]), *myths]
    backing = [
        len({x.source.id for x in answering if x.bearing.value and is_same_value(x.bearing.value, each.bearing.value)})
        for each in standing
    ]
    values, has_a_majority = [each.value() for each in standing if is_sure], backing[0] > max(backing[1:], default=0)
    return Reply(subject=ask.subject, state=state, values=values, series=series, has_a_majority=has_a_majority)


def is_a_link(ask: Ask, quoted: QuotedSeries) -> bool:
    """Whether a long question asks for more than the passage speaks of."""
    return ask.is_long and quoted.bearing.held < HOLDS_ENOUGH


def _changed_since(best: QuotedSeries, usable: list[QuotedSeries]) -> list[QuotedSeries]:
    """What an earlier edition said in its place, and this one does not. Of a list, only items."""
    kept = [finding.claim.split() for finding in best.findings]
    return [
        replace(each, findings=[finding], bearing=each.bearing.model_copy(update={"left_out": 0}))
        for each in [x for x in usable if x.is_replaced_by(best)][:1]
        for finding in each.findings
        if finding.claim.split() not in kept and not (each.findings[1:] and finding.evidence[0].form == "prose")
    ]


def _in_force(
    ask: Ask, best: QuotedSeries, usable: list[QuotedSeries]
) -> tuple[list[QuotedSeries], list[QuotedSeries]]:
    """One quote for each value that stands, and for each that a later document has replaced."""
    if not best.bearing.value or is_a_link(ask, best):
        return [best], []
    valued = [best]
    for other in usable:
        value = other.bearing.value
        is_another = all(each.source.id != other.source.id for each in valued) and not other.source.retracted
        if (
            value
            and is_another
            and are_rivals(value, best.bearing.value) | is_same_value(value, best.bearing.value)
            and (_is_another_edition(other, best, ask) or _is_set_against(other, best, ask))
        ):
            valued.append(other)
    settling = [each for each in valued if not _may_be_another_matter(each, best, ask)]
    standing = [each for each in valued if not any(_outdates(other, each, ask) for other in settling)]
    standing.sort(key=lambda each: -sum(is_same_value(each.bearing.value, other.bearing.value) for other in standing))
    distinct: list[QuotedSeries] = []
    for each in (*standing, *sorted(valued, key=lambda each: _edition(each.bearing), reverse=True)):
        if not any(_repeats(each, other, ask) for other in distinct):
            distinct.append(each)
    return [each for each in distinct if each in standing][:MOST_VALUES], [
        each for each in distinct if each not in standing
    ]


def _is_set_against(other: QuotedSeries, best: QuotedSeries, ask: Ask) -> bool:
    """An amendment may share few words with the question, so one that the judge confirms counts at any rank."""
    own, behind = other.bearing, best.bearing.rank - other.bearing.rank
    if best.bearing.margin < RIVAL or own.margin <= LEAST_VALUE_MARGIN:
        return False
    if own.margin >= RIVAL and own.fit >= ask.least_fit - NEAR / 2 and behind <= RIVAL_NEAR:
        return True
    if behind <= LATER_NEAR:
        return _outdates(other, best, ask) or bool(_EACH.search(ask.question))
    return _outdates(other, best, ask) and bool(other.amends(best))


def _is_another_edition(other: QuotedSeries, best: QuotedSeries, ask: Ask) -> bool:
    """It answers about as well, with a figure of the same measure, at another date. That bears out an unsure value."""
    first, second = (
        [x for x in amounts(" ".join(f.claim for f in each.findings), "en") if x.written in each.bearing.value]
        for each in (best, other)
    )
    return (
        min(best.bearing.margin, other.bearing.margin) >= LEAST_VALUE_MARGIN
        and other.bearing.fit >= ask.least_fit
        and other.bearing.rank >= best.bearing.rank - NEAR
        and any(x.unit and comparable(x, y) for x in first for y in second)
        and (_outdates(other, best, ask) or _outdates(best, other, ask))
    )


def _repeats(quoted: QuotedSeries, other: QuotedSeries, ask: Ask) -> bool:
    """A later document's "up to 4 hours" replaces "3 hours", though that lies within it."""
    return is_same_value(quoted.bearing.value, other.bearing.value, ignoring_bounds=_outdates(other, quoted, ask))


def _may_be_another_matter(other: QuotedSeries, best: QuotedSeries, ask: Ask) -> bool:
    """Then its later date settles nothing, and the two figures stand side by side."""
    return (
        _outdates(other, best, ask)
        and not best.is_replaced_by(other)
        and are_rivals(other.bearing.value, best.bearing.value, ignoring_bounds=True)
        and other.amends(best) is False
    )


def _outdates(later: QuotedSeries, earlier: QuotedSeries, ask: Ask) -> bool:
    """Among the asker's own files the later is in force; on the web, only if the present is asked about."""
    new, old = later.bearing, earlier.bearing
    is_local = later.source.local and earlier.source.local
    if _EACH.search(ask.question) or names_a_date(ask.text) or not (is_local or _NOW.search(ask.text)):
        return False
    if new.version and old.version and later.source.title == earlier.source.title:
        return _edition(new)[1] > _edition(old)[1]
    return is_dated_later(new.dated, old.dated)


def _edition(bearing: Bearing) -> tuple[str, list[str]]:
    return bearing.dated, version_order(bearing.version)


def _fitting(quoted: list[QuotedSeries], room: int, least: int = 1) -> list[QuotedSeries]:
    """Each finding once, and past the first few only while there is room."""
    chosen: list[QuotedSeries] = []
    for each in quoted:
        is_new = not any(finding in other.findings for other in chosen for finding in each.findings)
        # A list takes all the room, so a further one must at least be from where the answer was found.
        is_a_stray_list = each.is_a_list and any(x.is_a_list or x.source.id != each.source.id for x in chosen)
        has_room = sum(x.size for x in chosen) + min(each.size, 200) <= room and not is_a_stray_list
        if is_new and (len(chosen) < least or has_room):
            chosen.append(each)
    return chosen

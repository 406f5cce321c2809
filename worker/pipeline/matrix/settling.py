"""From the values that passed to a cell: one that all agree on, a dispute, or one that has replaced another."""

from collections.abc import Sequence

from ledger.records.matrix import Cell, CellValue
from ledger.records.sources import SourcesById
from worker.language.quantities import quantities
from worker.pipeline.matrix.judging import Backed
from worker.pipeline.matrix.values import is_same
from worker.pipeline.select.editions import is_dated_later

MOST_QUOTES, MOST_VALUES = 3, 4


def settle(passed: Sequence[Backed], sources: SourcesById) -> Cell | None:
    """`passed` come best first. None if there is none."""
    groups: list[list[Backed]] = []
    for each in passed:
        if same := next((group for group in groups if is_same(group[0].value, each.value)), None):
            same.append(each)
        else:
            groups.append([each])

    def backing(group: list[Backed]) -> tuple[bool, bool, int]:
        cited = [sources[each.clue.evidence.source] for each in group]
        sites = {source.site for source in cited if not source.retracted}
        return bool(sites), any(each.clue.is_own for each in group), len(sites)

    groups.sort(key=backing, reverse=True)
    earlier = [group for group in groups if any(_outdates(other, group, sources) for other in groups)]
    standing = [group for group in groups if group not in earlier]
    values = [_value(group, is_earlier=group in earlier) for group in (*standing, *earlier)[:MOST_VALUES]]
    return Cell(state="disputed" if standing[1:] else "found", values=values) if values else None


def _outdates(later: list[Backed], earlier: list[Backed], sources: SourcesById) -> bool:
    """Among the asker's own files about the subject, the later is in force. A passing mention replaces nothing."""
    if not all(sources[each.clue.evidence.source].local for each in (*later, *earlier)):
        return False
    if bool(quantities(later[0].value.text)) != bool(quantities(earlier[0].value.text)):
        return False  # "as before" replaces no figure
    new = max((each.clue.evidence.dated for each in later if each.clue.is_own), default="")
    return all(is_dated_later(new, each.clue.evidence.dated) for each in earlier)


def _value(group: list[Backed], *, is_earlier: bool) -> CellValue:
    first, quotes = group[0], {each.clue.evidence.source: each.clue.evidence for each in reversed(group)}
    evidence = [first.clue.evidence, *(x for source, x in quotes.items() if source != first.clue.evidence.source)]
    return CellValue(
        text=first.value.text,
        number=first.value.number,
        unit=first.value.unit,
        evidence=evidence[:MOST_QUOTES],
        support=first.support,
        is_earlier=is_earlier,
    )

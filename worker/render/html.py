"""`final.html`: one file, with no script, that loads nothing."""

import re
from collections.abc import Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from ledger.records.findings import Evidence
from ledger.records.snapshots import Snapshot
from worker.language.guard import Known
from worker.render import changes, final, outcome
from worker.render.confidence import level, mark
from worker.render.escaping import printable
from worker.render.layout import Layout
from worker.render.links import source_link, source_url

if TYPE_CHECKING:
    from jinja2 import Environment

SURROUNDINGS = 260
"""Characters on either side of a quote."""


def report_page(layout: Layout, snapshots: Mapping[str, Snapshot]) -> str:
    return page(
        "final.html",
        layout=layout,
        dossier=layout.dossier,
        words=layout.words,
        language=layout.language,
        mock=outcome.MOCK if layout.dossier.setup.mock else "",
        coverage=_coverage(layout),
        news=changes.headline(changes.tally(layout.dossier.changes)) if layout.dossier.changes else "",
        around=partial(surroundings, snapshots),
    )


def page(template: str, /, **values: Any) -> str:
    return printable(_templates().get_template(template).render(values))


def surroundings(snapshots: Mapping[str, Snapshot], evidence: Evidence) -> tuple[str, str]:
    """The text before and after a quote, within its section and cut between words."""
    snapshot = snapshots.get(evidence.snapshot)
    if not snapshot or snapshot.text[evidence.start : evidence.end] != evidence.quote:
        return "", ""
    text, headings = snapshot.text, [heading.start for heading in snapshot.headings]
    first = max((at for at in headings if at <= evidence.start), default=0)
    last = min((at for at in headings if at >= evidence.end), default=len(text))
    start, end = max(first, evidence.start - SURROUNDINGS), min(last, evidence.end + SURROUNDINGS)
    before, after = text[start : evidence.start], text[evidence.end : end]
    if start > first:
        before = "… " + re.sub(r"^\S{0,30}\s+", "", before)
    if end < last:
        after = re.sub(r"\s+\S{0,30}\Z", "", after) + " …"
    return re.sub(r"\n+", "\n", before), re.sub(r"\n+", "\n", after).rstrip()


def _coverage(layout: Layout) -> list[tuple[str, list[float | None]]]:
    """For each dimension, its coverage after each cycle."""
    dossier, cycles = layout.dossier, layout.dossier.reflections
    known = Known(dossier.plan, language=dossier.language)  # a model may have chosen the names, and no review saw them
    names = dict.fromkeys(name for cycle in cycles for name in cycle.coverage_by_dimension)
    return [
        (
            name if not dossier.setup.model or known.sentence(name) else f"{layout.words['dimension']} {number}",
            [cycle.coverage_by_dimension.get(name) for cycle in cycles],
        )
        for number, name in enumerate(names, 1)
    ]


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("worker.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        mark=mark, level=level, all_checks=final.all_checks, source_link=source_link, source_url=source_url
    )
    return environment

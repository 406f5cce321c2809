"""`final.html`: one file, with no script, that loads nothing."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from ledger.records.report import ReportEvidence
from ledger.records.snapshots import Snapshot
from worker.render import changes, outcome
from worker.render.confidence import level, mark
from worker.render.escaping import printable
from worker.render.layout import Citation, Layout
from worker.render.links import address_link
from worker.render.opening import cell_text

if TYPE_CHECKING:
    from jinja2 import Environment

SURROUNDINGS = 260
"""Characters on either side of a quote."""


def report_page(layout: Layout) -> str:
    return page("final.html", **report_values(layout))


def report_values(layout: Layout, stored_link: Callable[[Citation], str] | None = None) -> dict[str, Any]:
    """What the template needs. With `stored_link`, a citation's number leads to its stored source."""
    report = layout.report
    return {
        "layout": layout,
        "report": report,
        "words": layout.words,
        "language": report.language,
        "mock": outcome.MOCK if report.mock else "",
        "answer_change": changes.answer_change,
        "news": changes.headline(changes.tally(report.changes)) if report.changes else "",
        "around": partial(surroundings, layout.snapshots),
        "stored_link": stored_link,
    }


def page(template: str, /, **values: Any) -> str:
    return printable(templates().get_template(template).render(values))


def surroundings(snapshots: Mapping[str, Snapshot], evidence: ReportEvidence) -> tuple[str, str]:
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


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("worker.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(mark=mark, level=level, address_link=address_link, cell_text=cell_text)
    return environment

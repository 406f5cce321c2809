"""Group findings under the plan's dimensions, or else under the headings that their sources give them."""

import re

from ledger.records.analysis import Analysis, Theme
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.language.links import links
from worker.render.opening import without_number

LONGEST_TITLE = 80
_SIGNATURE = re.compile(r"\w\(")


def themes(analysis: Analysis, plan: Plan, sources: SourcesById) -> list[Theme]:
    """Every finding is in exactly one. The theme of those that fit no other has no title, and comes last."""
    chosen = [each.dimension for each in plan.dimensions]
    titled: dict[str, list[int]] = {name: [] for name in chosen}
    for finding in analysis.findings:
        title = (
            finding.dimension if finding.dimension in chosen else _part(finding, analysis) or _heading(finding, sources)
        )
        titled.setdefault(title, []).append(finding.id)
    asked = {*chosen, *(part.question for part in analysis.parts)}
    found = [
        Theme(title=title, findings=ids) for title, ids in titled.items() if title and len(ids) > (title not in asked)
    ]
    placed = {number for theme in found for number in theme.findings}
    rest = [finding.id for finding in analysis.findings if finding.id not in placed]
    return [*found, Theme(title="", findings=rest)] if rest else found


def _part(finding: Finding, analysis: Analysis) -> str:
    return analysis.parts[finding.bearings[0].part].question if finding.bearings and analysis.parts[1:] else ""


def _heading(finding: Finding, sources: SourcesById) -> str:
    evidence = finding.evidence[0]
    title = without_number(evidence.heading or sources[evidence.source].title).strip(" :#¶")
    return title if len(title) <= LONGEST_TITLE and not links(title) and not _SIGNATURE.search(title) else ""

"""All that the writer and the reviewer of a report work from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ledger.records.analysis import Analysis
from ledger.records.answers import Series
from ledger.records.briefs import Gap, Outline
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.models.chat.prompts import clip, quoted
from worker.pipeline.select.briefing import parts_of
from worker.pipeline.select.showing import Listing, listing, request_of
from worker.render.labels import report_language

LONGEST_INSTRUCTIONS = 700
"""Tokens."""


@dataclass(frozen=True)
class Assignment:
    plan: Plan
    outline: Outline
    analysis: Analysis
    sources: SourcesById
    gaps: Sequence[Gap] = ()
    tokens: int = 0
    """For writing and review together."""

    @cached_property
    def language(self) -> str:
        return report_language(self.plan, self.outline.language)

    @cached_property
    def parts(self) -> list[str]:
        return parts_of(self.plan, self.outline)

    @cached_property
    def findings(self) -> dict[int, Finding]:
        return {finding.id: finding for finding in self.analysis.findings if finding.passed}

    @cached_property
    def request(self) -> str:
        lines = [request_of(self.plan, self.outline, self.parts)]
        if self.plan.instructions:
            lines.append(f"The asker's instructions: {clip(quoted(self.plan.instructions), LONGEST_INSTRUCTIONS)}")
        return "\n".join([*lines, f"Write in this language: {quoted(self.plan.language or self.language)}"])

    @cached_property
    def stands_for(self) -> dict[int, int]:
        """For each finding, the picked block that holds its quote, or else itself."""
        picked = [each for each in self.findings.values() if each.picked_for]
        return {
            number: next((each.id for each in picked if each.evidence[0].holds(finding.evidence[0])), number)
            for number, finding in self.findings.items()
        }

    @cached_property
    def totals(self) -> dict[int, Series]:
        """What code worked out from every row of a table, by the finding that is cited for it."""
        series = (each for part in self.analysis.parts for reply in part.replies for each in reply.series)
        return {self.stands_for[each.findings[0]]: each for each in series if each.calculation}

    @cached_property
    def evidence(self) -> list[Finding]:
        """Most useful first: what the model picked, the local answer, and whatever disputes those."""
        picked = sorted((x for x in self.findings.values() if x.picked_for), key=lambda x: -x.relevance)
        answering = [n for part in self.analysis.parts for reply in part.replies for n in reply.findings]
        ids = [*self.totals, *(each.id for each in picked), *(answering if picked else self.findings)]
        ids = [self.stands_for[number] for number in ids]
        ids += [number for pair in self.disputes if not set(pair).isdisjoint(ids) for number in pair]
        return self.among(ids)

    @cached_property
    def disputes(self) -> list[tuple[int, int]]:
        pairs = (each.findings for each in self.analysis.reported_contradictions)
        return [(self.stands_for[one], self.stands_for[other]) for one, other in pairs]

    def among(self, ids: Iterable[int]) -> list[Finding]:
        return [self.findings[number] for number in dict.fromkeys(ids) if number in self.findings]

    def listing(self, findings: Sequence[Finding], room: int, *, abridged: bool = False) -> Listing:
        remarks = {n: f"code worked out from all rows of its table: {x.wording}" for n, x in self.totals.items()}
        return listing(findings, self.sources, room, abridged=abridged, remarks=remarks, disputes=self.disputes)

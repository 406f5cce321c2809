"""What a report says and where, before it is set in Markdown or HTML.

With the local engine a claim is a quote, so a summary, a list of key findings and an analysis would print the same
sentences three times over. Each is therefore stated once, in the first place that wants it, and again only as one
side of a contradiction or as a statistic's excerpt.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ledger.records.analysis import Statistic
from ledger.records.dossier import Dossier
from ledger.records.drafts import Statement
from ledger.records.findings import Evidence, Finding
from ledger.records.sources import Source
from worker.language.context import needs_context
from worker.render import final, outcome, unread
from worker.render.confidence import LEVELS, level, mark
from worker.render.escaping import shorten
from worker.render.labels import labels, report_language
from worker.render.links import quote_link

KEY_FINDINGS = 5
_SECTION_NUMBER = re.compile(r"^(?:\d+\.)+\s+")


@dataclass(frozen=True)
class Citation:
    number: int
    source: Source
    evidence: Evidence
    finding: Finding | None
    label: str
    link: str | None


@dataclass(frozen=True)
class ShownStatement:
    """One statement or finding, with all that is shown beside it."""

    text: str
    verbatim: bool
    inference: bool
    findings: list[Finding]
    citations: list[Citation]
    cautions: list[str]

    @property
    def confidence(self) -> float:
        return min(finding.confidence for finding in self.findings)

    @property
    def mark(self) -> str:
        return mark(self.confidence)

    @property
    def level(self) -> str:
        return level(self.confidence)

    @property
    def topic(self) -> str:
        """The heading that a quote stood under, if it cannot be understood without."""
        if not (self.verbatim and needs_context(self.text)):
            return ""
        first = self.citations[0]
        return as_topic(first.evidence.heading or first.source.title)

    @property
    def ids(self) -> str:
        return ", ".join(f"#{finding.id}" for finding in self.findings)


@dataclass(frozen=True)
class ShownSection:
    heading: str
    lines: list[ShownStatement]

    @property
    def is_prose(self) -> bool:
        return not all(line.verbatim for line in self.lines)


@dataclass(frozen=True)
class Dispute:
    """Contradictions that share a finding, so that each side is quoted once."""

    reasons: list[str]
    sides: list[ShownStatement]


@dataclass(frozen=True)
class Figure:
    statistic: Statistic
    citation: Citation
    quoted_above: bool


class Layout:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.language = report_language(dossier.plan, dossier.language)
        self.words = labels(self.language)
        self.cause, self.notes = outcome.cause(dossier), outcome.notes(dossier)
        self.advice, self.command = outcome.remedy(dossier)
        self.unread = unread.lines(unread.unread_in(dossier))
        self.numbers = final.source_numbers(dossier.analysis)
        self.rejected_statistics = len(dossier.analysis.statistics) - len(dossier.analysis.verified_statistics)
        self._findings = {finding.id: finding for finding in dossier.findings}
        self._pairs = dossier.analysis.reported_contradictions

        draft = final.reviewed_draft(dossier.review)
        self.gaps = draft.gaps
        self.findings = [self._line(Statement.of(finding)) for finding in dossier.findings]
        self.summary = self._lines(draft.summary)
        self.key_findings = self.not_in_summary(self.findings)[:KEY_FINDINGS]
        self.disputes = self._disputes()
        self.figures = self._figures()
        self.analysis = self._analysis(
            [ShownSection(each.heading, self._lines(each.statements)) for each in draft.sections]
        )

    def not_in_summary(self, lines: list[ShownStatement]) -> list[ShownStatement]:
        return [line for line in lines if all(line.text != each.text for each in self.summary)]

    def source_details(self, source: Source) -> list[str]:
        published = self.words["published"].format(source.published) if source.published else ""
        fetched = self.words["retrieved"].format(source.fetch.fetched_at.date()) if source.fetch else ""
        return [*filter(None, [published, fetched, f"⚠️ {self.words['retracted']}" if source.retracted else ""])]

    def methodology(self) -> list[tuple[str, str]]:
        dossier, words = self.dossier, self.words
        read = sum(source.state == "read" for source in dossier.sources)
        engine = words["model_engine"].format(dossier.setup.model) if dossier.setup.model else words["local_engine"]
        rows = [(words["engine"], engine)] if dossier.findings else []
        rows.append((words["sources"], words["source_counts"].format(read, len(self.numbers))))
        rows.append((words["cycles"], str(len(dossier.reflections))))
        if not dossier.findings:
            return rows
        if dossier.reflections:
            rows.append((words["coverage"], f"{dossier.reflections[-1].coverage:.0%}"))
        checks = [final.all_checks(finding) for finding in dossier.findings]
        for name in checks[0]:
            results = Counter(each[name].result for each in checks)
            tally = ", ".join(f"{results[result]} {words[f'result_{result}']}" for result in sorted(results))
            judges = sorted({each[name].judge for each in checks if each[name].result != "skipped"} - {""})
            judged = f" ({words['judge'].format(', '.join(judges))})" if judges and name == "support" else ""
            rows.append((words[f"check_{name}"], tally + judged))
        if dossier.review:
            rows.append((words["review"], words["judge"].format(dossier.review.judge)))
        return [*rows, (words["confidence"], ", ".join(f"{sign} {words[name]}" for _, sign, name in LEVELS))]

    def _lines(self, statements: Iterable[Statement]) -> list[ShownStatement]:
        return [self._line(each) for each in statements if self._findings.keys() & each.findings]

    def _line(self, statement: Statement) -> ShownStatement:
        findings = [self._findings[n] for n in dict.fromkeys(statement.findings) if n in self._findings]
        citations = [self._cite(evidence, finding) for finding in findings for evidence in finding.evidence]
        return ShownStatement(
            text=statement.text,
            verbatim=any(statement.text == citation.evidence.quote for citation in citations),
            inference="inference" in {statement.kind, *(finding.kind for finding in findings)},
            findings=findings,
            citations=citations,
            cautions=list(dict.fromkeys(caution for finding in findings for caution in self._cautions(finding))),
        )

    def _cite(self, evidence: Evidence, finding: Finding | None) -> Citation:
        source, number = self.dossier.source(evidence.source), self.numbers[evidence.source]
        label = f"{number}, {self.words['page'].format(evidence.page)}" if evidence.page else str(number)
        label += ", OCR" * evidence.ocr
        return Citation(number, source, evidence, finding, label, quote_link(source, evidence))

    def _cautions(self, finding: Finding) -> list[str]:
        rivals = {n for pair in self._pairs if finding.id in pair.findings for n in pair.findings} - {finding.id}
        disputed = [self.words["disputed"].format(", ".join(f"#{n}" for n in sorted(rivals)))] if rivals else []
        return [*disputed, *self._doubts(finding)]

    def _doubts(self, finding: Finding) -> list[str]:
        cautions = []
        if (refetch := finding.checks.get("refetch")) and refetch.result == "failed":
            cautions.append(self.words["quote_gone" if finding.refetch_result == "quote gone" else "unreachable"])
        if any(self.dossier.source(evidence.source).retracted for evidence in finding.evidence):
            cautions.append(self.words["retracted"])
        if any(evidence.ocr for evidence in finding.evidence):
            cautions.append(self.words["ocr"])
        return cautions

    def _disputes(self) -> list[Dispute]:
        groups: list[set[int]] = []
        for pair in self._pairs:
            joined = set(pair.findings).union(*(group for group in groups if group & set(pair.findings)))
            groups = [*(group for group in groups if not group & joined), joined]
        disputes = []
        for group in sorted(groups, key=min):
            pairs = [pair for pair in self._pairs if pair.findings[0] in group]
            reasons = [f"#{p.findings[0]}, #{p.findings[1]}: {p.reason}" if pairs[1:] else p.reason for p in pairs]
            sides = [self._findings[n] for n in dict.fromkeys(n for pair in pairs for n in pair.findings)]
            lines = [replace(self._line(Statement.of(side)), cautions=self._doubts(side)) for side in sides]
            disputes.append(Dispute(reasons, lines))
        return disputes

    def _figures(self) -> list[Figure]:
        disputed = {citation.evidence.quote for each in self.disputes for s in each.sides for citation in s.citations}
        twice = disputed & {c.evidence.quote for line in (*self.summary, *self.key_findings) for c in line.citations}
        figures = []
        for statistic in self.dossier.analysis.verified_statistics:
            citation = self._cite(statistic.evidence, self._findings.get(statistic.finding or 0))
            figures.append(Figure(statistic, citation, statistic.evidence.quote in twice))
            twice.add(statistic.evidence.quote)
        return figures

    def _analysis(self, parts: list[ShownSection]) -> list[ShownSection]:
        """The draft's sections less what is printed elsewhere, then any finding that nothing has mentioned."""
        elsewhere = [*self.summary, *self.key_findings, *(side for each in self.disputes for side in each.sides)]
        printed = {line.text for line in elsewhere} | {figure.statistic.evidence.quote for figure in self.figures}
        told = [*elsewhere, *(line for part in parts for line in part.lines)]
        mentioned = {finding.id for line in told for finding in line.findings}
        asked = {each.dimension.casefold() for each in self.dossier.plan.dimensions}
        kept, rest = [], []
        for part in (
            *parts,
            ShownSection("", [line for line in self.findings if line.findings[0].id not in mentioned]),
        ):
            left = ShownSection(
                part.heading, list({each.text: each for each in part.lines if each.text not in printed}.values())
            )
            printed |= {line.text for line in left.lines}
            # A heading over a single quote only gets in the way, unless the user asked for it.
            if part.heading and left.lines and (left.lines[1:] or left.is_prose or part.heading.casefold() in asked):
                kept.append(left)
            else:
                rest += left.lines
        return [*kept, ShownSection(self.words["further"] if kept else "", rest)] if rest else kept


def as_topic(heading: str) -> str:
    return shorten(_SECTION_NUMBER.sub("", heading), 80)

"""What a report shows and in which order, from `final.json` and the snapshots, for Markdown and HTML alike.

Each finding is stated once, in the first place that wants it, and again only as a side of a dispute or as a statistic.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby
from typing import Literal

from ledger.records.calculations import Calculation
from ledger.records.report import (
    FinalReport,
    ReportEvidence,
    ReportFinding,
    ReportSource,
    ReportStatement,
    ReportStatistic,
    ReportTable,
    ReportValue,
)
from ledger.records.snapshots import Snapshot
from worker.language.arithmetic import equation
from worker.render import outcome, unread
from worker.render.confidence import LEVELS, level, mark
from worker.render.escaping import shorten
from worker.render.labels import labels
from worker.render.opening import note_text, opening_parts, without_number

BlockKind = Literal["prose", "quote", "item", "step", "code", "rows", "cell"]


@dataclass(frozen=True)
class Citation:
    source: ReportSource
    evidence: ReportEvidence
    finding: ReportFinding | None
    label: str


@dataclass(frozen=True)
class Line:
    """One statement, with all that is shown beside it."""

    statement: ReportStatement
    findings: list[ReportFinding]
    citations: list[Citation]
    cautions: list[str]
    tag: str
    """What stands before it: that it is an inference, a calculation or an earlier value."""
    place: str = ""
    """Where a quote stands, unless the line before has said so."""
    is_rated: bool = True
    is_the_answer: bool = False

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def verbatim(self) -> bool:
        return any(self.text == citation.evidence.quote for citation in self.citations)

    @property
    def urls(self) -> list[str]:
        return [citation.source.url for citation in self.citations]

    @property
    def mark(self) -> str:
        """It says how likely a quote is to be the answer, which tells nothing of a sentence in a written text."""
        return mark(min(each.confidence for each in self.findings)) if self.findings and self.is_rated else ""

    @property
    def level(self) -> str:
        return level(min(finding.confidence for finding in self.findings))

    @property
    def as_evidence(self) -> "Line":
        """Shown for what rests on it: with its place, and without a rating."""
        return replace(self, is_rated=False, place=place_of(self.citations[0].evidence))

    @property
    def ids(self) -> str:
        return ", ".join(f"#{finding.id}" for finding in self.findings)


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    lines: list[Line]
    header: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)
    """These two are of rows that are quoted from one table."""

    @property
    def grid(self) -> dict[str, list[Line]]:
        """Of a table that the model wrote, each row's cells."""
        return {row: list(own) for row, own in groupby(self.lines, key=lambda line: line.statement.row)}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(line.statement.column for line in self.lines))


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Block]
    values: list[ReportValue] = field(default_factory=list)
    tables: list[ReportTable] = field(default_factory=list)


@dataclass(frozen=True)
class Dispute:
    """Contradictions that share a finding, so that each side is quoted once."""

    reasons: list[str]
    sides: list[Line]


class Layout:
    def __init__(self, report: FinalReport, snapshots: Mapping[str, Snapshot]) -> None:
        self.report, self.snapshots, self.words = report, snapshots, labels(report.language)
        self.notes = [each for each in report.warnings if each not in (report.cause, outcome.MOCK)]
        self.advice, self.command = outcome.remedy(report)
        self.unread = unread.lines(report.unread) if report.unread else []
        self._findings = {finding.id: finding for finding in report.findings}
        self._sources = {source.url: source for source in reversed(report.sources) if source.cited}
        self.is_written = report.written_by == "model"
        self.findings = [replace(self.line(_statement_of(finding)), is_rated=True) for finding in report.findings]
        self.answer = self._answer()
        self.disputes = self._disputes()
        self.figures = [
            (each, self.cite(each.evidence, self._findings.get(each.finding or 0))) for each in report.statistics
        ]
        self.sections = self._sections()
        told = {each.text for each in report.summary_statements}
        self.gaps = [gap for gap in report.gaps if gap not in told]
        statements = report.statements
        inferred = {n for each in statements if each.basis == "inference" for n in each.findings}
        self.premises = [line for line in self.findings if line.findings[0].id in inferred]
        self.taken = [f"{self.words['given']}: “{x}”" for x in dict.fromkeys(each.given for each in statements) if x]
        """What the text rests on besides quotes: the asker's premises, and the working of its figures."""
        self.taken += dict.fromkeys(
            f"{self.words['calculation']}: {equation(Calculation.model_validate(x.calculation, from_attributes=True))}"
            for x in statements
            if x.calculation and x.author == "model"
        )
        cited = {
            n for each in (*statements, *(x.statement for y in self.disputes for x in y.sides)) for n in each.findings
        }
        self.uncited = [line for line in self.findings if self.is_written and line.findings[0].id not in cited]

    @property
    def verdict(self) -> str:
        return self.words[self.report.answer.state] if self.report.answer else ""

    def source_details(self, source: ReportSource) -> list[str]:
        published = self.words["published"].format(source.published) if source.published else ""
        fetched = self.words["retrieved"].format(source.fetched_at.date()) if source.fetched_at else ""
        return [*filter(None, [published, fetched, f"⚠️ {self.words['retracted']}" if source.retracted else ""])]

    def methodology(self) -> list[tuple[str, str]]:
        report, words = self.report, self.words
        engine = words["model_engine"].format(report.setup.model) if report.setup.model else words["local_engine"]
        rows = [(words["engine"], engine)] if report.findings else []
        counts = sum(each.read for each in report.sources), sum(each.cited for each in report.sources)
        rows.append((words["sources"], words["source_counts"].format(*counts)))
        rows += [] if report.matrix else [(words["cycles"], str(report.cycles_completed))]
        if not report.findings:
            return rows
        for name in report.findings[0].checks:
            results = Counter(each.checks[name] for each in report.findings)
            tally = ", ".join(f"{results[result]} {words[f'result_{result}']}" for result in sorted(results))
            judges = sorted(
                {each.judges.get(name, "") for each in report.findings if each.checks[name] != "skipped"} - {""}
            )
            judged = f" ({words['judge'].format(', '.join(judges))})" if judges and name == "support" else ""
            rows.append((words[f"check_{name}"], tally + judged))
        if report.reviewed_by:
            rows.append((words["review"], words["judge"].format(report.reviewed_by)))
        return [*rows, (words["confidence"], ", ".join(f"{sign} {words[name]}" for _, sign, name in LEVELS))]

    def citations(self, numbers: Iterable[int]) -> list[Citation]:
        findings = [self._findings[n] for n in dict.fromkeys(numbers) if n in self._findings]
        return [self.cite(evidence, finding) for finding in findings for evidence in finding.evidence]

    def cite(self, evidence: ReportEvidence, finding: ReportFinding | None) -> Citation:
        source = self._sources[evidence.url]
        label = f"{source.number}, {self.words['page'].format(evidence.page)}" if evidence.page else str(source.number)
        return Citation(source, evidence, finding, label + ", OCR" * evidence.ocr)

    def line(self, statement: ReportStatement) -> Line:
        findings = [self._findings[n] for n in dict.fromkeys(statement.findings) if n in self._findings]
        kinds = {
            "inference": "inference" in {statement.kind, *(each.kind for each in findings)},
            "calculation": statement.calculation,
        }
        tag = note_text(statement, self.words) or next((self.words[kind] for kind in kinds if kinds[kind]), "")
        cautions = list(dict.fromkeys(caution for finding in findings for caution in self.cautions(finding)))
        line = Line(
            statement, findings, self.citations(statement.findings), cautions, tag, is_rated=not self.is_written
        )
        opening = self.report.summary_statements
        if self.is_written and opening[1:] and statement is opening[0] and statement.form == "paragraph":
            line = replace(line, is_the_answer=statement.author == "model")
        return (
            replace(line, place=place_of(line.citations[0].evidence))
            if (line.verbatim and not (self.is_written and statement.form in ("cell", "code")))
            or (statement.calculation and not self.is_written)
            else line
        )

    def _answer(self) -> list[Section]:
        if not (answer := self.report.answer):
            return [Section("", self._blocks(self.report.summary_statements))] if self.report.summary_statements else []
        headings = [""] if self.is_written else [part.question if answer.parts[1:] else "" for part in answer.parts]
        parts = zip(headings, opening_parts(self.report), strict=True)
        found = [
            Section(heading, self._blocks(statements), values, tables)
            for heading, (values, tables, statements) in parts
        ]
        return [each for each in found if each.blocks or each.values or each.tables]

    def _sections(self) -> list[Section]:
        """The draft's, less what is printed elsewhere, then any finding that nothing has mentioned."""
        report = self.report
        if report.matrix:
            return []
        if self.is_written:
            return [Section(each.heading, self._blocks(each.statements)) for each in report.sections]
        elsewhere = [*report.summary_statements, *(side.statement for each in self.disputes for side in each.sides)]
        printed = {each.text for each in elsewhere} | {each.evidence.quote for each in report.statistics}
        told = [*elsewhere, *(each for section in report.sections for each in section.statements)]
        mentioned = {number for statement in told for number in statement.findings}
        mentioned |= {n for table in report.tables for row in table.rows for cell in row.cells for n in cell.findings}
        parts = {section.heading: list(section.statements) for section in report.sections}
        parts.setdefault(self.words["further"], []).extend(
            _statement_of(x) for x in report.findings if x.id not in mentioned
        )
        left = {
            heading: [each for each in own if each.text not in printed or each.row] for heading, own in parts.items()
        }
        return [Section(heading, self._blocks(own)) for heading, own in left.items() if own]

    def _blocks(self, statements: list[ReportStatement]) -> list[Block]:
        lines = [self.line(each) for each in statements]
        for number in reversed(range(1, len(lines))):
            line, before = lines[number], lines[number - 1]
            is_in_a_list = line.statement.form in ("item", "step", "code") and line.urls == before.urls
            if (is_in_a_list or line.place == before.place) and not line.tag:
                lines[number] = replace(lines[number], place="")
        blocks = []
        numbered = zip(accumulate(line.statement.opens_block for line in lines), lines, strict=True)
        for (_, kind, header), own in groupby(numbered, key=lambda pair: (pair[0], *self._kind(pair[1]))):
            members = [line for _, line in own]
            blocks.append(
                Block(kind, members, list(header), [self._row(each)[1] for each in members] if header else [])
            )
        return blocks

    def _kind(self, line: Line) -> tuple[BlockKind, tuple[str, ...]]:
        if line.statement.form in ("item", "step", "code", "cell"):
            return line.statement.form, ()
        if line.statement.form == "caveat" and line.findings:
            return "item", ()
        if line.verbatim and not line.tag and (header := self._row(line)[0]):
            return "rows", header
        return "quote" if line.verbatim or line.statement.author == "code" else "prose", ()

    def _row(self, line: Line) -> tuple[tuple[str, ...], list[str]]:
        """The column names and cells of a quote that is a whole row of a table."""
        evidence = line.citations[0].evidence
        page = self.snapshots.get(evidence.snapshot) if evidence.form == "table" else None
        table = page.table_at(evidence.start) if page else None
        for row in table.rows if page and table and table.columns else ():
            if page and table and row.named and (row.start, row.end) == (evidence.start, evidence.end):
                return tuple(" ".join(each) for each in table.columns), row.cells(page.text)
        return (), []

    def cautions(self, finding: ReportFinding) -> list[str]:
        pairs = self.report.contradictions
        rivals = {n for pair in pairs if finding.id in pair.findings for n in pair.findings} - {finding.id}
        disputed = [self.words["disputed_by"].format(", ".join(f"#{n}" for n in sorted(rivals)))] if rivals else []
        return [*disputed, *self._doubts(finding)]

    def _doubts(self, finding: ReportFinding) -> list[str]:
        doubts = {
            "quote_gone": finding.refetch == "quote gone",
            "unreachable": finding.refetch == "unreachable",
            "retracted": any(self._sources[each.url].retracted for each in finding.evidence),
            "ocr": any(each.ocr for each in finding.evidence),
        }
        return [self.words[name] for name, holds in doubts.items() if holds]

    def _disputes(self) -> list[Dispute]:
        """Those whose sides are not all in the answer, where they stand side by side already."""
        groups: list[set[int]] = []
        for pair in self.report.contradictions:
            joined = set(pair.findings).union(*(group for group in groups if group & set(pair.findings)))
            groups = [*(group for group in groups if not group & joined), joined]
        answering = {
            number for each in self.report.summary_statements if each.author == "source" for number in each.findings
        }
        disputes = []
        for group in sorted((each for each in groups if not each <= answering), key=min):
            pairs = [pair for pair in self.report.contradictions if pair.findings[0] in group]
            reasons = [f"#{p.findings[0]}, #{p.findings[1]}: {p.reason}" if pairs[1:] else p.reason for p in pairs]
            sides = [self._findings[n] for n in dict.fromkeys(n for pair in pairs for n in pair.findings)]
            disputes.append(
                Dispute(reasons, [replace(self.line(_statement_of(x)), cautions=self._doubts(x)) for x in sides])
            )
        return disputes


def place_of(evidence: ReportEvidence) -> str:
    """The first and the last of its context: its file or title, and its nearest heading."""
    context = evidence.context or [evidence.heading]
    ends = dict.fromkeys(as_topic(each) for each in (context[0], context[-1]) if each)
    return " › ".join(ends)


def as_topic(heading: str) -> str:
    return shorten(without_number(heading), 80)


def statistic_cells(statistic: ReportStatistic) -> list[str]:
    return [statistic.name, statistic.written, statistic.unit, statistic.period]


def _statement_of(finding: ReportFinding) -> ReportStatement:
    is_code = finding.author == "source" and finding.evidence[0].form == "code"
    own = finding.model_dump(include={"kind", "author"})
    return ReportStatement(text=finding.claim, findings=[finding.id], form="code" if is_code else "paragraph", **own)

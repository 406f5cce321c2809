"""The full report as headings, paragraphs, lists and tables, for DOCX and PDF alike.

It is read away from the report's folder, so it names none of the other files, and says in words what a colour would.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ledger.records.report import ReportCell, ReportSource, ReportTable
from worker.render import outcome
from worker.render.changes import answer_change, headline, tally
from worker.render.confidence import LEVELS
from worker.render.elements import Element, Grid, Listing, Paragraph, Role, Span, Style
from worker.render.escaping import one_line
from worker.render.layout import Block, Citation, Dispute, Layout, Line, Section, statistic_cells
from worker.render.links import address_link, office_link
from worker.render.opening import cell_text

MOST_COLUMNS = 6
"""A wider table comes in parts, each with the first column."""
WARNING = "⚠"


def printout(layout: Layout) -> list[Element]:
    page, words = _Printout(layout), layout.words
    return [
        *page.head(),
        *_section(layout.verdict or words["summary"], page.answer() if layout.findings or layout.report.matrix else []),
        *_section(words["statistics"], page.statistics()),
        *(element for each in layout.sections for element in _section(each.heading, page.body(each))),
        *_section(words["contradictions"], (element for each in layout.disputes for element in page.dispute(each))),
        *_section(words["gaps"], _bullets(map(_paragraph, layout.gaps))),
        *_section(words["premises"], page.premises()),
        *_section(words["findings"], page.other_quotes()),
        *_section(words["sources"], (page.source(each) for each in layout.report.sources if each.cited)),
        *_section(words["unread"], _bullets(map(_paragraph, layout.unread))),
        *_section(words["methodology"], page.methodology()),
    ]


class _Printout:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.report, self.words = layout, layout.report, layout.words

    def head(self) -> Iterator[Paragraph]:
        layout, report, words = self.layout, self.report, self.words
        yield _paragraph(report.question, role="title")
        ended = [str(report.finished_at.date())] if report.finished_at else []
        yield _paragraph(" · ".join(["Nightdesk", words[report.status], *ended]), "detail")
        if report.mock:
            yield _paragraph(outcome.MOCK, "strong", "notice")
        if report.cause:
            command = [Span(" "), Span(layout.command, "code")] if layout.command else []
            yield _labelled(f"{words[report.status]}.", f"{report.cause} {layout.advice}", "notice", *command)
        yield from (_labelled(f"{words['note']}:", note, "notice") for note in layout.notes)
        if report.changes:
            yield _labelled(f"{words['changes']}:", headline(tally(report.changes)), "notice")
            yield from (_paragraph(answer_change(each), role="notice") for each in report.changes.answers)

    def answer(self) -> Iterator[Element]:
        for part in self.layout.answer:
            if part.heading:
                yield _paragraph(part.heading, role="subheading")
            yield from self.body(part)

    def body(self, part: Section) -> Iterator[Element]:
        if part.values:
            values = (
                [Span(one_line(each.text), "strong"), *_citations(self.layout.citations(each.findings))]
                for each in part.values
            )
            yield Paragraph(_joined(values, "; "))
        for table in part.tables:
            yield from self._table(table)
        steps = 0
        for block in part.blocks:
            yield from self._block(block, steps)
            steps = steps + len(block.lines) if block.kind == "step" else steps * (block.kind == "code")
            if left_out := sum(line.statement.left_out for line in block.lines):
                yield _paragraph(self.words["left_out"].format(left_out), "emphasis")

    def statistics(self) -> Iterator[Element]:
        rows = [
            [
                *map(_paragraph, statistic_cells(each)),
                Paragraph([_quoted(each.evidence.quote), *_citations([citation])]),
            ]
            for each, citation in self.layout.figures
        ]
        yield from _grids([self.words[key] for key in ("name", "value", "unit", "period", "excerpt")], rows)
        if rejected := self.report.rejected_statistics:
            yield _paragraph(self.words["rejected_statistics"].format(rejected), "detail")

    def dispute(self, dispute: Dispute) -> Iterator[Element]:
        yield _labelled(f"{WARNING} {self.words['disputed']}.", "; ".join(dispute.reasons), "notice")
        yield from self._with_quotes(dispute.sides)

    def premises(self) -> Iterator[Element]:
        yield from _bullets(map(_paragraph, self.layout.taken))
        yield from self._with_quotes(line.as_evidence for line in self.layout.premises)

    def other_quotes(self) -> Iterator[Element]:
        """A model's text shows few of the sources' own words, and paper has no link to follow."""
        if self.layout.is_written:
            premises = {line.ids for line in self.layout.premises}
            yield from self._with_quotes(x.as_evidence for x in self.layout.findings if x.ids not in premises)

    def source(self, source: ReportSource) -> Paragraph:
        link = "" if source.local else office_link(address_link(source.url))
        address = [] if source.title in ("", source.url) else [source.url]
        details = " · ".join([*address, *self.layout.source_details(source)]).replace("\ufe0f", "")
        name = Span(one_line(source.title or source.url), link=link)
        spans = [Span(f"[{source.number}]", "citation"), Span(" "), name, Span(" "), Span(one_line(details), "detail")]
        return Paragraph(spans, "source", source.number or 0)

    def methodology(self) -> Iterator[Element]:
        words = self.words
        levels = {words["confidence"]: ", ".join(words[name] for *_, name in LEVELS)}
        yield from _bullets(_labelled(f"{name}:", levels.get(name, value)) for name, value in self.layout.methodology())
        if self.report.findings:
            yield Paragraph([Span(f"{words['numbering']} "), Span(f"nightdesk why {self.report.slug} 1", "code")])

    def _block(self, block: Block, steps_before: int) -> Iterator[Element]:
        lines = block.lines
        match block.kind:
            case "prose":
                yield Paragraph(_joined((self._cited(line).spans for line in lines), " "))
            case "quote":
                yield from map(self._cited, lines)
            case "item" | "step":
                yield Listing(list(map(self._cited, lines)), steps_before + 1 if block.kind == "step" else 0)
            case "code":
                for line in lines:
                    yield Paragraph([Span("\n".join(line.text.expandtabs(4).splitlines()))], "code")
                    yield Paragraph([*_tag(line), *self._tail(line)])
            case "cell":
                rows = [
                    [_paragraph(name, "strong"), *(self._cell_in(own, column) for column in block.columns)]
                    for name, own in block.grid.items()
                ]
                yield from _grids(["", *block.columns], rows)
            case "rows":
                pairs = zip(lines, block.cells, strict=True)
                rows = [[*map(_paragraph, cells), Paragraph(self._tail(line))] for line, cells in pairs]
                yield from _grids([*block.header, self.words["source"]], rows)

    def _cell_in(self, row: list[Line], column: str) -> Paragraph:
        return Paragraph(_joined((self._cited(line).spans for line in row if line.statement.column == column), " "))

    def _table(self, table: ReportTable) -> Iterator[Grid]:
        rows = [[_paragraph(row.name, "strong"), *map(self._cell, row.cells)] for row in table.rows]
        return _grids(["", *table.columns], rows)

    def _cell(self, cell: ReportCell) -> Paragraph:
        cited = cell.cited
        text = f"{WARNING} " * (cell.state == "disputed") + one_line(cell_text(cell, self.words))
        ids = [Span(" "), Span(f"({', '.join(f'#{number}' for number in cited)})", "detail")] if cited else []
        value = Span(text, "plain" if cell.value else "detail")
        return Paragraph([value, *_citations(self.layout.citations(cited)), *ids])

    def _with_quotes(self, lines: Iterable[Line]) -> Iterator[Element]:
        for line in lines:
            if line.statement.form == "code":
                yield from self._block(Block("code", [line]), 0)
                continue
            yield self._cited(line)
            for each in (x for x in line.citations if not line.verbatim):
                yield Paragraph([_quoted(each.evidence.quote), *_citations([each])], "quotation")

    def _cited(self, line: Line) -> Paragraph:
        text = _quoted(line.text) if line.verbatim else Span(one_line(line.text))
        return Paragraph(
            [*_tag(line), replace(text, style="strong") if line.is_the_answer else text, *self._tail(line)]
        )

    def _tail(self, line: Line) -> list[Span]:
        if not line.findings:
            return []
        ids = f"({self.words[line.level]}, {line.ids})" if line.mark else f"({line.ids})"
        details = [ids, *([f"– {line.place}"] if line.place else [])]
        cautions = (Span(f"{WARNING} {caution}", "emphasis") for caution in line.cautions)
        after = (Span(one_line(" ".join(details)), "detail"), *cautions)
        return [*_citations(line.citations), *(span for each in after for span in (Span(" "), each))]


def _tag(line: Line) -> list[Span]:
    return [Span(f"{line.tag}:", "emphasis"), Span(" ")] if line.tag else []


def _citations(citations: list[Citation]) -> list[Span]:
    """Each leads to its quote on the web, or else to its entry among the sources."""
    shown: dict[str, Span] = {}
    for each in citations:
        link, number = office_link(each.evidence.link), each.source.number or 0
        shown.setdefault(each.label, Span(f"[{each.label}]", "citation", link, 0 if link else number))
    return [span for citation in shown.values() for span in (Span(" "), citation)]


def _section(heading: str, elements: Iterable[Element]) -> list[Element]:
    body = list(elements)
    return [_paragraph(heading, role="heading"), *body] if body else []


def _grids(header: list[str], rows: list[list[Paragraph]]) -> Iterator[Grid]:
    head, others = [_paragraph(name, "strong") for name in header], len(header) - 1
    parts = -(-others // (MOST_COLUMNS - 1)) or 1
    for part in range(parts if rows else 0):
        own = slice(1 + part * others // parts, 1 + (part + 1) * others // parts)
        yield Grid([head[0], *head[own]], [[row[0], *row[own]] for row in rows])


def _bullets(paragraphs: Iterable[Paragraph]) -> list[Listing]:
    items = list(paragraphs)
    return [Listing(items)] if items else []


def _paragraph(text: str, style: Style = "plain", role: Role = "body") -> Paragraph:
    return Paragraph([Span(one_line(text), style)], role)


def _labelled(label: str, text: str, role: Role = "body", *more: Span) -> Paragraph:
    return Paragraph([Span(label, "strong"), Span(f" {one_line(text)}"), *more], role)


def _quoted(text: str) -> Span:
    return Span(f"“{one_line(text)}”")


def _joined(groups: Iterable[list[Span]], between: str) -> list[Span]:
    return [span for group in groups for span in (Span(between), *group)][1:]

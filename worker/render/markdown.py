"""The `report`, `summary` and `brief` formats."""

from ledger.records.report import ReportCell, ReportSource, ReportTable
from worker.render import outcome
from worker.render.changes import headline, tally
from worker.render.escaping import bullets, code, document, fenced, md, section, table
from worker.render.follow_ups import markdown_link
from worker.render.layout import Block, Citation, Dispute, Layout, Line, Section, statistic_cells
from worker.render.links import address_link
from worker.render.opening import cell_text

BRIEF_FINDINGS = 10


def report(layout: Layout) -> str:
    page, words = _MarkdownWriter(layout), layout.words
    if not (layout.findings or layout.report.matrix):
        return document(page.head(), page.unread(), page.methodology())
    return document(
        page.head(),
        page.answer(),
        page.statistics(),
        *(section(f"## {md(each.heading)}", page.body(each)) for each in layout.sections),
        section(f"## {words['contradictions']}", *map(page.dispute, layout.disputes)),
        section(f"## {words['gaps']}", bullets(map(md, layout.gaps))),
        page.premises(),
        words["more_in_html"].format(len(layout.uncited)) if layout.uncited else "",
        page.sources(),
        page.unread(),
        page.methodology(),
        page.links(),
    )


def summary(layout: Layout) -> str:
    page = _MarkdownWriter(layout)
    return document(
        page.head(),
        page.answer(),
        *page.other_sides(),
        page.statistics(),
        page.premises(),
        page.sources(),
        page.unread(),
        page.links(),
    )


def brief(layout: Layout) -> str:
    if layout.report.matrix:
        return summary(layout)
    page, more = _MarkdownWriter(layout), len(layout.findings) - BRIEF_FINDINGS
    answer = layout.report.answer
    values = "; ".join(md(each.text) for each in answer.values) if answer else ""
    return document(
        page.head(),
        f"**{layout.verdict}{':' if values else '.'}** {values}".strip() if answer and layout.findings else "",
        bullets(map(page.cited, layout.findings[:BRIEF_FINDINGS])),
        *page.other_sides(),
        layout.words["more_in_html"].format(more) if more > 0 else "",
        page.statistics(),
        page.sources(),
        page.unread(),
        page.links(),
    )


def opening(layout: Layout) -> str:
    """As every format of a matrix has it."""
    return _MarkdownWriter(layout).answer()


def _source_line(source: ReportSource) -> str:
    url, title = source.url, source.title
    if link := None if source.local else address_link(url):
        return f"[{md(title or url)}]({link})" + (f", {code(source.site)}" if source.site else "")
    return f"{md(title)}, {code(url)}" if title and title != url else code(url)


class _MarkdownWriter:
    """Notes what it cites, so that the source list holds that and no more.

    Links to quotes are long, so they stand at the end, by reference, and the text reads well in a terminal.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.words = layout, layout.words
        self._sources: dict[int, ReportSource] = {}
        self._links: dict[str, str] = {}
        self._shown: set[int] = set()

    def head(self) -> str:
        layout, final = self.layout, self.layout.report
        notices = [f"**{outcome.MOCK}**"] if final.mock else []
        if final.cause:
            remedy = f"{layout.advice} {code(layout.command)}." if layout.command else layout.advice
            notices += [f"**{self.words[final.status]}.** {md(final.cause)}", remedy]
        if after := final.after:
            link = markdown_link(after.question or after.slug, after.run_id, f"../{after.slug}")
            notices.append(f"**{self.words['after']}:** {link}")
        notices += [f"**{self.words['asked']}:** {md(final.asked)}"] if final.asked else []
        notices += [f"**{self.words['note']}:** {md(note)}" for note in layout.notes]
        if final.changes:
            notices.append(
                f"**{self.words['changes']}:** {md(headline(tally(final.changes)))} [changes.md](changes.md)"
            )
        return "\n\n".join(filter(None, [f"# {md(final.question)}", _quoted(notices)]))

    def answer(self) -> str:
        parts = [
            section(f"### {md(x.heading)}", self.body(x)) if x.heading else self.body(x) for x in self.layout.answer
        ]
        return section(f"## {self.layout.verdict or self.words['summary']}", *parts)

    def body(self, part: Section) -> str:
        values = "; ".join(
            f"**{md(each.text)}** {self._citations(self.layout.citations(each.findings))}" for each in part.values
        )
        blocks, step = [], 0
        for block in part.blocks:
            blocks.append(self._block(block, step))
            step = step + len(block.lines) if block.kind == "step" else step * (block.kind == "code")
        return "\n\n".join(filter(None, [values, *map(self._table, part.tables), *blocks]))

    def cited(self, line: Line) -> str:
        text = f"“{md(line.text)}”" if line.verbatim else md(line.text)
        text = f"**{text}**" if line.is_the_answer else text
        return f"{self._tag(line)}{text} {self._tail(line)}".strip()

    def premises(self) -> str:
        """Of the inferences that have been shown."""
        shown = [line for line in self.layout.premises if line.findings[0].id in self._shown]
        quotes = [self.cited(line.as_evidence) for line in shown]
        return section(f"## {self.words['premises']}", bullets([*map(md, self.layout.taken), *quotes]))

    def dispute(self, dispute: Dispute) -> str:
        sides = bullets(
            self.cited(side) + _beneath([] if side.verbatim else side.citations[:1]) for side in dispute.sides
        )
        return _quoted([f"⚠️ **{self.words['disputed']}.** {md('; '.join(dispute.reasons))}", sides])

    def other_sides(self) -> list[str]:
        """A short format may leave findings out, but never the other side of one that it shows."""
        callouts = []
        for dispute in self.layout.disputes:
            unseen = [side for side in dispute.sides if side.findings[0].id not in self._shown]
            if 0 < len(unseen) < len(dispute.sides):
                callouts.append(self.dispute(Dispute(dispute.reasons, unseen)))
        return callouts

    def statistics(self) -> str:
        words, rejected = self.words, self.layout.report.rejected_statistics
        rows = [
            [
                *map(md, statistic_cells(each)),
                f"“{md(each.evidence.quote)}”",
                self._citations([citation]),
                words["verified"],
            ]
            for each, citation in self.layout.figures
        ]
        header = [words[key] for key in ("name", "value", "unit", "period", "excerpt", "source", "verdict")]
        remark = words["rejected_statistics"].format(rejected) if rejected else ""
        return section(f"## {words['statistics']}", table(header, rows), remark)

    def sources(self) -> str:
        items = [
            ", ".join([f"[{number}] {_source_line(x)}", *self.layout.source_details(x)])
            for number, x in sorted(self._sources.items())
        ]
        return section(f"## {self.words['sources']}", bullets(items))

    def unread(self) -> str:
        lines, words = self.layout.unread, self.words
        return section(f"## {words['unread']}", bullets(map(md, lines)), words["unread_list"] if lines else "")

    def methodology(self) -> str:
        final, words = self.layout.report, self.words
        rows = bullets(f"**{name}:** {md(value)}" for name, value in self.layout.methodology())
        why = f"{words['numbering']} {code(f'nightdesk why {final.slug} 1')}. " if final.findings else ""
        return section(f"## {words['methodology']}", rows, why + words["see_provenance"])

    def links(self) -> str:
        return "\n".join(f"[{name}]: {link}" for link, name in self._links.items())

    def _block(self, block: Block, steps_before: int) -> str:
        lines = block.lines
        match block.kind:
            case "prose":
                text = " ".join(map(self.cited, lines))
            case "cell":
                rows = [[md(name), *map(self.cited, own)] for name, own in block.grid.items()]
                text = table(["", *map(md, block.columns)], rows)
            case "quote":
                text = "\n\n".join(map(self.cited, lines))
            case "item":
                text = bullets(map(self.cited, lines))
            case "step":
                text = "\n".join(f"{n}. {self.cited(line)}" for n, line in enumerate(lines, steps_before + 1))
            case "code":
                text = "\n\n".join(f"{fenced(line.text)}\n\n{self._tail(line)}" for line in lines)
            case "rows":
                rows = [[*map(md, cells), self._tail(line)] for line, cells in zip(lines, block.cells, strict=True)]
                text = table([*map(md, block.header), self.words["source"]], rows)
        left_out = sum(line.statement.left_out for line in lines)
        return f"{text}\n\n*{self.words['left_out'].format(left_out)}*" if left_out else text

    def _table(self, compared: ReportTable) -> str:
        rows = [[md(row.name), *map(self._cell, row.cells)] for row in compared.rows]
        return table(["", *map(md, compared.columns)], rows)

    def _cell(self, cell: ReportCell) -> str:
        cited = cell.cited
        self._shown.update(cited)
        ids = f" ({', '.join(f'#{number}' for number in cited)})" if cited else ""
        value = "⚠️ " * (cell.state == "disputed") + md(cell_text(cell, self.words))
        return f"{value} {self._citations(self.layout.citations(cited))}{ids}".strip()

    def _tag(self, line: Line) -> str:
        return f"*{md(line.tag)}:* " if line.tag else ""

    def _tail(self, line: Line) -> str:
        if not line.findings:
            return ""
        self._shown |= {finding.id for finding in line.findings}
        place = f" – *{md(line.place)}*" if line.place else ""
        cautions = "".join(f" ⚠️ *{caution}*" for caution in line.cautions)
        return f"{self._citations(line.citations)} ({f'{line.mark} {line.ids}'.strip()}){place}{cautions}"

    def _citations(self, citations: list[Citation]) -> str:
        shown: dict[str, str] = {}
        for each in (x for x in citations if x.label not in shown):
            self._sources[each.source.number or 0] = each.source
            name = self._links.setdefault(each.evidence.link, f"q{len(self._links) + 1}") if each.evidence.link else ""
            shown[each.label] = f"[[{each.label}]][{name}]" if name else f"[{each.label}]"
        return " ".join(shown.values())


def _beneath(citations: list[Citation]) -> str:
    return "".join(f"\n  > “{md(citation.evidence.quote)}”" for citation in citations)


def _quoted(blocks: list[str]) -> str:
    text = "\n\n".join(filter(None, blocks))
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n")) if text else ""

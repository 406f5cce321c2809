"""The `report`, `summary` and `brief` formats."""

from ledger.records.sources import Source
from worker.render import outcome
from worker.render.changes import headline, tally
from worker.render.escaping import bullets, code, document, md, section, table
from worker.render.layout import KEY_FINDINGS, Citation, Dispute, Layout, ShownSection, ShownStatement
from worker.render.links import source_link, source_url

BRIEF_FINDINGS = 10


def report(layout: Layout) -> str:
    page, words = _MarkdownWriter(layout), layout.words
    if not layout.findings:
        return document(page.head(), page.unread(), page.methodology())
    return document(
        page.head(),
        section(f"## {words['executive_summary']}", page.summary()),
        section(f"## {words['key_findings']}", page.findings(layout.key_findings) or words["nothing_more"]),
        page.statistics(),
        section(f"## {words['analysis']}", *[*map(page.part, layout.analysis)] or [words["nothing_more"]]),
        section(
            f"## {words['contradictions']}", *[*map(page.dispute, layout.disputes)] or [words["no_contradictions"]]
        ),
        section(f"## {words['gaps']}", bullets(map(md, layout.gaps)) or words["no_gaps"]),
        page.sources(),
        page.unread(),
        page.methodology(),
        page.links(),
    )


def summary(layout: Layout) -> str:
    page, words = _MarkdownWriter(layout), layout.words
    return document(
        page.head(),
        section(f"## {words['summary']}", page.summary()),
        section(f"## {words['key_findings']}", page.findings(layout.not_in_summary(layout.findings[:KEY_FINDINGS]))),
        *page.other_sides(),
        page.statistics(),
        page.sources(),
        page.unread(),
        page.links(),
    )


def brief(layout: Layout) -> str:
    page, more = _MarkdownWriter(layout), len(layout.findings) - BRIEF_FINDINGS
    return document(
        page.head(),
        bullets(map(page.item, layout.findings[:BRIEF_FINDINGS])),
        *page.other_sides(),
        layout.words["more_in_html"].format(more) if more > 0 else "",
        page.statistics(),
        page.sources(),
        page.unread(),
        page.links(),
    )


def source_line(source: Source) -> str:
    url, link = source_url(source), source_link(source)
    if link:
        return f"[{md(source.title or url)}]({link})" + (f", {code(source.site)}" if source.site else "")
    return f"{md(source.title)}, {code(url)}" if source.title and source.title != url else code(url)


class _MarkdownWriter:
    """Notes what it cites, so that the source list holds that and no more.

    Links to quotes are long, so they stand at the end, by reference, and the text reads well in a terminal.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, self.words = layout, layout.words
        self._sources: dict[int, Source] = {}
        self._links: dict[str, str] = {}
        self._shown: set[int] = set()

    def head(self) -> str:
        layout, dossier = self.layout, self.layout.dossier
        notices = [f"**{outcome.MOCK}**"] if dossier.setup.mock else []
        if layout.cause:
            remedy = f"{layout.advice} {code(layout.command)}." if layout.command else layout.advice
            notices += [f"**{self.words[dossier.status]}.** {md(layout.cause)}", remedy]
        notices += [f"**{self.words['note']}:** {md(note)}" for note in layout.notes]
        if dossier.changes:
            notices.append(f"**{self.words['changes']}:** {headline(tally(dossier.changes))} [changes.md](changes.md)")
        return "\n\n".join(filter(None, [f"# {md(dossier.plan.question)}", _quoted(notices)]))

    def summary(self) -> str:
        lines = self.layout.summary
        return (
            self._prose(lines)
            if ShownSection("", lines).is_prose
            else "\n\n".join(self._prose([line]) for line in lines)
        )

    def part(self, part: ShownSection) -> str:
        body = self._prose(part.lines) if part.is_prose else bullets(map(self.item, part.lines))
        return section(f"### {md(part.heading)}", body) if part.heading else body

    def findings(self, lines: list[ShownStatement]) -> str:
        return bullets(self.item(line) + self._quotes_beneath(line) for line in lines)

    def item(self, line: ShownStatement) -> str:
        return f"{line.mark} {self._cited(line)} ({line.ids}){self._cautions(line)}"

    def dispute(self, dispute: Dispute) -> str:
        sides = bullets(self.item(side) + self._quotes_beneath(side) for side in dispute.sides)
        return _quoted([f"⚠️ **{self.words['disagree']}.** {md('; '.join(dispute.reasons))}", sides])

    def other_sides(self) -> list[str]:
        """A short format may leave findings out, but never the other side of one that it shows."""
        callouts = []
        for dispute in self.layout.disputes:
            unseen = [side for side in dispute.sides if side.findings[0].id not in self._shown]
            if len(unseen) < len(dispute.sides):
                callouts.append(self.dispute(Dispute(dispute.reasons, unseen)))
        return callouts

    def statistics(self) -> str:
        words, rejected = self.words, self.layout.rejected_statistics
        rows = [
            [
                *map(md, (each.statistic.name, each.statistic.written, each.statistic.unit, each.statistic.period)),
                f"*{words['as_above']}*" if each.quoted_above else f"“{md(each.statistic.evidence.quote)}”",
                self._citation(each.citation),
                words["verified"],
            ]
            for each in self.layout.figures
        ]
        header = [words[key] for key in ("name", "value", "unit", "period", "excerpt", "source", "verdict")]
        remark = words["rejected_statistics"].format(rejected) if rejected else ""
        return section(f"## {words['statistics']}", table(header, rows), remark)

    def sources(self) -> str:
        items = [
            ", ".join([f"[{number}] {source_line(source)}", *self.layout.source_details(source)])
            for number, source in sorted(self._sources.items())
        ]
        return section(f"## {self.words['sources']}", bullets(items))

    def unread(self) -> str:
        lines, words = self.layout.unread, self.words
        return section(f"## {words['unread']}", bullets(map(md, lines)), words["unread_list"] if lines else "")

    def methodology(self) -> str:
        dossier, words = self.layout.dossier, self.words
        rows = bullets(f"**{name}:** {md(value)}" for name, value in self.layout.methodology())
        why = f"{words['numbering']} {code(f'nightdesk why {dossier.slug} 1')}. " if dossier.findings else ""
        return section(f"## {words['methodology']}", rows, why + words["see_provenance"])

    def links(self) -> str:
        return "\n".join(f"[{name}]: {link}" for link, name in self._links.items())

    def _prose(self, lines: list[ShownStatement]) -> str:
        return " ".join(f"{self._cited(line)} ({line.mark} {line.ids}){self._cautions(line)}" for line in lines)

    def _cited(self, line: ShownStatement) -> str:
        self._shown |= {finding.id for finding in line.findings}
        text = f"“{md(line.text)}”" if line.verbatim else md(line.text)
        text = f"({md(line.topic)}) {text}" if line.topic else text
        one_each = {citation.label: citation for citation in reversed(line.citations)}
        citations = " ".join(
            self._citation(one_each[label]) for label in dict.fromkeys(c.label for c in line.citations)
        )
        return f"*{self.words['inference']}:* {text} {citations}" if line.inference else f"{text} {citations}"

    def _citation(self, citation: Citation) -> str:
        self._sources[citation.number] = citation.source
        if not citation.link:
            return f"[{citation.label}]"
        return f"[[{citation.label}]][{self._links.setdefault(citation.link, f'q{len(self._links) + 1}')}]"

    def _quotes_beneath(self, line: ShownStatement) -> str:
        """A claim in a model's words is shown with its source's; an inference, with all that it rests on."""
        citations = [] if line.verbatim else line.citations if line.inference else line.citations[:1]
        return "\n  >".join(f"\n  > “{md(citation.evidence.quote)}”" for citation in citations)

    @staticmethod
    def _cautions(line: ShownStatement) -> str:
        return "".join(f" ⚠️ *{caution}*" for caution in line.cautions)


def _quoted(blocks: list[str]) -> str:
    text = "\n\n".join(filter(None, blocks))
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n")) if text else ""

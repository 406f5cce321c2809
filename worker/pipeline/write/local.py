"""A draft without a model: the answer in its quotes, then the other findings under their headings."""

from collections.abc import Iterator, Sequence

from ledger.records.analysis import Analysis
from ledger.records.answers import Part, Reply, Series
from ledger.records.briefs import Gap, QuoteForm
from ledger.records.drafts import Draft, Form, Section, Statement
from ledger.records.findings import Finding
from worker.render.labels import labels

_FORMS: dict[QuoteForm, Form] = {"prose": "quote", "list": "item", "steps": "step", "code": "code", "table": "quote"}


def write(analysis: Analysis, language: str, gaps: Sequence[Gap] = ()) -> Draft:
    writer = _Writer(analysis, language)
    summary = [
        statement.model_copy(update={"part": number})
        for number, part in enumerate(analysis.parts)
        for statement in writer.opening(part)
    ]
    # Without a short value, a subject's quotes are its cell of the table.
    compared = [
        reply for part in analysis.parts for reply in part.compared if reply.values or reply.state == "not_found"
    ]
    sections = [Section(heading=reply.subject, statements=writer.statements(reply.series)) for reply in compared]
    told = {number for part in analysis.parts for reply in part.replies for number in reply.findings}
    for theme in analysis.themes:
        rest = _in_reading_order([analysis.findings[number - 1] for number in theme.findings if number not in told])
        sections.append(Section(heading=theme.title, statements=list(map(quote_of, rest))))
    open_parts = [
        writer.lacks(part, reply)
        for part in analysis.parts
        for reply in part.compared or [part]
        if reply.state == "not_found" and (analysis.parts[1:] or part.compared)
    ]
    return Draft(
        summary=summary if analysis.parts else list(map(quote_of, analysis.findings[:1])),
        sections=[section for section in sections if section.statements],
        gaps=list(dict.fromkeys([*open_parts, *(gap.text for gap in gaps if gap.is_told)])),
    )


class _Writer:
    def __init__(self, analysis: Analysis, language: str) -> None:
        self._findings, self._words = analysis.findings, labels(language)

    def opening(self, part: Part) -> Iterator[Statement]:
        """A comparison's values are in its table, so only what is missing or spans its subjects is told here."""
        for reply in (
            each for each in part.compared or [part] if each.state == "not_found" and (each is part or each.unnamed)
        ):
            text = self._words["not_found_alone"] if reply is part and not reply.unnamed else self.lacks(part, reply)
            yield Statement(text=text, findings=[], author="code", basis="not_found", form="caveat")
        yield from self.statements(part.series)

    def lacks(self, part: Part, reply: Reply) -> str:
        if reply.unnamed:
            return self._words["unnamed"].format(", ".join(reply.unnamed))
        question = part.question if len(part.question) <= 300 else self._words["the_request"]
        return self._words["not_found_part"].format(f"{question} ({reply.subject})" if reply.subject else question)

    def statements(self, all_series: list[Series]) -> list[Statement]:
        found = []
        for series in all_series:
            if series.calculation:
                own = {"text": series.wording, "findings": series.findings, "calculation": series.calculation}
                found.append(Statement.model_validate(own | {"author": "code", "basis": "calculation"}))
                continue
            quotes = [quote_of(self._findings[number - 1]) for number in series.findings]
            quotes[-1].left_out = series.left_out
            if series.role != "answer":
                quotes[0].note, quotes[0].dated = series.role, series.dated
            if series.role == "earlier" and quotes[0].form in ("item", "step"):
                quotes[0].form = "quote"  # it must not pass for one more of the list in force
            found += quotes
        return found


def quote_of(finding: Finding) -> Statement:
    form = _FORMS[finding.evidence[0].form] if finding.author == "source" else "paragraph"
    return Statement.of(finding).model_copy(update={"form": form})


def _in_reading_order(findings: list[Finding]) -> list[Finding]:
    """Quotes from one passage stand together and in their author's order, as one often leans on the one before."""
    passages: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings:
        passages.setdefault((finding.evidence[0].source, finding.evidence[0].heading), []).append(finding)
    return [each for group in passages.values() for each in sorted(group, key=lambda f: f.evidence[0].start)]

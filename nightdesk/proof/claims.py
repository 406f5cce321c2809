"""The checks of an audit that hold even if the manifest was rewritten to match a change."""

import re
from collections.abc import Iterator, Mapping
from math import isclose

from ledger.records.base import sha256
from ledger.records.report import Changes, FinalReport, ReportEvidence, ReportFinding, ReportStatistic
from nightdesk.proof.manifest import FINAL, SNAPSHOTS, snapshot_path
from nightdesk.proof.matrix import matrix_faults
from nightdesk.proof.statements import grounds, is_of_0_1, statement_fault, value_faults, wrong_number
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.render.escaping import one_line
from worker.render.layout import as_topic, place_of
from worker.render.opening import opening_text

_CITING_LINE = re.compile(r"#\d+\)|^[\s>]*“|^\|.*\[\d|^\*\*.*\*\* \[")
_FENCED = re.compile(r"^(`{3,})\w*\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_REFERENCE = re.compile(r"\[\[?\d+(?:, [^\[\]]{1,20})?\](?:\]\[q\d+\])?|#\d+")


def faults(report: FinalReport, files: Mapping[str, bytes]) -> Iterator[str]:
    texts = {}
    for name, content in files.items():
        if name.startswith(f"{SNAPSHOTS}/"):
            texts[name] = content.decode(errors="replace")
            if name != snapshot_path(sha256(content)):
                yield f"{name} was changed"
    for finding in report.findings:
        yield from (f"finding {finding.id}: {fault}" for fault in _of_finding(finding, texts, report))
    for number, statistic in enumerate(report.statistics, 1):
        yield from (f"statistic {number}: {fault}" for fault in _of_statistic(statistic, texts, report.language))
    if report.matrix:
        yield from matrix_faults(report, report.matrix, files, texts)
    else:
        yield from _of_statements(report, texts)
        yield from value_faults(report, texts)
    if report.changes:
        yield from _of_changes(report.changes, texts, files.get("changes.md", b"").decode(errors="replace"))
    for name in () if report.matrix else ("final.md", "brief.md"):
        yield from _of_markdown(name, files.get(name, b"").decode(errors="replace"), report)


def _of_quote(evidence: ReportEvidence, texts: Mapping[str, str]) -> Iterator[str]:
    text = texts.get(snapshot_path(evidence.snapshot))
    if text is None:
        yield f"its snapshot {evidence.snapshot} is missing"
    elif not evidence.quote or evidence.end > len(text) or text[evidence.start : evidence.end] != evidence.quote:
        yield f"its quote is not characters {evidence.start} to {evidence.end} of the snapshot of {evidence.url}"


def _of_finding(finding: ReportFinding, texts: Mapping[str, str], report: FinalReport) -> Iterator[str]:
    quotes = [evidence.quote for evidence in finding.evidence]
    for evidence in finding.evidence:
        yield from _of_quote(evidence, texts)
    if not quotes:
        yield "it has no quote"
    elif finding.author == "source" and one_line(finding.claim) != one_line(quotes[0]):
        yield "its claim is given as the source's words, but differs from the quote"
    elif finding.claim != quotes[0] and (
        fault := wrong_number(finding.claim, grounds([finding], report, texts), report.language, is_of_0_1(report))
    ):
        yield fault


def _of_statistic(statistic: ReportStatistic, texts: Mapping[str, str], language: str) -> Iterator[str]:
    yield from _of_quote(statistic.evidence, texts)
    quote = statistic.evidence.quote
    stated = [
        quantity
        for each in {language, detect(quote), "en"}
        for quantity in quantities(quote, each)
        if quantity.written in statistic.written and isclose(quantity.value, statistic.value, rel_tol=1e-12)
    ]
    if not stated or not re.search(rf"(?<!\d){re.escape(statistic.written)}(?!\d)", quote):
        yield f"its excerpt does not state {statistic.written} with the value {statistic.value:.12g}"
    elif not any(statistic.unit.startswith(each.unit) if each.unit else True for each in stated):
        yield f"its excerpt does not give the unit {statistic.unit}"
    if statistic.period not in quote:
        yield f"its excerpt does not state the period {statistic.period}"


def _of_changes(changes: Changes, texts: Mapping[str, str], markdown: str) -> Iterator[str]:
    for quote in changes.quotes():
        yield from (f"a change: {fault}" for fault in _of_quote(quote, texts))
    for lost in changes.withdrawn:
        if snapshot_path(lost.snapshot or "") not in texts:
            yield f"a change: the later snapshot of {lost.old.url} is missing"
    known = {_bare(quote.quote) for quote in changes.quotes()}
    for number, line in enumerate(markdown.split("\n"), 1):
        for cell in re.split(r"(?<!\\)\|", line):
            shown = _bare(cell).removeprefix("- ")
            if shown.startswith("“") and not any(shown.startswith(f"“{text}”") for text in known):
                yield f"changes.md, line {number}: a quote differs from {FINAL}"


def _of_statements(report: FinalReport, texts: Mapping[str, str]) -> Iterator[str]:
    findings = {finding.id: finding for finding in report.findings}
    if report.summary != opening_text(report):
        yield f"{FINAL}: the summary differs from its statements"
    for statement in report.statements:
        cited = [findings[number] for number in statement.findings if number in findings]
        if fault := statement_fault(statement, cited, report, texts):
            yield f"the statement “{statement.text}”: {fault}"


def _of_markdown(name: str, markdown: str, report: FinalReport) -> Iterator[str]:
    """On a line that cites something, no number or quotation may be left once final.json's texts are taken out."""
    known = [statement.text for statement in report.statements]
    known += [text for each in report.findings for text in (each.claim, *(item.quote for item in each.evidence))]
    known += [report.question, *(pair.reason for pair in report.contradictions)]
    known += [each.evidence.quote for each in report.statistics]
    headings = [item.heading for each in report.findings for item in each.evidence]
    known += [f"({as_topic(text)})" for text in (*headings, *(source.title for source in report.sources)) if text]
    known += [f"*{place_of(item)}*" for each in report.findings for item in each.evidence]
    known += [f"({each.dated})" for each in report.summary_statements if each.dated]
    known += [f"**{each.text}**" for part in (report.answer.parts if report.answer else ()) for each in part.values]
    rows = [row for table in report.tables for row in table.rows]
    known += [cell.value or "" for row in rows for cell in row.cells]
    known += [other.value for row in rows for cell in row.cells for other in cell.others]
    known += [row.name for row in rows]
    rows_quoted = [_bare(x.quote) for each in report.findings for x in each.evidence if x.form == "table"]
    cells = {_bare(text) for each in report.statistics for text in (each.name, each.written, each.unit, each.period)}
    known = sorted({_bare(text) for text in known} - {""}, key=lambda text: (-len(text), text))
    quotes = {one_line(x.quote) for each in report.findings for x in each.evidence}
    if any(one_line(code) not in quotes for _, code in _FENCED.findall(markdown)):
        yield f"{name}: a block of code differs from {FINAL}"
    for number, line in enumerate(_FENCED.sub(lambda code: "\n" * code[0].count("\n"), markdown).split("\n"), 1):
        if not _CITING_LINE.search(line) or re.match(r"#|> \*\*|- \[\d|\[q\d", line):
            continue
        parts = [_bare(part) for part in re.split(r"(?<!\\)\|", line)]
        is_a_row = parts[1:] and any(all(part in row for part in parts[:-2]) for row in rows_quoted)
        rest = " ".join(part for part in (parts[-2:] if is_a_row else parts) if part not in cells)
        rest = re.sub(r"^\d+\. ", "", rest)
        # A bare number goes last, since it may also be a part of a reference.
        for text in (each for each in known if not each.isdigit()):
            rest = rest.replace(text, "")
        rest = _REFERENCE.sub("", rest)
        for text in filter(str.isdigit, known):
            rest = rest.replace(text, "")
        if re.search(r"\d|“ *[^” ]", rest):
            yield f"{name}, line {number}: a quote or a number differs from {FINAL}"


def _bare(text: str) -> str:
    """Without what escaping for Markdown adds."""
    return one_line(re.sub(r"[\\`]", "", text))

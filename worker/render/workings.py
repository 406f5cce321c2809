"""The files that show a run's working. Unlike the report, they may hold what failed its checks."""

import json
from typing import Any

from ledger.records.briefs import Brief, Reflection
from ledger.records.dossier import Dossier
from ledger.records.drafts import Review, Statement
from ledger.records.findings import Evidence, Finding
from ledger.records.sources import SourcesById
from worker.render.escaping import bullets, code, document, md, section, table
from worker.render.links import source_url
from worker.render.outcome import count
from worker.render.provenance import mock_label, settings

SEVERITIES = ("FATAL", "MAJOR", "MINOR")


def plan(dossier: Dossier) -> str:
    dimensions = [
        document(
            f"### {number}. {md(brief.dimension)}",
            bullets(map(md, brief.specific_questions)),
            f"Up to {count(brief.max_sources, 'source')} a cycle"
            + (f", and {brief.context_limit:,} tokens of their text." if brief.context_limit else "."),
        ).rstrip()
        for number, brief in enumerate(dossier.briefs, 1)
    ]
    columns = [[md(x.name), md(", ".join(x.choices)) or x.type, md(x.question)] for x in dossier.plan.columns]
    return document(
        f"# Plan: {md(dossier.plan.question)}",
        mock_label(dossier.setup),
        section("## Parts of the question", bullets(map(md, dossier.framing.parts))),
        section("## Premises of the asker", bullets(map(md, dossier.framing.premises))),
        section("## Columns", table(["Name", "Type", "Question"], columns))
        or section("## Dimensions", *dimensions or ["The run ended before it was planned."]),
        section("## Settings", settings(dossier.plan)),
    )


def researcher_output(dossier: Dossier, brief: Brief) -> str:
    sources = [source for source in dossier.sources if brief.dimension in source.chosen_for]
    return _json(
        run_id=dossier.run_id,
        mock=dossier.setup.mock,
        **brief.model_dump(mode="json"),
        sources=[s.model_dump(include={"id", "url", "title", "state", "reason", "snapshot"}) for s in sources],
        findings=[
            _finding(
                dossier.sources_by_id, finding, exclude={"id", "confidence", "independent_sources", "refetch_result"}
            )
            for finding in dossier.checked
            if finding.dimension == brief.dimension
        ],
    )


def analyst_output(dossier: Dossier) -> str:
    findings = [_finding(dossier.sources_by_id, finding) for finding in dossier.findings]
    rest = dossier.analysis.model_dump(mode="json", exclude={"findings", "cut"})
    return _json(run_id=dossier.run_id, mock=dossier.setup.mock, findings=findings, **rest)


def reflection(dossier: Dossier, cycle: Reflection) -> str:
    queries = [[md(query.dimension), md(query.purpose), md(query.text)] for query in cycle.queries]
    gaps = bullets(f"{md(gap.text)} ({gap.severity}; {md(gap.dimension)})" for gap in cycle.gaps)
    return document(
        f"# Reflection on cycle {cycle.cycle}",
        mock_label(dossier.setup),
        f"**Decision: {cycle.decision}.** {md(cycle.reason)}",
        f"This cycle brought {count(cycle.new_findings, 'new finding')}.",
        section("## Gaps", gaps or "None."),
        section("## Contradictions", f"{cycle.contradictions} so far." if cycle.contradictions else "None."),
        section("## New leads", bullets(map(md, cycle.leads)) or "None."),
        section("## Queries for the next cycle", table(["Dimension", "Purpose", "Query"], queries)),
    )


def draft(dossier: Dossier) -> str:
    title = f"# Draft: {md(dossier.plan.question)}"
    if not (written := dossier.draft):
        return document(title, mock_label(dossier.setup), _nothing_written(dossier.findings))
    return document(
        title,
        mock_label(dossier.setup),
        "> **Not reviewed: do not rely on it.** The report is final.md; review.md says what was changed.",
        section("## Summary", bullets(map(_statement, written.summary))),
        *(
            section(f"## {md(part.heading) or 'Further findings'}", bullets(map(_statement, part.statements)))
            for part in written.sections
        ),
        section("## Gaps", bullets(map(md, written.gaps))),
    )


def review(dossier: Dossier) -> str:
    sources = dossier.sources_by_id
    claims = [
        [md(finding.claim), _where(sources, finding.evidence), _why_failed(finding)]
        for finding in dossier.checked
        if not finding.passed
    ]
    statistics = [
        [*map(md, (each.name, each.written, each.evidence.quote)), _where(sources, [each.evidence]), md(each.reason)]
        for each in dossier.analysis.statistics
        if each.verdict == "rejected"
    ]
    changed = [
        [f"#{finding.id}", _where(sources, finding.evidence), md(check.reason)]
        for finding in dossier.findings
        if (check := finding.checks.get("refetch")) and check.result == "failed"
    ]
    unreviewed = "The run ended before its draft was reviewed." if dossier.draft else _nothing_written(dossier.findings)
    return document(
        f"# Review: {md(dossier.plan.question)}",
        mock_label(dossier.setup),
        "> What is listed here failed a check. It is kept for the record: do not rely on it.",
        section("## The draft", *(_faults(dossier.review) if dossier.review else [unreviewed])),
        section("## Claims that failed their checks", table(["Claim", "Source", "Why"], claims) or "None."),
        section("## Rejected statistics", table(["Statistic", "Value", "Excerpt", "Source", "Why"], statistics)),
        section("## Pages that did not stand when fetched again", table(["Finding", "Source", "Result"], changed)),
    )


def _faults(done: Review) -> list[str]:
    kept = len(done.draft.statements)
    tally = ", ".join(f"{sum(fault.severity == each for fault in done.faults)} {each}" for each in SEVERITIES)
    rows = [
        [fault.severity, md(fault.place), md(fault.text), md(fault.reason), fault.action]
        for fault in sorted(done.faults, key=lambda fault: SEVERITIES.index(fault.severity))
    ]
    return [
        f"Judge: {md(done.judge)}. {count(kept, 'statement')} passed. Faults: {tally if rows else 'none'}.",
        table(["Severity", "Place", "Text", "Why", "Action"], rows),
    ]


def _nothing_written(findings: list[Finding]) -> str:
    return f"Nothing was drafted: {'the run ended first' if findings else 'there were no findings'}."


def _statement(statement: Statement) -> str:
    cited = ", ".join(f"#{number}" for number in statement.findings) or "cites nothing"
    place = f"{md(statement.row)}, {md(statement.column)}: " if statement.row else ""
    return f"{place}{'*Inference:* ' if statement.kind == 'inference' else ''}{md(statement.text)} ({cited})"


def _where(sources: SourcesById, evidence: list[Evidence]) -> str:
    return ", ".join(dict.fromkeys(code(source_url(sources[each.source])) for each in evidence))


def _why_failed(finding: Finding) -> str:
    failed = [
        f"{name}: {check.reason}" + (f" (judge: {check.judge})" if check.judge else "")
        for name, check in finding.checks.items()
        if check.result == "failed"
    ]
    return md("; ".join(failed)) or "its quote was never checked"


def _finding(sources: SourcesById, finding: Finding, exclude: set[str] | None = None) -> dict[str, Any]:
    evidence = [{"url": source_url(sources[each.source]), **each.model_dump()} for each in finding.evidence]
    return {**finding.model_dump(mode="json", exclude=exclude), "passed": finding.passed, "evidence": evidence}


def _json(**content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

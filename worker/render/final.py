"""A dossier as `final.json`: only what passed its checks and its review."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, get_args

from ledger.records.analysis import Analysis
from ledger.records.answers import Part, Reply, overall
from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Review, Statement
from ledger.records.findings import Check, CheckName, Evidence, Finding
from ledger.records.report import FinalReport, Reference
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source, SourcesById
from worker.render import outcome
from worker.render.labels import labels, report_language
from worker.render.links import quote_link, source_url
from worker.render.matrix import with_matrix
from worker.render.opening import opening_text
from worker.render.unread import unread_in

_NOT_RUN = Check(result="skipped", reason="this check did not run")


def final_report(dossier: Dossier, snapshots: Mapping[str, Snapshot] | None = None) -> FinalReport:
    """`snapshots` say how their sources are to be cited."""
    draft, analysis, sources = reviewed_draft(dossier.review), dossier.analysis, dossier.sources_by_id
    numbers, language = source_numbers(analysis), report_language(dossier.plan, dossier.language)
    tried = [source for source in dossier.sources if source.state != "candidate" or source.id in numbers]
    tried.sort(key=lambda source: numbers.get(source.id, len(numbers) + 1))
    first = [outcome.MOCK if dossier.setup.mock else "", outcome.cause(dossier)]
    earlier = dossier.earlier
    report = FinalReport.model_validate(
        {
            **dossier.model_dump(include={"run_id", "slug", "error", "stop_reason", "usage", "setup"}),
            **dossier.model_dump(include={"started_at", "finished_at"}),
            "question": dossier.plan.question,
            "after": earlier and earlier.model_dump(mode="json", include={"run_id", "slug", "question"}),
            "asked": earlier.asked if earlier and earlier.asked != dossier.plan.question else "",
            "status": dossier.status,
            "mock": dossier.setup.mock,
            "warnings": [*filter(None, first), *outcome.notes(dossier)],
            "language": language,
            "instructions": dossier.plan.instructions,
            "written_by": "model" if draft.parts else "local",
            "cause": outcome.cause(dossier),
            "answer": _answer(analysis.parts) if analysis.parts and not dossier.error else None,
            "tables": [
                *(_table(n, part, analysis, language) for n, part in enumerate(analysis.parts) if part.compared),
                *_written_tables(draft, dossier.plan.question),
            ],
            "rejected_statistics": len(analysis.statistics) - len(analysis.verified_statistics),
            "summary_statements": [statement.model_dump() for statement in draft.summary],
            "sections": [
                {**section.model_dump(), "heading": section.heading or labels(language)["further"]}
                for section in draft.sections
                if section.statements
            ],
            "findings": [_finding(sources, finding) for finding in dossier.findings],
            "contradictions": [pair.model_dump() for pair in analysis.reported_contradictions],
            "statistics": [
                {**each.model_dump(), "evidence": _evidence(sources, each.evidence)}
                for each in analysis.verified_statistics
            ],
            "gaps": draft.gaps,
            "sources": [_source(source, numbers.get(source.id), snapshots or {}) for source in tried],
            "unread": unread_in(dossier),
            "changes": dossier.changes,
            "cycles_completed": len(dossier.reflections),
            "final_coverage": round(dossier.reflections[-1].coverage, 3) if dossier.reflections else None,
            "reviewed_by": dossier.review.judge if dossier.review else None,
            "worked_seconds": round(dossier.worked_seconds, 1),
        }
    )
    if dossier.matrix and dossier.matrix.table:
        report = with_matrix(report, dossier.matrix.table)
    report.summary = opening_text(report)
    return report


def final_schema() -> dict[str, Any]:
    schema = FinalReport.model_json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def reviewed_draft(review: Review | None) -> Draft:
    return review.draft if review else Draft()


def source_numbers(analysis: Analysis) -> dict[int, int]:
    """For each cited source's id, its number in citations. It is the same in every format."""
    ids = dict.fromkeys(evidence.source for evidence in analysis.cited_evidence)
    return {source_id: number for number, source_id in enumerate(ids, 1)}


def all_checks(finding: Finding) -> dict[str, Check]:
    return {name: finding.checks.get(name, _NOT_RUN) for name in get_args(CheckName)}


def _answer(parts: list[Part]) -> dict[str, Any]:
    def told(part: Part) -> dict[str, Any]:
        answering = [n for reply in part.replies if reply.state != "not_found" for n in reply.findings]
        return {**part.model_dump(include={"question", "state", "values"}), "findings": list(dict.fromkeys(answering))}

    # In a dispute, the first value is an answer only if more sources give it.
    values = [
        each.model_dump() for part in parts for each in part.values if part.state != "disputed" or part.has_a_majority
    ]
    return {"state": overall([part.state for part in parts]), "values": values, "parts": list(map(told, parts))}


def _table(number: int, part: Part, analysis: Analysis, language: str) -> dict[str, Any]:
    def cell(reply: Reply) -> dict[str, Any]:
        if reply.state == "not_found":
            return {"state": "not_found", "value": None}
        if not reply.values:
            quotes = [analysis.findings[number - 1].claim for number in reply.findings]
            return {"state": "found", "value": " … ".join(quotes), "findings": reply.findings}
        first, *others = ({"value": each.text, "findings": each.findings} for each in reply.values)
        return {"state": "disputed" if reply.state == "disputed" else "found", **first, "others": others}

    rows = [{"name": reply.subject, "cells": [cell(reply)]} for reply in part.compared]
    return {"title": part.question, "part": number, "columns": [labels(language)["answered"]], "rows": rows}


def _written_tables(draft: Draft, question: str) -> Iterator[dict[str, Any]]:
    for title, piece in zip([question, *(each.heading for each in draft.sections)], draft.pieces, strict=True):
        # Sections that share a heading have become one, with a table from each.
        tables: dict[int, dict[str, list[Statement]]] = {}
        for block, each in zip(accumulate(each.opens_block for each in piece), piece, strict=True):
            if each.form == "cell":
                tables.setdefault(block, {}).setdefault(each.row, []).append(each)
        for rows in tables.values():
            yield {
                "title": title,
                "columns": [cell.column for cell in next(iter(rows.values()))],
                "rows": [{"name": name, "cells": list(map(_written_cell, cells))} for name, cells in rows.items()],
            }


def _written_cell(cell: Statement) -> dict[str, Any]:
    if cell.findings:
        return {"state": "found", "value": cell.text, "findings": cell.findings}
    return {"state": "failed" if cell.note else "not_found", "value": None}


def _finding(sources: SourcesById, finding: Finding) -> dict[str, Any]:
    checks = all_checks(finding)
    return {
        **finding.model_dump(include={"id", "claim", "kind", "author", "independent_sources"}),
        "refetch": finding.refetch_result,
        "confidence": round(finding.confidence, 3),
        "checks": {name: check.result for name, check in checks.items()},
        "reasons": {name: check.reason for name, check in checks.items()},
        "judges": {name: check.judge for name, check in checks.items() if check.judge},
        "evidence": [_evidence(sources, evidence) for evidence in finding.evidence],
    }


def _evidence(sources: SourcesById, evidence: Evidence) -> dict[str, Any]:
    source = sources[evidence.source]
    return {**evidence.model_dump(), "url": source_url(source), "link": quote_link(source, evidence)}


def _source(source: Source, number: int | None, snapshots: Mapping[str, Snapshot]) -> dict[str, Any]:
    fields = {"title", "site", "type", "local", "reliability", "retracted", "published", "snapshot", "reason"}
    return {
        **source.model_dump(include=fields),
        "url": source_url(source),
        "read": source.state == "read",
        "cited": number is not None,
        "number": number,
        "fetched_at": source.fetch.fetched_at if source.fetch else None,
        "reference": _reference(source, snapshots.get(source.snapshot or "")) if number else None,
    }


def _reference(source: Source, page: Snapshot | None) -> Reference:
    """An index of papers knows better than a reader, which must go by a page's layout."""
    dated = source.published.isoformat() if source.published else page.dated if page else ""
    known = (source.reference or Reference()).completed_by(page.reference if page else None)
    return known.completed_by(Reference(title=source.title, year=int(dated[:4]) if dated else None))

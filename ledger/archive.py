"""Lay a run's dossier out in the evidence tables, where people query it."""

from typing import Any
from uuid import UUID

from ledger.database import Transaction
from ledger.history import finding_index
from ledger.history.filters import host_of
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding


def store(tx: Transaction, run_id: UUID, dossier: Dossier) -> None:
    """Replaces what an earlier cycle stored."""
    tx.execute(
        """WITH a AS (DELETE FROM finding WHERE run_id = :run), b AS (DELETE FROM statement WHERE run_id = :run),
                c AS (DELETE FROM source WHERE run_id = :run)
           DELETE FROM query WHERE run_id = :run""",
        run=run_id,
    )
    for table, rows in _rows(dossier).items():
        tx.insert(table, [{"run_id": run_id, **row} for row in rows])
    finding_index.add(tx, run_id, _numbered(dossier), dossier.sources)


def _numbered(dossier: Dossier) -> list[tuple[int, Finding]]:
    failed = [finding for finding in dossier.checked if not finding.passed]
    return list(enumerate([*dossier.findings, *failed, *dossier.analysis.cut], 1))


def _rows(dossier: Dossier) -> dict[str, list[dict[str, Any]]]:
    searches = {search.query: search.model_dump(include={"providers", "hits", "error"}) for search in dossier.searches}
    unsearched = {"providers": [], "hits": 0, "error": "not searched"}
    cited = {source.id for source in dossier.cited_sources()}
    findings = _numbered(dossier)
    draft = dossier.review.draft if dossier.review else None
    statements = [("Summary", statement) for statement in draft.summary] if draft else []
    statements += [(part.heading, each) for part in (draft.sections if draft else []) for each in part.statements]
    source_fields = {"id", "url", "site", "title", "type", "reliability", "published", "retracted", "local", "state"}
    return {
        "query": [
            query.model_dump(include={"id", "text", "dimension", "cycle", "purpose"})
            | searches.get(query.id, unsearched)
            for query in dossier.queries
        ],
        "source": [
            source.model_dump(include={*source_fields, "reason", "snapshot"})
            | {"query_id": min(source.ranks, key=source.ranks.__getitem__, default=None), "cited": source.id in cited}
            | {"host": "" if source.local else host_of(source.url)}
            | {"fetched_at": source.fetch.fetched_at if source.fetch else None}
            for source in dossier.sources
            if source.state != "candidate"
        ],
        "finding": [
            finding.model_dump(include={"claim", "kind", "dimension", "cycle", "confidence"})
            | {"id": number, "passed": finding.passed, "cut": finding.passed and number > len(dossier.findings)}
            for number, finding in findings
        ],
        "evidence": [
            evidence.model_dump(include={"snapshot", "quote", "heading", "page"})
            | {"finding_id": number, "position": position, "source_id": evidence.source}
            | {"start_offset": evidence.start, "end_offset": evidence.end}
            for number, finding in findings
            for position, evidence in enumerate(finding.evidence, 1)
        ],
        "finding_check": [
            {"finding_id": number, "name": name, **check.model_dump(include={"result", "reason", "judge"})}
            for number, finding in findings
            for name, check in finding.checks.items()
        ],
        "contradiction": [
            {"first_id": pair.findings[0], "second_id": pair.findings[1]}
            | pair.model_dump(include={"kind", "severity", "reason"})
            for pair in dossier.analysis.contradictions
        ],
        "statistic": [
            statistic.model_dump(include={"name", "value", "written", "unit", "period", "verdict", "reason"})
            | statistic.evidence.model_dump(include={"snapshot", "quote"})
            | {"id": number, "finding_id": statistic.finding, "source_id": statistic.evidence.source}
            for number, statistic in enumerate(dossier.analysis.statistics, 1)
        ],
        "statement": [
            {"id": number, "section": section, "text": statement.text, "findings": statement.findings}
            for number, (section, statement) in enumerate(statements, 1)
            if statement.findings
        ],
    }

"""What a finding is indexed by. Workers write the index, so this is plain SQL; `finding_search` reads it."""

import json
from collections.abc import Collection, Sequence
from uuid import UUID

from ledger.database import Sql
from ledger.history import words
from ledger.history.filters import host_of
from ledger.records.findings import Finding
from ledger.records.sources import Source

BLOCK = 8192
"""Rows that are searched at a time. The indexes are built on it."""
BANDS = 20
"""Confidence is indexed as one of so many bands."""


def add(db: Sql, run_id: UUID, findings: Sequence[tuple[int, Finding]], sources: Sequence[Source]) -> None:
    hosts = {source.id: host_of(source.url) for source in sources if source.snapshot and not source.local}
    rows = [
        {
            "finding_id": number,
            "confidence": finding.confidence,
            "words": words.vector(finding.claim, [evidence.quote for evidence in finding.evidence]),
            "tags": tags(finding, [hosts.get(evidence.source, "") for evidence in finding.evidence]),
        }
        for number, finding in reversed(findings)  # so that the newest rows, read backwards, are in report order
    ]
    db.execute(
        """INSERT INTO finding_index (run_id, received_at, finding_id, confidence, words, tags)
           SELECT run.id, run.received_at, given.*
           FROM run, json_to_recordset(:rows) AS given (finding_id int, confidence float, words tsvector, tags text[])
           WHERE run.id = :run""",
        run=run_id,
        rows=json.dumps(rows, ensure_ascii=False),
    )


def tags(finding: Finding, hosts: Collection[str]) -> list[str]:
    """Its verdict, its checks, its band of confidence, and every domain that one of its hosts is under."""
    domains = {host.split(".", cut)[-1] for host in hosts if 0 < len(host) < 256 for cut in range(host.count(".") + 1)}
    return [
        "passed" if finding.passed else "failed",
        *(f"{name}={check.result}" for name, check in finding.checks.items()),
        f"~{int(finding.confidence * BANDS)}",
        *(f"@{domain}" for domain in sorted(domains)),
    ]

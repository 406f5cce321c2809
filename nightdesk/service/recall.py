"""Find the ended runs that speak of something, from a query that may be a whole question."""

from dataclasses import dataclass
from typing import get_args
from uuid import UUID

from ledger.records.lifecycle import EndStatus
from nightdesk.service import history
from worker.language.terms import terms

FINDINGS = 200


@dataclass(frozen=True)
class Recalled:
    id: UUID
    question: str
    text: str
    """Its opening, or the finding that matched."""


def runs_about(query: str, limit: int) -> list[Recalled]:
    """Those whose question has every word, then those with such a finding. Failing both, any word will do."""
    asked = history.runs(query, statuses=get_args(EndStatus), limit=limit)
    found = {run.id: Recalled(run.id, run.question, run.summary) for run in asked}
    findings = history.findings(query, limit=FINDINGS).rows
    if not (found or findings) and (words := [word for word in query.replace('"', " ").split() if terms(word)]):
        findings = history.findings(" OR ".join(words), limit=FINDINGS).rows
    for finding in findings:
        found.setdefault(finding.run_id, Recalled(finding.run_id, finding.question, finding.claim))
    return list(found.values())[:limit]

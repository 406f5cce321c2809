"""Check findings against the snapshots that they cite."""

from collections.abc import Mapping

from ledger.records.findings import Check, Evidence, Finding
from ledger.records.snapshots import Snapshot
from worker.verification.support import SecondJudge


def verify(
    findings: list[Finding],
    snapshots: Mapping[str, Snapshot],
    second_judge: SecondJudge | None = None,
    *,
    language: str = "",
) -> list[Finding]:
    """Copies of the findings with their checks, passed or not."""
    return [
        finding.model_copy(update={"checks": {"quote": check_quotes(finding.evidence, snapshots)}})
        for finding in findings
    ]


def check_quotes(evidence: list[Evidence], snapshots: Mapping[str, Snapshot]) -> Check:
    for item in evidence:
        snapshot = snapshots.get(item.snapshot)
        if not snapshot or snapshot.sha256 != item.snapshot or snapshot.text[item.start : item.end] != item.quote:
            return Check(result="failed", reason="the quote is not that span of the snapshot")
    return Check(result="passed", reason="the quote is the exact span of the snapshot")

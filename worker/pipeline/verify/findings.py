"""Check findings against the snapshots that they cite."""

from collections.abc import Callable, Mapping

from ledger.records.findings import Check, CheckName, Evidence, Finding
from ledger.records.snapshots import Snapshot
from worker.pipeline.verify.citing import cite, quoted
from worker.pipeline.verify.support import Assessment, Case, assess


def verify(
    findings: list[Finding], snapshots: Mapping[str, Snapshot], warn: Callable[[str], None] = lambda _: None
) -> list[Finding]:
    """Copies of the findings with their checks, passed or not. After one whose claim failed come its quotes."""
    checked = []
    for finding in findings:
        if (exact := check_quotes(finding.evidence, snapshots)).result != "passed":
            skipped = Check(result="skipped", reason="there is no true quote to compare the claim with")
            checks = {"quote": exact, "numbers": skipped, "support": skipped}
            checked.append(finding.model_copy(update={"checks": checks}))
            continue
        citing = cite(finding.claim, finding.evidence)
        if citing.assessment.unjudged:
            warn(unjudged_warning(citing.assessment.unjudged))
        used = [finding.evidence[at] for at in citing.used] if citing.assessment.passed else finding.evidence
        checked += _with_quotes_if_failed(_with_checks(finding, exact, citing.assessment, used))
    return checked


def unjudged_warning(cause: str) -> str:
    return f"Quotes stand in place of the model's wording wherever that could not be checked. {cause}"


def check_quotes(evidence: list[Evidence], snapshots: Mapping[str, Snapshot]) -> Check:
    if not evidence:
        return Check(result="failed", reason="the finding has no quote")
    for item in evidence:
        snapshot = snapshots.get(item.snapshot)
        if not snapshot:
            return Check(result="failed", reason="the quote's snapshot is missing")
        if snapshot.sha256 != item.snapshot:
            return Check(result="failed", reason="the snapshot's text no longer has its hash")
        within = 0 <= item.start < item.end <= len(snapshot.text)
        if not (within and item.quote.strip() and snapshot.text[item.start : item.end] == item.quote):
            return Check(result="failed", reason="the quote is not that span of the snapshot")
    return Check(result="passed", reason="the quote is the exact span of the snapshot")


def _with_quotes_if_failed(finding: Finding) -> list[Finding]:
    """A new finding's claim is its quote. A run that 0.1.0 left before this stage holds a model's wording."""
    if finding.passed or finding.relevance <= 0:
        return [finding]
    stand_ins = [
        _with_checks(
            finding.model_copy(update={"claim": item.quote}),
            finding.checks["quote"],
            assess(Case(item.quote, (quoted(item),))),
            [item],
        )
        for item in finding.evidence
    ]
    return [finding, *stand_ins]


def _with_checks(finding: Finding, quote: Check, assessment: Assessment, evidence: list[Evidence]) -> Finding:
    checks: dict[CheckName, Check] = {"quote": quote, "numbers": assessment.numbers, "support": assessment.support}
    author = "source" if assessment.verbatim else "model"
    # What one quote entails is no inference, whatever the model called it.
    kind = finding.kind if len(evidence) > 1 and not assessment.verbatim else "observation"
    return finding.model_copy(update={"checks": checks, "author": author, "kind": kind, "evidence": evidence})

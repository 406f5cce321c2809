"""Check findings against the snapshots that they cite."""

from collections.abc import Mapping

from ledger.records.findings import Check, CheckName, Evidence, Finding
from ledger.records.snapshots import Snapshot
from worker.pipeline.verify.citing import Citing, cite
from worker.pipeline.verify.support import Assessment, Case, SecondJudge, assess, second_opinions


def verify(
    findings: list[Finding], snapshots: Mapping[str, Snapshot], second_judge: SecondJudge | None = None
) -> list[Finding]:
    """Copies of the findings with their checks, passed or not. After one whose claim failed come its quotes."""
    quoted = [check_quotes(finding.evidence, snapshots) for finding in findings]
    citings = {n: _citing(finding, snapshots) for n, finding in enumerate(findings) if quoted[n].result == "passed"}
    opinions = second_opinions(
        [each.case for each in citings.values()], [each.assessment for each in citings.values()], second_judge
    )
    assessments = dict(zip(citings, opinions, strict=True))
    checked = []
    for n, finding in enumerate(findings):
        if n not in citings:
            skipped = Check(result="skipped", reason="there is no true quote to compare the claim with")
            checks = {"quote": quoted[n], "numbers": skipped, "support": skipped}
            checked.append(finding.model_copy(update={"checks": checks}))
            continue
        assessment = assessments[n]
        used = [finding.evidence[at] for at in citings[n].used] if assessment.passed else finding.evidence
        checked.append(_with_checks(finding, quoted[n], assessment, used))
        if not assessment.passed and finding.relevance > 0:
            for item in finding.evidence:
                own = finding.model_copy(update={"claim": item.quote, "kind": "observation"})
                checked.append(_with_checks(own, quoted[n], assess(Case(item.quote, (item.quote,))), [item]))
    return checked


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


def _citing(finding: Finding, snapshots: Mapping[str, Snapshot]) -> Citing:
    if all(item.quote == finding.claim for item in finding.evidence):
        case = Case(finding.claim, (finding.claim,))
        return Citing(list(range(len(finding.evidence))), case, assess(case))
    return cite(finding.claim, [[item] for item in finding.evidence], snapshots)


def _with_checks(finding: Finding, quote: Check, assessment: Assessment, evidence: list[Evidence]) -> Finding:
    checks: dict[CheckName, Check] = {"quote": quote, "numbers": assessment.numbers, "support": assessment.support}
    author = "source" if assessment.verbatim else "model"
    kind = "observation" if assessment.verbatim else finding.kind
    return finding.model_copy(update={"checks": checks, "author": author, "kind": kind, "evidence": evidence})

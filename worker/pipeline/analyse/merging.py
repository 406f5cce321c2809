"""Say each thing once, and keep every source that says it."""

from ledger.records.findings import Evidence, Finding
from ledger.records.sources import SourcesById
from worker.language.context import needs_context
from worker.language.relation import entail_each_other, in_setting
from worker.language.terms import index_terms
from worker.language.vetoes import dropped_qualifier, strange_names, veto

LONGEST_JOINED = 700
"""Characters. Overlapping quotes are not joined into more than a reader takes in at once."""
CANDIDATE, MOST_JUDGED = 0.4, 24
"""The judge is asked about so many pairs, of those that share this much of the longer one's terms."""


def merge(findings: list[Finding], sources: SourcesById, language: str) -> list[Finding]:
    """Copies. Each keeps the claim, the checks and the first evidence of one and the same finding."""
    copies = [
        finding.model_copy(update={"evidence": list(finding.evidence), "checks": dict(finding.checks)})
        for finding in sorted(findings, key=lambda finding: -finding.relevance)
    ]
    return _by_statement(_by_span(copies), sources, language)


def _by_span(findings: list[Finding]) -> list[Finding]:
    kept: dict[str, list[Finding]] = {}
    for finding in findings:
        peers = kept.setdefault(finding.evidence[0].snapshot, [])
        for peer in list(peers):
            are_quotes = peer.author == finding.author == "source"
            if are_quotes and _overlap(peer.evidence[0], finding.evidence[0]) and (lead := _joined(peer, finding)):
                peers[:] = [each for each in peers if each is not peer]
                finding = _absorb(lead, peer, finding)
        peers.append(finding)
    return [finding for peers in kept.values() for finding in peers]


def _joined(a: Finding, b: Finding) -> Finding | None:
    if a.evidence[0].holds(b.evidence[0]):
        return a
    if b.evidence[0].holds(a.evidence[0]):
        return b
    left, right = sorted((a.evidence[0], b.evidence[0]), key=lambda evidence: evidence.start)
    if right.end - left.start > LONGEST_JOINED or left.form != right.form or len(a.evidence) + len(b.evidence) > 2:
        return None
    quote = left.quote + right.quote[left.end - right.start :]
    return a.model_copy(
        update={"claim": quote, "evidence": [left.model_copy(update={"end": right.end, "quote": quote})]}
    )


def _by_statement(findings: list[Finding], sources: SourcesById, language: str) -> list[Finding]:
    """The more relevant wording leads, unless its source is retracted."""
    findings = sorted(findings, key=lambda each: (sources[each.evidence[0].source].retracted, -each.relevance))
    terms = {id(finding): set(index_terms(finding.claim)) for finding in findings}
    kept: list[Finding] = []
    judged = 0
    for finding in findings:
        own = terms[id(finding)]
        for lead in (each for each in kept if each.kind == finding.kind):
            if lead.claim.split() != finding.claim.split():
                shared, most = len(own & terms[id(lead)]), max(len(own), len(terms[id(lead)]))
                if shared < CANDIDATE * most or judged == MOST_JUDGED or _differ_exactly(lead, finding, language):
                    continue
                judged += 1
            if entail_each_other(lead.claim, finding.claim) and _same_subject(lead, finding, sources, language):
                _absorb(lead, lead, finding)
                break
        else:
            kept.append(finding)
    return kept


def _differ_exactly(a: Finding, b: Finding, language: str) -> bool:
    both_ways = ((a.claim, b.claim), (b.claim, a.claim))
    hedged = any((dropped := dropped_qualifier(*pair)) and dropped[0] != "attribution" for pair in both_ways)
    is_block = {a.evidence[0].form, b.evidence[0].form} != {"prose"}
    return is_block or hedged or any(veto(*pair, language) for pair in both_ways)


def _same_subject(a: Finding, b: Finding, sources: SourcesById, language: str) -> bool:
    """On two pages, "It opened in 1932" is about two things. So is "The rent is 900 euros" in two files."""
    first, second = (each.evidence[0] for each in (a, b))
    is_local = sources[first.source].local or sources[second.source].local
    of_a, of_b = ({(x.subject, x.is_on_subject or not is_local) for x in each.bearings} for each in (a, b))
    if of_a and of_b and of_a != of_b:
        return False
    if first.snapshot == second.snapshot or not (
        needs_context(b.claim) or (is_local and not strange_names(b.claim, ""))
    ):
        return True
    above = [each.context or [sources[each.source].title, each.heading] for each in (first, second)]
    own = [[line for line in mine if line not in theirs] for mine, theirs in (above, above[::-1])]
    told = [in_setting(b.claim, each) for each in own]
    return not strange_names(told[0], told[1], language, openers=True) and entail_each_other(told[0], told[1])


def _absorb(lead: Finding, *parts: Finding) -> Finding:
    """A source that is already cited gains nothing from a second quote of the same statement."""
    best = max(parts, key=lambda part: part.relevance)
    lead.relevance, lead.dimension, lead.cycle = best.relevance, best.dimension, min(part.cycle for part in parts)
    lead.bearings = list({id(each): each for part in parts for each in part.bearings}.values())
    cited = {evidence.source for evidence in lead.evidence}
    for part in parts:
        lead.evidence += [evidence for evidence in part.evidence if evidence.source not in cited]
        cited = {evidence.source for evidence in lead.evidence}
    return lead


def _overlap(a: Evidence, b: Evidence) -> bool:
    return a.start < b.end and b.start < a.end

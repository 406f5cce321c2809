"""A draft without a model: every statement is a finding, so the writing lies in choosing and ordering them."""

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Section, Statement
from ledger.records.findings import Finding
from worker.text.terms import index_terms

SUMMARY_STATEMENTS, SUMMARY_CHARACTERS = 3, 750
RUNNERS_UP = 8
NEARLY_AS_RELEVANT = 0.75
SAYS_THE_SAME = 0.7


def write(dossier: Dossier) -> Draft:
    findings = {finding.id: finding for finding in dossier.findings}
    gaps = dossier.reflections[-1].gaps if dossier.reflections else []
    return Draft(
        summary=[statement_of(finding) for finding in _answer(dossier)],
        sections=[
            Section(
                heading=theme.title,
                statements=[statement_of(each) for each in _in_reading_order([findings[n] for n in theme.findings])],
            )
            for theme in dossier.analysis.themes
        ],
        gaps=list(dict.fromkeys(gap.text for gap in sorted(gaps, key=lambda gap: gap.severity != "major"))),
    )


def statement_of(finding: Finding) -> Statement:
    return Statement(text=finding.claim, findings=[finding.id], kind=finding.kind, author=finding.author)


def _answer(dossier: Dossier) -> list[Finding]:
    """The best finding, then those that speak to the parts of the question which it leaves out."""
    if not dossier.findings:
        return []
    best, *others = dossier.findings
    chosen = [best]
    if len(dossier.plan.dimensions) > 1:
        # The user has named the sides of the question, and the answer should touch each.
        leaders = {finding.dimension: finding for finding in reversed(dossier.findings)}
        return sorted(leaders.values(), key=lambda finding: finding.id)[: SUMMARY_STATEMENTS + 2]
    asked = set(index_terms(dossier.plan.question))
    candidates = [each for each in others[:RUNNERS_UP] if each.relevance >= NEARLY_AS_RELEVANT * best.relevance]
    terms = {finding.id: set(index_terms(finding.claim)) for finding in (best, *candidates)}
    while len(chosen) < SUMMARY_STATEMENTS:
        said = set().union(*(terms[finding.id] for finding in chosen))
        room = SUMMARY_CHARACTERS - sum(len(finding.claim) for finding in chosen)
        fresh = [
            finding
            for finding in candidates
            if len(finding.claim) <= room and len(terms[finding.id] & said) < SAYS_THE_SAME * len(terms[finding.id])
        ]
        if not fresh:
            break
        chosen.append(max(fresh, key=lambda f: f.relevance + 0.5 * len(terms[f.id] & asked - said) / (len(asked) or 1)))
    return _in_reading_order(chosen)


def _in_reading_order(findings: list[Finding]) -> list[Finding]:
    """Quotes from one passage stand together and in their author's order, as one often leans on the one before."""
    passages: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings:
        passages.setdefault((finding.evidence[0].source, finding.evidence[0].heading), []).append(finding)
    return [each for group in passages.values() for each in sorted(group, key=lambda f: f.evidence[0].start)]

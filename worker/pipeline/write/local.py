"""A draft without a model: every statement is a finding, so the writing lies in choosing and ordering them."""

from collections.abc import Sequence

from ledger.records.analysis import Analysis
from ledger.records.briefs import Gap, Outline
from ledger.records.drafts import Draft, Section, Statement
from ledger.records.findings import Finding
from queue_specs.plan import Plan
from worker.language.context import needs_context
from worker.language.keywords import content_words
from worker.language.questions import questions
from worker.language.terms import index_terms

SUMMARY_STATEMENTS, SUMMARY_CHARACTERS = 3, 750
RUNNERS_UP = 8
NEARLY_AS_RELEVANT = 0.75
SAYS_THE_SAME = 0.7
ON_THE_QUESTION = 1 / 3
"""Past the second finding, a summary's quote holds this share of the question's terms, or one not yet said."""
MOST_DIMENSIONS = 5
SHARED_BY_MOST = 2 / 3


def write(plan: Plan, outline: Outline, analysis: Analysis, gaps: Sequence[Gap] = ()) -> Draft:
    findings = {finding.id: finding for finding in analysis.findings}
    return Draft(
        summary=[Statement.of(finding) for finding in _answer(analysis.findings, plan, outline)],
        sections=[
            Section(
                heading=theme.title,
                statements=[Statement.of(each) for each in _in_reading_order([findings[n] for n in theme.findings])],
            )
            for theme in analysis.themes
        ],
        gaps=list(dict.fromkeys(gap.text for gap in sorted(gaps, key=lambda gap: gap.severity != "major"))),
    )


def _is_fragment(quote: str) -> bool:
    first = quote.partition(" ")[0]
    return quote.endswith((":", "：")) or first.startswith("(") or (first.isalpha() and first.islower())


def _answer(findings: list[Finding], plan: Plan, outline: Outline) -> list[Finding]:
    """The best finding, then those that speak to the parts of the question which it leaves out."""
    if not findings:
        return []
    if len(plan.dimensions) > 1:
        return _one_for_each_dimension(findings, plan.question, [each.dimension for each in plan.dimensions])
    if len(outline.briefs) > 1 and len(questions(plan.question, outline.language)) > 1:
        return _one_for_each_dimension(findings, plan.question, [brief.dimension for brief in outline.briefs])
    asked = set(index_terms(" ".join(content_words(plan.question, outline.language))))
    floor = NEARLY_AS_RELEVANT * findings[0].relevance
    leading = [each for each in findings[:RUNNERS_UP] if each.relevance >= floor]
    best, *candidates = [each for each in leading if not _is_fragment(each.claim)] or leading[:1]
    terms = {finding.id: set(index_terms(finding.claim)) for finding in leading}
    chosen, said = [best], set(terms[best.id])

    def adds(finding: Finding) -> float:
        return len(terms[finding.id] & asked - said) / (len(asked) or 1)

    while len(chosen) < SUMMARY_STATEMENTS:
        room = SUMMARY_CHARACTERS - sum(len(finding.claim) for finding in chosen)
        fresh = [
            finding
            for finding in candidates
            if len(finding.claim) <= room
            and len(terms[finding.id] & said) < SAYS_THE_SAME * len(terms[finding.id])
            and (
                finding is candidates[0]
                or adds(finding)
                or len(terms[finding.id] & asked) >= ON_THE_QUESTION * len(asked)
            )
        ]
        if not fresh:
            break
        chosen.append(max(fresh, key=lambda f: f.relevance + adds(f) / 2))
        said |= terms[chosen[-1].id]
    return chosen


def _one_for_each_dimension(findings: list[Finding], question: str, names: list[str]) -> list[Finding]:
    """The user has named the sides of the question, so the answer touches each: if it can, with a quote on it alone."""
    sides = {name: set(index_terms(name)) for name in names}

    around = {each.id: set(index_terms(f"{each.evidence[0].heading} {each.claim}")) for each in findings}
    # The question's words that most findings share. A quote without them may fit its side but is about something else.
    subject = {
        term
        for term in index_terms(question)
        if sum(term in terms for terms in around.values()) >= SHARED_BY_MOST * len(around)
    }

    def fitness(finding: Finding) -> tuple[bool, bool, bool, bool, int]:
        held = set(index_terms(finding.claim))
        named = {name for name, terms in sides.items() if terms <= held}
        stands_alone = not (_is_fragment(finding.claim) or needs_context(finding.claim))
        return subject <= around[finding.id], finding.dimension in named, stands_alone, len(named) < 2, -finding.id

    found = [[finding for finding in findings if finding.dimension == name][:RUNNERS_UP] for name in sides]
    return [max(each, key=fitness) for each in found if each][:MOST_DIMENSIONS] or findings[:1]


def _in_reading_order(findings: list[Finding]) -> list[Finding]:
    """Quotes from one passage stand together and in their author's order, as one often leans on the one before."""
    passages: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings:
        passages.setdefault((finding.evidence[0].source, finding.evidence[0].heading), []).append(finding)
    return [each for group in passages.values() for each in sorted(group, key=lambda f: f.evidence[0].start)]

"""Put a whole run's findings in the order in which a reader should meet them."""

from collections import Counter

from ledger.records.briefs import Outline
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.language.questions import questions
from worker.language.terms import terms
from worker.pipeline.select.figures import has_figure

MOST = {"quick": 10, "comprehensive": 16, "deep": 24}
EACH_FURTHER_DIMENSION = 6
NEAR_BEST = 0.55
"""The share of its dimension's best relevance that a finding needs to be reported."""
SAME_SECTION, SAME_DIMENSION = 0.96, 0.95
"""What is left of a finding's claim to the next place, for each one already placed from its section or dimension."""
RELIABILITY = 0.15
"""How much more a finding from the most reliable source counts than one from the least."""
BY_HEADING = 0.9
"""What is left for a quote that holds at most half as many of the question's words as the heading above it does."""
RESTATED, SAME_WORDS = 0.6, 0.7
"""What is left for a finding that has only the figures of one already placed, and this share of its words there."""


def rank(findings: list[Finding], plan: Plan, outline: Outline, sources: SourcesById) -> list[Finding]:
    """The findings worth reporting, most useful first. Ids are left to the caller."""
    best = {finding.dimension: finding.relevance for finding in sorted(findings, key=lambda f: f.relevance)}
    waiting = sorted(findings, key=lambda finding: -finding.relevance)
    sections, dimensions = Counter[tuple[int, str]](), Counter[str]()

    asked = set(terms(plan.question, outline.language))
    carried = {id(finding) for finding in findings if _rests_on_heading(finding, asked, outline.language)}

    held = {id(finding): set(terms(finding.claim, outline.language)) for finding in findings}
    restated: set[int] = set()

    def worth(finding: Finding) -> float:
        reliability = max(sources[evidence.source].reliability for evidence in finding.evidence)
        repeats = SAME_SECTION ** sections[_section(finding)] * SAME_DIMENSION ** dimensions[finding.dimension]
        repeats *= RESTATED ** (id(finding) in restated)
        return finding.relevance * (1 + RELIABILITY * reliability) * repeats * BY_HEADING ** (id(finding) in carried)

    ranked: list[Finding] = []
    room = MOST[plan.scope] + EACH_FURTHER_DIMENSION * max(0, len(outline.briefs) - 1)
    strong = [finding for finding in waiting if finding.relevance >= NEAR_BEST * best[finding.dimension]]
    several = len(questions(plan.question, outline.language)) > 1
    while strong and len(ranked) < room:
        # Each of several questions is answered once before any is answered twice.
        places = [n for n, each in enumerate(strong) if several and not dimensions[each.dimension]]
        ranked.append(strong.pop(max(places or range(len(strong)), key=lambda place: worth(strong[place]))))
        restated |= {id(each) for each in strong if _restates(each, held[id(each)], held[id(ranked[-1])])}
        strong = [finding for finding in strong if not _repeats(finding, ranked[-1])]
        sections[_section(ranked[-1])] += 1
        dimensions[ranked[-1].dimension] += 1
    placed = set(map(id, ranked))
    figures = [finding for finding in waiting if id(finding) not in placed and has_figure(finding.claim)]
    return ranked + sorted(figures, key=worth, reverse=True)[: 2 * (plan.min_statistics or 0)]


def _rests_on_heading(finding: Finding, asked: set[str], language: str) -> bool:
    """Under a heading that restates the question every sentence scores well, whatever it says."""
    headed = asked.intersection(terms(finding.evidence[0].heading, language))
    if len(headed) < 2 or 2 * len(headed) < len(asked):
        return False
    return 2 * len(asked.intersection(terms(finding.claim, language))) <= len(headed)


def _restates(finding: Finding, own: set[str], placed: set[str]) -> bool:
    """Too loose to merge them on, so it only costs the later one its place."""
    new = own - placed
    return has_figure(finding.claim) and len(new) <= (1 - SAME_WORDS) * len(own) and all(map(str.isalpha, new))


def _repeats(finding: Finding, placed: Finding) -> bool:
    """Whether the same sources have said it already, word for word, within a longer quote."""
    # Its first letter and its stop may differ there.
    said = finding.claim[1:]
    if said not in placed.claim and f"{said.removesuffix('.')} and " not in placed.claim:
        return False
    return {evidence.source for evidence in finding.evidence} <= {evidence.source for evidence in placed.evidence}


def _section(finding: Finding) -> tuple[int, str]:
    return finding.evidence[0].source, finding.evidence[0].heading

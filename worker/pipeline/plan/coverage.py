"""How much of each dimension the findings cover, and what they leave open.

A gap's text appears in the report, so it holds only words of the plan, and no count.
"""

from collections.abc import Collection

from ledger.records.briefs import Brief, Gap, Outline
from ledger.records.findings import Finding
from ledger.records.progress import Progress
from queue_specs.plan import Plan
from worker.language.keywords import content_words, shortened
from worker.language.terms import terms
from worker.pipeline.plan.strategies import STRATEGIES
from worker.pipeline.select.briefing import statistics_missing

ENOUGH, THIN = 0.8, 0.6
STRONG = 0.6
"""The relevance of a finding that answers its question squarely."""


def coverage(plan: Plan, brief: Brief, found: list[Finding]) -> float:
    """Half is the share of the brief's words that the best quotes hold; the rest, their strength and number."""
    if not found:
        return 0
    asked = brief.specific_questions or [brief.question]
    words = sum(_share_held(text, found, brief.language) for text in asked) / len(asked)
    strength = min(1.0, found[0].relevance / STRONG)
    number = min(1.0, len(found) / STRATEGIES[plan.scope].findings)
    return round(words / 2 + strength / 4 + number / 4, 2)


def unanswered_words(text: str, found: list[Finding], language: str) -> list[str]:
    held = _held(found, language)
    return [w for w in content_words(shortened(text, language), language) if held.isdisjoint(terms(w, language))]


def _share_held(text: str, found: list[Finding], language: str) -> float:
    wanted = set(terms(" ".join(content_words(shortened(text, language), language)), language))
    return len(wanted & _held(found, language)) / len(wanted) if wanted else 1


def _held(found: list[Finding], language: str) -> set[str]:
    return set(terms(" ".join(f"{e.heading} {e.quote}" for finding in found[:8] for e in finding.evidence), language))


def dimension_gaps(plan: Plan, outline: Outline, brief: Brief, found: list[Finding]) -> list[Gap]:
    name = brief.dimension
    planned = f"{plan.question} {' '.join(given.dimension for given in plan.dimensions)}"
    # A name that the plan lacks is not repeated, since no source bears it out.
    ours = set(terms(name, brief.language)) <= set(terms(planned, brief.language))
    about = "the question" if len(outline.briefs) == 1 and not plan.dimensions else f"“{name}”"
    if not ours and about != "the question":
        about = name.lower() if name[1:].islower() and not any(map(str.isdigit, name)) else "one side of the question"
    if not found:
        return [
            Gap(
                dimension=name,
                text=f"No evidence was found on {about}.",
                is_told=not (plan.dimensions or outline.framing.parts),
            )
        ]
    if (covered := coverage(plan, brief, found)) >= ENOUGH:
        return []
    text = f"The evidence covers {about} only in part."
    return [Gap(dimension=name, text=text, severity="major" if covered < THIN else "minor", is_told=False)]


def unmet_demands(lacking: Collection[str]) -> list[str]:
    """Of a run's shortfalls, those that a good answer does not make up for: statistics and types of source."""
    return [kind for kind in lacking if kind not in ("sources", "findings")]


def failed_checks(progress: Progress) -> str:
    """Empty unless most did."""
    failed = sum(not finding.passed for finding in progress.checked)
    return "Most of the candidate findings failed their checks." if 2 * failed > len(progress.checked) else ""


def shortfalls(plan: Plan, progress: Progress) -> dict[str, str]:
    """What the strategy or the plan wants and the run lacks, by kind."""
    wants = STRATEGIES[plan.scope]
    read = [source for source in progress.sources.values() if source.state == "read"]
    lacking = {}
    if len(read) < wants.sources:
        lacking["sources"] = "Few sources could be read, so other views may be missing."
    if failed := failed_checks(progress):
        lacking["findings"] = failed
    elif len(progress.findings) < wants.findings:
        lacking["findings"] = "Few passages bear on the question."
    if sum(source.type == "paper" for source in progress.cited_sources()) < wants.papers:
        lacking["paper"] = "Too little of the evidence comes from scholarly papers."
    for kind in plan.required_source_types:
        if not any(source.type == kind for source in read):
            lacking[kind] = f"No source of the required type “{kind.replace('_', ' ')}” could be read."
    if statistics_missing(plan, progress.analysis.statistics):
        lacking["statistics"] = "Fewer statistics were verified than the plan asks for."
    return lacking

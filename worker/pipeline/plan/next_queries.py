"""The next cycle's queries: at leads, a major contradiction, gaps, and key findings that have one source."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain

from ledger.records.analysis import Analysis
from ledger.records.briefs import Brief, Lead, Outline, Query
from ledger.records.findings import Finding
from ledger.records.progress import Progress
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.language.keywords import keywords
from worker.pipeline.plan.coverage import ENOUGH, coverage, unanswered_words, unmet_demands
from worker.pipeline.plan.queries import has_only_files, possible_queries, topic_words, unasked
from worker.pipeline.plan.strategies import STRATEGIES, angle_words
from worker.pipeline.select.briefing import distinct

KEY_FINDINGS = 3
MOST_LEADS = 4
WORTH_FOLLOWING = 0.6
"""The share of the best finding's relevance that a lead's passage must have."""
LEAD_WORDS = 5
VARIANTS = ("research", "evidence", "expert", "overview", "detail")
"""Angles that make a new query of one that was asked already."""
NewQuery = Callable[[str, str, Collection[int]], Query]
"""Makes a query from its text, its purpose, and the sources whose words it holds."""


def open_leads(brief: Brief, asked: list[Query], progress: Progress) -> list[Lead]:
    """Names from this cycle's best passages that have not been searched for."""
    found = progress.findings_on(brief)
    followed = {query.lead.name.lower() for query in asked if query.lead}
    leads = [lead for passage in progress.passages.get(brief.dimension, []) for lead in passage.leads]
    return [
        lead
        for lead in distinct(leads)
        if found and lead.name.lower() not in followed and lead.strength >= WORTH_FOLLOWING * found[0].relevance
    ][:MOST_LEADS]


def lone_findings(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings[:KEY_FINDINGS] if finding.independent_sources < 2]


def next_queries(
    plan: Plan, outline: Outline, progress: Progress, brief: Brief, leads: list[Lead], lacking: Collection[str]
) -> list[Query]:
    """`lacking` names the run's shortfalls."""
    asked, found = outline.queries, progress.findings_on(brief)
    is_thin, only_files = coverage(plan, brief, found) < ENOUGH, has_only_files(plan)

    def new_query(text: str, purpose: str, sources: Collection[int]) -> Query:
        private = not plan.documents_in_queries and any(progress.sources[source].local for source in sources)
        scholarly = plan.scope == "deep"
        return Query(text=text, dimension=brief.dimension, purpose=purpose, private=private, scholarly=scholarly)

    aimed = chain(
        () if only_files else _at_shortfalls(new_query, brief, lacking, asked, progress.cycle),
        () if only_files else _at_contradictions(new_query, brief, progress.analysis),
        _at_leads(new_query, brief, leads),
        _at_gaps(new_query, brief, found, alone=len(outline.briefs) == 1) if is_thin else (),
    )
    queries = unasked(aimed, asked, STRATEGIES[plan.scope].queries)
    second = _at_second_sources(new_query, brief, progress.findings)
    queries += unasked(second, asked + queries, 1 if len(queries) > 2 else 2)
    if lacking or is_thin:
        queries += unasked(possible_queries(plan, brief), asked + queries, 3 - len(queries))
        if (lacking or not found or only_files) and (again := _with_unread_hits(brief, asked, progress.sources)):
            queries.append(again)
    return queries


def _at_leads(new_query: NewQuery, brief: Brief, leads: list[Lead]) -> Iterator[Query]:
    for lead in leads:
        rest = keywords(" ".join(lead.unanswered), brief.language, LEAD_WORDS)
        query = new_query(" ".join([lead.name, *rest]), "lead", [lead.origin[0]])
        yield query.model_copy(update={"lead": lead})


def _at_contradictions(new_query: NewQuery, brief: Brief, analysis: Analysis) -> Iterator[Query]:
    by_id = {finding.id: finding for finding in analysis.findings}
    for contradiction in [each for each in analysis.contradictions if each.severity == "major"][:2]:
        pair = [by_id[number] for number in contradiction.findings if number in by_id]
        if pair and pair[0].dimension == brief.dimension:
            shared = keywords(" ".join(finding.claim for finding in pair), brief.language, 7)
            text = " ".join([*shared, angle_words("evidence", brief.language)])
            yield new_query(text, "contradiction", [e.source for f in pair for e in f.evidence])


def _at_second_sources(new_query: NewQuery, brief: Brief, findings: list[Finding]) -> Iterator[Query]:
    for finding in lone_findings(findings):
        if finding.dimension == brief.dimension:
            text = " ".join(keywords(finding.claim, brief.language, 9))
            yield new_query(text, "second source", [evidence.source for evidence in finding.evidence])


def _at_gaps(new_query: NewQuery, brief: Brief, found: list[Finding], *, alone: bool) -> Iterator[Query]:
    for text in brief.specific_questions or [brief.question]:
        missing = unanswered_words(text, found, brief.language)[:5] if found else []
        core = keywords(text, brief.language, 3 if found else 4)
        yield new_query(" ".join(dict.fromkeys(core + missing)), "gap", ())
    if not found and not alone:
        broad = keywords(brief.question, brief.language, 1) + keywords(brief.dimension, brief.language, 4)
        yield new_query(" ".join(dict.fromkeys(broad)), "gap", ())


def _at_shortfalls(
    new_query: NewQuery, brief: Brief, lacking: Collection[str], asked: list[Query], cycle: int
) -> Iterator[Query]:
    angles = {"statistics": "statistics", "paper": "review", "news": "news", "documentation": "official"}
    # Each cycle words the subject more broadly, and so reaches other pages.
    subject = topic_words(brief, max(2, 8 - 2 * cycle))
    for kind in unmet_demands(lacking):
        added = angle_words(angles[kind], brief.language) if kind in angles else kind.replace("_", " ")
        texts = [f"{subject} {added}", *(f"{subject} {added} {angle_words(a, brief.language)}" for a in VARIANTS)]
        queries = [new_query(text, "statistics" if kind == "statistics" else "gap", ()) for text in texts]
        for query in unasked(queries, asked, 2 if kind == "statistics" else 1):
            yield query.model_copy(update={"scholarly": query.scholarly or kind == "paper"})


def _with_unread_hits(brief: Brief, asked: list[Query], sources: SourcesById) -> Query | None:
    """An earlier query, asked again (from the cache) so that the hits which it left unread are candidates."""
    unread = [s for s in sources.values() if s.state != "failed" and brief.dimension not in s.chosen_for]
    for query in asked:
        if query.dimension == brief.dimension and any(query.id in source.ranks for source in unread):
            return query.model_copy(update={"purpose": "more candidates", "lead": None})
    return None

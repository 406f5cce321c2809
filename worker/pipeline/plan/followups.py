"""The next cycle's queries: at leads, a major contradiction, gaps, and key findings that have one source."""

from collections.abc import Collection, Iterator
from itertools import chain

from ledger.records.briefs import Brief, Lead, Query
from ledger.records.dossier import Dossier
from ledger.records.findings import Finding
from worker.language.keywords import keywords
from worker.pipeline.plan.coverage import ENOUGH, coverage, findings_on, unanswered_words
from worker.pipeline.plan.queries import possible_queries, subject_of, unasked
from worker.pipeline.plan.strategies import STRATEGIES, angle_words
from worker.pipeline.select.briefing import distinct

KEY_FINDINGS = 3
MOST_LEADS = 4
WORTH_FOLLOWING = 0.6
"""The share of the best finding's relevance that a lead's passage must have."""
LEAD_WORDS = 5
VARIANTS = ("research", "evidence", "expert", "overview", "detail")
"""Angles that make a new query of one that was asked already."""


def open_leads(dossier: Dossier, brief: Brief) -> list[Lead]:
    """Names from this cycle's best passages that have not been searched for."""
    found = findings_on(dossier, brief)
    followed = {query.lead.name.lower() for query in dossier.queries if query.lead}
    leads = [lead for passage in dossier.passages.get(brief.dimension, []) for lead in passage.leads]
    return [
        lead
        for lead in distinct(leads)
        if found and lead.name.lower() not in followed and lead.strength >= WORTH_FOLLOWING * found[0].relevance
    ][:MOST_LEADS]


def lone_findings(dossier: Dossier) -> list[Finding]:
    return [finding for finding in dossier.findings[:KEY_FINDINGS] if finding.independent_sources < 2]


def followups(dossier: Dossier, brief: Brief, leads: list[Lead], lacking: Collection[str]) -> list[Query]:
    """`lacking` names the run's shortfalls."""
    most = STRATEGIES[dossier.plan.scope].queries
    aimed = chain(
        _at_shortfalls(dossier, brief, lacking),
        _at_contradictions(dossier, brief),
        _at_leads(dossier, brief, leads),
        _at_gaps(dossier, brief),
    )
    queries = unasked(aimed, dossier.queries, most)
    queries += unasked(_at_second_sources(dossier, brief), dossier.queries + queries, 1 if len(queries) > 2 else 2)
    if lacking or coverage(dossier, brief) < ENOUGH:
        queries += unasked(possible_queries(dossier.plan, brief), dossier.queries + queries, 3 - len(queries))
        if (lacking or not findings_on(dossier, brief)) and (again := _with_unread_hits(dossier, brief)):
            queries.append(again)
    return queries


def _query(dossier: Dossier, brief: Brief, text: str, purpose: str, sources: Collection[int] = ()) -> Query:
    """`sources` are those whose words the query holds."""
    private = not dossier.plan.documents_in_queries and any(dossier.source(source).local for source in sources)
    scholarly = dossier.plan.scope == "deep"
    return Query(text=text, dimension=brief.dimension, purpose=purpose, private=private, scholarly=scholarly)


def _at_leads(dossier: Dossier, brief: Brief, leads: list[Lead]) -> Iterator[Query]:
    for lead in leads:
        rest = keywords(" ".join(lead.unanswered), brief.language, LEAD_WORDS)
        query = _query(dossier, brief, " ".join([lead.name, *rest]), "lead", [lead.origin[0]])
        yield query.model_copy(update={"lead": lead})


def _at_contradictions(dossier: Dossier, brief: Brief) -> Iterator[Query]:
    by_id = {finding.id: finding for finding in dossier.findings}
    for contradiction in [each for each in dossier.analysis.contradictions if each.severity == "major"][:2]:
        pair = [by_id[number] for number in contradiction.findings if number in by_id]
        if pair and pair[0].dimension == brief.dimension:
            shared = keywords(" ".join(finding.claim for finding in pair), brief.language, 7)
            text = " ".join([*shared, angle_words("evidence", brief.language)])
            yield _query(dossier, brief, text, "contradiction", [e.source for f in pair for e in f.evidence])


def _at_second_sources(dossier: Dossier, brief: Brief) -> Iterator[Query]:
    for finding in lone_findings(dossier):
        if finding.dimension == brief.dimension:
            text = " ".join(keywords(finding.claim, brief.language, 9))
            yield _query(dossier, brief, text, "second source", [evidence.source for evidence in finding.evidence])


def _at_gaps(dossier: Dossier, brief: Brief) -> Iterator[Query]:
    found = findings_on(dossier, brief)
    if coverage(dossier, brief) >= ENOUGH:
        return
    for text in brief.specific_questions or [brief.question]:
        missing = unanswered_words(text, found, brief.language)[:5] if found else []
        core = keywords(text, brief.language, 3 if found else 4)
        yield _query(dossier, brief, " ".join(dict.fromkeys(core + missing)), "gap")
    if not found and len(dossier.briefs) > 1:
        broad = keywords(brief.question, brief.language, 1) + keywords(brief.dimension, brief.language, 4)
        yield _query(dossier, brief, " ".join(dict.fromkeys(broad)), "gap")


def _at_shortfalls(dossier: Dossier, brief: Brief, lacking: Collection[str]) -> Iterator[Query]:
    angles = {"statistics": "statistics", "paper": "review", "news": "news", "documentation": "official"}
    # Each cycle words the subject more broadly, and so reaches other pages.
    subject = subject_of(brief, max(2, 8 - 2 * dossier.cycle))
    for kind in lacking:
        if kind not in ("sources", "findings"):
            added = angle_words(angles[kind], brief.language) if kind in angles else kind.replace("_", " ")
            texts = [f"{subject} {added}", *(f"{subject} {added} {angle_words(a, brief.language)}" for a in VARIANTS)]
            queries = [_query(dossier, brief, text, "statistics" if kind == "statistics" else "gap") for text in texts]
            for query in unasked(queries, dossier.queries, 2 if kind == "statistics" else 1):
                yield query.model_copy(update={"scholarly": query.scholarly or kind == "paper"})


def _with_unread_hits(dossier: Dossier, brief: Brief) -> Query | None:
    """An earlier query, asked again (from the cache) so that the hits which it left unread are candidates."""
    unread = [s for s in dossier.sources if s.state != "failed" and brief.dimension not in s.chosen_for]
    for query in dossier.queries:
        if query.dimension == brief.dimension and any(query.id in source.ranks for source in unread):
            return query.model_copy(update={"purpose": "more candidates", "lead": None})
    return None

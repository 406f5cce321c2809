"""Short, distinct queries for a brief."""

from collections.abc import Iterable, Iterator

from ledger.records.briefs import Brief, Query
from queue_specs.plan import Plan
from worker.language.asking import asks_in
from worker.language.keywords import is_question, keywords, shortened
from worker.language.names import names
from worker.language.terms import index_terms
from worker.pipeline.plan.strategies import SCHOLARLY, STRATEGIES, angle_words

MOST_NAMES = 2


def first_queries(plan: Plan, brief: Brief) -> list[Query]:
    compared = sum(bool(ask.subject) for ask in asks_in(plan.question, brief.language)) if brief.first else 0
    return unasked(possible_queries(plan, brief), [], max(STRATEGIES[plan.scope].queries, 1 + compared))


def possible_queries(plan: Plan, brief: Brief) -> Iterator[Query]:
    """The most useful first. Later cycles take those that the first left over."""
    language = brief.language

    def query(text: str, purpose: str) -> Query:
        scholarly = plan.scope == "deep" or (purpose in SCHOLARLY and "paper" in plan.required_source_types)
        return Query(text=text, dimension=brief.dimension, purpose=purpose, scholarly=scholarly)

    subject = topic_words(brief)
    if brief.first:
        yield query(shortened(plan.question, language), "question")
    specifics = [query(shortened(text, language), "specific question") for text in brief.specific_questions]
    yield from specifics[:2]
    if plan.keywords:
        yield query(" ".join([*keywords(subject, language, 5), *plan.keywords[:6]]), "keyword")
    if brief.first:
        compared = [ask for ask in asks_in(plan.question, language) if ask.subject]
        yield from (query(shortened(ask.text, language), "specific question") for ask in compared)
    if plan.min_statistics and not has_only_files(plan):
        yield query(f"{subject} {angle_words('statistics', language)}", "statistics")
    yield from specifics[2:]
    # A question about several named things is seldom answered by one page. German capitalises every noun.
    single = not brief.specific_questions and is_question(plan.question) and len(plan.question) < 300
    if single and plan.scope != "quick" and language != "de":
        for name in sorted(names(plan.question), key=len, reverse=True)[:MOST_NAMES]:
            yield query(name, "name")
    # Such padding finds other kinds of page on the web. Among files it only finds those that happen to hold it.
    for angle in () if has_only_files(plan) else STRATEGIES[plan.scope].angles:
        yield query(f"{subject} {angle_words(angle, language)}", angle)
    yield query(subject, "keyword")


def has_only_files(plan: Plan) -> bool:
    return bool(plan.documents) and not plan.providers


def topic_words(brief: Brief, most: int = 10) -> str:
    text = brief.specific_questions[0] if len(brief.specific_questions) == 1 else brief.question
    if len(brief.specific_questions) > 1 and not brief.first:
        return " ".join([*keywords(text, brief.language, most - 4), *keywords(brief.dimension, brief.language, 4)])
    return " ".join(keywords(text, brief.language, most)) or " ".join(text.split()[:most])[:200]


def unasked(queries: Iterable[Query], asked: Iterable[Query], most: int) -> list[Query]:
    """The first `most` that differ in their words from each other and from those already asked."""
    seen, fresh = {_key(query) for query in asked}, list[Query]()
    for query in queries:
        if len(fresh) < most and query.text.strip() and _key(query) not in seen:
            seen.add(_key(query))
            fresh.append(query)
    return fresh


def fresh_queries(plan: Plan, earlier: Iterable[Query], dimension: str, texts: list[str]) -> list[Query]:
    """Of a model's texts, those that no dimension has searched for, in any form of their words."""
    seen, queries = {frozenset(index_terms(query.text)) for query in earlier}, []
    for text in texts:
        if (own := frozenset(index_terms(text))) not in seen:
            seen.add(own)
            queries.append(Query(text=text, dimension=dimension, purpose="angle", scholarly=plan.scope == "deep"))
    return queries


def _key(query: Query) -> tuple[str, frozenset[str]]:
    return query.dimension, frozenset(word.strip("?.,!？。") for word in query.text.lower().split())

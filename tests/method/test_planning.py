import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queue_specs.plan import Plan
from tests.support.tides import QUESTION
from worker.pipeline.plan.outline import outline

LONG = (
    "I am preparing a briefing on tidal power for a regional council, which has no technical staff of its own. "
    "Tidal power has been discussed there for years, and little has come of it. "
    "How much does tidal power cost to build? "
    "What harm does it do to fish? Please also summarise which countries have working tidal power stations."
)


def planned(question, **fields):
    return outline(Plan(question=question, **fields))


@pytest.mark.parametrize("scope", ["quick", "comprehensive", "deep"])
def test_a_single_fact_is_one_dimension_that_searches_the_question_itself(scope):
    plan = planned(QUESTION, scope=scope)
    assert len(plan.briefs) == 1
    assert plan.queries[0].text == QUESTION
    assert 3 <= len({query.text for query in plan.queries}) == len(plan.queries) <= 5
    assert {query.scholarly for query in plan.queries} == {scope == "deep"}


def test_a_long_request_becomes_its_questions_and_short_queries():
    plan = planned(LONG)
    assert len(plan.briefs) == 3
    assert "tidal" in plan.briefs[1].specific_questions[0]
    assert all(len(query.text.split()) <= 16 and "tidal" in query.text.lower() for query in plan.queries)


def test_two_questions_in_one_sentence_are_two_dimensions():
    assert len(planned("Why do tides rise, and when are spring tides highest?").briefs) == 2


def test_listed_things_become_dimensions():
    plan = planned("Compare the running costs of wind, solar, and tidal power.")
    assert [brief.dimension for brief in plan.briefs] == ["Wind", "Solar", "Tidal power"]


@pytest.mark.parametrize("limit", [{"time_limit": 60}, {"scope": "quick"}])
def test_a_small_budget_gets_one_dimension(limit):
    assert len(planned(LONG, **limit).briefs) == 1


def test_the_users_dimensions_are_kept_with_their_limits():
    given = ["cost", {"dimension": "fish", "specific_questions": ["Do turbines kill fish?"], "max_sources": 3}]
    plan = planned("Is tidal power worth it?", dimensions=given)
    assert [(brief.dimension, brief.max_sources) for brief in plan.briefs] == [("cost", 10), ("fish", 3)]
    assert "Do turbines kill fish?" in [query.text for query in plan.queries if query.dimension == "fish"]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([*LONG.split(), *"?,\n-潮汐、"]), max_size=90),
    st.sampled_from(["quick", "comprehensive", "deep"]),
)
def test_any_question_gets_three_to_five_short_queries_for_each_dimension(words, scope):
    plan = planned(" ".join(["Tides", *words]), scope=scope)
    for brief in plan.briefs:
        assert 3 <= sum(query.dimension == brief.dimension for query in plan.queries) <= 5
    assert all(len(query.text) <= 400 for query in plan.queries)

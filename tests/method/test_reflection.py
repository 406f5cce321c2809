import pytest

from ledger.records.analysis import Contradiction
from tests.method.desk import TIDES, begin, cycle, page, research
from tests.support.tides import QUESTION
from worker.pipeline.plan.reflection import reflect

HOP = "In which town was the builder of the Skerry Light born?"
CHAIN = [
    page("Skerry Light", "The Skerry Light is a lighthouse whose builder was the firm's engineer, Orla Venn."),
    page("Orla Venn", "Orla Venn (1801 to 1870) was a native of Kirkwall, in Orkney."),
]
MORE_TIDES = [
    page("Tide tables", "Tide tables list the times of the two high tides for each day of the year."),
    page("Sailing", "Sailors plan each day around the two high tides, when a harbour is deepest."),
]


def test_a_name_just_learned_leads_to_a_page_that_shares_no_word_with_the_question():
    dossier = research(HOP, CHAIN)
    assert "Orla Venn" in dossier.reflections[0].leads
    assert any("Kirkwall" in finding.claim and finding.cycle == 2 for finding in dossier.findings)


@pytest.mark.parametrize("allowed", [False, True])
def test_words_from_local_documents_stay_private_unless_the_plan_allows(allowed):
    dossier = research(HOP, CHAIN, local=True, documents_in_queries=allowed)
    telling = [query for query in dossier.queries if "Venn" in query.text or "engineer" in query.text]
    assert {query.private for query in telling} == {not allowed}


def test_a_covered_question_stops_after_one_cycle():
    (reflection,) = research(QUESTION, TIDES + MORE_TIDES).reflections
    assert reflection.coverage >= 0.8
    assert "only minor gaps" in reflection.reason


def test_a_quick_run_stops_with_three_sources_and_a_finding():
    (reflection,) = research(QUESTION, TIDES, scope="quick").reflections
    assert "quick" in reflection.reason


def test_a_cycle_that_adds_nothing_is_the_last():
    dossier = research(QUESTION, TIDES[:1], max_cycles=8)
    assert dossier.cycle == 2
    assert dossier.reflections[-1].reason == "this cycle added nothing"


def test_a_deep_run_without_papers_looks_for_them():
    reflection = cycle(begin(QUESTION, scope="deep"), TIDES + MORE_TIDES)
    assert reflection.decision == "continue"
    assert any("scholarly" in gap.text for gap in reflection.gaps)


def test_a_limit_is_given_as_the_reason_for_stopping():
    dossier = begin(HOP)
    dossier.stop_reason = "token_limit"
    reflection = cycle(dossier, CHAIN)
    assert (reflection.decision, reflection.reason, reflection.queries) == ("stop", "the token limit was reached", [])


def test_a_dimension_without_evidence_is_a_gap_that_the_next_cycle_aims_at():
    reflection = cycle(begin("How do tides work?", dimensions=["spring tides", "insurance law"]), TIDES)
    assert reflection.coverage_by_dimension["insurance law"] == 0
    assert "No evidence was found on “insurance law”." in [gap.text for gap in reflection.gaps]
    assert any("insurance" in query.text for query in reflection.queries)


def test_when_findings_fail_the_next_cycle_tries_more_candidates():
    reflection = cycle(begin(QUESTION, max_sources=2), TIDES + MORE_TIDES, passes=False)
    assert reflection.decision == "continue"
    assert "more candidates" in [query.purpose for query in reflection.queries]


def test_missing_statistics_keep_even_a_quick_run_going():
    reflection = cycle(begin(QUESTION, scope="quick", min_statistics=10), TIDES)
    assert "statistics" in [query.purpose for query in reflection.queries]


def test_a_major_contradiction_is_pursued_along_with_second_sources():
    dossier = begin(QUESTION)
    cycle(dossier, TIDES + MORE_TIDES)
    dossier.analysis.contradictions = [Contradiction(findings=(1, 2), kind="implied", reason="two values")]
    reflection = reflect(dossier.plan, dossier.outline, dossier.progress)
    assert {"contradiction", "second source"} <= {query.purpose for query in reflection.queries}


HOSTING = [page("Hosting terms", "Stratus guarantees 99.9% uptime. Stratus keeps its backups for 30 days.")]


@pytest.mark.parametrize("scope", ["quick", "comprehensive"])
def test_the_unanswered_half_of_a_question_is_named_as_a_gap(scope):
    dossier = research("What uptime does Stratus guarantee, and who is liable for a breach?", HOSTING, scope=scope)
    assert [part.state for part in dossier.analysis.parts] == ["answered", "not_found"]
    assert any("liable for a breach" in gap.text for gap in dossier.reflections[-1].gaps)


def test_two_answered_halves_leave_no_such_gap():
    dossier = research("What uptime does Stratus guarantee, and how long does it keep backups?", HOSTING, scope="quick")
    assert dossier.findings
    assert not any("backups" in gap.text for gap in dossier.reflections[-1].gaps)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.records.findings import Check
from tests.analysis.making import PASSED, Research
from worker.pipeline.analyse.statistics import statistics
from worker.tasks.stages.analyse import warn_of_few_statistics

CARS = "The bridge carried 1.2 million cars in 2023."
TOLL = "Tolls brought in $4.5 million in 2022."


def hunt(wanted=2):
    return Research(min_statistics=wanted)


def test_a_statistic_has_the_value_that_its_quote_writes_and_names_its_finding():
    [found] = hunt().says(TOLL).analyse().statistics
    assert (found.written, found.value, found.unit) == ("$4.5 million", 4_500_000, "USD")
    assert (found.verdict, found.finding, found.evidence.quote) == ("verified", 1, TOLL)


def test_there_are_none_unless_the_plan_asks():
    assert Research().says(CARS).analyse().statistics == []


def test_reputable_sources_come_first_and_a_repeated_figure_counts_once():
    research = hunt().says(CARS, reliability=0.3).says(TOLL, reliability=0.9)
    research.says("In 2023 some 1,200,000 cars crossed the bridge.", reliability=0.2)
    assert [each.written for each in research.analyse().statistics] == ["$4.5 million", "1.2 million"]


@pytest.mark.parametrize(("check", "why"), [("numbers", "value mismatch"), ("quote", "excerpt not found")])
def test_a_candidate_that_failed_a_check_says_which(check, why):
    research = hunt()
    checks = {"quote": PASSED, check: Check(result="failed", reason="it does not")}
    research.find(research.page(CARS), CARS, "The bridge carried 12 million cars in 2023.", checks=checks)

    [rejected] = research.analyse().statistics
    assert (rejected.value, rejected.verdict, rejected.reason) == (12e6, "rejected", f"{why}: it does not")


@pytest.mark.parametrize(("seen", "why"), [("unreachable", "source unreachable"), ("quote gone", "excerpt not found")])
def test_a_failed_refetch_rejects_a_statistic_and_the_warning_follows(seen, why):
    research = hunt().says(CARS, TOLL)
    dossier, analysis = research.dossier, research.analyse()
    dossier.warn("Only 1 of the 2 statistics asked for could be verified.", "statistics")
    warn_of_few_statistics(dossier)
    assert dossier.warnings == []

    analysis.findings[0].checks["refetch"] = Check(result="failed", reason="as it was seen")
    analysis.findings[0].refetch_result = seen
    analysis.statistics = statistics(analysis.findings, dossier.checked, dossier.sources_by_id, dossier.plan, "en")
    warn_of_few_statistics(dossier)
    assert [each.verdict for each in analysis.statistics] == ["verified", "rejected"]
    assert analysis.statistics[1].reason.startswith(why)
    assert dossier.warnings == ["Only 1 of the 2 statistics asked for could be verified."]


_PIECES = (
    "about|more than|between|and|to|from|in 2020|12|1,500|3.5|-4|%|km|$9|million|cars|(|)|,|/L|rose|The toll|½|五十人|–"
)


@given(st.lists(st.sampled_from(_PIECES.split("|")), min_size=1, max_size=14), st.sampled_from([" ", ""]))
def test_whatever_the_text_a_statistic_is_written_in_its_excerpt_which_is_an_exact_span(pieces, gap):
    research = hunt().says(f"Bridge traffic was {gap.join(pieces)} overall.")
    for each in research.analyse().statistics:
        evidence = each.evidence
        assert research.snapshots[evidence.snapshot].text[evidence.start : evidence.end] == evidence.quote
        assert each.written in evidence.quote
        assert each.period in evidence.quote

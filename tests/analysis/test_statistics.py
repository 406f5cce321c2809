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


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (CARS, [("1.2 million", 1_200_000, "cars", "2023")]),
        (TOLL, [("$4.5 million", 4_500_000, "USD", "2022")]),
        ("In 2021, about 40% of drivers paid by card.", [("about 40%", 40, "%", "2021")]),
        ("The share of lorries rose from 5% in 2019 to 9% in 2023.", [("5%", 5, "%", "2019"), ("9%", 9, "%", "2023")]),
        ("The bridge, opened in 1932, is 420 metres (1,378 ft) long.", [("420 metres", 420, "m", "")]),
        ("Crossing the bridge takes 5 to 10 minutes.", [("5 to 10 minutes", 5, "minutes", "")]),
        ("The city runs more than 4,000 electric buses.", [("more than 4,000", 4000, "electric buses", "")]),
        ("Accidents fell by 12% (95% CI 8 to 16, p < 0.01).", [("12%", 12, "%", "")]),
        ("The bridge opened on 3 May 1932 and was widened in 1976.", []),
        ("Section 4.2 and Table 12 describe the piers of Route 66.", []),
        ("The bridge has two towers and was the 14th to be built.", []),
        ("3.11 specializes for more forms of calls.", []),
        ("Python 3.11 starts up quickly compared to 3.10.", []),
        ("The fertility rate in Harlow was 1.6 in 2022.", [("1.6", 1.6, "", "2022")]),
        ("The toll system runs on version 15.3 of the database.", []),
    ],
)
def test_figures_are_read_with_unit_and_period_and_labels_are_not(sentence, expected):
    found = hunt().says(sentence).analyse().statistics
    assert [(each.written, each.value, each.unit, each.period) for each in found] == expected
    assert all((each.verdict, each.finding, each.evidence.quote) == ("verified", 1, sentence) for each in found)


def test_a_name_is_the_source_s_words_with_a_gap_for_the_figure():
    assert hunt().says(CARS).analyse().statistics[0].name == "The bridge carried … cars in 2023"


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


@pytest.mark.parametrize(
    ("sentence", "name", "unit"),
    [
        ("The purchase price was £410,000 per bus.", "Purchase price per bus", "GBP per bus"),
        ("Tolls raised $3 million from cars and $5 million from vans.", "Tolls raised … from vans", "USD"),
        ("The cold drains a battery, so the range drops to 165 km.", "the range drops to …", "km"),
    ],
)
def test_a_name_leaves_out_what_does_not_tell_its_figure(sentence, name, unit):
    last = hunt().says(sentence).analyse().statistics[-1]
    assert (last.name, last.unit) == (name, unit)

import pytest

from tests.analysis.making import Research

BRIDGE = "How long is the Harlow Bridge?"
LONG = "The Harlow Bridge is 420 metres long."


def flagged(question, *quotes):
    return Research(question).says(*quotes).analyse().contradictions


def test_a_contradiction_is_told_in_the_sources_own_words():
    [pair] = flagged(BRIDGE, LONG, "The Harlow Bridge is 610 metres long.")
    assert (pair.findings, pair.severity, pair.reason) == ((1, 2), "major", "“420 metres” ≠ “610 metres”")


@pytest.mark.parametrize("length", ["0.42 km", "1,378 feet", "about 400 metres", "over 300 metres"])
def test_figures_that_agree_by_value_are_no_contradiction(length):
    assert flagged(BRIDGE, LONG, f"The Harlow Bridge is {length} long.") == []


def test_a_small_difference_is_minor():
    [pair] = flagged(BRIDGE, "The Harlow Bridge is 421 metres long.", "The Harlow Bridge is 433 metres long.")
    assert (pair.severity, pair.reason) == ("minor", "“421 metres” ≠ “433 metres”")


@pytest.mark.parametrize(
    ("second", "count"),
    [
        ("Coffee is a weak diuretic.", 1),
        ("Coffee is a weak diuretic in older mice.", 0),
        ("Coffee may be a weak diuretic.", 0),
    ],
)
def test_the_judge_is_asked_only_of_pairs_with_one_subject_and_setting(second, count):
    assert len(flagged("Is coffee a strong diuretic?", "Coffee is a strong diuretic.", second)) == count


def test_the_other_side_is_reported_however_low_it_ranks():
    research, other = Research(BRIDGE).says(LONG), "The Harlow Bridge is 610 metres long."
    research.find(research.page("Gulls nest on the quay."), "Gulls nest on the quay.", relevance=0.02)
    research.find(research.page(other), other, relevance=0.01)

    analysis = research.analyse()
    [pair] = analysis.contradictions
    assert [analysis.findings[number - 1].claim for number in pair.findings] == [LONG, other]
    assert [finding.id for finding in analysis.findings] == list(range(1, len(analysis.findings) + 1))

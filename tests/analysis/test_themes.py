import pytest

from ledger.records.analysis import Analysis
from tests.analysis.making import Research
from worker.pipeline.analyse.themes import themes

TOLLS = ["The toll booths closed at night.", "Drivers queued at the toll booths.", "Toll booths took coins only."]
REPAIRS = ["Rust weakened the deck.", "Repairs to the deck took a winter.", "New cables now hold the deck."]


def titled(research):
    findings = [each.model_copy(update={"id": n}) for n, each in enumerate(research.dossier.checked, 1)]
    dossier = research.dossier
    found = themes(Analysis(findings=findings), dossier.plan, dossier.sources_by_id)
    return {each.title: each.findings for each in found}


def under(heading):
    research = Research().says(*TOLLS, "Gulls nest on the towers.")
    page = research.page(*REPAIRS)
    for quote in REPAIRS:
        research.find(page, quote, heading=heading)
    return research


def test_a_heading_that_several_findings_share_is_a_theme_and_strays_stay_together():
    assert titled(under("4.2. Deck repairs")) == {"Deck repairs": [5, 6, 7], "": [1, 2, 3, 4]}


@pytest.mark.parametrize("heading", ["Deck repairs at evil.example", "repair(deck, cables=None)", "Deck " * 20])
def test_an_address_a_signature_or_a_long_heading_is_no_title(heading):
    assert titled(under(heading)) == {"": [1, 2, 3, 4, 5, 6, 7]}


def test_the_user_s_dimensions_are_the_themes_in_the_user_s_order():
    research = Research(dimensions=["upkeep", "history", "tolls"])
    for dimension, quote in (("tolls", TOLLS[0]), ("upkeep", REPAIRS[0])):
        research.find(research.page(quote), quote, dimension=dimension)
    assert list(titled(research).items()) == [("upkeep", [2]), ("tolls", [1])]


def test_a_few_findings_are_not_divided():
    assert titled(Research().says(*TOLLS)) == {"": [1, 2, 3]}
    assert titled(Research()) == {}


def test_a_year_that_opens_a_heading_stays_in_its_title():
    assert "2024 deck repairs" in titled(under("2024 deck repairs"))

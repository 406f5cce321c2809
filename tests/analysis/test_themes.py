import pytest

from tests.analysis.making import Research
from worker.pipeline.analyse.themes import themes

TOLLS = ["The toll booths closed at night.", "Drivers queued at the toll booths.", "Toll booths took coins only."]
REPAIRS = ["Rust weakened the deck.", "Repairs to the deck took a winter.", "New cables now hold the deck."]


def titled(research):
    findings = [each.model_copy(update={"id": n}) for n, each in enumerate(research.dossier.checked, 1)]
    dossier = research.dossier
    return {
        each.title: each.findings for each in themes(findings, dossier.plan, dossier.outline, dossier.sources_by_id)
    }


def under(heading):
    research = Research().says(*TOLLS, "Gulls nest on the towers.")
    page = research.page(*REPAIRS)
    for quote in REPAIRS:
        research.find(page, quote, heading=heading)
    return research


def test_headings_and_shared_phrases_make_themes_and_strays_stay_together():
    assert titled(under("4.2. Deck repairs")) == {"Toll booths": [1, 2, 3], "Deck repairs": [5, 6, 7], "": [4]}


@pytest.mark.parametrize(
    "heading", ["Deck repairs by Acme", "Deck repairs of 1987", "Deck repairs at evil.example", "Overview", "Buy now"]
)
def test_a_heading_that_brings_in_something_new_or_says_nothing_is_no_title(heading):
    assert titled(under(heading)) == {"Toll booths": [1, 2, 3], "": [4, 5, 6, 7]}


def test_the_user_s_dimensions_are_the_themes_in_the_user_s_order():
    research = Research(dimensions=["upkeep", "history", "tolls"])
    for dimension, quote in (("tolls", TOLLS[0]), ("upkeep", REPAIRS[0])):
        research.find(research.page(quote), quote, dimension=dimension)
    assert list(titled(research).items()) == [("upkeep", [2]), ("tolls", [1])]


def test_a_few_findings_are_not_divided():
    assert titled(Research().says(*TOLLS)) == {"": [1, 2, 3]}
    assert titled(Research()) == {}

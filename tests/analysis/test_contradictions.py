from datetime import date

import pytest

from tests.analysis.making import Research
from worker.models.entailment import Entailment
from worker.pipeline.analyse.contradictions import contradictions

BRIDGE, COFFEE = "How long is the Harlow Bridge?", "Does coffee change blood pressure?"
LONG = "The Harlow Bridge is 420 metres long."


def flagged(question, *quotes, language="en"):
    return Research(question, language).says(*quotes).analyse().contradictions


@pytest.mark.parametrize(
    ("question", "first", "second", "kind"),
    [
        (BRIDGE, LONG, "The Harlow Bridge is 610 metres long.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge has a total length of 1.2 km.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge measures 610 m.", "implied"),
        (BRIDGE, LONG, "According to the county, the Harlow Bridge spans 610 metres.", "implied"),
        (BRIDGE, LONG, "A survey put the length of the Harlow Bridge at 610 metres.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge, opened in 1932, is 610 metres long.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge is 610 metres long and carries a railway.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge is more than 600 metres long.", "implied"),
        (BRIDGE, LONG, "The Harlow Bridge is not 420 metres long.", "stated"),
        (BRIDGE, "The Harlow Bridge opened in 1932.", "The Harlow Bridge was opened in 1936.", "implied"),
        (COFFEE, "Coffee raises blood pressure.", "A 2019 trial found that coffee lowers blood pressure.", "implied"),
        (COFFEE, "Coffee raises blood pressure.", "Coffee does not increase blood pressure.", "stated"),
        (COFFEE, "Coffee raises blood pressure.", "There is no evidence that coffee raises blood pressure.", "stated"),
        (COFFEE, "Coffee sharply raises blood pressure.", "Coffee has no effect on blood pressure.", "stated"),
        (COFFEE, "Coffee causes high blood pressure.", "Coffee prevents high blood pressure.", "implied"),
        (COFFEE, "Coffee improves blood flow in adults.", "In adults, coffee worsens blood flow.", "implied"),
        ("Is the vaccine safe?", "The vaccine is safe for children.", "The vaccine is unsafe for children.", "stated"),
        ("Acme's revenue?", "Acme's revenue rose by 5% in 2023.", "In 2023, Acme's revenue fell 3%.", "implied"),
        ("How many adults smoke?", "In 2020, 14% of adults smoked.", "22% of adults smoked in 2020.", "implied"),
        ("Harlow?", "Harlow had 520 residents in 2020.", "The population of Harlow was 810 in 2020.", "implied"),
        ("How big is the tank?", "The tank holds 40 million litres.", "The tank holds 9 million litres.", "implied"),
        ("Are diesel buses safe?", "Diesel buses are safe in snow.", "Diesel buses are not safe in snow.", "stated"),
        ("Acme's uptime?", "Acme offers 99.9% monthly uptime.", "Acme offers a monthly uptime of 80%.", "implied"),
        ("How long are logs kept?", "Logs are kept for 14 days.", "Logs are retained for 30 days.", "implied"),
        ("Winter range?", "In winter the range fell to 165 km.", "Winter range was only 120 km.", "implied"),
        (
            "Who paid for the new county water works, and how big is the tank?",
            "The tank holds 40 million litres.", "The tank holds 9 million litres.", "implied",
        ),
    ],
)  # fmt: skip
def test_sources_that_cannot_both_be_right_are_flagged_in_their_own_words(question, first, second, kind):
    analysis = Research(question).says(first, second).analyse()

    [pair] = analysis.contradictions
    assert (pair.findings, pair.kind, pair.severity) == ((1, 2), kind, "major")
    for side, finding in zip(pair.reason.split(" ≠ "), analysis.findings, strict=True):
        assert set(side.strip("“”").replace(",", "").split()) <= set(finding.claim[:-1].replace(",", "").split())


@pytest.mark.parametrize(
    ("language", "question", "first", "second"),
    [
        ("de", "Wie lang ist die Talbrücke?", "Die Talbrücke ist 420 Meter lang.", "Die Talbrücke ist 610 Meter lang."),
        ("ru", "Кофе повышает давление?", "Кофе повышает давление крови.", "Кофе не повышает давление крови."),
        ("zh", "长江大桥全长多少？", "长江大桥全长420米。", "长江大桥全长610米。"),
    ],
)
def test_other_languages_are_compared_too(language, question, first, second):
    assert len(flagged(question, first, second, language=language)) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (LONG, "The Harlow Bridge is 0.42 km long."),
        (LONG, "The Harlow Bridge is 1,378 feet long."),
        (LONG, "The Harlow Bridge is about 400 metres long."),
        (LONG, "The Harlow Bridge is over 300 metres long."),
        (LONG, "The Harlow Bridge is between 300 and 500 metres long."),
        (LONG, "The Harlow Bridge is 30 metres wide."),
        (LONG, "The Marlow Bridge is 610 metres long."),
        (LONG, "The main span of the Harlow Bridge is 210 metres long."),
        (LONG, "The Harlow Bridge is 610 metres long, including its ramps."),
        (LONG, "The Harlow Bridge is not 610 metres long."),
        (LONG, "The Harlow Bridge may be 610 metres long."),
        ("Harlow had 52,000 residents in 2010.", "Harlow had 81,000 residents in 2020."),
        ("Harlow had 52,000 residents.", "Harlow had 81,000 residents in 2020."),
        ("Harlow had 52,000 residents (2010).", "Harlow had 81,000 residents (2020)."),
        ("A 2010 survey found that 30% of adults smoke.", "A 2020 survey found that 14% of adults smoke."),
        ("Acme's revenue rose in 2019.", "Acme's revenue fell in 2020."),
        ("Acme's revenue rose by 5% in 2019.", "Acme's profit fell by 3% in 2019."),
        ("Acme's margin rose by 5% in 2019.", "Acme's margin rose to 12% in 2019."),
        ("Coffee raises blood pressure in children.", "Coffee lowers blood pressure in adults."),
        ("Among men, coffee raises blood pressure.", "Among women, coffee lowers blood pressure."),
        ("A study in mice found that coffee raises blood pressure.", "Coffee lowers blood pressure."),
        ("Coffee raises blood pressure.", "Coffee does not lower blood pressure."),
        ("Coffee raises blood pressure.", "Coffee does not always raise blood pressure."),
        ("Coffee slightly raises blood pressure.", "Coffee does not greatly raise blood pressure."),
        ("Coffee raises blood pressure.", "Coffee has no effect on blood sugar."),
        ("Coffee is more harmful than green tea.", "Green tea is less harmful than coffee."),
        ("More sleep aids recovery from injury.", "Less sleep aids recovery from injury."),
        ("The ferry's range fell to 165 km.", "The ferry's range was 240 km."),
        ("In winter the range fell to 165 km.", "In summer the range was 240 km."),
        ("In winter the range fell by 75 km.", "In winter the range was 165 km."),
        ("Patients were kept for 2 days.", "Patients were kept for 5 days."),
        ("The Harlow trial cost $5 million.", "The Harlow survey cost $9 million."),
        ("Strong coffee raises blood pressure.", "Coffee does not raise blood pressure."),
        ("Vitamin A reduces bone loss.", "Vitamin D does not reduce bone loss."),
        ("A dose of 10 mg lowers blood pressure.", "A dose of 40 mg lowers blood pressure."),
        ("Blood pressure falls after 2 weeks.", "Blood pressure falls after 12 weeks."),
        ("Wages in Ohio are higher than in Iowa.", "Wages in Iowa are lower than in Ohio."),
        ("PostgreSQL 14 supports MERGE statements.", "PostgreSQL 15 does not support MERGE statements."),
        ("Apollo 11 carried a crew to the Moon.", "Apollo 14 carried a crew to the Moon."),
        ("The server logs queries if tracing is set.", "The server logs queries if tracing is not set."),
        ("The Harlow Bridge was painted in 1932.", "The Harlow Bridge was painted in 1976."),
        ("It was founded as a market town in 1901.", "It was founded as a market town in 1950."),
        ("The population was 301 at the 2000 census.", "The population was 2,707 at the 2000 census."),
    ],
)
def test_other_years_populations_things_and_settings_are_no_contradiction(first, second):
    assert flagged(first, first, second) == []
    assert flagged(second, second, first) == []


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"title": "Harlow Bridge"}, {"title": "Harlow Bridge facts"}, 1),
        ({"title": "Harlow Bridge"}, {"title": "Marlow Bridge"}, 0),
        ({"title": "Harlow Bridge in 1990"}, {"title": "Harlow Bridge in 2020"}, 0),
    ],
)
def test_a_page_s_title_tells_what_its_sentences_are_about(first, second, count):
    research = Research(BRIDGE).says("The bridge is 420 metres long.", **first)
    assert len(research.says("The bridge is 610 metres long.", **second).analyse().contradictions) == count


def test_an_undated_count_is_as_of_its_page():
    research = Research("Who lives in New Harlow?").says("New Harlow has 52,000 residents.", published=date(2010, 1, 1))
    assert research.says("New Harlow has 81,000 residents.", published=date(2020, 1, 1)).analyse().contradictions == []


def test_a_small_difference_is_minor():
    [pair] = flagged(BRIDGE, "The Harlow Bridge is 421 metres long.", "The Harlow Bridge is 433 metres long.")
    assert (pair.severity, pair.reason) == ("minor", "“421 metres” ≠ “433 metres”")


@pytest.mark.parametrize(
    ("second", "sure", "count"),
    [
        ("Coffee is a weak diuretic.", 0.99, 1),
        ("Coffee is a weak diuretic.", 0.6, 0),
        ("Coffee is a weak diuretic in mice.", 0.99, 0),
        ("Tea is a weak diuretic.", 0.99, 0),
    ],
)
def test_the_entailment_model_judges_only_pairs_with_one_subject_and_setting(second, sure, count):
    research = Research("Is coffee a strong diuretic?").says("Coffee is a strong diuretic.", second)
    model = Entailment("fixed", lambda *pair: {"entailment": 0, "contradiction": sure})
    findings, dossier = research.analyse().findings, research.dossier
    assert len(contradictions(findings, dossier.sources_by_id, dossier.plan.question, "en", model)) == count


def test_the_other_side_is_reported_however_low_it_ranks():
    research, other = Research(BRIDGE).says(LONG), "The Harlow Bridge is 610 metres long."
    research.find(research.page("Gulls nest on the quay."), "Gulls nest on the quay.", relevance=0.02)
    research.find(research.page(other), other, relevance=0.01)

    analysis = research.analyse()
    [pair] = analysis.contradictions
    assert [analysis.findings[number - 1].claim for number in pair.findings] == [LONG, other]
    assert [finding.id for finding in analysis.findings] == list(range(1, len(analysis.findings) + 1))

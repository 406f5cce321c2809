import pytest

from tests.analysis.making import Research
from worker.pipeline.analyse.confidence import rate
from worker.render.confidence import level, mark

LONG, REWORDED = "The Harlow Bridge is 420 metres long.", "The Harlow Bridge has a length of 420 m."
COPIED = "The Harlow Bridge carries the old coast road across the estuary on nine arches of red sandstone."


def rated(research):
    [finding] = research.analyse().findings
    return finding.confidence, finding.independent_sources


def test_confidence_follows_a_findings_place_in_the_answer_and_its_relevance():
    research = Research()
    for quote, relevance in ((LONG, 0.9), ("Gulls nest on the towers.", 0.6), ("The toll was lifted.", 0.55)):
        research.find(research.page(quote), quote, relevance=relevance)
    first, second, third = (finding.confidence for finding in research.analyse().findings)
    assert first > second > third
    assert (mark(first), level(first), level(third)) == ("🟡", "moderate", "background")


def test_a_second_site_raises_confidence_and_a_retraction_sinks_it():
    alone, _ = rated(Research().says(LONG))
    confirmed, sources = rated(Research().says(LONG, REWORDED))
    assert (confirmed > alone, sources) == (True, 2)
    assert rated(Research().says(LONG, retracted=True)) == (0.1, 1)


def test_one_site_copies_of_one_text_and_retracted_sources_confirm_nothing():
    alone = rated(Research().says(LONG))
    assert rated(Research().says(LONG, REWORDED, site="one.example")) == alone
    assert rated(Research().says(COPIED, f"However, t{COPIED[1:]}")) == alone
    assert rated(Research().says(LONG, LONG, title="Bridge measured")) == alone
    assert rated(Research().says(LONG).says(REWORDED, retracted=True)) == alone


@pytest.mark.parametrize(("seen", "share"), [("unchanged", 1), ("unreachable", 0.85), ("quote gone", 0.6)])
def test_a_failed_refetch_lowers_confidence_once_however_often_it_is_rated(seen, share):
    research = Research().says(LONG)
    analysis = research.analyse()
    [finding] = analysis.findings
    before, finding.refetch_result = finding.confidence, seen
    rate(analysis, research.dossier.sources_by_id)
    rate(analysis, research.dossier.sources_by_id)
    assert finding.confidence == pytest.approx(share * before, abs=0.011)


def test_the_premises_of_an_inference_do_not_confirm_each_other():
    research = Research()
    finding = research.find(research.page(LONG), LONG, "It is a long stone bridge.", kind="inference")
    finding.evidence += research.find(research.page(COPIED), COPIED).evidence
    research.dossier.checked.pop()
    assert rated(research)[1] == 1

import pytest

from ledger.records.findings import Check
from tests.analysis.making import Research
from worker.pipeline.analyse.confidence import rate
from worker.render.confidence import level, mark

LONG, REWORDED = "The Harlow Bridge is 420 metres long.", "The Harlow Bridge has a length of 420 m."
COPIED = "The Harlow Bridge carries the old coast road across the estuary on nine arches of red sandstone."


def rated(research):
    [finding] = research.analyse().findings
    return finding.confidence, finding.independent_sources


@pytest.mark.parametrize(
    ("source", "value", "sign", "words"),
    [
        ({"reliability": 0.9}, 0.84, "🟢", "high"),
        ({"reliability": 0.5}, 0.62, "🟡", "moderate"),
        ({"reliability": 0.2}, 0.46, "🟠", "low"),
        ({"reliability": 0.9, "retracted": True}, 0.1, "🔴", "very low"),
    ],
)
def test_one_source_gives_the_documented_figure(source, value, sign, words):
    confidence, _ = rated(Research().says(LONG, **source))
    assert (confidence, mark(confidence), level(confidence)) == (pytest.approx(value, abs=0.011), sign, words)


def test_a_second_site_raises_confidence():
    assert rated(Research().says(LONG, REWORDED)) == (0.77, 2)


def test_one_site_copies_of_one_text_and_retracted_sources_confirm_nothing():
    alone = rated(Research().says(LONG))
    assert rated(Research().says(LONG, REWORDED, site="one.example")) == alone
    assert rated(Research().says(COPIED, f"However, t{COPIED[1:]}")) == alone
    assert rated(Research().says(LONG, LONG, title="Bridge measured")) == alone
    assert rated(Research().says(LONG).says(REWORDED, retracted=True)) == alone


def test_a_quote_that_a_model_attaches_counts_only_if_it_says_the_same():
    research = Research()
    finding = research.find(research.page(LONG), LONG, REWORDED)
    finding.evidence += research.find(research.page("Gulls nest on the quay."), "Gulls nest on the quay.").evidence
    rate(finding, research.dossier.sources_by_id)
    assert finding.independent_sources == 1


@pytest.mark.parametrize(
    ("result", "seen", "value"),
    [("passed", "unchanged", 0.9), ("failed", "unreachable", 0.77), ("failed", "quote gone", 0.54)],
)
def test_a_failed_refetch_lowers_confidence_once_however_often_it_is_rated(result, seen, value):
    research = Research().says(LONG, reliability=1)
    [finding] = research.analyse().findings
    finding.checks["refetch"], finding.refetch_result = Check(result=result, reason="as it was seen"), seen
    rate(finding, research.dossier.sources_by_id)
    rate(finding, research.dossier.sources_by_id)
    assert finding.confidence == pytest.approx(value, abs=0.011)


def test_an_inference_is_as_weak_as_its_weakest_source():
    research = Research()
    finding = research.find(research.page(LONG, reliability=1), LONG, "It is a long stone bridge.", kind="inference")
    finding.evidence += research.find(research.page(COPIED, reliability=0), COPIED).evidence
    rate(finding, research.dossier.sources_by_id)
    assert (finding.confidence, finding.independent_sources) == (0.28, 1)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.records.dossier import Dossier
from ledger.records.findings import Check
from tests.analysis.making import Research
from worker.pipeline.analyse.merging import merge

LONG, OPENED, TOLL = "The Harlow Bridge is 420 metres long.", "It opened in 1932.", "The toll ended in 1950."


def merged(research):
    return merge(research.dossier.checked, research.dossier.sources_by_id, "en")


def test_one_statement_on_two_pages_is_one_finding_with_both_sources():
    [finding] = merged(Research().says(LONG, LONG))
    assert sorted(evidence.source for evidence in finding.evidence) == [1, 2]
    assert finding.claim == finding.evidence[0].quote


@pytest.mark.parametrize("length", ["421 metres", "420 feet", "over 420 metres"])
def test_claims_with_different_figures_are_kept_apart(length):
    assert len(merged(Research().says(LONG, f"The Harlow Bridge is {length} long."))) == 2


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.floats(0.1, 1)), min_size=1, max_size=8))
def test_overlapping_quotes_are_joined_into_exact_spans_and_none_is_lost(spans):
    sentences = [f"Pier {name} rests on {rock}." for name, rock in zip("BCDEFGHJ", "12345678", strict=True)]
    research = Research()
    page = research.page(" ".join(sentences))
    for start, length, relevance in spans:
        research.find(page, " ".join(sentences[start : start + length]), relevance=relevance)

    findings = merged(research)
    text, kept = (
        research.snapshots[page.snapshot].text,
        sorted((f.evidence[0] for f in findings), key=lambda e: e.start),
    )
    assert all(len(f.evidence) == 1 and f.claim == f.evidence[0].quote for f in findings)
    assert all(text[each.start : each.end] == each.quote for each in kept)
    assert all(kept[n].end <= kept[n + 1].start for n in range(len(kept) - 1))
    assert all(any(original.claim in each.quote for each in kept) for original in research.dossier.checked)


def test_a_block_that_the_model_picked_stays_whole_and_picked():
    research = Research()
    page = research.page(f"{LONG} {OPENED}")
    research.find(page, LONG, relevance=0.9)
    research.find(page, f"{LONG} {OPENED}", relevance=0.8, picked_for=[0])
    assert [each.claim for each in research.analyse().findings if each.picked_for] == [f"{LONG} {OPENED}"]


def test_an_inference_is_never_merged_into_an_observation():
    research = Research()
    page = research.page(LONG)
    research.find(page, LONG)
    research.find(page, LONG, LONG, kind="inference")
    assert len(merged(research)) == 2


def test_the_analysis_numbers_what_passed_by_relevance_and_leaves_the_dossier_alone():
    research = Research()
    research.find(research.page(TOLL, reliability=1), TOLL, relevance=0.7)
    research.says(LONG, LONG)
    research.find(research.page(OPENED), OPENED, checks={"quote": Check(result="failed", reason="not there")})
    before = research.dossier.model_dump_json(exclude={"analysis"})

    first = research.analyse()
    assert [(finding.id, finding.claim) for finding in first.findings] == [(1, LONG), (2, TOLL)]
    assert research.dossier.model_dump_json(exclude={"analysis"}) == before
    assert research.analyse() == first
    assert Dossier.model_validate_json(research.dossier.model_dump_json()).analysis == first

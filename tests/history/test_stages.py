import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk import InputError, NightdeskError, stages
from tests.support import tides

PAGES = [
    stages.Page("\n".join(text), f"https://site{n}.example/", title)
    for n, (title, text) in enumerate(tides.PAGES.items())
]


def test_every_quote_of_a_report_from_own_texts_is_a_span_of_one_of_them():
    analysis = stages.analyse(tides.QUESTION, stages.select(tides.QUESTION, PAGES))
    result = stages.write(analysis, output_format="brief")

    texts = {page.url: page.text for page in PAGES}
    cited = [item for finding in result.findings for item in finding.evidence]
    assert "two bulges" in result.report
    assert all(texts[item.url][item.start : item.end] == item.quote for item in cited)
    assert [finding.claim for finding in result.findings] == [finding.claim for finding in analysis.findings]


def test_pages_about_something_else_give_no_evidence():
    passages = stages.select(tides.QUESTION, "Knead the dough for ten minutes, and leave it to rise.")
    analysis = stages.analyse(tides.QUESTION, passages)
    assert passages == []
    assert stages.reflect(analysis).coverage == 0
    assert stages.write(analysis).status == "no_evidence"


def test_a_dimension_with_no_passage_is_a_gap():
    passage = stages.Passage(PAGES[0], 0, len(tides.PAGES["Tides"][0]), 0.9, "cause")
    reflection = stages.reflect(stages.analyse(tides.QUESTION, [passage], dimensions=["cause", "shipping"]))
    assert reflection.coverage_by_dimension["cause"] > reflection.coverage_by_dimension["shipping"] == 0
    assert any("shipping" in gap for gap in reflection.gaps)
    assert "shipping" in {query.dimension for query in reflection.queries}


def test_expansion_takes_whole_sentences_on_each_side():
    page = stages.Page("One is here. Two is here. Three is here. Four is here.")
    within_two = stages.Passage(page, 17, 19)
    assert [stages.expand(within_two, sentences=n).text for n in (0, 1, 9)] == [
        "Two is here.",
        "One is here. Two is here. Three is here.",
        page.text,
    ]


@given(st.text("Ab .\n潮。", min_size=1), st.data())
def test_expansion_keeps_what_it_was_given(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    passage = stages.Passage(stages.Page(text), start, data.draw(st.integers(start + 1, len(text))))
    wider = stages.expand(passage)
    assert 0 <= wider.start <= passage.start < passage.end <= wider.end <= len(text)


def test_wrong_input_is_explained(tmp_path):
    with pytest.raises(NightdeskError, match="no such file"):
        stages.read(tmp_path / "missing.md")
    with pytest.raises(InputError, match="within its page"):
        stages.analyse(tides.QUESTION, [stages.Passage(PAGES[0], 5, 10_000)])
    with pytest.raises(InputError, match="question"):
        stages.queries(" ")
    with pytest.raises(InputError, match="engine"):
        stages.check("A claim.", "A quote.", engine="model")

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.records.briefs import Brief
from ledger.records.snapshots import Heading, Snapshot
from tests.method.desk import TIDES, page, passages, research, scored
from tests.support.tides import QUESTION
from worker.pipeline.select.chunking import chunks_of
from worker.pipeline.select.extraction import extract

OFF_TOPIC = "Which band had two number one singles on the same day?"


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    monkeypatch.setenv("NIGHTDESK_EMBEDDING_MODEL", str(tmp_path))


def test_an_answer_at_the_end_of_a_long_page_comes_first():
    filler = [f"The harbour office sold {number} mooring permits in that season." for number in range(300)]
    answer = "There are two high tides a day because the Moon raises two bulges of water."
    assert passages(QUESTION, page("Harbour", *filler, answer))[0].text == answer


def test_pages_on_something_else_give_nothing():
    assert passages(OFF_TOPIC, *TIDES) == []


def test_a_sentence_that_cannot_stand_alone_is_quoted_with_its_neighbour():
    both = "The council reviewed the ferry fare in May. It rose by 4% after the vote on harbour dues."
    assert research("What rose after the vote on harbour dues?", [page("Minutes", both)]).findings[0].claim == both


def test_code_headings_and_questions_are_never_quoted():
    code, prose = "print(two high tides a day, each and every day).", "A coast has two high tides a day."
    source = page("Two high tides a day, and why they come.", QUESTION, code, prose)
    source.code = [(source.text.index(code), source.text.index(code) + len(code))]
    assert [passage.text for passage in passages(QUESTION, source)] == [prose]


def test_a_result_outranks_the_aim_that_echoes_the_question():
    aim, result = "We investigated whether turbines harm fish.", "We found that turbines harm few fish."
    assert passages("Do turbines harm fish?", page("Study", aim, result))[0].text == result


@pytest.mark.parametrize("signpost", ["See the annex for how turbines harm fish.", "Turbines harm fish in these ways:"])
def test_a_signpost_ranks_below_a_statement(signpost):
    statement = "Turbine blades harm about one fish in a hundred."
    assert passages("How do turbines harm fish?", page("Notes", statement, signpost))[0].text == statement


def test_a_defined_term_heads_only_its_own_definition():
    source = page("Glossary", "Ebb", "The water falls.", "More terms follow.")
    term = source.text.index("Ebb")
    source.headings.append(Heading(start=term, end=term + 3, level=6, until=source.text.index("More")))
    chunks = chunks_of(source, "en")
    assert [chunks.headings[sentence.section] for sentence in chunks.sentences] == ["Ebb", "Glossary"]


def test_chinese_is_chunked_and_quoted_by_sentence():
    source = page("海洋", "海水含有很多盐分。潮汐主要由月球的引力引起。渔民在清晨出海捕鱼。")
    assert passages("潮汐的成因和月球", source)[0].text == "潮汐主要由月球的引力引起。"


def test_without_the_embedding_model_bm25_goes_on_and_says_so(no_model):
    warnings = []
    found = scored(Brief(question=QUESTION, dimension="Overview"), *TIDES, warn=warnings.append)
    assert "two high tides" in found[0].text
    assert "BM25 alone" in warnings[0]


def test_a_mock_run_loads_no_model_and_answers_anything(no_model):
    warnings = []
    assert scored(Brief(question="Zebras?", dimension="Overview"), TIDES[0], warn=warnings.append, mock=True)
    assert warnings == []


def test_wanted_statistics_are_kept_beyond_the_usual_number():
    plain = [f"Tidal power output is {word}." for word in "steady clean costly local small rare known".split() * 3]
    figures = [f"The tidal power station on site {chr(65 + n)} has an output of {20 + n} MW." for n in range(20)]
    brief = Brief(question="What is the output of tidal power?", dimension="Overview", statistics=10)
    found = extract(brief, scored(brief, page("Tidal power", *plain, *figures)))
    assert sum("MW" in finding.claim for finding in found) == 20


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["Die Flut kommt", "Sie steigt", " ", ". ", "\n", ":", "😀", "Flut " * 200, "。"])))
def test_passages_are_exact_spans_that_never_overlap(parts):
    source = Snapshot(text="".join(parts) + "\nDie Flut kommt am Abend.")
    found = sorted(passages("Wann kommt die Flut und wie?", source), key=lambda passage: passage.start)
    assert found
    assert all(source.text[passage.start : passage.end] == passage.text for passage in found)
    assert all(found[n].end <= found[n + 1].start for n in range(len(found) - 1))


@pytest.mark.parametrize(
    ("question", "answer"),
    [("How far does the ferry sail?", "40 km"), ("How much does the ferry cost to sail?", "£90")],
)
def test_the_kind_of_figure_that_is_asked_for_comes_first(question, answer):
    said = ["The ferry sails at a cost to nature.", "The ferry sails 40 km.", "The ferry sails at a cost of £90."]
    assert answer in passages(question, *(page("Notes", each) for each in said))[0].text


def test_a_good_sentence_lifts_its_own_paragraph_but_not_the_next_item_of_a_newsletter():
    answer, other = "The electric ferry crosses the sound in winter.", "The ferry crew won a winter quiz."
    question = "The electric ferry across the sound in winter"

    def rated(*paragraphs):
        return sum(each.score for each in passages(question, page("News", *paragraphs)) if each.text == other)

    assert rated(answer, other) < rated(f"{answer} {other}")

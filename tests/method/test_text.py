from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.language.names import names
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.models.hub import ModelUnavailableError, model_file

TEXT = st.lists(st.sampled_from([*'abA Z.!?\n\t()"”。！潮汐é😀ё,1_', "Dr. ", ". The "]), max_size=60).map("".join)


@given(TEXT | st.text(), st.sampled_from(["en", "de", "zh", "ru"]))
def test_sentences_are_ordered_spans_that_lose_no_text(text, language):
    spans = sentence_spans(text, language)
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert all(text[a:b] == text[a:b].strip() != "" and "\n" not in text[a:b] for a, b in spans)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Ann B. Vale mapped H2A.Z in St. Ives. ", "It took 2.5 years."]),
        ("en", ["Logs go to tide.<port> or tide.{day}, by sys._name. ", "They are kept."]),
        ("zh", ["潮汐由月球引起。", "他说：“每天两次。”", "太阳也有影响！"]),
    ],
)
def test_sentences_end_only_at_real_stops(language, sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text, language)] == [each.strip() for each in sentences]


@given(TEXT | st.text())
def test_any_text_gives_storable_terms_and_names_that_it_holds(text):
    assert all(term and "\0" not in term for term in index_terms(text))
    assert all(name in text for name in names(text))


def test_names_keep_their_initials_and_particles_but_not_a_sentences_opener():
    assert names("Tides rose. In May, Ann B. Vale's firm left the Bay of Fundy.") == ["Ann B. Vale", "Bay of Fundy"]


def test_a_model_folder_without_the_file_is_named(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"has no tokenizer\.json"):
        model_file(str(tmp_path), "tokenizer.json")

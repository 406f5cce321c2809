from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.language.languages import detect
from worker.language.names import names
from worker.language.questions import questions
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, terms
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
        ("zh", ["潮汐由月球引起。", "他说：“每天两次。”", "太阳也有影响！"]),
    ],
)
def test_sentences_end_only_at_real_stops(language, sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text, language)] == [each.strip() for each in sentences]


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("tide", "The Tides"),
        ("潮汐", "海洋潮汐现象"),
        ("приливы", "о приливах"),
        ("cafe", "Café"),
        ("wal", "max_wal_size"),
        ("น้ำขึ้น", "เวลาน้ำขึ้นสูง"),
        ("조석", "조석은"),
    ],
)
def test_a_query_shares_its_terms_with_another_form_of_its_words(query, document):
    assert set() < set(index_terms(query)) <= set(index_terms(document))


def test_a_known_language_has_its_own_stems_and_function_words():
    assert terms("die Häuser", "de") == terms("Haus", "de")


@given(TEXT | st.text())
def test_any_text_gives_storable_terms_and_names_that_it_holds(text):
    assert all(term and "\0" not in term for term in index_terms(text))
    assert all(name in text for name in names(text))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "Ports: Los Angeles, La Paz, El Paso"),
        ("de", "Warum gibt es zwei Fluten am Tag?"),
        ("es", "¿Por qué hay dos mareas al día?"),
        ("fr", "Pourquoi y a-t-il deux marées par jour ?"),
        ("ru", "Почему бывает два прилива?"),
        ("zh", "PostgreSQL的清理机制是什么？"),
        ("ja", "なぜ満潮は一日に二回あるのですか"),
    ],
)
def test_languages_are_told_from_one_question(code, text):
    assert detect(text) == code


def test_names_keep_their_initials_and_particles_but_not_a_sentences_opener():
    assert names("Tides rose. In May, Ann B. Vale's firm left the Bay of Fundy.") == ["Ann B. Vale", "Bay of Fundy"]


def test_a_model_folder_without_the_file_is_named(tmp_path):
    with pytest.raises(ModelUnavailableError, match=r"has no tokenizer\.json"):
        model_file(str(tmp_path), "tokenizer.json")


@pytest.mark.parametrize(
    ("asked", "count"),
    [
        ("What did the pilot cost, and how far can the buses go?", 2),
        ("How much did the pilot cost and did it improve air quality?", 2),
        ("What uptime is promised, and who is liable for a breach?", 2),
        ("Who built it, and when was it opened, and what fee is charged?", 3),
        ("When and where was the bridge built?", 1),
        ("Who is the engineer who built the bridge and who later ran the port?", 1),
        ("Which bridge opened in 1932 and is made of steel?", 1),
    ],
)
def test_joined_questions_are_parted_but_a_description_is_not(asked, count):
    assert len(questions(asked, "en")) == count


def test_an_irregular_plural_matches_its_singular():
    assert terms("buses for children") == terms("bus for a child")

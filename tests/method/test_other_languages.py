import pytest

from tests.method.desk import page, passages
from worker.language.keywords import content_words
from worker.language.names import german_names
from worker.language.sentences import sentence_spans
from worker.language.terms import terms


@pytest.mark.parametrize(
    ("language", "asking"),
    [
        ("de", "Worauf Worüber Wodurch Weshalb Woher"),
        ("es", "Adónde Cuáles"),
        ("fr", "Lequel Auxquelles"),
        ("nl", "Waarover Waardoor"),
        ("pl", "Skąd Którego"),
        ("ru", "Откуда Чьё Какому"),
        ("uk", "Звідки Якого"),
    ],
)
def test_question_words_are_no_subject_matter(language, asking):
    assert content_words(f"{asking} Tesla?", language) == ["Tesla"]


def test_a_german_verb_has_one_stem():
    assert len(set(terms("umfasst umfassen umfasste", "de"))) == 1


def test_a_german_ordinal_ends_no_sentence():
    wanted = ["Im 18. Jahrhundert kam er zum 50. Treffen.", "Es waren 18.", "Dann ging er."]
    text = " ".join(wanted)
    assert [text[start:end] for start, end in sentence_spans(text, "de")] == wanted


def test_german_nouns_side_by_side_are_no_name():
    text = "Dort gab Otto von Bismarck dem Leser Rezepte für die Pflege von Rosen, sagt das Royal Garden Office."
    assert german_names(text.replace("Dort gab", "So gab")) == ["Otto von Bismarck", "Royal Garden Office"]


def test_a_rare_name_shows_a_page_to_be_on_the_topic():
    question = "Worüber wollte {} nach langem Streit künftig sämtliche staatlichen Beihilfen auszahlen lassen?"
    answer = "Der Abgeordnete Jonas Feldkamp schlug eine Bezahlkarte vor."
    pages = [page("Karten", answer), page("Wetter", "Am Montag regnete es an der Küste.")]
    assert [each.text for each in passages(question.format("Jonas Feldkamp"), *pages)] == [answer]
    assert passages(question.format("Jonas Brinkmann"), *pages) == []

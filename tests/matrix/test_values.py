"""What is exact about a cell: whose name a text has, and a value's type."""

import pytest

from queue_specs.matrix import Column
from worker.pipeline.matrix.subjects import Subject
from worker.pipeline.matrix.values import Typed, is_same, typed


@pytest.mark.parametrize(
    ("row", "text", "is_named"),
    [
        ("Tarn", "We chose TARN Ltd in May.", True),
        ("Müller & Sohn", "It went to Muller and Sohn.", True),
        ("Halcyon (film)", "In Halcyon a ship is lost.", True),
        ("青湖", "青湖的深度是八十米。", True),
        ("Tarn", "A tarn is a lake.", False),
        ("Tarn", "Tarnside is a town.", False),
        ("Halcyon", "Halcyon 2 followed.", False),
        ("Halcyon", "Halcyon: The Return followed.", False),
        ("Varga", "It was built by Ines Varga.", False),
        ("Quillet 4", "Quillet 4.2 is out.", False),
        ("C", "It is written in C++ now.", False),
        ("Brio", "The Brio mini is smaller.", False),
    ],
)
def test_a_longer_name_is_not_the_subject(row, text, is_named):
    assert Subject(row, (row, "Brio mini")).is_mentioned(text) == is_named


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("number", "$1.2 million", ("$1.2 million", 1_200_000, "USD")),
        ("number", "EUR 40 a month", ("EUR 40 a month", 40, "EUR per month")),
        ("number", "more than 40", ("more than 40", None, "")),
        ("number", "5 to 10", None),
        ("number", "many", None),
        ("date", "4 June 1962", ("1962-06-04", None, "")),
        ("date", "June 1962", ("1962-06", None, "")),
        ("date", "soon", None),
        ("yes_no", "✓", ("yes", None, "")),
        ("text", "n/a", None),
    ],
)
def test_a_value_has_its_columns_type_or_is_none(kind, written, expected):
    value = typed(Column(name="It", type=kind), written, "en")
    assert (value and (value.text, value.number, value.unit)) == expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1962", "1962-06-04", True),
        ("Varga", "Ines Varga", True),
        ("2 km", "2,000 m", True),
        ("Tomas Varga", "Ines Varga", False),
        ("99.9%", "99.95%", False),
        ("$40 a month", "$40 a year", False),
    ],
)
def test_two_values_agree_only_if_neither_says_otherwise(one, other, same):
    assert is_same(Typed(one, one), Typed(other, other)) == same

"""An answer has the shape that was asked for."""

import pytest

from tests.answers.folder import ask
from worker.language.asking import asks_in

GUIDE = """# Pump guide

## Supported fuels

The pump runs on these fuels:

- Diesel
- Paraffin
- Rapeseed oil
- Heating oil

## Priming the pump

To prime the pump, follow these steps:

1. Close the outlet valve.
2. Run the primer:

   ```
   pumpctl prime --seconds 30
   ```

3. Open the outlet valve slowly.
"""


@pytest.mark.parametrize(
    ("question", "shapes"),
    [
        ("How many berths has the harbour?", ["value"]),
        ("Which fuels does the pump take?", ["list"]),
        ("How do I prime the pump?", ["steps"]),
        ("Why does the pump stall, and who services it?", ["explanation", "value"]),
        ("Tidal power in Wales", ["topic"]),
    ],
)
def test_a_question_is_taken_apart(question, shapes):
    assert [each.shape for each in asks_in(question, "en")] == shapes


def test_the_verb_is_no_part_of_the_first_thing_compared():
    assert [each.subject for each in asks_in("Compare MERGE and MERGE FAST.", "en")] == ["", "MERGE", "MERGE FAST"]


def test_a_list_is_given_whole():
    asked = ask("Which fuels does the pump run on?", {"guide.md": GUIDE})
    assert items_in(asked) == ["Diesel", "Paraffin", "Rapeseed oil", "Heating oil"]
    assert "\n- “Paraffin”" in asked.opening


def test_subsections_may_be_the_list():
    kinds = ["Bowline knots", "Hitch knots", "Stopper knots"]
    page = "# Kinds of knots\n\nA sailor needs several kinds of knots.\n\n"
    page += "\n\n".join(f"## {kind}\n\nPractise them with a dry rope." for kind in kinds)
    assert items_in(ask("What kinds of knots does a sailor need?", {"knots.md": page})) == kinds


CLUB = """# Rowing club

## Race committee

The race committee is made up of:

- the captain
- a coach
- two juniors

## Travel grant

- Up to €240 for each rower
- Claims go to the treasurer

## House rules

These are never permitted on the pontoon:

- bicycles
- glass bottles
"""


def items_in(asked):
    return [each.text for each in asked.report.summary_statements if each.form == "item"]


@pytest.mark.parametrize("question", ["Who is on the race committee?", "Who makes up the race committee?"])
def test_one_item_is_not_given_for_a_list_that_answers_as_a_whole(question):
    asked = ask(question, {"club.md": CLUB})
    assert (asked.verdict, items_in(asked)) == (("answered", []), ["the captain", "a coach", "two juniors"])


def test_the_only_figure_of_a_list_is_still_a_short_answer():
    assert ask("How much is the travel grant?", {"club.md": CLUB}).verdict == ("answered", ["Up to €240"])


@pytest.mark.parametrize(("more", "shown", "left_out"), [(0, 2, 0), (30, 1, 31)])
def test_an_item_that_is_no_sentence_comes_with_its_lead_in(more, shown, left_out):
    page = CLUB + "".join(f"- crate {number}\n" for number in range(more))
    asked = ask("Are glass bottles permitted on the pontoon?", {"club.md": page})
    statements = asked.report.summary_statements
    assert statements[0].text == "These are never permitted on the pontoon:"
    assert (statements[shown].text, statements[shown].left_out) == ("glass bottles", left_out)


def test_a_second_question_on_another_matter_is_not_answered_from_the_first():
    files = {"guide.md": GUIDE, "harbour.md": "# Harbour\n\nThe signal flags are red, yellow and blue."}
    asked = ask("Which fuels does the pump run on, and what are the signal flags?", files)
    assert [each.text for each in asked.report.summary_statements if each.part == 1] == [
        "The signal flags are red, yellow and blue."
    ]


def test_steps_come_in_order_with_their_code():
    asked = ask("How do I prime the pump?", {"guide.md": GUIDE})
    told = ["1. “Close the outlet", "2. “Run the primer", "```\npumpctl prime --seconds 30\n```", "3. “Open the outlet"]
    places = [asked.opening.index(each) for each in told]
    assert places == sorted(places)
    assert "<pre" in asked.files["final.html"]
    altered = asked.files["final.md"].replace("--seconds 30", "--seconds 90")
    assert asked.audit(final=altered) == ["final.md: a block of code differs from final.json"]


def test_a_comparison_is_a_table_in_which_a_gap_shows():
    files = {
        "brindle.md": "# Brindle offer\n\nThe warranty lasts 24 months.",
        "oakum.md": "# Oakum offer\n\nThe warranty lasts 6 months.",
        "tallow.md": "# Tallow offer\n\nPayment is due on delivery.",
    }
    asked = ask("Compare the warranty of Brindle, Oakum and Tallow.", files)
    [table] = asked.report.tables
    cells = {row.name: row.cells[0].value for row in table.rows}
    assert ("24 months" in cells["Brindle"], "6 months" in cells["Oakum"], cells["Tallow"]) == (True, True, None)
    assert asked.report.answer.state == "partly"
    assert "<td" in asked.files["final.html"]
    forged = asked.report
    forged.tables[0].rows[1].cells[0].value = "36 months"
    assert "the answer “36 months” is not in what it cites" in asked.audit(forged)

"""An answer has the shape that was asked for, and an audit notices when it is altered."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.answers.folder import ask
from worker.language.asking import asks_in

BOATS = (
    "Boat,Home port,Crew,Catch (kg)\nAlder,Whitby,4,310\nBirch,Filey,7,1250\nCedar,Whitby,5,90\nDamson,Whitby,3,640\n"
)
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


@pytest.mark.parametrize(
    ("question", "value", "operation"),
    [
        ("What is the crew of Birch?", "7", None),
        ("What is the catch of Damson?", "640", None),
        ("What is the total catch of all boats?", "2290", "sum"),
        ("How many boats have the home port Whitby?", "3", "count"),
        ("Which boat has the largest crew?", "Birch", "largest"),
    ],
)
def test_a_table_is_looked_up_or_computed_over_every_row(question, value, operation):
    asked = ask(question, {"boats.csv": BOATS})
    assert asked.verdict[1][0].replace(",", "").split()[0] == value
    calculation = asked.report.summary_statements[0].calculation
    assert (calculation and calculation.operation) == operation


CALLS = """Boat,Date,Fee (EUR)
Alder,2023-11-20,10
Birch,2024-02-03,20
Cedar,2024-03-15,40
Damson,2024-04-09,80
Elm,2025-01-07,160
"""


def worked_out(question, table):
    calculation = ask(question, {"calls.csv": table}).report.summary_statements[0].calculation
    return calculation and calculation.result


@pytest.mark.parametrize(
    ("when", "total"),
    [
        ("in 2024", 140),
        ("since 2024", 300),
        ("before 2025", 150),
        ("after March 2024", 240),
        ("before 15 March 2024", 30),
        ("until March 2024", 70),
    ],
)
def test_a_date_in_the_question_may_be_a_limit(when, total):
    assert worked_out(f"What is the total fee of the boats {when}?", CALLS) == total


SPENDING = """Date,Category,Amount (EUR)
2024-01-09,Fuel,10
2024-02-11,Nets,20
2024-06-30,Fuel,40
2025-01-15,Fuel,80
"""


def calculated(question, name, table):
    return [
        each.calculation.result for each in ask(question, {name: table}).report.summary_statements if each.calculation
    ]


@pytest.mark.parametrize(
    ("question", "total"), [("How much did we spend on fuel in 2024?", 50), ("How much have we spent on fuel?", 130)]
)
def test_what_was_spent_is_a_sum(question, total):
    assert calculated(question, "spending.csv", SPENDING) == [total]


def test_unit_prices_are_not_added_up_as_what_was_spent():
    table = "Item,Number,Price (EUR)\nRope,3,10\nRope,5,12\nNet,1,90\n"
    assert calculated("How much did we spend on rope?", "spending.csv", table) == []


@pytest.mark.parametrize(
    ("question", "name", "table"),
    [
        ("What is the total spending on paint in 2024?", "spending.csv", SPENDING),
        ("What is the total paint spending in 2024?", "spending.csv", SPENDING),
        ("How much did we spend on the engine in 2024?", "spending.csv", SPENDING),
        ("How many boats have the home port Hull?", "boats.csv", BOATS),
        ("How many wooden boats have the home port Whitby?", "boats.csv", BOATS),
    ],
)
def test_a_condition_that_the_table_lacks_is_not_dropped(question, name, table):
    assert calculated(question, name, table) == []


def test_a_row_of_totals_is_not_added_in_wherever_its_label_stands():
    assert worked_out("What is the total fee of all boats?", f"{CALLS},Total,310\n") == 310


def test_no_sum_is_given_if_a_rows_cells_cannot_be_placed():
    assert worked_out("What is the total fee of all boats?", f"{CALLS}Fir, the Second,2025-02-01,320\n") is None


@settings(max_examples=8)
@example([1950, 2000, 2010])
@example([1800, 1, 1, 1])
@given(st.lists(st.integers(1, 99_999), min_size=3, max_size=60))
def test_a_sum_leaves_out_no_row(catches):
    table = "Boat,Catch (kg)\n" + "".join(
        f"Boat{chr(97 + n % 26)}{chr(97 + n // 26)},{x}\n" for n, x in enumerate(catches)
    )
    calculation = ask("What is the total catch?", {"boats.csv": table}).report.summary_statements[0].calculation
    assert (calculation.result, len(calculation.operands)) == (sum(catches), len(catches))


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [("result", 2390, "do not give"), ("operands", "fewer", "do not give"), ("operands", "twice", "used twice")],
)
def test_an_audit_does_a_calculation_again(field, value, fault):
    asked = ask("What is the total catch of all boats?", {"boats.csv": BOATS})
    forged = asked.report
    calculation = forged.summary_statements[0].calculation
    changed = {"fewer": calculation.operands[1:], "twice": calculation.operands * 2}.get(value, value)
    setattr(calculation, field, changed)
    assert any(fault in each for each in asked.audit(forged))


@pytest.mark.parametrize(
    ("forgery", "fault"),
    [
        ({"basis": "inference", "text": "So the crew is large."}, "not labelled"),
        ({"basis": "inference", "kind": "inference", "text": "So the crew is 17."}, "17"),
        ({"basis": "not_found", "text": "Nothing is said of the 99 others."}, "99"),
        ({"basis": "fact", "text": "Birch has a crew of 9."}, "9"),
        ({"text": "Boat: Birch"}, "given as a quote"),
    ],
)
def test_an_audit_holds_each_kind_of_statement_to_its_own_check(forgery, fault):
    asked = ask("What is the crew of Birch?", {"boats.csv": BOATS})
    forged = asked.report
    forged.summary_statements[0] = forged.summary_statements[0].model_copy(update=forgery)
    assert any(each.startswith("the statement") and fault in each.rpartition("”: ")[2] for each in asked.audit(forged))

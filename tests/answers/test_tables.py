"""Tables are looked up or computed over every row, and an audit notices when such an answer is altered."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.answers.folder import ask

BOATS = (
    "Boat,Home port,Crew,Catch (kg)\nAlder,Whitby,4,310\nBirch,Filey,7,1250\nCedar,Whitby,5,90\nDamson,Whitby,3,640\n"
)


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


@pytest.mark.parametrize(
    "words", ["amount for fuel in the ledger", "amount for fuel in euros", "invoiced amount for fuel"]
)
def test_words_that_limit_no_rows_do_not_prevent_a_sum(words):
    assert calculated(f"What is the total {words}?", "spending.csv", SPENDING) == [130]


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


SEASONS = """Boat,Year,Catch (kg)
Alder,2023,300
Alder,2024,350
Birch,2023,400
Birch,2024,100
Cedar,2024,50
"""


def test_a_name_with_several_rows_is_counted_once():
    assert calculated("How many boats are there?", "seasons.csv", SEASONS) == [3]


@pytest.mark.parametrize("question", ["Which boat has the highest total catch?", "Which boat had the most catch?"])
def test_one_row_is_not_given_for_the_largest_total_of_a_name(question):
    assert calculated(question, "seasons.csv", SEASONS) == []


@pytest.mark.parametrize(
    ("year", "verdict"), [(2023, ("answered", ["400 kg"])), (2024, ("answered", ["100 kg"])), (2021, ("not_found", []))]
)
def test_only_the_row_of_the_year_that_is_asked_about_answers(year, verdict):
    assert ask(f"What was the catch of Birch in {year}?", {"seasons.csv": SEASONS}).verdict == verdict


def test_a_row_for_a_span_of_years_answers_for_each_of_them():
    table = "Berth,From,To,Fee (EUR)\nNorth,2019,2022,700\nNorth,2023,2026,850\nSouth,2019,2026,400\n"
    assert ask("What was the fee for the north berth in 2021?", {"berths.csv": table}).verdict[1] == ["700 EUR"]


def test_an_amount_is_no_short_answer_for_a_rate():
    table = "Boat,Catch (kg)\nGrey Heron,310\nSea Holly,1250\nCedar,90\n"
    assert ask("What is the catch per day of Grey Heron?", {"boats.csv": table}).verdict[1] == []


@pytest.mark.parametrize("boats", [6, 40])
@pytest.mark.parametrize("question", ["Which boat is the oldest?", "Which boat was built the earliest?"])
def test_a_few_rows_do_not_answer_what_only_all_can(question, boats):
    table = "Boat,Built\n" + "".join(f"Boat {n + 1},{1990 + 7 * (n + 1) % boats}\n" for n in range(boats))
    report = ask(question, {"boats.csv": table}).report
    assert report.answer.state == "not_found" or len(report.summary_statements) == boats


def test_rows_that_only_share_a_word_with_the_question_are_no_answer():
    table = """# Machines

| Machine | Bought | Price | Hours | Status |
|---|---|---|---|---|
| Tractor | 2018 | £64,000 | 5,200 | in use |
| Baler | 2021 | £21,500 | 640 | in use |
| Sprayer | 2012 | £18,000 | 3,100 | sold |
| Drill | 2024 | £33,900 | 210 | in use |
"""
    assert ask("Which machine is the oldest?", {"farm/data/machines.md": table}).verdict == ("not_found", [])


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

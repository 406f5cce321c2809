"""The right subject at the right time, or an honest "not found"."""

import pytest

from tests.answers.folder import ask

RENT = "# Kiln Lane lease\n\nDated {}\n\nThe monthly rent for the Kiln Lane workshop is {} euros."
LEASE = {"lease.md": RENT.format("4 May 2025", 940) + "\n\nThe tenant clears the yard of snow."}


def test_a_short_answer_opens_the_report_with_its_quote_and_its_place():
    asked = ask("What is the monthly rent for the Kiln Lane workshop?", LEASE)
    assert asked.verdict == ("answered", ["940 euros"])
    assert asked.opening.startswith("Answer\n\n**940 euros** [1]\n\n“The monthly rent")
    assert "lease.md" in asked.opening
    assert asked.report.findings[0].confidence >= 0.8
    assert asked.report.answer_source == "lease.md"


def test_sources_on_the_topic_that_lack_the_answer_give_not_found_with_the_nearest():
    asked = ask("How large is the deposit for the Kiln Lane workshop?", LEASE)
    assert asked.verdict == ("not_found", [])
    assert "do not answer this" in asked.opening
    assert "*Nearest:*" in asked.opening


def test_each_part_is_answered_or_named_as_open():
    asked = ask("What is the monthly rent for the Kiln Lane workshop, and who insures the building?", LEASE)
    assert asked.report.answer.state == "partly"
    assert [part.state for part in asked.report.answer.parts] == ["answered", "not_found"]
    assert asked.report.gaps == ["The sources that were read do not answer: Who insures the building?"]


def test_another_suppliers_promise_is_no_answer():
    files = {
        "suppliers/brindle/terms.md": "# Terms\n\nWe deliver within 3 working days of an order.",
        "suppliers/oakum/terms.md": "# Terms\n\nWe deliver within 12 working days of an order.",
    }
    assert "12" in ask("Within how many days does Oakum deliver?", files).verdict[1][0]
    unknown = ask("Within how many days does Tallow deliver?", files)
    assert unknown.verdict == ("not_found", [])
    assert "None of the sources that were read names Tallow" in unknown.opening


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_document_wins_and_the_earlier_value_is_named(order):
    leases = [("a.md", RENT.format("4 May 2022", 810)), ("b.md", RENT.format("9 June 2025", 940))]
    asked = ask("What is the monthly rent for the Kiln Lane workshop?", dict(leases[::order]))
    assert asked.verdict == ("answered", ["940 euros"])
    [earlier] = [each for each in asked.report.summary_statements if each.note == "earlier"]
    assert ("810" in earlier.text, earlier.dated) == (True, "2022-05-04")
    assert asked.report.contradictions == []


def test_undated_sources_that_disagree_stand_side_by_side():
    said = "# Notes\n\nThe Harlow Bridge was opened in {}."
    asked = ask("When was the Harlow Bridge opened?", {"a.md": said.format(1932), "b.md": said.format(1951)})
    assert asked.verdict == ("disputed", [])
    assert all(f"**{year}**" in asked.opening for year in (1932, 1951))


def test_a_myth_that_a_page_refutes_is_not_the_answer():
    page = "# Goldfish\n\nMyth: A goldfish remembers things for three seconds.\n\nFact: Goldfish remember for months."
    asked = ask("How long does a goldfish remember things?", {"fish.md": page})
    first = asked.report.summary_statements[0]
    assert ("months" in first.text, first.note) == (True, "")
    assert not any("three seconds" in value for value in asked.verdict[1])


def test_a_false_premise_is_corrected():
    page = "# Board minutes\n\nThe board did not cancel the ferry contract. It renewed the contract for two years."
    asked = ask("Why did the board cancel the ferry contract?", {"minutes.md": page})
    assert asked.verdict[0] == "not_found"
    assert [each.note for each in asked.report.summary_statements if each.findings] == ["correction"]


def test_a_paper_stamped_as_retracted_is_marked():
    page = "# RETRACTED: Seaweed and sleep\n\nSeaweed extract lengthened sleep by 40 minutes a night."
    asked = ask("By how much did seaweed extract lengthen sleep?", {"paper.md": page})
    assert asked.report.sources[0].retracted
    assert "retracted" in asked.opening.lower()
    assert asked.report.findings[0].confidence <= 0.1


def test_an_acronym_is_tied_to_its_long_form_in_another_file():
    files = {
        "glossary.md": "# Glossary\n\nWe track the mean time to repair (MTTR) of every crane.",
        "report.md": "# Cranes\n\nThe mean time to repair was 6 hours last quarter.",
    }
    assert ask("What was the MTTR last quarter?", files).verdict == ("answered", ["6 hours"])


def test_an_index_page_is_never_quoted():
    index = "# Index\n\n" + "\n\n".join(f"rent, monthly, Kiln Lane workshop, part {n}" for n in range(30))
    report = ask("What is the monthly rent for the Kiln Lane workshop?", LEASE | {"index.md": index}).report
    assert [source.url for source in report.sources if source.cited] == ["lease.md"]


@pytest.mark.opt_in
def test_a_question_finds_its_answer_in_another_language(other_languages):
    page = "# Mietvertrag\n\nDer Mieter räumt im Winter den Schnee vom Hof.\n\nDie Miete beträgt 940 Euro im Monat."
    asked = ask("How much is the monthly rent?", {"vertrag.md": page})
    assert asked.verdict[0] == "answered"
    assert "940 Euro" in asked.report.summary_statements[0].text


PARKING = "For how long may a visitor park in the yard?"


@pytest.mark.parametrize(
    ("old", "new"),
    [("up to 9 hours", "up to 4 hours"), ("3 hours", "up to 4 hours"), ("a maximum of 9 hours", "4 hours")],
)
def test_a_later_limit_replaces_a_figure_that_lies_within_it_or_beyond_it(old, new):
    rule = "# Yard rules\n\nDated {}\n\nA visitor may park in the yard for {}."
    asked = ask(PARKING, {"a.md": rule.format("4 May 2022", old), "b.md": rule.format("9 June 2025", new)})
    assert asked.verdict == ("answered", [new])
    assert [old in each.text for each in asked.report.summary_statements if each.note == "earlier"] == [True]


def test_two_undated_limits_that_differ_are_a_dispute():
    rule = "# Yard rules\n\nA visitor may park in the yard for up to {} hours."
    assert ask(PARKING, {"a.md": rule.format(9), "b.md": rule.format(4)}).verdict[0] == "disputed"


@pytest.mark.parametrize(
    ("then", "answer"),
    [
        ("Visitors may now park there for 4 hours.", "4 hours"),
        ("It was agreed that the time allowed by the yard rules be cut to 4 hours.", "4 hours"),
        ("The meeting lasted 2 hours.", "9 hours"),
    ],
)
def test_a_later_figure_is_found_behind_the_reason_for_it(then, answer):
    why = "The warden said that visitors park in the yard for days on end."
    files = {
        "rules.md": "# Yard rules\n\nDated 4 May 2022\n\nA visitor may park in the yard for 9 hours.",
        "minutes.md": f"# Board minutes\n\nDated 9 June 2025\n\n{why} {then}",
    }
    assert ask(PARKING, files).verdict == ("answered", [answer])


@pytest.mark.parametrize(
    ("question", "said", "answer"),
    [
        (
            "How far apart do high tides come each day?",
            "As the Earth turns, a coast passes through both bulges, so high tides come {} apart.",
            "12 hours and 25 minutes",
        ),
        ("How tall is the gate?", "The gate is {} tall.", "6 feet 4 inches"),
    ],
)
def test_a_short_answer_has_all_parts_of_its_quantity(question, said, answer):
    assert ask(question, {"a.md": f"# Tides\n\n{said.format(answer)}"}).verdict == ("answered", [answer])


def test_compound_quantities_that_differ_in_their_last_part_are_a_dispute():
    said = "# Ferry\n\nThe crossing to Skerry takes 2 hours and {} minutes."
    files = {"a.md": said.format(10), "b.md": said.format(50)}
    assert ask("How long does the crossing to Skerry take?", files).verdict[0] == "disputed"


def dated(day, text, title="Board minutes"):
    return f"# {title}\n\nDated {day}\n\n{text}"


LEAVE = "How many days of annual leave do employees get?"
HANDBOOK = {"handbook.md": dated("4 May 2022", "Employees get 25 days of annual leave each year.", "Staff handbook")}


@pytest.mark.parametrize(
    "later", ["Employees may carry over 5 days of annual leave.", "Employees took 19 days of annual leave on average."]
)
def test_a_later_figure_for_a_similar_matter_replaces_nothing(later):
    asked = ask(LEAVE, HANDBOOK | {"minutes.md": dated("9 June 2025", later)})
    assert asked.verdict in [("answered", ["25 days"]), ("disputed", [])]
    first = next(each for each in asked.report.summary_statements if each.findings)
    assert "25 days" in first.text
    assert not any(each.note == "earlier" for each in asked.report.summary_statements)


def test_a_real_change_settles_it_despite_a_similar_figure_before_it():
    files = {
        "spring.md": dated("2 March 2023", "Employees may carry over 5 days of annual leave."),
        "summer.md": dated("9 June 2025", "The annual leave allowance goes up to 28 days."),
    }
    assert ask(LEAVE, HANDBOOK | files).verdict == ("answered", ["28 days"])


@pytest.mark.parametrize("later", ["We raised the upload limit to 200 MB.", "Uploads of 200 MB are now accepted."])
def test_a_later_figure_in_other_words_than_the_questions_replaces_the_earlier(later):
    limits = dated("4 May 2022", "The maximum upload size is 50 MB.", "Service limits")
    files = {"limits.md": limits, "minutes.md": dated("9 June 2025", later)}
    assert ask("What is the maximum upload size?", files).verdict == ("answered", ["200 MB"])


def test_an_amendment_that_only_announces_its_figure_replaces_the_earlier():
    minutes = dated("9 June 2025", "Clause 7 on annual leave is amended to read: 28 days.")
    assert ask(LEAVE, HANDBOOK | {"minutes.md": minutes}).verdict == ("answered", ["28 days"])

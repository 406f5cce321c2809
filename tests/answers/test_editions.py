"""Of two editions of a document the later answers, whatever shape the answer has."""

import pytest

from tests.answers.folder import ask

OLD = """# Kiln handbook

{}

## If the kiln overheats

If the kiln overheats, do this:

1. Open the lid.
2. Switch off the power.
3. Leave the room.

## Why shelves are coated

Shelves are coated because the old glaze runs.

## Firing fees

| Kiln | Fee for members | Fee for guests |
|---|---|---|
| Small | £8 | £31 |
| Medium | £12 | £18 |
| Large | £20 | £25 |
"""
NEW = """# Kiln handbook

{}

## If the kiln overheats

In that case:

1. Leave the room.
2. Pull the red lever in the corridor.
3. Switch off the power.

## Why shelves are coated

Shelves are coated because the insurer demands it.

## Firing fees

| Kiln | Fee for members | Fee for guests |
|---|---|---|
| Small | £9 | £14 |
| Medium | £15 | £21 |
| Large | £24 | £33 |
"""
OVERHEATING = "How do I respond if the kiln overheats?"
DATED = {
    "studio/archive/kiln.md": OLD.format("Updated 2 May 2021"),
    "studio/kiln.md": NEW.format("Updated 9 June 2025"),
}
NUMBERED = {"kiln-v1.9.md": OLD.format("Version 1.9"), "kiln-v1.10.md": NEW.format("Version 1.10")}
EDITIONS = [DATED, dict(reversed(DATED.items())), NUMBERED]


def steps(asked):
    return [each.text for each in asked.report.summary_statements if each.form == "step"]


def earlier(asked):
    return [each.text for each in asked.report.summary_statements if each.note == "earlier"]


@pytest.mark.parametrize("files", EDITIONS)
@pytest.mark.parametrize("question", [OVERHEATING, "What should I do if the kiln was overheated?"])
def test_the_steps_in_force_are_given_in_their_order_and_a_dropped_one_is_named(question, files):
    asked = ask(question, files)
    assert steps(asked) == ["Leave the room.", "Pull the red lever in the corridor.", "Switch off the power."]
    assert earlier(asked) == ["Open the lid."]


@pytest.mark.parametrize("files", EDITIONS)
def test_an_earlier_explanation_is_named_as_such(files):
    asked = ask("Why are shelves coated?", files)
    assert "insurer" in asked.report.summary_statements[0].text
    assert earlier(asked) == ["Shelves are coated because the old glaze runs."]


@pytest.mark.parametrize("files", EDITIONS)
@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What is the fee for members for the medium kiln?", "£15"),
        ("Which kiln has the highest fee for guests?", "Large"),
    ],
)
def test_a_table_is_read_in_the_later_edition(question, value, files):
    assert ask(question, files).verdict == ("answered", [value])


def test_a_question_about_the_past_keeps_the_earlier_edition():
    asked = ask("Why were shelves coated?", DATED)
    assert ("glaze" in asked.opening, earlier(asked)) == (True, [])


def test_a_question_may_name_the_earlier_version():
    asked = ask("How do I respond if the kiln overheats in version 1.9?", NUMBERED)
    assert (steps(asked), earlier(asked)) == (["Open the lid.", "Switch off the power.", "Leave the room."], [])


@pytest.mark.parametrize(
    "paths",
    [
        ("north/kiln.md", "south/kiln.md"),
        ("kiln.md", "annexe/kiln.md"),
        ("kiln.md", "kiln-addendum.md"),
        ("kiln.md", "drafts/kiln.md"),
        ("kiln-200.md", "kiln-500.md"),
        ("2021-05-02.md", "2025-06-09.md"),
    ],
)
def test_two_documents_with_one_title_do_not_replace_each_other(paths):
    asked = ask("Why are shelves coated?", dict(zip(paths, DATED.values(), strict=True)))
    assert ("insurer" in asked.opening, "glaze" in asked.opening, earlier(asked)) == (True, True, [])


def test_the_next_years_minutes_do_not_replace_a_decision_on_another_matter():
    minutes = "# Annual meeting\n\nDate: {}\n\n## Decisions\n\n{}"
    files = {
        "meeting-2024.md": minutes.format("4 March 2024", "We will not buy a gas kiln, because it needs a flue."),
        "meeting-2025.md": minutes.format("8 April 2025", "We will buy new shelves for the kiln."),
    }
    asked = ask("Why will we not buy a gas kiln?", files)
    assert ("flue" in asked.report.summary_statements[0].text, earlier(asked)) == (True, [])

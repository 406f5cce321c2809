"""Whose a passage is, by where its document is filed."""

from pathlib import Path

import pytest

import queue_specs
from tests.answers.folder import ask

HOSTING = Path(queue_specs.__file__).parent / "examples/hosting"
OFFERS = {f"offers/{path.relative_to(HOSTING)}": path.read_text() for path in sorted(HOSTING.rglob("*.md"))}
DELIVERY = "Within how many days does Oakum deliver?"
OAKUM = "# Terms\n\nDated 4 May 2025\n\nWe deliver within 12 days of an order."


def test_a_suppliers_latest_price_is_given_and_not_that_of_a_rival_who_names_it():
    asked = ask("What does Tarn charge a month?", OFFERS)
    assert asked.verdict == ("answered", ["EUR 1,980"])
    assert ["2,150" in each.text for each in asked.report.summary_statements if each.note == "earlier"] == [True]
    assert "1,700" not in asked.files["final.md"]


@pytest.mark.parametrize(("own", "other"), [("oakum/terms.md", "brindle/letter.md"), ("oakum.md", "brindle.md")])
@pytest.mark.parametrize(
    "said",
    [
        "We deliver within 3 days. Oakum has no vans of its own.",
        "Unlike Oakum, we deliver within 3 days.",
        "Oakum is slow, and we are not.\n\nOrders are delivered within 3 days.",
    ],
)
def test_a_rivals_own_terms_are_not_the_subjects(own, other, said):
    asked = ask(DELIVERY, {own: OAKUM, other: f"# Letter\n\nDated 9 June 2025\n\n{said}"})
    assert (asked.verdict[0], "12 days" in asked.opening, "3 days" in asked.opening) == ("answered", True, False)


@pytest.mark.parametrize(
    "said",
    [
        "We heard that Oakum now delivers within 8 days.",
        "Oakum wrote to the board. It now delivers within 8 days.",
        "We now deliver within 8 days.\n\nOakum Ltd",
    ],
)
def test_what_is_filed_elsewhere_counts_where_it_speaks_of_the_subject(said):
    asked = ask(DELIVERY, {"oakum/terms.md": OAKUM, "post/june.md": f"# News\n\nDated 9 June 2025\n\n{said}"})
    assert asked.verdict[0] == "answered"
    assert "8" in asked.verdict[1][0]


@pytest.mark.parametrize(
    ("later", "answer"),
    [("The storage plan now costs £55 a month.", "£55"), ("Setting up now costs £300.", "£40")],
)
def test_only_a_later_price_of_the_same_measure_replaces_one(later, answer):
    files = {
        "oakum/a.md": "# Offer of 2 March 2025\n\nThe storage plan costs £40 a month.",
        "oakum/b.md": f"# Offer of 9 June 2025\n\n{later}",
    }
    assert answer in ask("What does Oakum charge a month?", files).report.summary_statements[0].text


def test_a_manual_speaks_of_its_product_on_every_page():
    page = "# Memory\n\nQuern keeps a cache. Quern fills it, and Quern trims it."
    page += " The cache size that we recommend is 64 MB."
    files = {"quern-shell.md": "# Shell\n\nThe shell reads commands from a terminal.", "memory.md": page}
    assert ask("What is the recommended cache size in Quern?", files).verdict == ("answered", ["64 MB"])


def test_a_supplier_is_contradicted_by_its_own_papers_alone():
    asked = ask("What is the notice period at Hopper?", OFFERS)
    assert [each.reason for each in asked.dossier.analysis.contradictions] == ["“90 days” ≠ “30 days”"]


@pytest.mark.parametrize(
    ("question", "paths", "count"),
    [
        ("Notice periods", ("oakum/terms.md", "brindle/terms.md"), 0),
        ("Notice periods", ("oakum/terms.md", "oakum/offer.md"), 1),
        ("What is the notice period at Oakum?", ("oakum.md", "brindle.md"), 0),
    ],
)
def test_files_contradict_each_other_only_on_one_subject(question, paths, count):
    files = {path: f"# Terms\n\nThe notice period is {days} days." for path, days in zip(paths, (90, 60), strict=True)}
    assert len(ask(question, files).report.contradictions) == count

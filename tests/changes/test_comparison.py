import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.records.analysis import Contradiction
from ledger.records.dossier import open_dossier
from ledger.records.usage import Usage
from tests.changes.runs import Shelf, counts, edited
from tests.writing.dossiers import tides
from tests.writing.test_text_stays_text import HOSTILE, assert_nothing_was_injected
from worker.render import changes as layout

PORTS = ["Kiel", "Oslo", "Riga", "Turku", "Gdansk", "Bergen"]
SERIES = {
    "years": ("", lambda n, value: f"In {2019 + n}, the port handled {value} ships.", " "),
    "names": ("", lambda n, value: f"The port of {PORTS[n]} handled {value} ships.", "\n\n"),
    "table": ("| Port | Ships |\n|---|---|\n", lambda n, value: f"| {PORTS[n]} | {value} |", "\n"),
    "headings": ("", lambda n, value: f"## {PORTS[n]}\n\nThe port handled {value} ships.", "\n\n"),
}
scraps = st.lists(st.sampled_from([*"aB1 .,:;|#()%$\n潮。\u200b", " not ", " May ", " 2020 ", "tide "])).map("".join)
values = st.lists(st.integers(11, 14), min_size=len(PORTS), max_size=len(PORTS))


@settings(max_examples=40)
@given(st.sampled_from(list(SERIES)), values, values, st.permutations(range(len(PORTS))), st.integers(0, 2))
def test_similar_sentences_are_never_paired_crosswise(form, before, after, order, removed):
    head, line, gap = SERIES[form]
    kept, lost = order[removed:], order[:removed]
    old, new = (
        f"# Ports\n\n{head}{gap.join(line(n, figures[n]) for n in rows)}"
        for figures, rows in ((before, range(len(PORTS))), (after, kept))
    )
    changes = edited(old, new)

    def row(quote):
        return next(
            n for n, port in enumerate(PORTS) if port in quote.quote + quote.heading or str(2019 + n) in quote.quote
        )

    assert [(row(pair.old), row(pair.new)) for pair in changes.changed] == [
        (n, n) for n in sorted(kept) if before[n] != after[n]
    ]
    assert ([row(each.old) for each in changes.withdrawn], changes.new) == (sorted(lost), [])


@settings(max_examples=60)
@given(scraps, scraps)
def test_any_two_texts_are_compared_and_quoted_exactly(old, new):
    old, new = (f"The harbour publishes its tables each year.\n\n{text}" for text in (old, new))
    assert edited(old, new).unchanged >= 1
    assert counts(edited(old, old)) == {}


PAGE = "The ferry carries 400 cars. The crossing takes two hours. Dogs travel free on deck."


def test_what_a_run_happened_to_select_is_no_change():
    shelf = Shelf()
    first, second = shelf.run({"a": PAGE}, ["ferry"]), shelf.run({"a": f"{PAGE} Book early."}, ["crossing"])
    assert counts(shelf.compare(first, second)) == {}
    third = shelf.run({"a": PAGE.replace("400", "450")}, ["crossing"])
    assert counts(shelf.compare(second, third)) == {"changed": 1}


def test_a_finding_that_replaces_a_sentence_which_was_read_but_not_cited_is_shown_beside_it():
    shelf = Shelf()
    first, second = shelf.run({"a": PAGE}, ["Dogs"]), shelf.run({"a": PAGE.replace("400", "450")}, ["ferry"])
    changes = shelf.compare(first, second)
    assert counts(changes) == {"changed": 1}
    assert [(each.old, each.new) for each in changes.changed[0].differences] == [("400", "450")]


def test_a_new_page_is_news_only_for_what_no_source_had_said():
    shelf = Shelf()
    other = "The crossing takes 2 hours. A second ship joins the route in June."
    other = f"The ferry burns diesel. {other}"
    changes = shelf.compare(shelf.run({"a": PAGE}), shelf.run({"a": PAGE, "b": other}))
    assert [finding.claim for finding in changes.new] == [
        "The ferry burns diesel.",
        "A second ship joins the route in June.",
    ]


def test_a_contradiction_is_new_once_and_not_again_when_its_figure_moves():
    shelf = Shelf()
    runs = [shelf.run({"a": PAGE}, ["ferry"])]
    for cars in (300, 300, 320):
        runs.append(shelf.run({"a": PAGE, "b": f"The ferry carries {cars} cars."}, ["ferry"]))
        runs[-1].analysis.contradictions = [Contradiction(findings=(1, 2), kind="implied", reason="they differ")]
    found = [counts(shelf.compare(runs[n], runs[n + 1])) for n in range(3)]
    assert found == [{"new": 1, "contradictions": 1}, {}, {"changed": 1}]


def test_one_word_for_another_is_a_change_and_another_spelling_is_none():
    old = "The council approved the new pier. The crossing takes two hours. Dogs travel free on the ferry."
    changes = edited(old, old.replace("approved", "postponed").replace("two", "2"))
    assert (counts(changes), len(changes.reworded)) == ({"changed": 1}, 1)
    assert all("approved → postponed" in show(changes) for show in (layout.markdown, layout.text))


@pytest.mark.parametrize("mark", ["- ", ""])
def test_the_same_words_under_another_heading_are_a_change(mark):
    def register(approved, withdrawn):
        lists = ("\n\n".join(f"{mark}{name} tablets" for name in names) for names in (approved, withdrawn))
        return "# Register\n\n## Approved\n\n{}\n\n## Withdrawn\n\n{}".format(*lists)

    changes = edited(register(["Velastin", "Orbex"], ["Tumol"]), register(["Orbex"], ["Tumol", "Velastin"]))
    assert counts(changes) == {"changed": 1}
    assert [(each.old, each.new) for each in changes.changed[0].differences] == [("Approved", "Withdrawn")]


def test_a_heading_that_now_says_the_opposite_changes_what_stands_under_it():
    page = "# Register\n\n## {}\n\nVelastin tablets for adults."
    assert counts(edited(page.format("Approved"), page.format("Withdrawn"))) == {"changed": 1}


def test_without_a_judge_any_rewording_is_shown_as_a_change(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_ENTAILMENT", "false")
    assert counts(edited(PAGE, PAGE.replace("travel free", "ride free"))) == {"changed": 1}


def test_a_text_that_was_pruned_is_unchecked_and_no_retraction():
    shelf = Shelf()
    first, second = shelf.run({"a": PAGE}, ["ferry"]), shelf.run({"a": "The route has closed for good."}, [])
    del shelf.snapshots[second.sources[0].snapshot]
    assert counts(shelf.compare(first, second)) == {"unchecked": 1}


def test_a_domain_that_the_plan_has_since_excluded_is_no_longer_watched():
    shelf = Shelf()
    assert counts(shelf.compare(shelf.run({"a": PAGE}), shelf.run({}, exclude_domains=["a.example"]))) == {}


def test_page_text_stays_text():
    shelf = Shelf()
    first = shelf.run({"a": PAGE, "b": "The pier is closed."})
    changes = shelf.compare(
        first, shelf.run({"a": "The ferry carries 450 cars. The crossing takes 2 hours. Book early."})
    )
    changes.run.question = changes.baseline.slug = changes.changed[0].differences[0].new = HOSTILE
    for missing in (*changes.withdrawn, *changes.unchecked):
        missing.reason = HOSTILE
    for quote in changes.quotes():
        quote.quote = quote.title = quote.heading = HOSTILE
    case = tides()
    case.dossier.changes = changes
    files = case.files() | {"changes.md": layout.markdown(changes, reworded=True)}
    assert counts(changes).keys() == {"changed", "withdrawn", "new", "unchecked"}
    assert_nothing_was_injected("changes.md", files["changes.md"], ("https://a.example/", "https://b.example/"))
    assert_nothing_was_injected(
        "final.html", files["final.html"], ("https://a.example/", "https://site", "changes.md", "#")
    )


def test_a_dossier_from_before_this_feature_opens():
    stored = tides().dossier.model_dump_json(exclude={"changes", "recheck", "version"})
    earlier, later = (open_dossier(stored) for _ in range(2))
    assert Shelf().compare(earlier, later).unchanged == len(earlier.findings)


def test_provenance_shows_the_batch_saving_only_if_there_is_one():
    case = tides()
    assert "Batch API" not in case.files()["provenance.md"]
    case.dossier.usage = Usage(model_calls=3, batched_calls=2, saving=0.0125)
    assert "**Batch API:** 2 calls, which saved USD 0.0125" in case.files()["provenance.md"]

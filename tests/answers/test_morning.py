"""A verdict reaches the digest, the history and a standing question's changes."""

from tests.answers.folder import ask
from worker.pipeline.compare.comparison import compare
from worker.render.changes import headline, markdown, tally
from worker.tasks.stages.compare import side_of

QUESTION = "What is the monthly rent for the Kiln Lane workshop?"
RENT = "# Kiln Lane lease\n\nDated {}\n\nThe monthly rent for the Kiln Lane workshop is {} euros.\n"
FIRST = {"lease.md": RENT.format("4 May 2022", 810)}


def changes_between(first, second):
    earlier, later = ask(QUESTION, first), ask(QUESTION, second)
    later.dossier.run_id = "1" * 32
    snapshots = earlier.snapshots | later.snapshots
    return compare(side_of(earlier.dossier), side_of(later.dossier), later.dossier.plan, lambda _: snapshots)[0]


def test_a_source_that_was_never_quoted_before_changes_the_answer():
    changes = changes_between(FIRST, FIRST | {"rider.md": RENT.format("9 June 2025", 815)})
    assert [(each.old, each.new) for each in changes.answers] == [(["810 euros"], ["815 euros"])]
    assert headline(tally(changes)).startswith("The answer changed")
    assert tally(changes).highlights[0] == "Answer: 810 euros → 815 euros"
    assert "rider.md" in markdown(changes).split("## ")[1]


def test_the_same_answer_is_no_change():
    assert changes_between(FIRST, FIRST).total == 0


def test_verdicts_reach_the_digest_and_the_history(home):
    (home.root / "papers").mkdir()
    notes = "".join(f"\nThe Kiln Lane workshop has {each}.\n" for each in ("a cellar", "a loft", "a forge", "a well"))
    others = "".join(f"\nThe workshop rent does not cover {each}.\n" for each in ("water", "gas", "rates", "repairs"))
    (home.root / "papers" / "lease.md").write_text(FIRST["lease.md"] + notes + others)
    (home.root / "papers" / "old.md").write_text(
        "Published 3 March 2009\n\nThe Kiln Lane workshop deposit is 500 euros."
    )
    common = {"documents": ["papers"], "scope": "quick", "since": "2020-01-01"}
    plans = {"rent": QUESTION, "deposit": "How large is the deposit for the Kiln Lane workshop?"}
    home.run("run", *(home.write(f"{name}.json", {"question": question, **common}) for name, question in plans.items()))

    entries = {each["slug"]: each for each in home.lines("digest", "--json")}
    assert (entries["rent"]["verdict"], entries["rent"]["source"]) == ("answered", "papers/lease.md")
    assert entries["rent"]["answer"].startswith("810 euros · ")
    assert (entries["deposit"]["verdict"], entries["deposit"]["attention"]) == ("not_found", True)
    assert [each["slug"] for each in home.lines("runs", "--verdict", "not_found", "--json")] == ["deposit"]
    findings = home.lines("findings", "--run", "rent", "--json")
    reported = home.report("rent")["findings"]
    assert [each["claim"] for each in findings if not each["cut"]] == [each["claim"] for each in reported]
    assert any(each["cut"] and each["passed"] for each in findings)

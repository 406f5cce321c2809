import pytest

import nightdesk
from tests.changes.conftest import WEEKLY
from tests.changes.runs import counts
from tests.history.ledgers import add_run, fact
from tests.support import tides


def test_a_figure_edited_between_two_runs_is_exactly_one_change(home, site):
    home.settings |= site.settings
    plan = home.write("tides.json", {"question": tides.QUESTION, "schedule": WEEKLY, "max_cycles": 1})
    home.run("run", plan)
    site.edit("12 hours and 25 minutes", "12 hours and 40 minutes")
    home.run("run", plan)

    changes, folder = home.report("tides")["changes"], home.research / "tides"
    assert counts(changes) == {"changed": 1}
    (change,) = changes["changed"]
    assert change["differences"] == [{"kind": "figure", "old": "25 minutes", "new": "40 minutes"}]
    assert f"| “{change['old']['quote']}” | “{change['new']['quote']}” |" in (folder / "changes.md").read_text()
    assert change["old"]["fetched_at"] < change["new"]["fetched_at"]
    assert all("changes.md" in (folder / name).read_text() for name in ("final.md", "final.html"))
    assert all("25 minutes → 40 minutes" in (home.research / name).read_text() for name in ("index.md", "index.html"))
    assert home.lines("diff", "tides", "--json") == [changes]


@pytest.fixture
def ledger(db, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_DATABASE_URL", db.url)
    return db


def test_any_two_runs_are_compared_whatever_their_slugs(ledger, home):
    old, other = fact("The ferry carries 400 cars."), fact("The pier is closed.", url="https://pier.example/")
    first = add_run(ledger, "ferry", old, other, days_ago=9)
    add_run(ledger, "boats", fact("The ferry carries 450 cars."), question="Boats\x1b[2J?")

    shown = home.run("diff", str(first)[:8], "boats").stdout
    assert all(words in shown for words in ("400 → 450", "another question", "the later run did not read it"))
    assert "\x1b" not in shown
    assert counts(nightdesk.diff("boats", "ferry")) == {"changed": 1, "new": 1}
    assert nightdesk.diff(*nightdesk.history("ferry") * 2).total == 0


def test_one_run_is_compared_with_the_one_before_that_has_findings(ledger):
    first = add_run(ledger, "ferry", "The ferry carries 400 cars.", days_ago=3)
    add_run(ledger, "ferry", status="failed", days_ago=2)
    add_run(ledger, "ferry", "The ferry carries 450 cars.")
    changes = nightdesk.diff("ferry")
    assert (changes.baseline.run_id, changes.total) == (str(first), 1)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["ferry"], "No earlier run of ferry"),
        (["ferry", "nothing"], "No run is named 'nothing'"),
        (["open", "ferry"], "is still queued"),
        ([7], "is not a run"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(ledger, names, cause):
    add_run(ledger, "ferry", "The ferry carries 400 cars.")
    add_run(ledger, "open", status="queued")
    with pytest.raises(nightdesk.InputError, match=cause):
        nightdesk.diff(*names)

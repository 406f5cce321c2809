import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from ledger import fetches
from ledger.records.sources import Fetch
from queue_specs.errors import InputError
from tests.history.ledgers import add_run, fact


def slugs(rows):
    return [row["slug"] for row in rows]


def test_runs_come_newest_first_and_are_filtered_by_status_date_and_text(db, rows):
    old = add_run(db, "old", "A fact.", question="Why are there two TIDES?", days_ago=10)
    add_run(db, "broken", question="Почему ПРИЛИВЫ бывают дважды?", status="failed", days_ago=3)
    add_run(db, "new", question="Où sont les MARÉES? 潮汐的原因 100%", status="queued")
    that_day = (datetime.now(UTC) - timedelta(days=3)).astimezone().date()

    assert slugs(rows("runs")) == ["new", "broken", "old"]
    assert rows("runs")[-1]["id"] == str(old)
    assert slugs(rows("runs", "--status", "failed,queued")) == ["new", "broken"]
    assert slugs(rows("runs", "--since", "7d", "--limit", 1)) == ["new"]
    assert slugs(rows("runs", "--since", that_day, "--until", that_day)) == ["broken"]
    for text, slug in {"tide why": "old", "прилив": "broken", "marees": "new", "潮汐": "new", "%": "new"}.items():
        assert slugs(rows("runs", text)) == [slug]
    assert rows("runs", "(.*[\\") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["runs", "--status", "done"], "Choose among queued"),
        (["runs", "--since", "25/12/2026"], "is not a date"),
        (["runs", "--until", "9999-12-31"], "is not a date"),
        (["runs", "--since", "today", "--until", "2020-01-01"], "Swap them"),
        (["runs", "--limit=-1"], "negative"),
        (["runs", "--json", "--csv"], "Choose one"),
        (["show", "nothing"], "No run is named"),
        (["findings", "?!"], "no word"),
        (["findings", "x", "--check", "spelling=failed"], "not a check result"),
        (["findings", "x", "--min-confidence", "80"], "from 0 to 1"),
        (["findings", "x", "--domain", "//"], "not a domain"),
        (["sources", "--failing", "--cited"], "lists hosts"),
        (["prune", "--older-than", "soon"], "not an age"),
        (["db", "--backup", "a", "--restore", "b"], "only one"),
    ],
)
def test_a_wrong_argument_is_explained(command, arguments, cause):
    with pytest.raises(InputError, match=cause):
        command(*arguments)


def test_a_run_is_named_by_slug_id_or_prefix_and_a_slug_means_its_latest(db, rows):
    first, second = add_run(db, "tides", "One.", days_ago=2), add_run(db, "tides", "Two.")
    assert rows("show", "tides")[0]["id"] == str(second)
    assert rows("show", first)[0]["id"] == rows("show", str(first)[:8].upper())[0]["id"] == str(first)


def test_show_gives_the_timeline_the_cost_so_far_and_the_errors(db, rows, command):
    run_id = add_run(db, "tides", "One.", status="running", failed=["https://gone.example/a"])
    for key, status, cost in [("a", "done", 0.25), ("b", "done", 0.5), ("c", "reserved", 9)]:
        db.execute(
            """INSERT INTO model_call (run_id, sitting, key, status, purpose, model, prompt_tokens, cost)
               VALUES (:run, 1, :key, :status, 'extract', 'small', 100, :cost)""",
            run=run_id,
            key=key,
            status=status,
            cost=cost,
        )
    [run], told = rows("show", "tides"), command("show", "tides").out

    assert [event["kind"] for event in run["timeline"]] == ["queued", "started"]
    assert (run["cost"], run["tokens"], run["spending"][0]["calls"]) == (0.75, 200, 2)
    assert run["errors"] == [{"stage": "fetch", "subject": "https://gone.example/a", "error": "HTTP 404"}]
    assert all(part in told for part in ("$0.75", "started", "HTTP 404"))


def test_only_a_table_is_cut_short_and_it_says_so(db, rows, command, monkeypatch):
    monkeypatch.setattr("nightdesk.cli.listings.TABLE_ROWS", 2)
    for slug in ("first", "second", "third"):
        add_run(db, slug, question="=1+1 \x1b[2J")
    table = command("runs")

    assert "first" not in table.out
    assert "\x1b" not in table.out
    assert "--limit 0" in table.err
    assert "first" in command("runs", "--limit", 0).out
    assert [row["question"][:2] for row in csv.DictReader(io.StringIO(command("runs", "--csv").out))] == ["'="] * 3


def test_sources_say_which_runs_read_and_cited_them(db, rows):
    page = "https://www.example.org/tides"
    first = add_run(db, "first", fact("One.", page), uncited=["Nothing."], days_ago=5)
    second = add_run(db, "second", fact("Two.", page), fact("Three.", "https://notexample.org/"))

    [source] = rows("sources", "--domain", "example.org")
    assert (source["url"], source["runs"], source["cited_by"]) == (page, 2, ["first", "second"])
    assert source["cited_by_ids"] == [str(second), str(first)]
    assert [row["cited_by"] for row in rows("sources", "unused")] == [[]]
    assert [row["url"] for row in rows("sources", "--run", "first", "--cited")] == [page]


def test_a_host_that_keeps_failing_comes_before_one_that_recovered(db, rows, command):
    requests = {"recovered": ["timeout"] * 4 + [""], "down": ["", "HTTP 500", "HTTP 503"], "well": [""]}
    for host, errors in requests.items():
        for error in errors:
            fetch = Fetch(url=f"https://{host}.example/", fetched_at=datetime.now(UTC), error=error)
            fetches.record(db, fetch, f"{host}.example")

    assert [
        (h["host"], h["failures"], h["failures_in_a_row"], h["last_error"]) for h in rows("sources", "--failing")
    ] == [
        ("down.example", 2, 2, "HTTP 503"),
        ("recovered.example", 4, 0, "timeout"),
    ]
    assert [host["host"] for host in rows("sources", "--failing", "--domain", "down.example")] == ["down.example"]
    assert "keep failing: down.example." in command("sources").err


def test_a_query_makes_no_workspace(bare_home):
    assert "Nothing has been run" in bare_home.run("runs", code=2).stderr
    assert list(bare_home.root.iterdir()) == []

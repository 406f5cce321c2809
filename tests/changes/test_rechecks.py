from datetime import timedelta

import pytest

import nightdesk
from ledger import comparisons
from ledger.history.pruning import prune
from nightdesk.proof.audit import audit
from nightdesk.proof.export import export
from scheduler.digest import gather
from tests.changes.runs import counts
from tests.history.ledgers import add_run
from tests.support import tides
from tests.support.chat import Chat, items_of, step_of
from tests.support.web import Reply
from worker.render import digest

FIGURE = ("12 hours and 25 minutes", "12 hours and 40 minutes")


def changes(standing, **options):
    return counts(standing.run(**options)["changes"])


def test_the_first_run_is_the_baseline_and_an_unchanged_web_gives_no_change(standing, web):
    assert standing.run(refetch=False)["changes"]["baseline"] is None
    assert "This run is the baseline" in standing.text
    searches = len(web.asked("/search"))

    assert changes(standing, refetch=False) == {}
    assert "**No change.**" in standing.text
    assert (len(web.asked("/search")), len(web.asked("/page/0"))) == (2 * searches, 2)


def test_a_source_that_search_has_dropped_is_still_checked_and_takes_no_place(standing, site, web):
    standing.run()
    site.search_finds("/page/1")
    report = standing.run(max_sources=1)
    assert counts(report["changes"]) == {}
    assert [source["url"] for source in report["sources"]] == [f"{web.url}/page/1"]

    site.edit(*FIGURE)
    assert changes(standing, max_sources=1) == {"changed": 1}
    site.search_finds(*site.pages)
    assert changes(standing) == {}


def test_an_unreachable_page_is_no_retraction_and_is_checked_the_next_time(standing, site, web):
    standing.run()
    web.routes["/page/0"] = Reply("Down", 500)
    assert changes(standing) == {"unchecked": 2}
    assert all(words in standing.text for words in ("No change in what could be checked", "HTTP 500"))
    site.edit(*FIGURE)
    assert changes(standing) == {"changed": 1}


def test_a_page_that_is_gone_and_a_sentence_that_is_gone_are_told_apart_and_told_once(standing, site, web):
    standing.run()
    web.routes["/page/0"] = Reply("Gone", 410)
    site.edit(tides.PAGES["Tides around the world"][0], "")
    site.edit("are the highest of the month", "are the month's highest")
    assert changes(standing) == {"gone": 2, "withdrawn": 1}
    assert all(words in standing.text for words in ("## Source gone", "HTTP 410", "## No longer said", "--reworded"))
    assert changes(standing) == {}


def test_runs_that_did_not_finish_neither_hide_a_change_nor_become_the_baseline(standing, site):
    first = standing.run()
    site.edit(*FIGURE)
    cancelled = standing.run(stop=("plan", "cancelled"))
    assert list(counts(cancelled["changes"])) == ["unchecked"]
    assert "Nothing could be checked" in standing.text
    assert changes(standing, stop=("search", "time_limit")) == {"changed": 1}

    standing.home.write("empty/picture.png", "")
    assert standing.run(documents=["empty"])["status"] == "failed"
    assert not (standing.folder / "changes.md").exists()

    last = standing.run()["changes"]
    assert (last["baseline"]["run_id"], counts(last)) == (first["run_id"], {"changed": 1})


def test_a_plan_that_is_always_cut_short_does_not_keep_its_old_baseline(db):
    ids = [add_run(db, "s", "A fact.", status="partial" if n else "complete", days_ago=9 - n) for n in range(5)]
    assert [comparisons.baseline(db, each) for each in ids] == [None, ids[0], ids[0], ids[0], ids[3]]


def test_a_rerun_without_a_schedule_asks_for_nothing_and_hides_no_change(standing, site, web):
    standing.run(refetch=False)
    asked = len(web.requests)
    assert standing.run(schedule=None, refetch=False)["changes"] is None
    assert len(web.requests) == asked
    assert not (standing.folder / "changes.md").exists()

    site.edit(*FIGURE)
    standing.run(schedule=None, max_age=0)
    assert changes(standing) == {"changed": 1}


def test_local_documents_are_checked_again_and_a_renamed_one_is_no_change(standing):
    documents, notes = tides.as_documents(standing.home), standing.home.root / "notes"
    standing.run(documents=documents)
    (notes / "0.md").write_text((notes / "0.md").read_text().replace(*FIGURE))
    (notes / "1.md").rename(notes / "spring.md")
    (notes / "2.md").unlink()
    assert changes(standing, documents=documents) == {"changed": 1, "gone": 3}


def test_the_digest_leads_with_a_change_even_after_a_later_run_found_none(standing, site, db):
    add_run(db, "broken", status="failed")
    standing.run()
    site.edit(*FIGURE)
    standing.run()
    standing.run()

    gathered = gather(db)
    told, broken, quiet = digest.rows(gathered, "memory/research")
    assert (told["changes"]["changed"], broken["slug"], quiet["changes"]["changed"]) == (1, "broken", 0)
    assert "40 minutes" in (standing.home.root / told["path"]).with_name("changes.md").read_text()
    assert gathered.headline.startswith("1 standing question changed. 2 plans")
    for text in (digest.text(gathered, "."), digest.markdown(gathered), digest.html(gathered)):
        places = [text.lower().index(words) for words in ("25 minutes → 40 minutes", "it broke", "no change")]
        assert places == sorted(places)


def a_year_passes(db):
    moments = {"shared_call": ["made_at"], "model_memory": ["used_at"], '"fetch"': ["fetched_at"]}
    moments |= {"blob": ["stored_at"], "snapshot": ["stored_at"], "run": ["received_at", "started_at", "finished_at"]}
    for table, columns in moments.items():
        db.execute(f"UPDATE {table} SET {', '.join(f'{each} = {each} - :age' for each in columns)}", age=timedelta(365))
    prune(db, timedelta(days=1))


def test_changes_outlast_pruning_and_are_audited(standing, site, db, tmp_path):
    standing.run()
    site.search_finds("/page/1")
    site.edit(*FIGURE)
    site.edit(tides.PAGES["Tides around the world"][0], "")
    told = standing.run()["run_id"]
    for number in range(comparisons.LOOK_BACK):
        add_run(db, "tides", f"Later fact {number}.")
    a_year_passes(db)

    assert counts(nightdesk.diff(told)) == {"changed": 1, "withdrawn": 1}
    folder = export(db, told, tmp_path / "out").folder
    assert audit(folder).faults == []
    for name, fault in (("changes.md", "a quote differs"), ("final.json", "a change: its quote is not")):
        (folder / name).write_text((folder / name).read_text().replace("40 minutes apart", "55 minutes apart"))
        assert any(fault in each for each in audit(folder).faults)


@pytest.fixture
def chat(standing, web):
    made = Chat(web)
    standing.configure(made.settings)
    return made


def test_unchanged_pages_cost_no_model_call_however_long_ago_they_were_read(standing, site, chat, db):
    plan = {"max_cycles": 2, "dimensions": ["moon", "places"]}
    first = standing.run(**plan)
    assert {"plan", "read", "opening"} <= set(chat.steps)
    paid = len(chat.requests)
    a_year_passes(db)
    second = standing.run(**plan)
    assert (len(chat.requests), counts(second["changes"])) == (paid, {})
    assert (second["summary"], second["sections"]) == (first["summary"], first["sections"])

    site.edit(*FIGURE)
    assert changes(standing, **plan) == {"changed": 1}
    about_pages = [each for each in chat.requests[paid:] if step_of(each) == "read"]
    assert about_pages
    assert not any("Fundy" in item for request in about_pages for item in items_of(request).values())
    written = [each for each in chat.requests[paid:] if each not in about_pages]
    assert all(FIGURE[1] in " ".join(items_of(request).values()) for request in written)

    paid = len(chat.requests)
    site.pages["/page/2"][1].append("Questions welcome")
    site.restore("/page/2")
    assert (changes(standing, **plan), chat.steps[paid:]) == ({}, ["read"])


def test_a_model_that_failed_at_a_page_is_asked_again_in_the_next_run(standing, chat):
    chat.answers["read"] = "no JSON"
    standing.run()
    chat.answers.clear()
    paid, report = len(chat.requests), standing.run()
    assert "read" in chat.steps[paid:]
    assert counts(report["changes"]) == {}


def test_a_page_that_has_moved_is_one_page_under_both_addresses(standing, site, web):
    def move(old, new):
        site.pages[new] = site.pages.pop(old)
        site.restore(new)
        web.routes[old] = Reply("", 301, {"Location": new})
        site.search_finds(*site.pages)

    standing.run()
    stood = standing.run()["changes"]["unchanged"]
    move("/page/0", "/moved")
    assert changes(standing) == {}
    site.edit(*FIGURE)
    assert changes(standing) == {"changed": 1}

    move("/moved", "/moved/again")
    site.edit(*reversed(FIGURE))
    assert changes(standing) == {"changed": 1}
    assert standing.run()["changes"]["unchanged"] == stood


def test_a_redirect_to_a_page_that_says_other_things_is_named(standing, web):
    standing.run()
    web.routes["/page/0"] = Reply("", 302, {"Location": "/page/1"})
    assert changes(standing) == {"withdrawn": 2}
    assert "the address now leads to" in standing.text


def test_diff_does_not_take_a_stored_copy_for_a_new_look_at_the_page(standing, site, web):
    first = standing.run(schedule=None, refetch=False)["run_id"]
    site.edit(*FIGURE)
    web.routes["/page/2"] = Reply("Gone", 410)
    blind = standing.run(schedule=None, refetch=False)["run_id"]
    assert list(counts(nightdesk.diff(first, blind))) == ["unchecked"]

    refetched = standing.run(schedule=None)["run_id"]
    found = nightdesk.diff(first, refetched)
    assert counts(found) == {"changed": 1, "gone": 3}
    assert found.changed[0].old.fetched_at < found.changed[0].new.fetched_at
    assert counts(nightdesk.diff(refetched, refetched)) == {}

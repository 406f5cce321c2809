import json
import shutil
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

import nightdesk
from ledger import runs, watch
from ledger.history import pruning
from nightdesk.proof.audit import audit
from nightdesk.service import proof
from queue_specs.errors import InputError, PlanError
from scheduler.intake import SETTLE, Inbox
from tests.asking.conftest import NOTES, OVEN, SUPPLIERS, searches, values
from tests.history.test_prune import age_everything
from tests.support import tides
from tests.support.web import Reply
from worker.tasks import flow

RANGE = "How large is the tidal range of the Bay of Fundy?"
LIGHTHOUSE = "How tall is the Skerry lighthouse?"


def test_a_follow_up_is_answered_after_the_documents_were_deleted(desk, home, web):
    desk.on_the_bakery()
    shutil.rmtree(desk.home.root / "notes")

    report = json.loads(home.run("ask", "flo", OVEN, "--format", "json").stdout)

    assert values(report) == ["every 14 weeks"]
    assert report["after"]["question"] == SUPPLIERS
    assert web.requests == []
    assert (desk.home.research / report["slug"] / "final.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("now", [Reply("Gone", 404), "Another text"])
def test_stored_pages_answer_with_no_search_whatever_became_of_them(desk, web, now):
    desk.research(tides.QUESTION, "tides", max_cycles=1)
    web.page("/page/2", "Moved", "This site is being rebuilt, and its articles will come back in the spring.")
    web.routes |= {"/page/2": now} if isinstance(now, Reply) else {}
    web.requests.clear()

    report = desk.research(RANGE, after="tides", max_age=0)

    assert "16 metres" in values(report)[0]
    assert searches(web) == []
    assert report["findings"][0]["refetch"] in ("unreachable", "quote gone")


def test_the_web_is_searched_for_what_the_stored_pages_lack(desk, web):
    desk.research(tides.QUESTION, "tides", max_cycles=1)
    page = web.page("/light", "Skerry lighthouse", "The Skerry lighthouse is 48 metres tall, and was lit in 1844.")
    web.searxng([page, f"{web.url}/page/2"])
    web.requests.clear()

    report = desk.research(f"{RANGE} {LIGHTHOUSE}", after="tides", max_age=0, refetch=False, max_cycles=2)

    assert [part["state"] for part in report["answer"]["parts"]] == ["answered", "answered"]
    assert "48 metres" in report["summary"]
    assert any("Skerry" in query for query in searches(web))
    assert RANGE not in searches(web)
    assert web.asked("/page/2") == []


def test_a_follow_up_keeps_to_the_earlier_limits_on_where_to_look(desk, web, chat):
    desk.research(tides.QUESTION, "tides", max_cycles=1, engine="local", exclude_domains=["x.example"])

    run = runs.get(desk.db, desk.queue(RANGE, after="tides", since="2020"))
    barred = desk.research(RANGE, "barred", after="tides", exclude_domains=["127.0.0.1"], max_cycles=1)

    assert (run.setup.engine, run.plan.exclude_domains, run.plan.since.year) == ("local", ["x.example"], 2020)
    assert barred["sources"] == []


def test_files_that_a_follow_up_names_are_read_afresh_or_left_out(desk):
    desk.on_the_bakery()
    desk.home.write("notes/oven.md", NOTES["oven"].replace("14", "20"))

    stored = desk.research(OVEN, after="flour")
    assert values(stored) == ["every 14 weeks"]
    assert values(desk.research(OVEN, after=stored["run_id"], documents=["notes"])) == ["every 20 weeks"]
    assert "weeks" not in desk.research(OVEN, "without", after="flour", exclude_documents=["oven.md"])["summary"]


def test_the_two_runs_link_to_each_other_and_the_earlier_export_stays_the_same(desk, rows, command, tmp_path):
    first = desk.on_the_bakery()
    seal = proof.export("flour", tmp_path / "before").seal

    later = desk.research("How often is the <b>deck</b> oven [serviced](x)?", "oven", after="flour")

    assert f"[{SUPPLIERS}](../flour/final.md)" in desk.text_of(later)
    assert 'href="../flour/final.html"' in desk.text_of(later, "final.html")
    assert r"\<b>deck\</b> oven \[serviced\](x)?](../oven/final.md)" in desk.text_of(first, "follow-ups.md")
    assert [each["slug"] for each in rows("show", "flour")[0]["follow_ups"]] == ["oven"]
    assert "After     flour" in command("show", "oven").out
    assert [run.after for run in nightdesk.history()] == [first["run_id"], None]
    assert proof.export("flour", tmp_path / "after").seal == seal
    assert audit(proof.export("oven", tmp_path / "oven").folder).passed

    again = desk.on_the_bakery()
    assert not (desk.home.research / again["slug"] / "follow-ups.md").exists()


def test_the_same_words_after_another_run_get_their_own_folder(desk, db):
    desk.on_the_bakery()
    desk.research(tides.QUESTION, "tides", max_cycles=1)
    slugs = [runs.get(db, desk.queue(OVEN, after=name)).slug for name in ("flour", "tides", "flour")]
    assert slugs[0] == slugs[2] != slugs[1]


def test_prune_spares_what_a_queued_follow_up_needs_and_a_later_one_says_what_is_gone(desk, db, web):
    def prune():
        age_everything(db, 90)
        db.execute("UPDATE run SET finished_at = now() - interval '90 days' WHERE finished_at IS NOT NULL")
        db.execute("DELETE FROM shared_call")
        db.execute("""UPDATE "fetch" SET fetched_at = now() - interval '90 days'""")
        pruning.prune(db, timedelta(days=30))

    desk.on_the_bakery(urls=[f"{web.url}/page/0"])
    waiting = desk.queue(OVEN, "oven", after="flour")
    prune()
    assert values(desk.finish(waiting)) == ["every 14 weeks"]

    prune()
    report = desk.research(SUPPLIERS, "again", after="flour")
    assert "Harlow Mills" in report["summary"]
    assert any("`prune` has removed" in warning for warning in report["warnings"])


def test_a_queued_follow_up_waits_for_a_plan_that_came_with_it(desk, db):
    desk.home.write("notes/oven.md", NOTES["oven"])
    desk.home.drop("a-question", question=OVEN, after="flour", priority=9)
    desk.home.drop("b-question", question=OVEN, after="flour")
    desk.home.drop("flour", question=SUPPLIERS, documents=["notes"])
    desk.home.drop("lost", question=OVEN, after="nothing")
    inbox = Inbox(db, desk.workspace, count(step=SETTLE).__next__)
    for _ in range(3):
        inbox.scan()

    assert "No run is named 'nothing'" in (desk.workspace.rejected / "lost.json.reason.txt").read_text()
    with pytest.raises(PlanError, match="still queued"):
        desk.queue(OVEN, after="flour")
    (first,) = watch.admissible(db, None, 5)
    flow.halt(db, cancelled := db.value("SELECT id FROM run WHERE slug = 'b-question'"), "cancelled")
    assert desk.finish(cancelled)["status"] == "cancelled"
    assert desk.finish(first)["slug"] == "flour"
    (second,) = watch.admissible(db, None, 5)
    assert values(desk.finish(second)) == ["every 14 weeks"]


def test_a_queued_plan_cannot_follow_a_run_on_files_that_it_could_not_name(desk, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "oven.md").write_text(NOTES["oven"])
    desk.research(OVEN, "oven", documents=[str(outside)])
    with pytest.raises(PlanError, match="outside the workspace"):
        desk.queue(OVEN, origin="queue", after="oven")


def test_wrong_input_is_refused_with_its_cause(desk, command):
    desk.on_the_bakery()
    for call, cause in [
        (lambda: nightdesk.ask("nothing", OVEN), "No run is named 'nothing'"),
        (lambda: nightdesk.ask(" ", OVEN), "is not a run"),
        (lambda: command("ask", "", OVEN), "Name the earlier run"),
        (lambda: nightdesk.ask("flour", OVEN, mock=True), "mock run cannot follow"),
        (lambda: nightdesk.submit(OVEN, after="flour", schedule="@daily"), "Leave out one"),
        (lambda: nightdesk.research(resume=desk.home.research / "flour/checkpoint.json", after="x"), "has begun"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_a_run_of_the_first_release_is_followed_and_explained(desk, db, servers, command, rows, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/0.1.0/workspace.tar.xz", tmp_path)
    command("db", "--restore", tmp_path / "ledger.dump")

    assert rows("why", "batch", "--missing", "two bulges")[0]["outcome"] == "reported"
    report = desk.research(RANGE, after="batch", refetch=False)

    assert ("16 metres" in values(report)[0], report["cycles_completed"]) == (True, 1)
    assert report["slug"] in (desk.home.research / "batched/follow-ups.md").read_text()
    assert audit(proof.export(report["slug"], tmp_path / "proof").folder).passed
    assert desk.research("How long is the harbour quay?", after="how-do")["mock"]

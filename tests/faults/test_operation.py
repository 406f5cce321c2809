"""What goes wrong around a night: folders that change under it, and files that will never run."""

import shutil

from tests.support import tides
from tests.support.home import until
from tests.support.web import Reply


def test_a_folder_that_cannot_be_written_is_told_with_the_other_results_and_a_deleted_report_comes_back(home, web, db):
    web.routes["/hook"] = Reply("ok")
    home.settings["NIGHTDESK_WEBHOOK_URL"] = f"{web.url}/hook"
    plan = {"question": tides.QUESTION, "documents": tides.as_documents(home), "max_cycles": 1}
    in_the_way = home.write("memory/research/blocked", "a file where the folder should be")
    home.drop("blocked", **plan)
    home.drop("free", **plan)
    home.write("memory/research/queued/notepad.json.txt", plan)
    home.write("memory/research/queued/later/plan.json", plan)
    serve = home.start("serve", "--until-empty")

    [notice] = until(lambda: web.asked("/hook"))
    told = {entry["slug"] or entry["file"]: entry for entry in notice.json["digest"]}
    assert told["free"]["path"] == "memory/research/free/final.md"
    assert "Cannot write the report" in told["blocked"]["cause"]
    assert "rename it" in told["notepad.json.txt"]["cause"]
    assert "subfolder" in told["later"]["cause"]
    assert [row["name"] for row in home.lines("status", "--json") if row["kind"] == "ignored"] == [
        "later",
        "notepad.json.txt",
    ]
    in_the_way.unlink()
    assert serve.wait() == 0
    assert len(web.asked("/hook")) == 2

    before = {path.name: (path.read_bytes(), path.stat().st_mode) for path in (home.research / "free").iterdir()}
    for slug in ("free", "blocked"):
        shutil.rmtree(home.research / slug)
    db.execute("UPDATE run SET finished_at = finished_at - interval '3 days' WHERE slug = 'blocked'")
    assert "memory/research/free/final.md" in home.run("digest").stdout
    after = {path.name: (path.read_bytes(), path.stat().st_mode) for path in (home.research / "free").iterdir()}
    assert after == before
    assert not (home.research / "blocked").exists()
    assert "blocked/" not in (home.research / "index.md").read_text()


def test_a_frozen_scheduler_is_replaced(home, night, db):
    home.start("serve")
    until(lambda: db.value("SELECT count(*) FROM worker WHERE queue = 'scheduler'"))
    until(lambda: db.value("SELECT now() - min(seen_at) > interval '2 seconds' FROM worker"))
    home.role("scheduler").suspend()
    night.go_on()
    night.drop(1)
    night.assert_finished(db)


def test_serve_follows_its_workspace_when_that_is_renamed(bare_home):
    home, first = bare_home, bare_home.root / "first"
    first.mkdir()
    home.settings["NIGHTDESK_HOME"] = str(first)
    home.write("first/notes/tides.md", "\n\n".join(tides.PAGES["Tides"]))
    plan = {"question": tides.QUESTION, "documents": ["notes"], "max_cycles": 1}
    home.write("first/memory/research/queued/before.json", plan)
    serve = home.start("serve")
    try:
        until((first / "memory/research/index.html").exists)
        until((first / "memory/research/before/final.json").exists)
        second = first.rename(home.root / "second")
        home.write("second/memory/research/queued/after.json", plan)
        until((second / "memory/research/after/final.json").exists)
        home.settings["NIGHTDESK_HOME"] = str(second)
        assert [run["slug"] for run in home.lines("runs", "--json")] == ["after", "before"]
        assert not first.exists()
    finally:
        serve.terminate()
    assert serve.wait() == 0

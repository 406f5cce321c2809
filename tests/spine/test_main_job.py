from ledger import texts
from tests.support import tides


def test_a_plan_over_documents_needs_nothing_and_leaves_nothing_behind(bare_home):
    (scratch := bare_home.root / "scratch").mkdir()
    bare_home.settings["TMPDIR"] = str(scratch)
    plan = {"question": tides.QUESTION, "documents": tides.as_documents(bare_home), "output_path": "out/copy.md"}
    done = bare_home.run("run", bare_home.write("Two Tides.json", plan))

    folder = bare_home.research / "two-tides"
    assert bare_home.report("two-tides")["status"] == "complete"
    assert "two bulges" in done.stdout
    assert "memory/research/two-tides/final.md" in done.stdout
    assert (bare_home.root / "out/copy.md").read_text() == (folder / "final.md").read_text()
    assert "notes/0.md" in (folder / "provenance.md").read_text()
    assert bare_home.processes() == []
    assert list(scratch.iterdir()) == []


def test_every_quote_of_a_served_web_plan_is_a_span_of_a_stored_snapshot(home, web, db):
    home.settings |= tides.on_the_web(web)
    home.drop("tides", question=tides.QUESTION)
    home.drop("bad", question=tides.QUESTION, max_cycles=99)
    home.run("serve", "--until-empty")

    cited = [item for finding in home.report("tides")["findings"] for item in finding["evidence"]]
    snapshots = texts.snapshots(db, [item["snapshot"] for item in cited])
    assert any("two bulges" in item["quote"] for item in cited)
    assert all(snapshots[item["snapshot"]].text[item["start"] : item["end"]] == item["quote"] for item in cited)
    assert "max_cycles" in (home.research / "rejected/bad.json.reason.txt").read_text()
    assert list((home.research / "queued").iterdir()) == []

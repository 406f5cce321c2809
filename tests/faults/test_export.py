import os
import pathlib
import subprocess

import pytest

from ledger import reports, runs
from queue_specs.plan import Plan
from scheduler import submissions
from scheduler.export import export
from scheduler.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path.resolve())


def ended_run(db, workspace, text, **fields):
    plan = Plan(question=f"What of {text[:9]}?", providers=[], urls=["https://tides.example/"], **fields)

    def end(tx):
        run_id = submissions.record(tx, submissions.accept(plan, "tides", workspace, confined=True), "queue")
        tx.execute("UPDATE run SET status = 'complete', findings = 1, finished_at = now() WHERE id = :id", id=run_id)
        reports.store(tx, runs.get(tx, run_id), dict.fromkeys(["brief.md", "final.json", "final.md"], text))
        return run_id

    return db.transact(end)


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("*.*") if not path.name.startswith(".delivery")}


def test_a_later_run_moves_the_earlier_to_history_and_leaves_the_users_files(db, workspace):
    folder = workspace.research / "tides"
    export(db, workspace, ended_run(db, workspace, "first"))
    (folder / "notes.txt").write_text("mine")
    export(db, workspace, ended_run(db, workspace, "second"))
    (earlier,) = (folder / "history").iterdir()
    assert contents(earlier) == dict.fromkeys(["brief.md", "final.json", "final.md"], "first")
    assert contents(folder) == {**dict.fromkeys(["brief.md", "final.json", "final.md"], "second"), "notes.txt": "mine"}


def test_the_copy_overwrites_only_our_own_output(db, workspace):
    copy = workspace.root / "report.md"
    for text in ("first", "second"):
        export(db, workspace, ended_run(db, workspace, text, output_path="report.md"))
    assert copy.read_text() == "second"

    copy.write_text("edited by its reader")
    export(db, workspace, run_id := ended_run(db, workspace, "third", output_path="report.md"))
    assert copy.read_text() == "edited by its reader"
    assert (workspace.root / f"report-{str(run_id)[:8]}.md").read_text() == "third"
    assert "not Nightdesk's to overwrite" in runs.get(db, run_id).export_note


def test_a_run_that_is_delivered_again_leaves_its_edited_copy(db, workspace):
    (workspace.root / "report.md").write_text("mine")
    export(db, workspace, run_id := ended_run(db, workspace, "first", output_path="report.md"))
    (workspace.root / f"report-{str(run_id)[:8]}.md").write_text("edited")
    db.execute("UPDATE run SET exported_at = NULL")
    export(db, workspace, run_id)
    assert sorted(contents(workspace.root).values()) == ["edited", "first", "mine"]


@pytest.mark.parametrize("asked", ["site-packages/a.pth", "conftest.py", "Makefile"])
def test_the_copy_of_a_queued_plan_gets_no_name_that_a_program_would_run(db, workspace, asked):
    export(db, workspace, run_id := ended_run(db, workspace, "text", output_path=asked))
    assert not (workspace.root / asked).exists()
    assert (workspace.root / f"{asked}.md").read_text() == "text"
    assert runs.get(db, run_id).export_note.endswith(f"the copy is {asked}.md")


def test_a_follow_up_leaves_a_users_own_list_of_follow_ups(db, workspace):
    export(db, workspace, earlier := ended_run(db, workspace, "first"))
    (own := workspace.research / "tides" / "follow-ups.md").write_text("Ask about neap tides.")
    later = ended_run(db, workspace, "spring tides", after=str(earlier), output_path="memory/research/later/final.md")
    export(db, workspace, later)
    assert own.read_text() == "Ask about neap tides."


@pytest.mark.parametrize("step", ["rename", "replace"])
@pytest.mark.parametrize("crash_at", [1, 2, 3])
def test_an_export_cut_short_is_finished_by_the_next(db, workspace, monkeypatch, step, crash_at):
    folder, real, calls = workspace.research / "tides", getattr(pathlib.Path, step), []

    def step_then_crash(*arguments):
        calls.append(real(*arguments))
        if len(calls) == crash_at:
            raise KeyboardInterrupt

    export(db, workspace, ended_run(db, workspace, "first"))
    second = ended_run(db, workspace, "second")
    with monkeypatch.context() as patch:
        patch.setattr(pathlib.Path, step, step_then_crash)
        with pytest.raises(KeyboardInterrupt):
            export(db, workspace, second)
    assert not (folder / "final.json").exists()

    export(db, workspace, second)
    (earlier,) = (folder / "history").iterdir()
    assert list(contents(folder).values()) == ["second"] * 3
    assert list(contents(earlier).values()) == ["first"] * 3


@pytest.mark.parametrize(("fault", "cause"), [("size=8k", "No space left"), ("ro", "Read-only")])
def test_a_report_waits_in_the_ledger_until_its_folder_takes_it(db, workspace, fault, cause):
    workspace.research.mkdir(parents=True)
    if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", fault, "none", workspace.research]).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        text = "tide " * 5000
        export(db, workspace, run_id := ended_run(db, workspace, text))
        run = runs.get(db, run_id)
        assert run.exported_at is None
        assert cause in run.export_note
        assert contents(workspace.research / "tides") == {}

        subprocess.run(["mount", "-o", "remount,rw,size=1m", workspace.research], check=True)
        export(db, workspace, run_id)
        assert runs.get(db, run_id).exported_at
        assert list(contents(workspace.research / "tides").values()) == [text] * 3
    finally:
        subprocess.run(["umount", workspace.research], check=True)


def test_a_copy_that_cannot_be_written_does_not_hold_up_the_report(db, workspace):
    run_id = ended_run(db, workspace, "text", output_path="notes/copy.md")
    (workspace.root / "notes").touch()
    export(db, workspace, run_id)
    assert (workspace.research / "tides/final.json").exists()
    assert "no copy was made" in runs.get(db, run_id).export_note

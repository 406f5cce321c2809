"""With default settings, nothing that a user has is lost."""

import json
import os
import shutil
from contextlib import closing

import pytest

from ledger.database import Database
from nightdesk import submit
from nightdesk.servers import system
from nightdesk.servers.embedded import Servers, has_database
from queue_specs.errors import NightdeskError
from tests.conftest import open_folder
from tests.standing.office import WEEKLY, Office
from tests.support import tides


def test_a_run_without_a_result_leaves_the_last_good_report_alone(home):
    plan = {"question": tides.QUESTION, "documents": tides.as_documents(home), "max_cycles": 1}
    home.write("mine/list.md", "Buy flour, yeast and two pounds of apples for the weekend.")
    home.write("beside.json", plan | {"output_path": "out/tides.md", "documents": ["notes", "mine"]})
    home.write("inside.json", plan | {"output_path": "memory/research/inside/final.md"})
    home.run("run", "beside.json", "inside.json")
    home.write("typed.md", "An earlier report")
    paths = [home.root / name for name in ("out/tides.md", "memory/research/inside/final.md", "typed.md")]
    good = [path.read_text() for path in paths]
    assert "two bulges" in good[0]

    for note in (home.root / "notes").iterdir():  # as a share that is not mounted looks
        note.unlink()
    assert "notes is empty" in home.run("run", "beside.json").stdout
    assert home.run("run", "inside.json", "-o", "typed.md", code=1).stdout.count("was left as it was") == 2
    assert [path.read_text() for path in paths] == good
    assert [home.report(slug)["status"] for slug in ("beside", "inside")] == ["no_evidence", "failed"]


@pytest.mark.parametrize("second", ["b/weekly.json", "b/Weekly.json5"])
def test_two_standing_plans_of_one_name_are_refused_and_the_others_are_queued(bare_home, second):
    bare_home.write("a/weekly.json", WEEKLY)
    bare_home.write(second, WEEKLY | {"question": "Why is the sky blue?"})
    bare_home.write("other.json", WEEKLY)
    assert "Rename one" in bare_home.run("submit", "a/weekly.json", second, "other.json", code=2).stderr
    assert [path.name for path in (bare_home.research / "queued").iterdir()] == ["other.json"]
    bare_home.write("b/other.json", WEEKLY | {"keywords": ["tides"]})
    done = bare_home.run("submit", "b/other.json")
    assert "replaces the waiting plan" in done.stdout + done.stderr


def test_replacing_a_standing_plan_by_another_question_is_said(db, tmp_path, monkeypatch):
    office = Office(db, tmp_path.resolve())
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    office.drop("weekly.json", WEEKLY)
    submit(**WEEKLY | {"question": "Why is the sky blue?"}, name="weekly")
    with pytest.warns(UserWarning, match="which asked “Why is the sky blue"):
        submit(**WEEKLY | {"question": "Why is the sea salty?"}, name="weekly")
    office.settle()
    assert f"which asked “{WEEKLY['question']}”" in office.warnings()


@pytest.fixture(params=["inside", "outside"])
def workspace(request, servers, monkeypatch):
    """With a database that has one note. It lies outside a workspace that only root can enter."""
    if request.param == "outside" and os.geteuid():
        pytest.skip("only root keeps a database outside its workspace")
    with open_folder() as folder:
        monkeypatch.setattr(system, "SHARED_FOLDER", folder / "shared")
        monkeypatch.setattr(Servers, "programs", servers.programs)
        (folder / "home").mkdir(mode=0o755 if request.param == "inside" else 0o700)
        notes(folder / "home/first", add="first")
        yield folder / "home/first"


def notes(root, add=None, **options):
    with Servers(root, broker=False, **options) as started:
        started.ensure()
        with closing(Database(started.database_url)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS note (text text)")
            db.insert("note", [{"text": add}] if add else [])
            return [row.text for row in db.rows("SELECT text FROM note")]


def test_a_workspace_keeps_its_own_database_through_a_move_a_copy_and_damage_and_says_when_it_has_gone(workspace):
    moved, copy = workspace.with_name("moved"), workspace.with_name("copy")
    workspace.rename(moved)
    assert notes(moved) == ["first"]

    assert os.spawnlp(os.P_WAIT, "cp", "cp", "-a", moved, copy) == 0
    if json.loads((moved / ".nightdesk/servers.json").read_text())["data_outside"]:
        with Servers(moved, broker=False), pytest.raises(NightdeskError, match="is a copy of"):
            notes(copy)
    assert notes(copy, add="in the copy") == ["first", "in the copy"]

    (moved / ".nightdesk/servers.json").write_text("")
    assert notes(moved) == ["first"]
    (moved / ".nightdesk/servers.json").unlink()
    assert notes(moved) == ["first"]

    for owner_note in system.SHARED_FOLDER.glob("workspaces/*/workspace"):  # as release 0.1.0 left it
        owner_note.unlink()
    trial = workspace.with_name("trial")
    assert os.spawnlp(os.P_WAIT, "cp", "cp", "-a", moved, trial) == 0
    assert notes(trial, add="in the trial") == ["first", "in the trial"]
    assert notes(moved) == ["first"]

    with Servers(copy, broker=False) as stopped:
        shutil.rmtree(stopped.postgres.folder.parent)
    assert has_database(copy)
    with pytest.raises(NightdeskError, match=r"database has gone.*db --restore"):
        notes(copy)
    assert notes(copy, may_be_empty=True) == []

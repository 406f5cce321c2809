import os
import time

import pytest

from ledger import documents, runs, units
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.lifecycle import Setup
from queue_specs.errors import PlanError
from queue_specs.plan import Plan
from scheduler import documents as loading
from scheduler.workspace import Workspace
from tests.reading.files import IMAGE, pdf, put
from worker.calls.shared import MemoryCalls
from worker.language.terms import INDEX_VERSION, index_terms
from worker.tasks.stage import Job, LockedRun, StageError, UnitResult
from worker.tasks.stages.index import IndexDocuments


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve() / "home"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def admit(db, root, *paths, origin="queue", mock=False, **fields):
    dossier = Dossier(slug="a", plan=Plan(question="Why?", documents=list(paths), **fields), setup=Setup(mock=mock))
    start = Checkpoint(stage="index", dossier=dossier)
    db.execute("DELETE FROM run")
    run = db.transact(lambda tx: runs.start(tx, runs.create(tx, start, name="a", origin=origin, intake_id=None)))
    db.transact(lambda tx: loading.load_documents(LockedRun(tx, run, dossier), Workspace(root)))
    return LockedRun(db, run, dossier)


def job(locked, given):
    return Job(locked.tx, MemoryCalls(), None, locked.run, given, time.monotonic() + 200)


def index(locked, fatal=None):
    """Runs the stage to its end and counts the files worked on. A unit dies on reaching the `fatal` file."""
    stage, worked = IndexDocuments(), 0
    while True:
        outcomes = []
        for unit in stage.units(locked):
            files = unit.input["documents"]
            reached = next((n for n, file in enumerate(files) if file[0] == fatal), len(files))
            stage.work(job(locked, {"documents": files[:reached]}))
            worked += reached
            if error := "it killed its process" * (reached < len(files)):
                units.add(locked.tx, locked.run, "compute", [unit])
                locked.tx.execute("UPDATE unit SET status = 'failed', error = :error", error=error)
            outcomes.append(UnitResult(unit.key, unit.label, None, error))
        if stage.gather(locked, outcomes) != stage.name:
            return worked


def found(locked, words):
    return [row.path for row in documents.search(locked.tx, locked.run.id, INDEX_VERSION, index_terms(words), 50)]


def test_a_scan_takes_documents_and_leaves_what_is_hidden_ours_or_outside(db, root):
    kept = {"a.MD": "Tide a.", "sub/潮 b.txt": "Tide b.", "paper.bin": pdf(put(72, 200, "Tide c."))}
    left = [".secret.md", ".git/x.md", "~$a.docx", "memory/research/old/final.md", "out.md", "x.py", "../other/x.md"]
    write(root, kept | {name: f"Tide {name}." for name in left})
    for name, target in {"away": "../other", "peek.md": ".secret.md", "sub/loop": "..", "same.md": "a.MD"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.txt")
    locked = admit(db, root, ".", "sub", output_path="out.md")
    index(locked)
    assert sorted(found(locked, "tide")) == sorted(kept)
    assert [each.path for each in locked.dossier.skipped_documents] == ["pipe.txt", "away", "peek.md"]
    assert locked.dossier.skipped == ["Files of kinds that are not read: 1 .py"]


def test_folders_outside_the_workspace_get_relative_names_of_their_own(db, root):
    write(root, {"docs/a.md": "Tide one.", "../x/docs/a.md": "Tide two.", "../y/manual/a.md": "Tide three."})
    locked = admit(db, root, "docs", str(root / "../x/docs"), "../y/manual", origin="command")
    index(locked)
    assert sorted(found(locked, "tide")) == ["docs/a.md", "manual/a.md", "outside-2/docs/a.md"]


def test_only_changed_files_are_indexed_again_and_deleted_ones_are_gone(db, root):
    write(root, {f"{name}.md": f"Tide {name}." for name in "abc"})
    assert index(admit(db, root, ".")) == 3
    assert index(admit(db, root, ".")) == 0
    write(root, {"a.md": "Moon."})
    (root / "b.md").unlink()
    locked = admit(db, root, ".")
    assert index(locked) == 1
    assert (found(locked, "tide"), found(locked, "moon"), found(locked, "sun")) == (["c.md"], ["a.md"], [])


def test_a_file_that_kills_its_parser_costs_only_itself(db, root):
    write(root, {f"{name}.md": f"Tide {name}." for name in "bcde"})
    locked = admit(db, root, ".")
    index(locked, fatal="c.md")
    assert sorted(found(locked, "tide")) == ["b.md", "d.md", "e.md"]
    assert [str(each) for each in locked.dossier.skipped_documents] == [
        "c.md: could not be read: it killed its process"
    ]


def test_skipped_documents_keep_their_whole_paths_and_are_counted_once_however_many(db, root):
    write(root, {"a.md": "Tide."} | {f"minutes: {number:02}.md": "" for number in range(60)})
    locked = admit(db, root, ".")
    index(locked)
    index(locked)
    listed = [each.path for each in locked.dossier.skipped_documents]
    assert (listed[0], len(listed), locked.dossier.unlisted_count) == ("minutes: 00.md", 50, 10)


def test_a_plan_with_nothing_to_read_says_why(db, root):
    write(root, {"pictures/a.png": "x", "scans/a.pdf": pdf(IMAGE)})
    with pytest.raises(PlanError, match=r"no document was found.*1 \.png"):
        admit(db, root, "pictures")
    with pytest.raises(StageError, match=r"scans/a\.pdf: a PDF with a picture"):
        index(admit(db, root, "scans"))


def test_too_many_files_are_refused(db, root, monkeypatch):
    monkeypatch.setattr(loading, "MAX_FILES", 1)
    write(root, {"a.md": "a", "b.md": "b"})
    with pytest.raises(PlanError, match="Name smaller folders"):
        admit(db, root, ".")


def test_a_mock_run_is_offered_its_samples_for_any_question(db, root):
    locked = admit(db, root, mock=True)
    index(locked)
    assert found(locked, "qubits") == ["built-in-samples/computing-review.md"]
    assert len(found(locked, "zyzzyva")) == 5

import os
import time
from email.message import EmailMessage

import pytest

from ledger import documents, runs, units
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.lifecycle import Setup
from queue_specs.errors import PlanError
from queue_specs.plan import Plan
from queue_specs.reader import make_plan
from scheduler import documents as loading
from scheduler.workspace import Workspace
from tests.reading.files import IMAGE, pdf, put
from worker.calls.shared import MemoryCalls
from worker.language.terms import INDEX_VERSION, index_terms
from worker.pipeline.read.pdf import ocr
from worker.render.signature import signed
from worker.render.unread import line, unread_in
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


def unread(locked):
    return [item for group in locked.dossier.unread_files.groups for item in group.items]


def found(locked, words):
    return [
        row.path for row in documents.shelved(locked.tx, locked.run.id, INDEX_VERSION, index_terms(words)) if row.terms
    ]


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
    assert sorted(each.name for each in unread(locked)) == ["away", "peek.md", "pipe.txt", "x.py"]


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
    assert list(map(str, unread(locked))) == ["c.md: could not be read: it killed its process"]


def test_skipped_documents_keep_their_whole_paths_and_are_counted_once_however_many(db, root):
    write(root, {"a.md": "Tide."} | {f"minutes: {number:03}.md": "" for number in range(210)})
    locked = admit(db, root, ".")
    index(locked)
    index(locked)
    (group,) = locked.dossier.unread_files.groups
    assert (group.items[0].name, len(group.items), group.unlisted, group.count) == ("minutes: 000.md", 200, 10, 210)


def test_a_plan_with_nothing_to_read_says_why(db, root):
    write(root, {"pictures/a.png": "x", "scans/a.pdf": pdf(IMAGE)})
    with pytest.raises(PlanError, match=r"no document was found.*\.png files are not read"):
        admit(db, root, "pictures")
    with pytest.raises(StageError, match=r"scans/a\.pdf: a PDF with a picture"):
        index(admit(db, root, "scans"))


def test_too_many_files_are_refused(db, root, monkeypatch):
    monkeypatch.setattr(loading, "MAX_FILES", 1)
    write(root, {"a.md": "a", "b.md": "b"})
    with pytest.raises(PlanError, match="Name smaller folders"):
        admit(db, root, ".")


def test_a_mock_run_is_offered_its_samples(db, root):
    locked = admit(db, root, mock=True)
    index(locked)
    assert found(locked, "qubits") == ["built-in-samples/computing-review.md"]


FILES = ["a.md", "b.csv", "drafts/c.md", "drafts/keep.md", "old/drafts/d.md", "old/e\u0301.md", "old/x [1].md"]


@pytest.mark.parametrize(
    ("patterns", "left_out"),
    [
        ("*.csv, drafts/", ["b.csv", "drafts/c.md", "drafts/keep.md", "old/drafts/d.md"]),
        ("# Mine\n\n/drafts/*\n!keep.md", ["drafts/c.md"]),
        (["drafts", "!keep.md"], ["drafts/c.md", "drafts/keep.md", "old/drafts/d.md"]),
        (["work/docs/drafts/c.md", "docs/a.md", "./b.csv"], ["a.md", "b.csv", "drafts/c.md"]),
        (["docs\\old\\drafts\\", "é.md", "x \\[1\\].md"], FILES[4:]),
        (["{root}/work/*/old"], FILES[4:]),
        (["*/drafts"], ["old/drafts/d.md"]),
        (["**/docs/old/**/d.md"], ["old/drafts/d.md"]),
        (["home", "/home", "a"], []),
    ],
)
def test_excluded_documents_are_neither_read_nor_reported_as_skipped(db, root, patterns, left_out):
    write(root / "work/docs", {name: f"Tide {name}." for name in FILES})
    patterns = patterns if isinstance(patterns, str) else [each.format(root=root) for each in patterns]
    plan = make_plan({"question": "Why?", "Exclude Documents": patterns})
    locked = admit(db, root, "work/docs", exclude_documents=plan.exclude_documents)
    assert sorted(row.path for row in db.rows("SELECT path FROM document")) == [
        f"work/docs/{name}" for name in FILES if name not in left_out
    ]
    assert unread(locked) == []


def test_an_excluded_file_comes_in_neither_by_a_link_nor_by_being_named(db, root):
    write(root, {"docs/a.md": "Tide.", "docs/pay/b.md": "Pay.", "docs/pay/c.png": "x", "draft.md": "Draft."})
    (root / "docs/link.md").symlink_to("pay/b.md")
    patterns = ["pay/", "draft*", "slaries"]
    locked = admit(db, root, "docs", "docs/pay", "draft.md", exclude_documents=patterns)
    assert [row.path for row in db.rows("SELECT path FROM document")] == ["docs/a.md"]
    assert (unread(locked), locked.dossier.skipped[-1]) == (
        [],
        "In 'exclude_documents', these change nothing: “slaries”.",
    )
    with pytest.raises(PlanError, match="'exclude_documents' leaves out 1 file or folder"):
        admit(db, root, "docs", exclude_documents=["docs"])


@pytest.mark.parametrize("pattern", ["!", "*.{pdf,md}", "docs\notes"])
def test_a_pattern_that_would_not_do_what_it_seems_to_is_refused(pattern):
    with pytest.raises(PlanError, match="exclude_documents"):
        make_plan({"question": "Why?", "exclude_documents": [pattern]})


def test_the_evening_foresees_what_the_night_does_not_read(db, root, monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    files = {"a.md": "Tide.", "b.pdf": pdf(put(72, 200, "Tide b.")), "scan.pdf": pdf(IMAGE), "cut.pdf": b"%PDF-1.4"}
    files |= {"locked.docx": b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "cut.docx": b"PK\x03\x04"}
    files |= {
        "mac.csv": "Café,Größe\nA,1".encode("mac-roman"),
        "empty.txt": "",
        "photo.png": "x",
        "own.md": signed("A."),
    }
    write(root, files | {"huge.txt": "", "private/x.pdf": pdf(IMAGE)})
    os.truncate(root / "huge.txt", 50_000_001)
    locked = admit(db, root, ".", exclude_documents=["private"])
    evening = loading.foresee(locked.run.plan, Workspace(root))
    index(locked)
    night = unread_in(locked.dossier)
    assert sorted(evening) == sorted(f"Expect {line(group)}" for group in night.groups)
    assert (night.files.not_read, night.files.encoding_guessed) == (8, 1)


def test_the_evening_says_what_it_had_no_time_for_and_when_the_run_will_fail(root, monkeypatch):
    write(root, {"a.md": "", "b.md": "", "c.png": ""})
    plan = Plan(question="Why?", documents=["."])
    monkeypatch.setattr(loading, "PREVIEW_SECONDS", 0)
    kinds, unseen = loading.foresee(plan, Workspace(root))
    assert ("c.png" in kinds, "no time to look inside 2 more files" in unseen) == (True, True)
    monkeypatch.setattr(loading, "MAX_FILES", 1)
    assert "the run will fail" in loading.foresee(plan, Workspace(root))[0]


def test_a_file_that_was_read_in_part_is_searched_and_counted_once(db, root):
    mail = EmailMessage()
    mail["Subject"] = "Minutes"
    mail.set_content("The tide was high.")
    for name, content in {"a.pdf": b"%PDF-1.4", "b.rtf": b"{\\rtf1 Tide}"}.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    write(root, {"minutes.eml": bytes(mail)})
    locked = admit(db, root, ".")
    index(locked)
    assert found(locked, "tide") == ["minutes.eml"]
    assert (locked.dossier.unread_files.counts, len(unread(locked))) == ({"read_in_part": 1}, 2)
    assert "1 file read only in part (minutes.eml): a.pdf: a damaged" in line(unread_in(locked.dossier).groups[0])

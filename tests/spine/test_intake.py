import json
import os
import pathlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import intakes
from scheduler import submissions
from scheduler.intake import LONG_SETTLE, SETTLE, Inbox
from scheduler.workspace import Workspace

PLAN = {"question": "Why are there two tides a day?", "providers": [], "urls": ["https://tides.example/"]}


class Queue:
    def __init__(self, db, root):
        self.db, self.workspace, self.now = db, Workspace(root), 0.0
        self.inbox = self.new_inbox()
        self.workspace.queued.mkdir(parents=True)

    def new_inbox(self):
        return Inbox(self.db, self.workspace, lambda: self.now)

    def write(self, name, content=PLAN):
        with (self.workspace.queued / name).open("a") as file:
            file.write(content if isinstance(content, str) else json.dumps(content))

    def settle(self, seconds=SETTLE):
        self.inbox.scan()
        self.now += seconds
        self.inbox.scan()

    def slugs(self):
        return sorted(row.slug for row in self.db.rows("SELECT slug FROM run"))

    def left(self):
        return sorted(path.name for path in self.workspace.queued.iterdir())

    def reason(self, name):
        assert os.path.lexists(self.workspace.rejected / name)
        return (self.workspace.rejected / f"{name}.reason.txt").read_text()


@pytest.fixture
def queue(db, tmp_path):
    return Queue(db, tmp_path.resolve())


def test_a_file_found_at_start_must_settle_too(queue):
    queue.write("tides.json")
    queue.inbox.scan()
    assert queue.slugs() == []
    assert not queue.inbox.is_empty()
    queue.settle()
    assert (queue.slugs(), queue.left()) == (["tides"], [])


def test_a_writer_may_pause_in_mid_file(queue):
    text = json.dumps(PLAN)
    queue.write("tides.json", text[:20])
    queue.settle(LONG_SETTLE - 1)
    queue.write("tides.json", text[20:])
    queue.settle()
    assert queue.slugs() == ["tides"]


def test_a_file_that_stays_cut_off_is_rejected_in_the_end(queue):
    queue.write("tides.json", '{"question": "Why')
    queue.settle(LONG_SETTLE)
    assert "move the file back" in queue.reason("tides.json")


def test_editors_files_and_other_suffixes_are_left_alone(queue):
    names = ["#tides.json", ".claim-notes.json", ".tides.json", "notes.txt", "tides.json.part", "~tides.json"]
    for name in names:
        queue.write(name)
    queue.settle()
    assert (queue.slugs(), queue.left(), queue.inbox.is_empty()) == ([], names, True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"max_cycles": 99}, "max_cycles"),
        ({"documents": ["missing"]}, "there is no 'missing'"),
        ({"documents": ["../"]}, "NIGHTDESK_ALLOWED_ROOTS"),
        ({"documents": ["way out"]}, "outside the workspace"),
        ({"documents": [".env"]}, "hidden"),
        ({"output_path": "memory/research/queued/again.json"}, "queue folder"),
        ({"output_path": "memory/research/index.md"}, "keeps for itself"),
        ({"output_path": "memory"}, "is a folder"),
        ({"output_path": "notes/copy.md"}, "is a file"),
    ],
)
def test_a_bad_plan_is_rejected_with_its_cause_and_stops_no_other(queue, fields, words):
    (queue.workspace.root / "way out").symlink_to(queue.workspace.root.parent)
    (queue.workspace.root / "notes").touch()
    queue.write("bad.json", PLAN | fields)
    queue.write("good.json")
    queue.settle()
    assert words in queue.reason("bad.json")
    assert (queue.slugs(), queue.left()) == (["good"], [])


def test_links_pipes_and_folders_are_rejected_unread(queue):
    (queue.workspace.queued / "link.json").symlink_to(queue.workspace.root / "elsewhere")
    (queue.workspace.queued / "folder.json").mkdir()
    os.mkfifo(queue.workspace.queued / "pipe.json")
    queue.settle()
    assert all("not an ordinary file" in queue.reason(f"{name}.json") for name in ("link", "folder", "pipe"))


def test_an_earlier_rejection_is_not_overwritten(queue):
    for cycles in (98, 99):
        queue.write("bad.json", PLAN | {"max_cycles": cycles})
        queue.settle()
    kept = [json.loads(path.read_text())["max_cycles"] for path in queue.workspace.rejected.glob("*.json")]
    assert sorted(kept) == [98, 99]


def test_the_same_plan_joins_its_open_run_and_is_a_new_run_later(queue):
    for _ in range(2):
        queue.write("tides.json")
        queue.settle()
    assert queue.slugs() == ["tides"]
    queue.db.execute("UPDATE run SET status = 'complete', finished_at = now()")
    queue.write("tides.json")
    queue.settle()
    assert queue.slugs() == ["tides", "tides"]


def test_names_never_share_a_slug_or_take_a_reserved_one(queue):
    for name in ("Two Tides.json", "two-tides.json", "queued.json"):
        queue.write(name, PLAN | {"question": f"What is in {name}?"})
    queue.write("list.json", [PLAN, PLAN | {"output_path": "memory/research/chosen/final.md"}])
    queue.settle()
    assert queue.slugs() == ["chosen", "list-1", "queued-plan", "two-tides", "two-tides-2"]


class Crash(BaseException):
    pass


STEPS = [
    (pathlib.Path, "mkdir"),
    (pathlib.Path, "rename"),
    (intakes, "record"),
    (submissions, "record"),
    (intakes, "rejection"),
    (pathlib.Path, "unlink"),
    (pathlib.Path, "rmdir"),
]


@pytest.mark.parametrize(("owner", "name"), STEPS, ids=[f"{owner.__name__}.{name}" for owner, name in STEPS])
def test_a_crash_after_any_step_neither_loses_nor_doubles_a_plan(queue, monkeypatch, owner, name):
    real = getattr(owner, name)
    for crash_at in range(1, 9):
        calls = []

        def step_then_crash(*arguments, calls=calls, crash_at=crash_at, **options):
            result = real(*arguments, **options)
            calls.append(result)
            if len(calls) == crash_at:
                raise Crash
            return result

        queue.write(f"bad-{crash_at}.json", PLAN | {"max_cycles": 99})
        queue.write(f"good-{crash_at}.json")
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, step_then_crash)
            try:
                queue.settle()
            except Crash:
                queue.db.execute("UPDATE run SET status = 'complete', finished_at = now()")  # so a twin would show
        queue.inbox = queue.new_inbox()
        queue.settle()
        assert "max_cycles" in queue.reason(f"bad-{crash_at}.json")
    assert (queue.slugs(), queue.left()) == ([f"good-{n}" for n in range(1, 9)], [])
    assert len(list(queue.workspace.rejected.glob("*.json"))) == 8


def test_two_schedulers_take_each_file_once(queue):
    inboxes = [queue.new_inbox() for _ in range(2)]
    for number in range(30):
        queue.write(f"plan-{number}.json")
    for _ in range(4):
        with ThreadPoolExecutor() as pool:
            list(pool.map(Inbox.scan, inboxes))
        queue.now += SETTLE
    assert (len(queue.slugs()), queue.db.value("SELECT count(*) FROM intake"), queue.left()) == (30, 30, [])
    assert not queue.workspace.rejected.exists()


def test_a_queue_folder_that_is_away_is_waited_for(queue):
    queue.workspace.queued.rmdir()
    queue.workspace.queued.symlink_to(share := queue.workspace.root / "share")
    queue.settle()
    share.mkdir()
    queue.write("tides.json")
    queue.settle()
    assert queue.slugs() == ["tides"]

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from ledger import intakes, reports, runs
from ledger.records.dossier import Checkpoint
from ledger.records.lifecycle import Setup
from scheduler.digest import gather, write_index
from scheduler.workspace import Workspace
from tests.support.ending import end
from tests.writing.dossiers import QUOTES, Case, tides
from tests.writing.test_text_stays_text import HOSTILE, assert_nothing_was_injected


def record(db, slug, case, *, hours_ago=0.0, ended=True, exported=True, **state):
    finished = datetime.now(UTC) - timedelta(hours=hours_ago)
    dossier = case.dossier.model_copy(update={"slug": slug, "finished_at": finished, **state})

    def store(tx):
        run_id = runs.create(tx, Checkpoint(stage="plan", dossier=dossier), name=slug, origin="queue")
        if dossier.stop_reason:
            runs.set_stop_reason(tx, run_id, dossier.stop_reason)
        if ended:
            reports.store(tx, runs.get(tx, run_id), dict.fromkeys(("final.md", "final.html", "final.json"), slug))
            end(tx, runs.get(tx, run_id), dossier)
        if ended and exported:
            reports.mark_exported(tx, run_id, "")
        return run_id

    return db.transact(store)


def take_in(db, name, rejection):
    db.transact(lambda tx: intakes.record(tx, uuid4(), name, b"{}", rejection))


def test_what_needs_attention_comes_first_each_with_its_cause(home, db):
    record(db, "good", tides())
    record(db, "empty", Case())
    record(db, "short", tides(), stop_reason="cost_limit")
    record(db, "broken", Case(), error="The key was refused.")
    record(db, "waiting", Case(), ended=False)
    stuck = runs.get(db, record(db, "stuck", tides(), exported=False))
    db.transact(lambda tx: reports.mark_export_failed(tx, stuck, "The disk is full."))
    take_in(db, "typo.json", "typo.json: 'max_cycles' is at most 8.")
    home.research.mkdir(parents=True)

    rows = home.lines("digest", "--json")
    assert [(row["slug"] or row["file"], row["status"]) for row in rows] == [
        *(("broken", "failed"), ("typo.json", "rejected"), ("short", "partial"), ("empty", "no_evidence")),
        *(("stuck", "complete"), ("good", "complete"), ("waiting", "queued")),
    ]
    causes = ("key was refused", "at most 8", "cost limit", "No finding", "disk is full")
    assert all(cause in row["cause"] for cause, row in zip(causes, rows, strict=False))
    good = rows[5]
    assert good["answer"].startswith(QUOTES[0])
    assert (good["confidence"], good["contradictions"], good["path"]) == (0.9, 1, "memory/research/good/final.md")
    for text in (home.run("digest").stdout, *(path.read_text() for path in home.research.glob("index.*"))):
        places = [text.index(words) for words in (*causes, "good/final.")]
        assert places == sorted(places)
    assert "is not a date" in home.run("digest", "--since", "soon", code=2).stderr


def test_only_the_latest_try_of_a_plan_counts(db):
    record(db, "tides", Case(), error="Down.", hours_ago=2)
    record(db, "tides", tides())
    take_in(db, "mended.json", "It is not JSON.")
    take_in(db, "mended.json", None)
    digest = gather(db)
    assert (digest.attention, [entry.slug for entry in digest.answered]) == ([], ["tides"])


def test_the_last_night_is_shown_however_long_ago_it_was(db):
    for slug, hours in (("friday-late", 60), ("friday-early", 70), ("last-month", 800)):
        record(db, slug, tides(), hours_ago=hours)
    digest = gather(db, earlier=5)
    assert [entry.slug for entry in digest.answered] == ["friday-late", "friday-early"]
    assert [entry.slug for entry in digest.earlier] == ["last-month"]
    assert len(gather(db, datetime.now(UTC) - timedelta(days=90)).answered) == 3


def test_the_index_keeps_text_as_text_and_labels_mock_runs(db, tmp_path):
    case = Case(question=HOSTILE.replace("\x00", ""))  # intake lets no such plan in
    case.find(HOSTILE)
    record(db, "odd (1)", case.written(), warnings=[HOSTILE], error=HOSTILE, setup=Setup(mock=True))
    take_in(db, HOSTILE, HOSTILE)
    workspace = Workspace(tmp_path)
    write_index(db, workspace)
    for name in ("index.md", "index.html"):
        text = (workspace.research / name).read_text()
        assert "mock run" in text
        assert_nothing_was_injected(name, text, ("odd%20%281%29/final.", "rejected/"))


def test_our_index_is_kept_up_to_date_and_the_users_own_is_left_alone(db, tmp_path):
    workspace = Workspace(tmp_path)
    write_index(db, workspace)
    assert "No run ended" in (workspace.research / "index.html").read_text()
    (workspace.research / "index.md").write_text("My own notes")
    record(db, "tides", tides())
    write_index(db, workspace)
    assert "tides/final.html" in (workspace.research / "index.html").read_text()
    assert (workspace.research / "index.md").read_text() == "My own notes"

import io
import json
import os
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from ledger import documents, fetches, intakes, shared_calls, standing, texts
from ledger.history import pruning
from ledger.records.base import sha256
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Fetch
from nightdesk.service import uploads
from queue_specs.plan import Plan
from tests.history.ledgers import add_run

MONTH = timedelta(days=30)


def page(db, text):
    """Bytes, the snapshot read from them, and the shared call that names them."""
    blob = texts.store_blob(db, f"<p>{text}".encode())
    texts.store_snapshot(db, Snapshot(text=text))
    texts.store_reading(db, blob, "html", texts.Reading(snapshot=sha256(text)))
    shared_calls.finish(db, text, "fetch", "someone", {"value": {"blob": blob}})
    return blob


def attach_document(db, run_id):
    page(db, "document")
    documents.attach_all(db, run_id, [documents.NewDocument("notes.md", b"<p>document", "html")])


def age_everything(db, days):
    for table, column in [("blob", "stored_at"), ("snapshot", "stored_at"), ("shared_call", "made_at")]:
        db.execute(f"UPDATE {table} SET {column} = now() - :age", age=timedelta(days=days))


def left(db):
    return (
        {row.text for row in db.rows("SELECT text FROM snapshot")},
        {bytes(row.content).decode()[3:] for row in db.rows("SELECT content FROM blob")},
        {row.key for row in db.rows("SELECT key FROM shared_call")},
    )


def test_old_uncited_texts_go_and_cited_evidence_stays(db, rows):
    for text in ("cited", "uncited", "reread"):
        page(db, text)
    old = add_run(db, "old", "cited", uncited=["uncited", "reread"], days_ago=90)
    attach_document(db, old)
    add_run(db, "recent", uncited=["reread"], days_ago=5)
    fetches.record(
        db, Fetch(url="https://a.example/", fetched_at=datetime.now(UTC), blob=page(db, "refetched")), "a.example"
    )
    age_everything(db, 90)
    page(db, "new")
    before = left(db)

    counted = rows("prune", "--dry-run")
    assert left(db) == before
    assert rows("prune") == counted
    assert [row["count"] for row in counted] == [5, 2, 2, 0]
    kept = {"cited", "reread", "refetched", "new"}
    assert left(db) == (kept, kept, {"new"})
    assert [row["quote"] for row in rows("findings", "cited")] == ["cited"]
    assert len(rows("sources", "--run", "old")) == 3


@pytest.mark.parametrize("status", ["queued", "failed", "partial", "cancelled"])
def test_a_run_that_may_go_on_keeps_its_texts_and_documents(db, status):
    page(db, "read")
    page(db, "stray")
    run_id = add_run(db, "open", uncited=["read"], status=status, days_ago=60)
    attach_document(db, run_id)
    age_everything(db, 90)
    pruning.prune(db, MONTH)
    assert left(db) == ({"read", "document"}, {"read", "document"}, set())


@pytest.mark.parametrize("run", [{"status": "partial"}, {"status": "running"}, {"max_age": 100 * 86_400}])
def test_calls_that_a_run_could_reuse_stay_with_their_bytes(db, run):
    add_run(db, "tides", days_ago=90, **run)
    page(db, "paid for")
    age_everything(db, 90)
    pruning.prune(db, MONTH)
    assert left(db) == ({"paid for"},) * 3


def test_a_fresh_call_stays_however_small_the_age(db):
    page(db, "fresh")
    pruning.prune(db, timedelta(0))
    assert left(db) == ({"fresh"},) * 3


def test_no_text_goes_while_a_run_is_at_work(db, command):
    page(db, "stray")
    age_everything(db, 90)
    add_run(db, "tonight", status="running")
    assert "Prune again" in command("prune").err
    assert left(db) == ({"stray"}, {"stray"}, set())


def test_no_text_goes_once_a_run_has_arrived_in_the_middle(db, monkeypatch):
    page(db, "stray")
    age_everything(db, 90)
    transact = db.transact

    def after_an_arrival(work):
        monkeypatch.undo()
        add_run(db, "from-a-checkpoint", uncited=["stray"], status="queued")
        return transact(work)

    monkeypatch.setattr(db, "transact", after_an_arrival)
    assert pruning.prune(db, MONTH).put_off
    assert left(db)[:2] == ({"stray"}, {"stray"})


def stand(tx, plan):
    intakes.record(tx, intake_id := uuid4(), "depths.json", b"", None)
    standing.add(tx, "depths", "depths", plan, intake_id, "UTC", datetime.now(UTC))


def test_an_old_upload_goes_once_no_plan_or_run_needs_it(db, rows, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(tmp_path))
    names = ["used", "unused", "recent", "resumable", "standing", "rows", "waiting", "edited", "new"]
    paths = {name: uploads.store(f"{name}.csv", io.BytesIO(f"Name\n{name}".encode())) for name in names}
    add_run(db, "used", days_ago=90, documents=[paths["used"]])
    add_run(db, "recent", days_ago=5, documents=[paths["recent"]])
    add_run(db, "resumable", days_ago=90, status="partial", documents=[str((tmp_path / paths["resumable"]).parent)])
    matrix = {"question": "How deep?", "documents": [paths["standing"]], "rows": paths["rows"], "columns": ["Depth"]}
    db.transact(lambda tx: stand(tx, Plan(**matrix, schedule="0 0 1 1 *")))
    (queue := tmp_path / "memory/research/queued").mkdir(parents=True)
    (queue / "tonight.json").write_text(json.dumps({"question": "Why?", "documents": [paths["waiting"]]}))
    (tmp_path / paths["edited"]).write_text("Changed by hand")
    for name in names[:-1]:
        os.utime(tmp_path / paths[name], (0, 0))

    counted = rows("prune", "--dry-run")
    assert all((tmp_path / path).exists() for path in paths.values())
    assert rows("prune")[-1] == counted[-1] == {"kind": "uploads", "count": 2, "bytes": 20}
    assert [name for name in names if not (tmp_path / paths[name]).parent.exists()] == ["used", "unused"]
    rows("prune", "--older-than", "0")
    assert [name for name in names if not (tmp_path / paths[name]).exists()] == ["used", "unused", "recent"]

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlmodel import func, select

from ledger.database import Database, DatabaseDownError
from ledger.history import past_runs
from ledger.session import in_session, read_values
from ledger.tables.views import View
from scheduler.loop import Scheduler
from tests.history.ledgers import add_run
from tests.spine.test_intake import Queue

BACKEND = select(func.pg_backend_pid())


def test_the_mapped_views_have_the_columns_that_the_migrations_build(db, rows):
    built = {row["view"]: set(row["columns"]) for row in rows("sql", "--views")}
    mapped = {name: set(view.columns.keys()) for name, view in View.metadata.tables.items()}
    assert "runs" in mapped
    assert mapped == {name: built[name] for name in mapped}


def test_json_gives_a_views_columns_in_the_views_order(db, rows):
    add_run(db, "tides", "One.")
    assert [list(row.items()) for row in rows("runs")] == [list(row.items()) for row in rows("sql", "TABLE runs")]
    assert list(rows("findings")[0].items()) == [*rows("sql", "TABLE findings")[0].items(), ("score", None)]


def test_a_session_in_a_transaction_sees_its_changes_and_neither_commits_nor_undoes_them(db):
    add_run(db, "old")

    def rename(tx):
        tx.execute("UPDATE run SET slug = 'new'")
        return [past_runs.listed(each)[0].slug for each in (tx, db, tx)]

    assert db.transact(rename) == ["new", "old", "new"]
    assert past_runs.listed(db)[0].slug == "new"


def test_threads_read_at_once_on_no_more_than_the_databases_connections(db):
    with closing(Database(db.url, connections=2)) as small, ThreadPoolExecutor(8) as threads:
        backends = set(threads.map(lambda _: read_values(small, BACKEND)[0], range(40)))
    assert len(backends) <= 2


def test_a_read_that_loses_its_connection_is_made_again(db):
    tries = []

    def read(session):
        tries.append(session.exec(BACKEND).one())
        if len(tries) == 1:
            db.execute("SELECT pg_terminate_backend(:pid, 5000)", pid=tries[0])
        return session.exec(BACKEND).one()

    assert in_session(db, read) == tries[1] != tries[0]


def test_an_outage_that_outlasts_the_patience_is_reported_as_one(db):
    with closing(Database(db.url, patience=0)) as impatient:
        db.execute("SELECT pg_terminate_backend(:pid, 5000)", pid=read_values(impatient, BACKEND)[0])
        with pytest.raises(DatabaseDownError, match="does not answer"):
            past_runs.listed(impatient)


def test_help_workers_and_the_start_of_a_run_do_not_import_sqlalchemy():
    command = "nightdesk.cli, nightdesk.cli.running, nightdesk.api"
    night = "nightdesk.servers.supervisor, nightdesk.servers.roles, scheduler.loop, worker.tasks.flow"
    probe = f"import sys, {command}, {night}; assert 'sqlalchemy' not in sys.modules"
    subprocess.run([sys.executable, "-c", probe], check=True)


def test_the_scheduler_leaves_the_digest_until_the_plans_that_are_arriving_have_been_taken(db, tmp_path):
    queue = Queue(db, tmp_path.resolve())
    scheduler, index = Scheduler(db, queue.workspace), queue.workspace.research / "index.md"
    scheduler.inbox = queue.inbox
    queue.write("broken.json", {"question": ""})
    scheduler.turn()
    assert not index.exists()

    queue.settle()
    scheduler.turn()
    assert "broken.json" in index.read_text()

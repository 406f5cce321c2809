"""The thin layer over the driver, against a real server."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest

from ledger.database import Database, DatabaseDownError

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


@pytest.fixture
def notes(db):
    db.execute('CREATE TABLE note ("order" int PRIMARY KEY, body text, tags text[], plain json, "binary" jsonb)')
    return lambda: [row.order for row in db.rows('SELECT "order" FROM note ORDER BY 1')]


def test_only_names_after_one_colon_are_parameters(db):
    row = db.row("SELECT :text || '%' AS said, 7 % :by AS rest, '12:30'::time::text AS at", text=":by %s", by=4)
    assert row._asdict() == {"said": ":by %s%", "rest": 3, "at": "12:30:00"}


@pytest.mark.parametrize("count", [1, 3])
def test_rows_are_stored_whatever_characters_they_hold(db, notes, count):
    row = {"body": "a\0b\ud800ü", "tags": ["\0", 'x,"y'], "plain": {"k": "\0"}, "binary": {"ü": [1, None]}}
    for _ in range(2):
        db.insert("note", [{"order": number, **row} for number in range(count)], keep_existing=True)
    stored = ("a\ufffdb\ufffdü", ["\ufffd", 'x,"y'], {"k": "\0"}, {"ü": [1, None]})
    assert [tuple(each)[1:] for each in db.rows("SELECT * FROM note")] == [stored] * count


def test_a_fault_undoes_its_savepoint_or_its_whole_transaction(db, notes):
    def add_twice(tx, first):
        tx.insert("note", [{"order": first}])
        with suppress(psycopg.IntegrityError), tx.savepoint():
            tx.insert("note", [{"order": first + 1}, {"order": first}])

    db.transact(lambda tx: add_twice(tx, 1))
    with pytest.raises(ZeroDivisionError):
        db.transact(lambda tx: (add_twice(tx, 5), 1 / 0))
    assert notes() == [1]


def test_a_transaction_that_hides_the_loss_of_its_connection_is_done_again(db, notes):
    tries = []

    def work(tx):
        tries.append(tx.insert("note", [{"order": len(tries)}]))
        if len(tries) == 1:
            with suppress(psycopg.Error):
                tx.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    db.transact(work)
    assert notes() == [1]


def test_threads_share_few_connections_and_one_loss_renews_them_all(db):
    with closing(Database(db.url, patience=0, connections=3)) as few, ThreadPoolExecutor(12) as threads:
        used = set(threads.map(lambda _: few.value("SELECT pg_backend_pid(), pg_sleep(0.1)"), range(12)))
        assert 1 < len(used) <= 3
        db.execute(f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}")
        with pytest.raises(DatabaseDownError):
            few.value("SELECT 1")
        assert list(threads.map(lambda _: few.value("SELECT 1, pg_sleep(0.1)"), range(3))) == [1] * 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_connection_alone(db):
    parents = db.value("SELECT pg_backend_pid()")
    if not (child := os.fork()):
        code = 1
        try:
            code = int(db.value("SELECT pg_backend_pid()") == parents)
            db.close()
        finally:
            os._exit(code)
    assert os.waitpid(child, 0)[1] == 0
    assert db.value("SELECT pg_backend_pid()") == parents

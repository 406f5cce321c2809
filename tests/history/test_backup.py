import signal
import subprocess
from contextlib import closing

import pytest

from ledger.database import Database
from ledger.history import finding_search
from ledger.tables import metadata
from queue_specs.errors import InputError, NightdeskError
from tests.conftest import new_database
from tests.history.ledgers import add_run
from tests.support.home import COMMAND


def contents(db):
    return {name: sorted(db.rows(f'SELECT row::text FROM "{name}" AS row')) for name in metadata.tables}


@pytest.fixture
def backup(db, command, tmp_path, servers, monkeypatch):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    add_run(db, "tides", "潮汐 is two bulges.", uncited=["Nothing."])
    command("db", "--backup", tmp_path / "ledger.dump")
    return tmp_path / "ledger.dump"


def test_a_backup_fills_a_new_workspace_whose_database_db_holds_up(db, backup, bare_home, monkeypatch):
    monkeypatch.delenv("NIGHTDESK_DATABASE_URL")
    bare_home.run("db", "--restore", backup)
    options = {"cwd": bare_home.root, "env": bare_home.environment(), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "db"], **options) as holder:
        try:
            with closing(Database(holder.stdout.readline().strip())) as restored:
                assert contents(restored) == contents(db)
                add_run(restored, "later", "潮汐 again.")
                assert len(finding_search.search(restored, "潮汐").rows) == 2
            assert bare_home.run("db", "--", "psql", "-Atc", "SELECT count(*) FROM runs").stdout == "2\n"
        finally:
            holder.send_signal(signal.SIGTERM)
    assert holder.returncode == 0
    assert bare_home.processes() == []
    assert backup.stat().st_mode & 0o077 == 0


def test_a_restore_never_overwrites(db, backup, command):
    add_run(db, "later", "Made after the backup.")
    before = contents(db)
    with pytest.raises(InputError, match="not empty"):
        command("db", "--restore", backup)
    assert contents(db) == before


def test_a_cut_off_backup_restores_nothing_and_a_whole_one_may_follow(backup, servers, command, rows, monkeypatch):
    cut = backup.with_name("cut.dump")
    cut.write_bytes(backup.read_bytes()[:-200])
    with new_database(servers) as empty:
        monkeypatch.setenv("NIGHTDESK_DATABASE_URL", empty.url)
        with pytest.raises(NightdeskError, match="Nothing was restored"):
            command("db", "--restore", cut)
        assert rows("runs") == []
        command("db", "--restore", backup)
        assert [run["slug"] for run in rows("runs")] == ["tides"]


def test_another_file_is_neither_overwritten_nor_restored(command, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Mine.")
    for flag in ("--backup", "--restore"):
        with pytest.raises(InputError, match="not a backup"):
            command("db", flag, notes)
    assert notes.read_text() == "Mine."

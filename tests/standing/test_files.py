import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from nightdesk.proof import export
from scheduler.files import PARTIAL, partial_in, write_whole

KILLED_WRITER = """
import os, pathlib, sys
from scheduler.files import partial_in
folder = pathlib.Path(sys.argv[1])
with partial_in(folder), partial_in(folder, is_folder=True) as (inner, _):
    (inner / "half").touch()
    os.kill(os.getpid(), 9)
"""


def kill_a_writer(folder):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, folder])
    assert len(list(folder.glob(f"{PARTIAL}*"))) == 2


def test_the_next_write_removes_what_a_killed_writer_left_and_spares_a_living_one(tmp_path):
    kill_a_writer(tmp_path)
    with partial_in(tmp_path) as (living, _):
        write_whole(tmp_path / "index.md", "Whole.")
        assert set(tmp_path.iterdir()) == {living, tmp_path / "index.md"}


def test_a_killed_export_does_not_bar_its_folder(tmp_path):
    kill_a_writer(tmp_path)
    export.write(tmp_path, {"final.md": b"Whole."})
    assert [path.name for path in tmp_path.iterdir()] == ["final.md"]


def test_writers_in_one_folder_do_not_sweep_each_other_away(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: write_whole(tmp_path / str(n), str(n)), range(200)))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {str(n): str(n) for n in range(200)}

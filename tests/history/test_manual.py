"""The manual's commands, queries and snippets, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import nightdesk
from nightdesk import stages
from tests.history.test_sql import VIEWS
from tests.support import tides
from tests.support.home import COMMAND

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def run(home, *command):
    environment = home.environment() | {"PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=home.root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr + home.logs()
    return done.stdout


def test_the_manual_names_the_public_interface_and_the_views():
    table = (DOCS / "python.md").read_text().partition("|---|---|\n")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`(?=[,;] `| \|$)", table, re.MULTILINE)) == sorted(
        nightdesk.__all__ + stages.__all__
    )
    documented = re.findall(r"^\| `(\w+)` \|.*\| `([\w ]+)` \|$", (DOCS / "history.md").read_text(), re.MULTILINE)
    assert dict(documented) == VIEWS


def test_the_python_snippets_run_and_the_sql_examples_answer(home, web, db, rows):
    home.settings |= tides.on_the_web(web)
    printed = run(home, sys.executable, "-c", "\n".join(blocks("python.md", "python")))

    assert printed.startswith("complete")
    assert re.search(r"^supported .*\n(contradicted|unsupported) ", printed, re.MULTILINE)
    assert all("two bulges" in (home.root / name).read_text() for name in ("tides.html", "summary.md"))
    assert (home.research / "queued/spring-tides.json").exists()

    db.execute("UPDATE run SET slug = 'tides'")
    answers = [rows("sql", query) for query in blocks("history.md", "sql")]
    assert all(answers)
    assert answers[3][0]["all_exact"] is True


@pytest.mark.opt_in
def test_the_commands_about_past_runs_run(bare_home, web):
    bare_home.settings |= tides.on_the_web(web)
    bare_home.run("run", bare_home.write("tides.json", {"question": tides.QUESTION, "scope": "quick"}))
    with subprocess.Popen(
        [COMMAND, "db"], cwd=bare_home.root, env=bare_home.environment(), stdout=subprocess.PIPE
    ) as holder:
        try:
            holder.stdout.readline()
            assert "two bulges" in run(bare_home, "sh", "-ec", "".join(blocks("history.md", "sh")))
            notebook = run(bare_home, COMMAND, "db", "--", sys.executable, "-c", *blocks("history.md", "python"))
        finally:
            holder.terminate()

    assert "tides" in notebook

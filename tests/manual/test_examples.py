"""The manual's commands, plans, queries and snippets, run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nightdesk.cli import app
from queue_specs.reader import make_plan
from tests.manual.pages import DOCS, PAGES, ROOT, blocks
from tests.support import tides
from tests.support.home import COMMAND
from tests.support.site import Site

TUTORIAL = DOCS / "tutorial.md"
VARYING = r"\d{4}-\d\d-\d\d \d\d:\d\d|\d\d:\d\d:\d\d|\b[0-9a-f]{8}\b|(?<=confidence \()0\.\d\d"
END = "=== exit code"


def run(home, *command):
    environment = home.environment() | {"PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}", "NO_PROXY": "*"}
    done = subprocess.run(
        command, cwd=home.root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout + home.logs()
    return done.stdout


def fits(shown, printed):
    """`…` stands for anything. Times, ids and the width of columns may differ."""
    pieces = [" ".join(piece.split()) for piece in re.sub(VARYING, "…", shown).split("…")]
    return re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(printed.split()))


def pause_after(command):
    """Who hands one plan to a running `serve` waits for its report."""
    submitted = re.fullmatch(r"nightdesk submit (\w+)\.json", command)
    return f"until [ -e memory/research/{submitted[1]}/final.json ]; do sleep 0.1; done" if submitted else ""


def follow(home, page):
    """Save the page's files, and type its commands into one shell."""
    for name, content in re.findall(r"\sas\s`(\S+)`:\n\n```json\n(.*?)```", page.read_text(), re.DOTALL):
        home.write(name, content)
    steps = [step.partition("\n") for block in blocks(page, "console") for step in re.split(r"(?m)^\$ ", block)[1:]]
    script = "".join(f"{command}\necho {END} $?\n{pause_after(command)}\n" for command, _, _ in steps)
    results = re.findall(rf"(.*?){END} (\d+)\n", run(home, "bash", "-c", script), re.DOTALL)
    for (command, _, shown), (printed, code) in zip(steps, results, strict=True):
        assert fits(shown, printed), f"{page.name}: {command}\n{printed}"
        refusal_shown = code == "2" and shown.strip("…\n")
        assert code == "0" or refusal_shown, f"{page.name}: {command}\n{printed}"


@pytest.mark.timeout(480)  # one workspace serves all pages
def test_the_commands_print_what_the_manual_shows(bare_home):
    shutil.copytree(ROOT / "queue_specs/examples", bare_home.root / "queue_specs/examples")
    holder = bare_home.start("db")  # spares each command the start of Postgres
    follow(bare_home, TUTORIAL)
    bare_home.start("serve")  # the other pages go on in the same workspace, and share these workers
    Site(bare_home).close()
    holder.terminate()
    for page in PAGES:
        if page != TUTORIAL and blocks(page, "console"):
            follow(bare_home, page)

    shutil.copytree(DOCS, bare_home.root / "docs")
    run(bare_home, "bash", "-c", blocks(PAGES[0], "sh")[0].splitlines()[0].removeprefix("uv run "))
    assert bare_home.report("crashes")["answer"]["state"] == "answered"


def test_the_python_snippets_run_and_the_sql_examples_answer(home, web):
    home.settings |= tides.on_the_web(web)
    printed = run(home, sys.executable, "-W", "ignore", "-c", "\n".join(blocks(DOCS / "how-to/python.md", "python")))

    assert "\ncomplete\n" in printed
    assert printed.endswith("contradicted\n")
    assert all("two bulges" in (home.root / name).read_text() for name in ("tides.html", "summary.md"))
    assert (home.research / "queued/spring-tides.json").exists()

    costs, exact = (home.lines("sql", query, "--json") for query in blocks(DOCS / "reference/sql.md", "sql"))
    assert costs
    assert exact == [{"all_exact": True}]


def test_commands_that_need_the_internet_or_a_key_parse():
    scripts = "".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = re.findall(r"(?:^|\s)nightdesk (.*)", scripts)
    assert len(lines) > 5
    for line in lines:
        command, _, _ = app.parse_args(shlex.split(line, comments=True), exit_on_error=False)
        assert command.__module__.startswith("nightdesk.cli.commands"), line


def test_the_plans_are_valid():
    shown = [json.loads(block) for page in PAGES for block in blocks(page, "json")]
    plans = [each for each in shown if "question" in each]
    assert len(plans) > 5
    for fields in plans:
        assert make_plan(fields, "the manual").question == fields["question"]
    assert json.loads((ROOT / "queue_specs/examples/hosting-matrix.json").read_text()) in plans


def test_the_readme_quotes_the_sample_report_unedited():
    excerpt = re.findall(r"^> (?:\*\*(.*)\*\*$|(.*) …$)", PAGES[0].read_text(), re.MULTILINE)
    report = (ROOT / "queue_specs/examples/reports/replication.md").read_text()
    assert len(excerpt) > 1
    assert all(title + text in report for title, text in excerpt)

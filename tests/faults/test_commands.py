"""Stopping, cancelling and resuming, and commands that meet in one workspace."""

import os
import shutil
import signal
from contextlib import closing

import pytest

from nightdesk.servers.system import free_port
from tests.faults.conftest import HELD
from tests.support import tides
from tests.support.home import Home, until
from tests.support.web import Reply

QUICK = ["--scope", "quick", "--max-cycles", "1", "--no-refetch"]
SLUG = "why-are-there-two-high-tides-a-day"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_leaves_nothing_running_and_the_same_command_goes_on(bare_home, night, number):
    command = bare_home.start("run", tides.QUESTION, *QUICK)
    night.slugs.append(SLUG)
    with closing(bare_home.embedded_database()) as db:
        night.halfway(db)
    command.send_signal(number)
    assert command.wait() == 130
    assert bare_home.processes() == []

    before = night.calls()
    night.go_on()
    assert "two bulges" in bare_home.run("run", tides.QUESTION, *QUICK).stdout
    assert night.calls() == before
    assert len(bare_home.lines("runs", "--json")) == 1


def test_two_commands_share_the_servers_and_the_last_one_out_stops_them(bare_home):
    documents = tides.as_documents(bare_home)
    plans = [bare_home.write(f"{name}.json", {"question": tides.QUESTION, "documents": documents}) for name in "ab"]
    commands = [bare_home.start("run", plan) for plan in plans]
    assert [command.wait() for command in commands] == [0, 0]
    assert [bare_home.report(name)["status"] for name in "ab"] == ["complete"] * 2
    assert bare_home.processes() == []
    assert (bare_home.root / ".nightdesk/servers.json").stat().st_mode & 0o777 == 0o600


def test_the_next_command_adopts_the_servers_of_one_that_was_killed(bare_home, night):
    command = bare_home.start("run", tides.QUESTION, *QUICK)
    until(lambda: night.web.asked(HELD))
    state = bare_home.embedded()
    command.kill()
    command.wait()
    assert bare_home.server("postgres").is_running()

    (run,) = [row for row in bare_home.lines("status", "--json") if row["kind"] == "run"]
    assert (run["slug"], run["stage"]) == (SLUG, "fetch")
    assert bare_home.embedded() == state
    until(lambda: not bare_home.processes())


def test_run_uses_the_workers_of_serve_and_status_says_what_each_run_waits_for(home, night, db):
    home.settings["NIGHTDESK_MAX_ACTIVE"] = "1"
    night.drop(1)
    home.start("serve")
    night.halfway(db)
    for slug, fields in {"late": {}, "old": {"created_at": "2020-01-01T00:00:00Z"}, "urgent": {"priority": 1}}.items():
        home.drop(slug, question=tides.QUESTION, scope="quick", **fields)
    until(lambda: db.value("SELECT count(*) FROM run") == 4)

    rows = home.lines("status", "--json")
    waiting = {row["slug"]: row["waiting_for"] for row in rows if row["kind"] == "run"}
    assert {row["state"] for row in rows if row["kind"] == "role"} == {"alive"}
    assert waiting == {"tides-0": f"{night.web.url}{HELD} (2 of 3 done)"} | dict.fromkeys(
        ["urgent", "old", "late"], "a free slot"
    )

    home.run("run", "Why do neap tides occur?", "--documents", *tides.as_documents(home))
    assert not (home.root / ".nightdesk/workers.log").read_text()
    night.go_on()
    until(lambda: home.report("late"))
    started = db.rows("SELECT slug FROM run WHERE origin = 'queue' ORDER BY started_at")
    assert [row.slug for row in started] == ["tides-0", "urgent", "old", "late"]


def test_cancel_delivers_what_there_is_and_resume_does_only_the_rest(home, night, db):
    night.drop(1)
    home.start("serve")
    night.halfway(db)
    home.run("cancel", "tides-0")
    cancelled, before = home.report("tides-0"), night.calls()
    assert cancelled["status"] == "cancelled"
    assert any("two bulges" in finding["claim"] for finding in cancelled["findings"])

    night.go_on()
    home.run("resume", "tides-0")
    resumed = home.report("tides-0")
    assert (resumed["status"], resumed["run_id"]) == ("complete", cancelled["run_id"])
    assert sum(source["read"] for source in resumed["sources"]) == 3
    assert night.calls() == before
    assert len(list((home.research / "tides-0/history").glob("*/final.json"))) == 1
    assert "nothing to resume" in home.run("resume", "tides-0", code=2).stderr


def test_a_run_that_could_not_search_fails_with_the_cause_and_can_be_resumed(home, web):
    home.settings |= tides.on_the_web(web)
    working, web.routes["/search"] = web.routes["/search"], Reply("Forbidden", 403)
    assert "searxng" in home.run("run", tides.QUESTION, *QUICK, code=1).stderr.lower()
    assert home.report(SLUG)["status"] == "failed"

    web.routes["/search"] = working
    home.run("resume", SLUG)
    assert home.report(SLUG)["status"] == "complete"


def test_a_run_out_of_time_is_partial_and_its_checkpoint_resumes_in_an_empty_workspace(home, night):
    home.run("run", tides.QUESTION, *QUICK, "--time-limit", "6", "--checkpoint", "saved.json")
    assert home.report(SLUG)["status"] == "partial"

    night.go_on()
    (home.root / "elsewhere").mkdir()
    settings = {
        name: value for name, value in home.settings.items() if not name.endswith(("DATABASE_URL", "BROKER_URL"))
    }
    with closing(Home(home.root / "elsewhere", settings)) as empty:
        empty.run("run", "--resume", "../saved.json", "--time-limit", "600", "-o", "out.md")
        assert empty.report(SLUG)["status"] == "complete"
        assert "two bulges" in (empty.root / "out.md").read_text()


def test_dimensions_are_researched_one_at_a_time_when_asked(home, web, db):
    home.settings |= tides.on_the_web(web)
    db.execute("CREATE RULE keep AS ON DELETE TO unit DO INSTEAD NOTHING")
    home.run("run", tides.QUESTION, "--dimensions", "Moon", "Sun", "--no-parallel", "--max-cycles", "1")
    lanes = db.rows("SELECT min(started_at), max(touched_at) FROM unit WHERE stage = 'search' GROUP BY lane ORDER BY 1")
    assert len(lanes) == 2
    assert lanes[0][1] <= lanes[1][0]


def test_query_commands_never_create_a_workspace(bare_home):
    assert "Nothing has been run" in bare_home.run("status", code=2).stderr
    assert list(bare_home.root.iterdir()) == []


def test_a_run_that_cannot_be_ended_in_the_usual_way_still_ends(home, db):
    db.execute("ALTER TABLE run ADD CHECK (status <> 'complete')")
    home.run("run", tides.QUESTION, "--mock", code=1)
    assert home.report(SLUG)["status"] == "failed"


def test_a_pipe_given_as_output_is_written_to_and_a_checkpoint_resumes_under_its_slug(home):
    os.mkfifo(pipe := home.root / "pipe")
    command = home.start("run", tides.QUESTION, "--mock", "-o", "pipe", "--checkpoint", "saved")
    assert pipe.read_text().startswith("# Why are there")
    assert (command.wait(), pipe.is_fifo()) == (0, True)
    assert f"memory/research/{SLUG}/final.md" in home.run("run", "--resume", "saved").stderr


def test_a_wrong_server_url_is_named_at_once_without_its_password(home):
    home.settings["NIGHTDESK_BROKER_URL"] = f"redis://:Secret9@127.0.0.1:{free_port()}/0"
    refused = home.run("run", tides.QUESTION, "--mock", code=1).stderr
    home.settings["NIGHTDESK_DATABASE_URL"] = "postgresql://me:Secret9%@127.0.0.1/nightdesk"
    mistyped = home.run("runs", code=2).stderr
    assert "NIGHTDESK_BROKER_URL" in refused
    assert "NIGHTDESK_DATABASE_URL" in mistyped
    assert "Secret9" not in refused + mistyped


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("setpriv"), reason="only root runs Postgres as another user")
def test_root_in_a_container_finds_its_postgres(bare_home):
    as_in_docker = ["setpriv", "--bounding-set", "-sys_ptrace", "--inh-caps", "-sys_ptrace"]
    assert bare_home.start("migrate", prefix=as_in_docker).wait() == 0
    assert bare_home.processes() == []


def test_one_finding_that_answers_brings_no_warning(bare_home):
    bare_home.write("notes/lease.md", "# Lease\n\nThe monthly rent for the workshop is 940 euros.")
    done = bare_home.run("run", "What is the monthly rent for the workshop?", "--documents", "notes")
    assert "940 euros" in done.stdout
    assert "passed their checks" not in done.stdout + done.stderr
    assert "1 finding from 1 source." in done.stderr

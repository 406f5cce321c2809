"""After each fault every plan ends exactly once, no recorded call is repeated, and nobody does anything."""

import ast
import json
import threading
from contextlib import closing, suppress
from uuid import uuid4

import psutil
import pytest
from redis import Redis, RedisError

from tests.faults.conftest import HELD
from tests.support import tides
from tests.support.home import until


@pytest.mark.parametrize("victim", ["network", "compute", "scheduler", "supervisor"])
def test_a_killed_process_is_replaced(home, night, db, victim):
    night.drop()
    serve = home.start("serve", "--until-empty")
    night.halfway(db)
    (psutil.Process(serve.pid).children()[0] if victim == "supervisor" else home.role(victim)).kill()
    night.go_on()
    night.assert_finished(db)
    assert serve.wait() == 0
    assert home.processes() == []


def test_the_night_finishes_and_tidies_up_when_serve_itself_is_killed(home, night, db):
    night.drop()
    serve = home.start("serve", "--until-empty")
    night.halfway(db)
    serve.kill()
    night.go_on()
    night.assert_finished(db)
    until(lambda: not home.processes())


def test_the_next_start_takes_up_a_night_in_which_everything_was_killed(bare_home, night):
    night.drop()
    bare_home.start("serve", "--until-empty")
    with closing(bare_home.embedded_database()) as db:
        night.halfway(db)
        bare_home.close()
        night.go_on()
        serve = bare_home.start("serve")
        night.assert_finished(db)
    serve.terminate()
    assert serve.wait() == 0
    assert bare_home.processes() == []


@pytest.mark.parametrize("server", ["postgres", "valkey"])
def test_a_killed_server_is_restarted(bare_home, night, server):
    """Valkey comes back empty. What was fetched while Postgres was down is kept."""
    night.drop()
    serve = bare_home.start("serve")
    with closing(bare_home.embedded_database()) as db:
        night.halfway(db)
        bare_home.server(server).kill()
        night.go_on()
        night.assert_finished(db)
    assert len(night.web.asked(HELD)) == 1
    serve.terminate()
    assert serve.wait() == 0
    assert bare_home.processes() == []


def test_a_frozen_worker_that_wakes_after_its_lease_changes_nothing(home, night, db):
    night.drop()
    home.start("serve")
    night.halfway(db)
    frozen = home.role("network")
    frozen.suspend()
    home.start("worker", "--queue", "network")
    night.go_on()
    night.assert_finished(db)

    woke = db.value("SELECT now()")
    frozen.resume()
    name = f"network-{frozen.pid}@%"
    until(lambda: db.value("SELECT seen_at > :t + interval '2 s' FROM worker WHERE name LIKE :name", t=woke, name=name))
    night.assert_finished(db)


def test_a_worker_that_lives_but_takes_no_work_is_replaced(home, night, db):
    night.drop()
    home.start("serve")
    night.halfway(db)
    home.role("compute").suspend()
    night.go_on()
    night.assert_finished(db)


def test_every_message_may_be_delivered_twice(home, night, db, broker_url):
    redis, doubled = Redis.from_url(broker_url, socket_timeout=None, protocol=2), []
    watcher = redis.connection_pool.get_connection()
    watcher.send_command("MONITOR")

    def double_each():
        with suppress(RedisError, OSError, ValueError, AttributeError):  # closed by the test
            while True:
                _, pushed, arguments = watcher.read_response().decode().partition('"LPUSH" ')
                queue, _, body = arguments.partition(" ")
                if pushed and queue.startswith(('"network', '"compute')) and "twin-" not in body:
                    message = json.loads(json.loads(body))
                    message["properties"]["delivery_tag"] = f"twin-{uuid4()}"
                    doubled.append(message["headers"]["task"])
                    redis.lpush(ast.literal_eval(queue), json.dumps(message))

    threading.Thread(target=double_each, daemon=True).start()
    night.drop()
    home.start("serve")
    night.halfway(db)
    night.go_on()
    night.assert_finished(db)
    watcher.disconnect()
    assert {"nightdesk.fetch", "nightdesk.join", "nightdesk.deliver"} <= set(doubled)
    assert set(night.calls().values()) == {1}


def test_two_schedulers_end_each_plan_once(home, night, db):
    for role in ("scheduler", "scheduler", "worker"):
        home.start(role)
    until(lambda: db.value("SELECT count(*) FROM worker WHERE queue = 'scheduler'") == 2)
    night.drop(6)
    night.halfway(db)
    night.go_on()
    night.assert_finished(db)
    assert db.value("SELECT count(*) FROM event WHERE kind = 'exported'") == 6


def hang_on(db, table, condition):
    """Whoever stores such a row hangs in the middle of its unit."""
    db.execute(
        """CREATE OR REPLACE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_sleep(200); RETURN NULL; END'"""
    )
    db.execute(
        f'CREATE TRIGGER hang BEFORE INSERT ON "{table}" FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION hang()'
    )


def kill_the_parser_of(db, page, killed):
    holder = db.value(
        "SELECT holder FROM unit WHERE stage = 'read' AND status = 'running' AND label LIKE :page", page=f"%{page}%"
    )
    if holder and holder not in killed:
        killed.append(holder)
        psutil.Process(int(holder.split(":")[1])).kill()
    return killed


def test_a_killed_pool_child_costs_its_unit_nothing(home, night, db):
    hang_on(db, "snapshot", "NEW.text LIKE '%Fundy%' AND NOT pg_try_advisory_xact_lock(1)")
    night.drop(1)
    night.go_on()
    with closing(db.connect()) as blocker:
        blocker.execute("SELECT pg_advisory_lock(1)")
        home.start("serve")
        asleep = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
        until(lambda: db.value(asleep))
    assert kill_the_parser_of(db, HELD, [])
    night.assert_finished(db)


def test_a_page_that_kills_its_parser_is_given_up_and_the_run_goes_on(home, night, db):
    hang_on(db, "snapshot", "NEW.text LIKE '%Fundy%'")
    night.drop(1)
    night.go_on()
    home.start("serve")
    killed = []
    until(lambda: kill_the_parser_of(db, HELD, killed) and home.report("tides-0"), 150)
    night.assert_finished(db, sources=2)
    assert "killed its process" in (home.research / "tides-0/provenance.md").read_text()


def test_tasks_that_hang_in_either_pool_are_given_up_and_the_run_goes_on(home, night, db):
    hang_on(db, "snapshot", "NEW.text LIKE '%Fundy%'")
    hang_on(db, "fetch", "NEW.url LIKE '%/page/1'")
    home.settings["NIGHTDESK_LONGEST_TASK"] = "8"
    night.drop(1)
    night.go_on()
    home.start("serve")
    night.assert_finished(db, sources=1)
    failed = db.rows("SELECT stage, error FROM unit WHERE status = 'failed' AND key NOT LIKE '% %' ORDER BY id")
    assert [tuple(row) for row in failed] == [(stage, "it did not finish within 8 s") for stage in ("fetch", "read")]


@pytest.mark.parametrize(("place", "is_waited_for"), [(0, True), (4, False)])
def test_a_step_that_has_enough_goes_on_without_a_straggler_but_waits_for_a_best_hit(
    home, night, web, db, place, is_waited_for
):
    hits = [web.page(f"/copy/{n}", f"Tides {n}", *tides.PAGES["Tides"]) for n in range(4)]
    hits.insert(place, web.url + HELD)
    home.settings |= web.searxng(hits) | {"NIGHTDESK_STRAGGLER_WAIT": "0.5"}
    night.drop(1)
    serve = home.start("serve", "--until-empty")
    if is_waited_for:
        idle = "SELECT max(touched_at) < now() - interval '3 seconds' FROM unit WHERE stage = 'fetch'"
        until(lambda: db.value(idle))
        night.go_on()
    assert serve.wait() == 0
    night.assert_finished(db, sources=4 + is_waited_for)
    assert ("too slow" in (home.research / "tides-0/provenance.md").read_text()) != is_waited_for

"""Who may start, round by round, against a real ledger and with no workers."""

from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import uuid4

import pytest

from ledger import nights, runs, spending, watch, workers
from ledger.records.dossier import Checkpoint, Dossier
from ledger.records.lifecycle import Setup
from nightdesk.service import status
from queue_specs.plan import Plan
from scheduler.admission import Admission
from worker.tasks.batches.placing import refusal_note
from worker.tasks.setup import setup_for


@pytest.fixture
def queue(db):
    def add(engine="model", **fields):
        plan, slug = Plan(question="Why?", **fields), uuid4().hex
        first = Checkpoint(stage="plan", dossier=Dossier(slug=slug, plan=plan, setup=Setup(engine=engine)))
        return db.transact(lambda tx: runs.create(tx, first, name=slug, origin="queue"))

    return add


@pytest.fixture
def admission(db, monkeypatch):
    def start(window=None, cap=""):
        """The window's ends are in hours from now."""
        ends = [f"{datetime.now(UTC) + timedelta(hours=hours):%H:%M}" for hours in window or ()]
        for name, value in {"TIMEZONE": "UTC", "NIGHT_WINDOW": "-".join(ends), "NIGHT_TOKEN_LIMIT": str(cap)}.items():
            monkeypatch.setenv(f"NIGHTDESK_{name}", value)
        return Admission(db)

    return start


def test_a_plan_that_arrives_in_the_middle_of_a_round_does_not_slip_through_the_closed_window(
    admission, queue, monkeypatch
):
    hold = nights.hold
    monkeypatch.setattr(nights, "hold", lambda *given: (hold(*given), queue())[0])
    assert admission(window=(2, 10)).admit(None, 5)[0] == []


def test_a_command_that_knows_of_no_window_leaves_a_waiting_plan_alone(db, admission, queue):
    waiting = queue()
    admission(window=(2, 10)).admit(None, 5)
    assert admission().admit([waiting], 5)[0] == []
    assert admission().admit(None, 5)[0] == [waiting]


def test_plans_that_wait_for_room_under_the_cap_say_so_and_let_local_ones_pass(db, admission, queue):
    capped, spending = admission(cap=100_000), queue()
    db.transact(lambda tx: runs.start(tx, spending))
    local = [queue(engine) for engine in ("model", "model", "local", "local")][2]
    assert capped.admit(None, 2)[0] == [local]
    workers.report_alive(db, "this", "scheduler", temporary=False)
    waits = [run.waiting_for for run in status.open_runs(db) if run.status == "queued"]
    assert ["cap" in wait for wait in waits] == [True, True, False, False]


@pytest.mark.parametrize(("batch_api", "refused", "fit"), [(False, False, 2), (True, False, 5), (True, True, 2)])
def test_a_cap_in_dollars_has_room_for_twice_the_plans_at_half_price(db, monkeypatch, batch_api, refused, fit):
    prices = {"NIGHTDESK_MODEL_INPUT_PRICE": "1000", "NIGHTDESK_MODEL_OUTPUT_PRICE": "1000"}
    model = {"LLM_API_BASE": "http://127.0.0.1:9/v1", "LLM_MODEL": "never-called"}
    for name, value in (prices | model | {"NIGHTDESK_NIGHT_COST_LIMIT": "27"}).items():
        monkeypatch.setenv(name, value)
    plan = Plan(question="Why?", providers=[], urls=["http://127.0.0.1:9/"], token_limit=10_000, batch_api=batch_api)
    setup = setup_for(plan)
    for slug in "abcdefgh":
        first = Checkpoint(stage="plan", dossier=Dossier(slug=slug, plan=plan, setup=setup))
        db.transact(partial(runs.create, start=first, name=slug, origin="queue"))
    if refused:
        spending.note(db, refusal_note(setup.endpoint, setup.model), "no batches", 60)
    assert len(Admission(db).admit(None, 8)[0]) == fit


def test_a_second_scheduler_does_not_free_what_the_first_holds_until_it_is_restarted(db, admission, queue):
    second, waiting = admission(cap=100_000), queue()
    second.admit(None, 0)
    nights.hold(db, None, "night_cap", second.terms.night_at(watch.clock(db)).ends)
    assert second.admit(None, 0) == ([], False)
    assert admission(cap=200_000).admit(None, 5) == ([waiting], True)


def test_in_the_morning_a_plan_still_says_that_the_cap_held_it(db, admission, queue):
    queue()
    nights.hold(db, None, "night_cap", (morning := admission(window=(-9, -1))).terms.night_at(watch.clock(db)).ends)
    queue()
    morning.admit(None, 5)
    assert [row.held_for for row in watch.open_runs(db)] == ["night_cap", "night_window"]


def test_a_setting_that_is_mistyped_during_the_night_does_not_stop_admission(admission, queue, monkeypatch):
    capped, plan = admission(cap=100_000), queue()
    monkeypatch.setenv("NIGHTDESK_MODEL_INPUT_PRICE", "cheap")
    assert capped.admit(None, 5)[0] == [plan]


def test_a_command_without_the_settings_goes_by_the_cap_of_the_service_that_is_running(admission):
    admission(cap=1000).admit(None, 5)
    command = admission()
    command.admit([], 5)
    assert command.terms.token_limit == 1000


def test_a_closed_window_stops_a_run_only_once_it_has_read_something(db, admission, queue):
    run_id, closed = queue(), admission(window=(-2, -1))
    db.transact(lambda tx: runs.start(tx, run_id))
    closed.admit(None, 5)
    assert runs.get(db, run_id).stop_reason is None
    db.execute("UPDATE run SET sources_read = 1")
    closed.admit(None, 5)
    assert runs.get(db, run_id).stop_reason == "night_window"

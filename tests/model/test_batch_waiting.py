"""When a run stops waiting for its batch, and what it holds until then."""

import json
from datetime import UTC, datetime, time

import pytest

from ledger import batch_requests, nights, runs, spending
from ledger.records.night import NightTerms, Window
from tests.support.ending import end
from worker.tasks import flow
from worker.tasks.batches.placing import deadlines


def test_a_batch_that_stopped_while_nightdesk_was_down_is_collected_before_it_is_given_up(office, api, chat):
    api.hold()
    api.on_cancel = lambda batch: None
    run = office.run("one")
    office.turn()
    office.pass_time(hours=5, minutes=50)
    office.turn()
    api.finish(api.batches[0], "cancelled")
    office.pass_time(hours=1)
    office.turn()
    assert (office.ask(run, "one"), chat.requests, office.warnings(run)) == ("answered", [], [])


def test_a_batch_at_a_server_that_is_no_longer_set_up_does_not_hold_the_cap_for_ever(db, office, api):
    run = office.run("one")
    office.turn()
    flow.halt(db, run.id, "cancelled")
    db.execute("UPDATE batch SET endpoint = endpoint || '/former'")
    office.turn()
    office.pass_time(hours=7)
    office.turn()
    assert nights.account(db, run.started_at).batched.tokens == 0
    db.execute("UPDATE batch SET created_at = created_at - interval '4 days'")
    office.turn()
    assert office.gather() == []


def test_a_run_out_of_time_cancels_the_batch_and_the_others_go_into_the_next(office, api, chat):
    api.hold()
    api.on_cancel = lambda batch: api.finish(batch, "cancelled", lines=1)
    hurried, patient = office.run("one", "two"), office.run("three")
    office.turn()
    office.pass_time(hurried, hours=5, minutes=50)
    office.turn(2)
    api.on_poll = api.finish
    office.turn(2)

    assert {office.ask(hurried, "one"), office.ask(hurried, "two"), office.ask(patient, "three")} == {"answered"}
    assert (len(api.billed), len(chat.requests)) == (2, 1)
    assert (office.warnings(hurried), office.warnings(patient)) == ([batch_requests.OVERDUE], [])
    assert office.books_are_right()


def test_a_batch_that_will_not_stop_is_left_behind_and_booked_when_it_ends(db, office, api):
    api.hold()
    api.on_cancel = lambda batch: None
    run = office.run("one")
    office.turn()
    office.pass_time(hours=9)
    office.turn(2)
    assert office.ask(run, "one") == "parked"  # even after downtime, the provider gets its ten minutes
    office.pass_time(minutes=12)
    office.turn()
    assert (office.ask(run, "one"), office.warnings(run)) == ("answered", [batch_requests.GIVEN_UP])
    db.transact(lambda tx: end(tx, run, runs.dossier_of(tx, run.id).model_copy(update={"finished_at": run.started_at})))
    directly = db.value("SELECT cost FROM runs")
    db.execute("UPDATE model_call SET made_at = made_at - interval '1 day'")
    api.on_poll = api.finish
    office.turn()

    assert db.value("SELECT cost FROM runs") == pytest.approx(1.5 * directly)
    assert nights.account(db, run.started_at).spent.cost == 0
    assert office.books_are_right()


def test_a_cancelled_run_sends_nothing_more_and_leaves_a_shared_batch_to_the_others(db, office, api):
    api.hold()
    leaving, staying = office.run("one"), office.run("two")
    office.turn()
    assert office.ask(leaving, "three") == "parked"
    flow.halt(db, leaving.id, "cancelled")
    office.turn(2)
    assert [batch.status for batch in api.batches] == ["in_progress"]
    api.on_poll = api.finish
    office.turn()
    assert office.ask(staying, "two") == "answered"
    assert "three" not in json.dumps([batch.lines for batch in api.batches])
    assert office.books_are_right()


def test_calls_that_are_out_hold_their_share_of_the_plans_limit(db, office, api):
    run = office.run(*map(str, range(16)), token_limit=2000)
    office.turn(2)
    assert 0 < len(api.billed) < 16
    for _ in range(4):
        results = [office.ask(run, str(number)) for number in range(16)]
        office.turn(2)
    assert set(results) == {"answered", "failed"}
    assert spending.usage(db, run.id).tokens <= 1400


def test_the_wait_ends_in_time_to_finish_within_the_window_unless_someone_waits_for_the_run(new_run):
    terms = NightTerms(zone="UTC", window=Window(opens=time(22), closes=time(6)))
    run, three = new_run(time_limit=900).model_copy(update={"night": terms}), datetime(2026, 1, 1, 3, tzinfo=UTC)

    def clock(run, hours):
        return [f"{moment:%H:%M}" for moment in deadlines(run, three, hours * 3600)]

    assert clock(run, 6) == ["05:34", "05:45"]
    assert clock(run, 1) == ["03:54", "04:00"]
    assert clock(run.model_copy(update={"at_once": True}), 6) == ["08:49", "09:00"]

"""Units, the scheduler's part and a worker's looks at a batch, taken in turn by the test, against a real ledger."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, time, timedelta

import pytest

from ledger import batch_requests, batches, nights, runs, spending
from ledger.records.night import Terms, Window
from tests.model.test_client import GOOD, prompt
from tests.support.batch_api import BatchApi
from tests.support.chat import KEY, completion, failure, prompt_of
from tests.support.web import Reply
from worker.services import Wait
from worker.tasks import flow
from worker.tasks.batches.placing import deadlines
from worker.tasks.batches.tending import tend


class Killed(BaseException):
    pass


class Office:
    def __init__(self, db, api, new_run, unit):
        self.db, self.api, self._new_run, self._unit = db, api, new_run, unit

    def run(self, *tasks, **plan):
        """A run that has parked with these calls."""
        run = self._new_run(batch_api=True, **plan)
        assert [self.ask(run, task) for task in tasks] == ["parked"] * len(tasks)
        return run

    def ask(self, run, task):
        try:
            return "answered" if self._unit(run)[1].ask(prompt(task)) else "failed"
        except Wait:
            return "parked"

    def gather(self):
        self.db.execute(
            "UPDATE batch_request SET queued_at = queued_at - interval '61 seconds' WHERE status = 'waiting'"
        )
        for step in (batch_requests.expire, batches.gather, batches.mark_for_cancelling):
            self.db.transact(step)
        return [row.id for row in self.db.rows("SELECT id FROM batch WHERE ended_at IS NULL")]

    def turn(self, times=1):
        for _ in range(times):
            for batch_id in self.gather():
                tend(self.db, batch_id)

    def pass_time(self, run=None, **length):
        for column in ("cancel_at", "give_up_at"):
            self.db.execute(
                f"UPDATE batch_request SET {column} = {column} - :time WHERE run_id = coalesce(:run, run_id)",
                time=timedelta(**length),
                run=run and run.id,
            )
        self.db.execute(
            "UPDATE batch SET asked_at = asked_at - :time, cancel_tried_at = cancel_tried_at - :time",
            time=timedelta(**length),
        )

    def warnings(self, run):
        return [warning.partition(", so")[0] for warning in batch_requests.warnings(self.db, run)]

    def books_are_right(self):
        """What the server billed is what the ledger says, and nothing is left reserved."""
        paid = "SELECT count(*) FILTER (WHERE batched), count(*) FILTER (WHERE NOT batched) FROM model_calls"
        counted = tuple(self.db.rows(f"{paid} WHERE NOT cached")[0])
        reserved = self.db.value("SELECT count(*) FROM model_call WHERE status = 'reserved'")
        return counted == (len(self.api.billed), len(self.api.chat.requests)) and not reserved


@pytest.fixture
def api(chat):
    return BatchApi(chat)


@pytest.fixture
def office(db, api, new_run, unit):
    return Office(db, api, new_run, unit)


def test_each_answer_goes_to_its_own_call_and_a_shared_line_is_paid_once(db, office, api, chat):
    chat.answers["any"] = lambda request: f"{GOOD} \u2028 {prompt_of(request).count('@')}"
    first, second = office.run("@", "@@", "@@@"), office.run("@@@", "@@@@")
    api.hold()
    office.turn()
    joins_late = office.run("@")
    api.on_poll = api.finish
    office.turn()
    comes_after = office.run()

    asked = [(comes_after, "@@"), (joins_late, "@"), (second, "@@@"), (second, "@@@@"), (first, "@"), (first, "@@@")]
    assert {office.ask(*each) for each in asked} == {"answered"}
    assert [len(batch.lines) for batch in api.batches] == [4]
    assert all(row.reply.endswith(f" {row.prompt.count('@')}") for row in db.rows("SELECT * FROM model_calls"))
    usage = spending.usage(db, first.id)
    assert usage.cost == usage.saving == pytest.approx(usage.tokens / 1000 / 2)
    assert [spending.usage(db, run.id).cached_calls for run in (second, joins_late, comes_after)] == [1, 1, 1]
    assert office.books_are_right()


@pytest.mark.parametrize("dies_in", ["set_file", "begin_asking", "BatchApi.create", "set_provider_id", "end"])
def test_a_death_at_any_step_of_a_batch_pays_once(office, api, monkeypatch, dies_in):
    def die(*_):
        raise Killed

    run = office.run("one", "two")
    place = "worker.llm.batch_api" if "." in dies_in else "ledger.batches"
    with monkeypatch.context() as patch:
        patch.setattr(f"{place}.{dies_in}", die)
        with pytest.raises(Killed):
            office.turn(2)
    office.turn(2)
    office.pass_time(seconds=31)
    office.turn(2)

    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered"] * 2
    assert (len(api.batches), len(api.billed), api.chat.requests) == (1, 2, [])
    assert office.books_are_right()


@pytest.mark.parametrize("reply", [failure(504), Reply('{"id": "bat')])
def test_a_batch_whose_reply_was_lost_is_found_among_later_ones(office, api, reply):
    api.on_create = lambda create: [create(), reply][1]
    run = office.run("one")
    office.turn()
    api.batches += [type(api.batches[0])(f"other_{number}", f"other_{number}", []) for number in range(5)]
    office.pass_time(seconds=31)
    office.turn()
    assert office.ask(run, "one") == "answered"
    assert (len(api.batches), len(api.billed)) == (6, 1)


def test_looks_at_the_same_moment_submit_and_book_once(db, office, api):
    office.run("one", "two")
    (batch_id,), together = office.gather(), threading.Barrier(6)
    with ThreadPoolExecutor(6) as pool:
        for _ in range(2):
            list(pool.map(lambda _: (together.wait(), tend(db, batch_id)), range(6)))
    assert (len(api.batches), len(api.billed)) == (1, 2)
    assert office.books_are_right()


def test_where_a_lost_batch_cannot_be_looked_up_it_is_not_sent_again_and_the_night_counts_it(db, office, api, web):
    create = web.routes["/v1/batches"]
    web.routes["/v1/batches"] = lambda request: failure(
        404 if request.method == "GET" else create(request).status + 302
    )
    run = office.run("one")
    office.turn(3)
    assert office.ask(run, "one") == "parked"
    office.pass_time(seconds=31)
    office.turn()

    assert nights.account(db, run.started_at).spent.tokens > 0
    assert office.ask(run, "one") == "answered"
    assert (len(api.batches), office.warnings(run)) == (1, ["A batch was lost at the provider and may be billed"])


@pytest.mark.parametrize(
    ("status", "warning"), [("expired", "A batch expired"), ("cancelled", "A batch was cancelled at the provider")]
)
def test_what_a_batch_finished_is_kept_and_only_the_rest_is_asked_directly(office, api, chat, status, warning):
    api.on_poll = lambda batch: api.finish(batch, status, lines=2)
    run = office.run("one", "two", "three")
    office.turn(2)
    assert {office.ask(run, task) for task in ("one", "two", "three")} == {"answered"}
    assert (len(api.billed), len(chat.requests), office.warnings(run)) == (2, 1, [warning])
    assert office.books_are_right()


def test_a_failed_line_is_asked_directly_and_a_useless_answer_again_in_the_next_batch(db, office, api, chat):
    chat.script += [failure(500), completion("No JSON today.")]
    run = office.run("one", "two")
    office.turn(2)
    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered", "parked"]
    office.turn(2)
    assert office.ask(run, "two") == "answered"
    assert db.value("SELECT count(*) FROM model_calls WHERE batched AND status = 'failed' AND cost > 0") == 1
    assert office.warnings(run) == ["Some lines of a batch failed"]
    assert office.books_are_right()


@pytest.mark.parametrize(("room", "direct"), [(2, 0), (0, 5)])
def test_a_batch_too_large_for_the_queue_is_halved_until_it_fits(office, api, chat, room, direct):
    api.on_poll = lambda batch: (
        api.finish(batch) if len(batch.lines) <= room else api.fail(batch, "token_limit_exceeded")
    )
    run = office.run(*"abcde")
    for _ in range(40):
        office.turn()
    assert {office.ask(run, task) for task in "abcde"} == {"answered"}
    assert (len(api.billed), len(chat.requests)) == (5 - direct, direct)
    assert office.books_are_right()


MISSING = "is missing or takes no batch"
REFUSALS = [
    (failure(404), MISSING),
    (failure(501), MISSING),
    (failure(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
    (failure(429), "is down"),
]


@pytest.mark.parametrize(
    ("path", "reply", "state"),
    [(path, *each) for path in ("/v1/files", "/v1/batches") for each in REFUSALS]
    + [("/v1/files", Reply("<html>Welcome</html>"), MISSING)],
)
def test_a_server_that_takes_no_batch_is_then_left_alone(office, web, caplog, path, reply, state):
    web.routes[path] = reply
    run = office.run("one")
    office.turn(3)
    tries, later = len(web.asked(path)), office.run()
    assert [office.ask(run, "one"), office.ask(run, "two"), office.ask(later, "three")] == ["answered"] * 3
    assert office.warnings(run) == office.warnings(later) == [f"The Batch API at {web.url}/v1 {state}"]
    assert tries == len(web.asked(path)) == (3 if state == "is down" else 1)
    assert KEY not in caplog.text
    assert office.books_are_right()


@pytest.mark.parametrize("reply", [failure(503), failure(401)])
def test_a_batch_that_is_out_survives_an_outage_or_a_changed_key(office, api, web, reply):
    run = office.run("one")
    office.turn()
    sound, web.routes["/v1/batches/batch_1"] = web.routes["/v1/batches/batch_1"], reply
    office.turn(6)
    assert office.ask(run, "one") == "parked"
    web.routes["/v1/batches/batch_1"] = sound
    office.turn()
    assert (office.ask(run, "one"), office.warnings(run)) == ("answered", [])


def test_a_server_that_keeps_failing_to_create_a_batch_is_not_waited_for(office, api, web):
    api.on_create = lambda create: failure(500)
    run = office.run("one")
    for _ in range(4):
        office.turn()
        office.pass_time(seconds=31)
    assert office.ask(run, "one") == "answered"
    assert office.warnings(run) == [f"The Batch API at {web.url}/v1 is down"]
    assert office.books_are_right()


def test_a_new_batch_that_the_server_does_not_know_yet_is_not_taken_for_lost(office, api, web):
    run = office.run("one")
    office.turn()
    sound, web.routes["/v1/batches/batch_1"] = web.routes["/v1/batches/batch_1"], failure(404)
    office.turn(4)
    web.routes["/v1/batches/batch_1"] = sound
    office.turn()
    assert (office.ask(run, "one"), office.warnings(run)) == ("answered", [])


def finished(office, api, *tasks, **ending):
    """A run whose batch has ended at the provider, and the path of each of its result files."""
    run = office.run(*tasks)
    office.turn()
    api.finish(api.batches[0], **ending)
    office.pass_time(seconds=31)
    return run, {name: f"/v1/files/{file_id}/content" for name, file_id in api.batches[0].fields.items()}


@pytest.mark.parametrize("mends", [True, False])
@pytest.mark.parametrize(("status", "kept"), [("completed", 1), ("completed", 1.5), ("cancelled", 1.5)])
def test_results_that_are_cut_short_are_fetched_again_or_else_count_as_billed(
    db, office, api, web, chat, status, kept, mends
):
    run, paths = finished(office, api, "one", "two", status=status)
    path, whole = paths["output_file_id"], api.files[api.batches[0].fields["output_file_id"]]
    web.routes[path] = Reply(whole[: int(kept * (whole.index("\n") + 1))])
    office.turn()
    if mends:
        web.routes[path] = Reply(whole)
    office.turn(3)

    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered"] * 2
    unknown = nights.account(db, run.started_at).spent.tokens - spending.usage(db, run.id).tokens
    assert (len(chat.requests), unknown > 0) == (0 if mends else 1, not mends)
    assert office.warnings(run) == ([] if mends else ["Some results of a batch could not be read and may be billed"])


@pytest.mark.parametrize("reply", [failure(404), failure(500)])
def test_paid_answers_are_used_though_the_file_of_errors_cannot_be_had(office, api, web, chat, reply):
    run, paths = finished(office, api, "one", "two", "three", status="expired", lines=2)
    web.routes[paths["error_file_id"]] = reply
    office.turn(3)
    assert {office.ask(run, task) for task in ("one", "two", "three")} == {"answered"}
    assert (len(api.billed), len(chat.requests)) == (2, 1)


def test_a_server_that_loses_a_batch_is_not_paid_for_the_next_one(office, api, web):
    run, paths = finished(office, api, "one")
    web.routes[paths["output_file_id"]] = failure(404)
    office.turn(3)
    assert [office.ask(run, "one"), office.ask(run, "two")] == ["answered"] * 2


def test_odd_results_settle_and_an_answer_counts_once(db, office, api, web, chat):
    chat.answers["any"] = lambda _: f"{GOOD} MARK"
    run, paths = finished(office, api, "one")
    line = json.loads(api.files[api.batches[0].fields["output_file_id"]].replace("MARK", r"\u0000\ud800"))
    del line["response"]["body"]["usage"]
    lines = [line, line, line | {"custom_id": "unknown"}, line | {"response": {"status_code": 500}}, {}]
    web.routes[paths["output_file_id"]] = Reply("\r\n".join(map(json.dumps, lines)))
    office.turn()
    assert (office.ask(run, "one"), office.ask(office.run(), "one"), chat.requests) == ("answered", "answered", [])
    assert office.books_are_right()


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
    assert nights.account(db, run.started_at).under_way.tokens == 0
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
    db.transact(
        lambda tx: runs.end(tx, run, runs.dossier_of(tx, run.id).model_copy(update={"finished_at": run.started_at}))
    )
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
    terms = Terms(zone="UTC", window=Window(opens=time(22), closes=time(6)))
    run, three = new_run(time_limit=900).model_copy(update={"night": terms}), datetime(2026, 1, 1, 3, tzinfo=UTC)

    def clock(run, hours):
        return [f"{moment:%H:%M}" for moment in deadlines(run, three, hours * 3600)]

    assert clock(run, 6) == ["05:34", "05:45"]
    assert clock(run, 1) == ["03:54", "04:00"]
    assert clock(run.model_copy(update={"at_once": True}), 6) == ["08:49", "09:00"]

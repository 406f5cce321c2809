"""Getting a batch to the provider once, whatever dies or refuses."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import nights
from tests.support.chat import KEY, failure
from tests.support.web import Reply
from worker.tasks.batches.tending import tend


class Killed(BaseException):
    pass


@pytest.mark.parametrize("dies_in", ["set_file", "begin_asking", "BatchApi.create", "set_provider_id", "end"])
def test_a_death_at_any_step_of_a_batch_pays_once(office, api, monkeypatch, dies_in):
    def die(*_):
        raise Killed

    run = office.run("one", "two")
    place = "worker.models.chat.batch_api" if "." in dies_in else "ledger.batches"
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

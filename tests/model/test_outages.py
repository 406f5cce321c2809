"""Units of many runs meet a service that is away, over a real ledger."""

import time
from datetime import timedelta

import pytest

from ledger import outages, runs, spending, units, watch
from ledger.records.outages import Trouble
from tests.model.test_client import prompt
from tests.support.chat import failure, step_of
from tests.support.web import Reply
from worker.calls.outages import AwayError, OutageSettings
from worker.calls.waiting import Wait
from worker.pipeline.fetch.robots import Robots
from worker.pipeline.fetch.settings import FetchSettings
from worker.pipeline.search.provider import ALWAYS_FOUND, Ask
from worker.pipeline.search.registry import load
from worker.pipeline.search.searching import Searcher
from worker.tasks import pages
from worker.tasks.outages import LedgerOutages

HOURS = 4 * 3600


@pytest.fixture(autouse=True)
def _patient(monkeypatch, web):
    for name, value in (web.searxng([]) | {"NIGHTDESK_OUTAGE_WAIT": str(HOURS)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("worker.models.chat.direct.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("worker.pipeline.search.searching.BACKOFF", 0.01)
    monkeypatch.setattr(pages, "_settings", FetchSettings.load)
    monkeypatch.setattr(pages, "_robots", Robots())


def let_pass(db, seconds):
    moved = ", ".join(f"{name} = {name} - :span" for name in ("since", "failed_at", "quiet_until", "probe_at"))
    db.execute(f"UPDATE outage SET {moved}", span=timedelta(seconds=seconds))
    db.execute("UPDATE event SET at = at - :span", span=timedelta(seconds=seconds))


def test_one_unit_is_woken_to_probe_a_dead_probers_place_is_taken_and_all_wake_at_the_end(db, new_run):
    def claimed(run):
        [due] = db.transact(lambda tx: units.queue_due(tx, run))
        claim = units.claim(db, due.id, run.epoch, "worker")
        return claim, LedgerOutages(db, claim, OutageSettings.load())

    def woken():
        outages.wake(db, None)
        return [runs.get(db, row.id) for row in watch.needing_a_push(db, None, None, 5)]

    for run in (new_run() for _ in range(3)):
        db.transact(lambda tx: units.add(tx, run, "network", [units.NewUnit("work")]))  # noqa: B023
        claim, view = claimed(run)
        view.report(Trouble(service="it", name="the service", cause="HTTP 503"))
        with pytest.raises(Wait) as parked:
            view.wait_for(["it"])
        units.park(db, claim, parked.value.seconds, parked.value.reason, parked.value.awaits)
    assert woken() == []

    let_pass(db, 5)
    woken()
    [prober] = woken()
    assert claimed(prober)[1].enter("it")
    assert woken() == []
    with pytest.raises(AwayError):
        view.enter("it")
    db.execute("UPDATE unit SET lease_until = now() WHERE status = 'running'")
    assert view.enter("it")

    view.end("it")
    assert len(woken()) == 2
    assert db.value("SELECT sum(attempts + failures) FROM unit WHERE status = 'pending'") == 0


def test_after_the_long_wait_a_run_has_a_last_try_and_goes_on_while_a_later_run_still_waits(db, chat, new_run, unit):
    chat.answers["any"], run = failure(503), new_run()
    with pytest.raises(Wait) as parked:
        unit(run)[1].ask(prompt())
    assert parked.value.seconds == pytest.approx(HOURS, abs=60)
    let_pass(db, HOURS)
    before, (job, model) = len(chat.requests), unit(run)
    assert [model.ask(prompt(task)) for task in "ab"] == [None, None]
    assert (job.model_outcomes, len(chat.requests) - before) == ({"away"}, 2)  # the call, and the smallest request
    with pytest.raises(Wait):
        unit(new_run())[1].ask(prompt())


def test_retry_after_parks_every_run_and_no_call_is_made_before_it_ends(db, chat, new_run, unit):
    chat.script = [failure(429, "Slow down", {"Retry-After": "600"})]
    for seconds in (0, 500):
        let_pass(db, seconds)
        with pytest.raises(Wait):
            unit(new_run())[1].ask(prompt())
    let_pass(db, 100)
    assert unit(new_run())[1].ask(prompt())
    assert (len(chat.requests), outages.current(db)) == (2, [])


def test_a_prompt_that_the_server_cannot_answer_is_no_outage_and_is_not_sent_again(db, chat, new_run, unit):
    chat.answers["judge"], run = failure(500), new_run()
    for _ in range(2):
        job, model = unit(run)
        assert model.ask(prompt()) is None
    assert (job.model_outcomes, outages.current(db)) == ({"failed"}, [])
    assert chat.steps == ["judge"] * 3 + ["check", "judge"]


def test_a_server_whose_failures_may_be_billed_is_probed_with_the_smallest_request(db, chat, new_run, unit):
    chat.answers["any"], run = Reply(b"{", headers={"Content-Length": 99}), new_run()
    for _ in range(4):
        with pytest.raises(Wait):
            unit(run)[1].ask(prompt())
        let_pass(db, 200)
    assert chat.steps == ["judge"] * 2 + ["check"] * 4
    chat.answers.clear()
    assert unit(run)[1].ask(prompt())
    assert (spending.usage(db, run.id).model_calls, step_of(chat.requests[-1])) == (2, "judge")


def search(job, web, text):
    provider = load("searxng", {"NIGHTDESK_SEARXNG_URL": web.url})
    return Searcher(pages.fetcher_for(job), time.monotonic() + 60, job.warn, job.outages).search(Ask(text), [provider])


def test_a_query_that_the_provider_cannot_answer_is_no_outage(db, web, new_run, unit):
    web.routes["/search"] = lambda r: Reply({"results": []}, 200 if r.query["q"] == ALWAYS_FOUND else 500)
    found = search(unit(new_run())[0], web, "poison")
    assert (list(found.failures), found.away, outages.current(db)) == (["searxng"], [], [])


@pytest.mark.parametrize(("reply", "is_awaited"), [(Reply(status=503), True), (Reply(status=403), False)])
def test_one_query_finds_out_for_all_and_only_an_outage_is_awaited(web, new_run, unit, reply, is_awaited):
    web.routes["/search"] = reply
    search(unit(new_run())[0], web, "first")
    before, found = len(web.requests), search(unit(new_run())[0], web, "second")
    assert (len(web.requests), list(found.failures), bool(found.away)) == (before, ["searxng"], is_awaited)


def test_a_dead_site_is_not_waited_for_while_another_answers_but_the_network_is(db, web, new_web, new_run, unit):
    job, dead = unit(new_run())[0], new_web("127.0.0.2")
    dead.close()
    assert pages.fetch_once(job, web.page("/live", "Tides", "They rise.")).blob
    assert pages.fetch_once(job, f"{dead.url}/one").error
    assert (outages.current(db), job.outage) == ([], False)

    web.routes["/live"] = Reply(status=502)
    with pytest.raises(Wait, match="the network"):
        pages.fetch_once(job, f"{dead.url}/two")
    let_pass(db, HOURS)
    assert pages.fetch_once(job, f"{dead.url}/two").error
    assert job.outage

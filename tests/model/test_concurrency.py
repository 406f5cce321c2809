"""The limit on open calls finds its level."""

import math
from contextlib import ExitStack

import pytest

from ledger import model_slots, outages
from tests.model.test_client import prompt
from tests.support.chat import failure
from worker.calls.waiting import Wait
from worker.models.chat.concurrency import Concurrency
from worker.models.chat.notes import MemoryNotes
from worker.tasks import engines
from worker.tasks.slots import LedgerSlots

TIMEOUT = 180


def rounds(at_once, call_seconds, wanted=128):
    """Against a server that works on so many calls together and queues the rest: each round's size and longest time."""
    concurrency = Concurrency("pool", MemoryNotes())
    for seconds in call_seconds:
        times = [seconds * math.ceil(crowd / at_once) for crowd in range(1, min(wanted, concurrency.limit()) + 1)]
        for crowd, took in enumerate(times, 1):
            if took > TIMEOUT:
                concurrency.timed_out(crowd, TIMEOUT)
            else:
                concurrency.answered(crowd, took, TIMEOUT)
        yield len(times), max(times)


@pytest.mark.parametrize("at_once", [1, 4])
@pytest.mark.parametrize("seconds", [1, 10, 40, 80])
def test_a_server_that_queues_is_kept_busy_and_no_call_times_out(at_once, seconds):
    sizes, times = zip(*rounds(at_once, [seconds] * 12), strict=True)
    assert max(times) <= TIMEOUT
    assert sizes[-1] >= min(at_once, 2)


@pytest.mark.parametrize(("seconds", "within"), [(2, 3), (30, 7)])
def test_a_server_that_does_not_queue_soon_gets_all_calls_at_once(seconds, within):
    assert list(rounds(1000, [seconds] * within))[-1][0] == 128


def test_when_calls_grow_long_the_limit_comes_down_within_a_round():
    assert [took > TIMEOUT for _, took in rounds(1, [1, 1, 50, 50, 50])] == [False, False, True, False, False]


@pytest.fixture
def worker(db, new_run, unit):
    def start():
        job = unit(new_run())[0]
        job.slots = LedgerSlots(db, job.calls.holding)
        return engines.engine_for(job).model

    return start


def test_workers_share_the_slots_and_a_dead_ones_lapses(db, chat, worker):
    with ExitStack() as held:
        assert [held.enter_context(worker().server.slot()) for _ in range(2)] == [1, 2]
        with pytest.raises(Wait, match="its turn at the model"):
            worker().ask(prompt())
        assert chat.requests == []
        db.execute("UPDATE shared_call SET lease_until = now() WHERE lease_until IS NOT NULL")
        assert worker().ask(prompt())
        assert model_slots.taken(db, worker().server.concurrency.pool) == 0


@pytest.mark.parametrize(
    "refusal", [failure(429, "High concurrency", code="1302"), failure(500, "Context size has been exceeded.")]
)
def test_a_refusal_among_open_calls_means_fewer_calls_and_no_outage(db, chat, worker, refusal):
    chat.script, model = [refusal], worker()
    with worker().server.slot():
        for _ in range(2):
            with pytest.raises(Wait, match="its turn at the model"):
                model.ask(prompt())
    assert (len(chat.requests), outages.current(db)) == (1, [])
    assert model.ask(prompt())
    assert (model.server.concurrency.limit(), model.server.window) == (1, 8192)

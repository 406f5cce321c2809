"""Units of many runs under one cap."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import nights, shared_calls, spending
from ledger.records.usage import ModelCall
from tests.model.test_client import GOOD, prompt
from tests.support.batch_api import BatchApi
from tests.support.chat import completion, prompt_of
from worker.calls.waiting import Wait, sleep_through_waits
from worker.tasks.budget import LedgerBudget


@pytest.mark.parametrize("cap", [{"token_limit": 6000}, {"cost_limit": 6}])
def test_the_cap_holds_for_calls_at_once_even_if_each_byte_is_billed_as_a_token(db, chat, capped_run, unit, cap):
    def at_worst(request):
        usage = {"prompt_tokens": len(prompt_of(request).encode()), "completion_tokens": request.json["max_tokens"]}
        return completion(GOOD, usage=usage)

    chat.answers["any"] = at_worst
    units, together = [unit(capped_run(**cap)) for _ in range(12)], threading.Barrier(12)

    def ask(number):
        together.wait()
        return sleep_through_waits(lambda: units[number][1].ask(prompt(str(number))))

    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(ask, range(12)))
    assert 4500 < db.value("SELECT sum(prompt_tokens + completion_tokens) FROM model_calls") <= 6000
    assert [job.stop_reason for job, _ in units] == [None if answer else "night_cap" for answer in answers]
    assert None in answers


def test_replies_from_the_cache_and_earlier_nights_do_not_count(db, chat, new_run, capped_run, unit):
    assert unit(new_run())[1].ask(prompt("known"))
    model = unit(capped_run(token_limit=1000))[1]
    db.execute("UPDATE model_call SET prompt_tokens = 1000")
    assert model.ask(prompt("known"))
    assert not unit(capped_run(token_limit=1000))[1].ask(prompt("new"))
    db.execute("UPDATE model_call SET made_at = made_at - interval '1 day' WHERE NOT cached")
    assert model.ask(prompt("new"))


def test_a_call_that_died_with_its_worker_is_an_uncertain_cost_which_its_answer_narrows(db, capped_run, unit):
    run = capped_run(token_limit=10_000)
    call = ModelCall(key="k", purpose="planning", model="mock", most_tokens=400, most_cost=0.4)
    for _ in range(2):
        LedgerBudget(unit(run)[0]).reserve(call)
    assert nights.account(db, run.started_at).spent.tokens == 800
    answered = {"status": "done", "prompt_tokens": 100, "cost": 0.1, "most_tokens": 150, "most_cost": 0.15}
    LedgerBudget(unit(run)[0]).settle(call.model_copy(update=answered))
    usage = spending.usage(db, run.id)
    assert (usage.tokens, usage.cost, usage.uncertain_cost) == (100, 0.1, 0.15)
    assert nights.account(db, run.started_at).spent.tokens == 100 + 150


def test_open_calls_leave_most_of_the_cap_for_after_a_crash(db, capped_run, unit):
    run, opened = capped_run(token_limit=10_000), 0
    with pytest.raises(Wait):  # noqa: PT012
        while True:
            shared_calls.claim(db, key := str(opened), "model", "worker", 0, None)
            LedgerBudget(unit(run)[0]).reserve(ModelCall(key=key, purpose="planning", model="m", most_tokens=500))
            opened += 1
    assert opened == 5


def test_calls_that_are_out_in_a_batch_keep_their_room_into_the_next_night(db, chat, capped_run, unit):
    BatchApi(chat)
    with pytest.raises(Wait, match="Batch API"):
        unit(capped_run({"batch_api": True}, token_limit=1200))[1].ask(prompt("one"))
    db.execute("UPDATE model_call SET made_at = made_at - interval '1 day'")
    with pytest.raises(Wait, match="night's cap"):
        unit(capped_run(token_limit=1200))[1].ask(prompt("two"))


def test_a_worker_that_knows_no_price_spends_nothing_under_a_cap_in_dollars(capped_run, unit, monkeypatch):
    run = capped_run(cost_limit=5)
    monkeypatch.delenv("NIGHTDESK_MODEL_INPUT_PRICE")
    monkeypatch.delenv("NIGHTDESK_MODEL_OUTPUT_PRICE")
    job, model = unit(run)
    assert model is None
    assert "NIGHTDESK_MODEL_INPUT_PRICE" in job.warnings[0]

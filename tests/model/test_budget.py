"""Units of real runs share a budget, replies and what they learn, through the ledger."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from ledger import runs, shared_calls, spending
from ledger.records.usage import ModelCall
from tests.model.test_client import prompt
from tests.support.chat import KEY, Chat, failure
from worker.calls.waiting import Wait, sleep_through_waits
from worker.models.chat.errors import LimitError
from worker.tasks.budget import LedgerBudget


def writing(task):
    return replace(prompt(task), purpose="writing")


def test_parallel_units_stay_within_the_limit_and_leave_the_reserve_for_writing(db, new_run, unit):
    run = new_run(token_limit=2000)
    units, together = [unit(run) for _ in range(16)], threading.Barrier(16)

    def ask(number):
        together.wait()
        return sleep_through_waits(lambda: units[number][1].ask(prompt(str(number))))

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, range(16)))
    assert 800 < spending.usage(db, run.id).tokens <= 1100
    assert [job.stop_reason for job, _ in units] == [None if answer else "token_limit" for answer in answers]
    assert None in answers
    assert unit(run)[1].ask(writing("now"))


def test_a_cost_limit_holds_and_a_cached_reply_counts_tokens_but_no_money(db, chat, new_run, unit):
    first, second = new_run(cost_limit=0.5), new_run(cost_limit=0)
    job, model = unit(first)
    assert model.ask(prompt("a"))
    assert model.ask(prompt("b")) is None
    assert job.stop_reason == "cost_limit"
    assert unit(second)[1].ask(prompt("a"))
    paid, reused = spending.usage(db, first.id), spending.usage(db, second.id)
    assert paid.cost == pytest.approx(paid.tokens / 1000)
    assert (reused.tokens, reused.cost, reused.cached_calls, len(chat.requests)) == (paid.tokens, 0, 1, 1)
    assert unit(new_run(token_limit=100))[1].ask(prompt("a")) is None


def test_a_cost_limit_with_no_known_price_is_warned_of(new_engine, warned):
    assert new_engine(cost_limit=1).model.ask(prompt())
    assert "NIGHTDESK_MODEL_INPUT_PRICE" in warned[0]


def test_a_unit_that_died_before_sharing_its_reply_shows_the_cost_and_does_not_pay_again(db, chat, new_run, unit):
    run = new_run()
    assert unit(run)[1].ask(prompt())
    before = spending.usage(db, run.id)
    db.execute("DELETE FROM shared_call")
    assert unit(run)[1].ask(prompt())
    assert unit(run)[1].ask(prompt())
    assert (spending.usage(db, run.id), len(chat.requests)) == (before, 1)
    assert before.cost > 0


def test_a_call_in_flight_makes_the_next_wait_instead_of_giving_up(chat, new_run, unit):
    run, seen = new_run(token_limit=800), []
    job, other = unit(run)

    def meanwhile(request):
        try:
            other.ask(prompt("b"))
        except Wait as wait:
            seen.append(wait)

    chat.script = [meanwhile]
    assert unit(run)[1].ask(prompt("a"))
    assert (len(seen), job.stop_reason) == (1, None)
    assert other.ask(prompt("b"))


def test_a_dead_units_reservation_lapses_with_its_lease(db, new_run, unit):
    job, model = unit(new_run(token_limit=1000))
    shared_calls.claim(db, "dead", "model", "gone", 0, None)
    LedgerBudget(job).reserve(ModelCall(key="dead", purpose="extraction", model="mock", prompt_tokens=540))
    with pytest.raises(Wait):
        model.ask(prompt())
    db.execute("UPDATE shared_call SET lease_until = now() WHERE key = 'dead'")
    assert model.ask(prompt())


def test_a_resumed_run_has_its_budget_anew(db, new_run, unit):
    run = new_run(token_limit=1000)
    spending.record(
        db, run.id, run.sitting, ModelCall(key="k", status="done", purpose="p", model="m", prompt_tokens=990)
    )
    assert unit(run)[1].ask(prompt()) is None
    db.execute("UPDATE run SET sitting = sitting + 1")
    assert unit(run)[1].ask(prompt())


@pytest.mark.parametrize(("reason", "writes"), [("cancelled", False), ("night_cap", False), ("time_limit", True)])
def test_a_stopped_run_does_no_more_research_and_a_halted_one_makes_no_call(db, chat, new_run, unit, reason, writes):
    run = new_run()
    _, model = unit(run)
    db.transact(lambda tx: runs.set_stop_reason(tx, run.id, reason))
    assert model.ask(prompt()) is None
    assert bool(model.ask(writing("a"))) == writes == len(chat.requests)


def test_with_no_time_left_no_call_is_made(chat, new_run, unit):
    job, model = unit(new_run(), seconds=0)
    assert model.ask(writing("a")) is None
    assert (job.stop_reason, chat.requests) == ("time_limit", [])


def test_a_quick_plan_is_held_to_its_prompt_tokens_without_being_cut_short(new_run, unit):
    job, _ = unit(new_run(scope="quick"))
    with pytest.raises(LimitError) as refused:
        LedgerBudget(job).reserve(ModelCall(key="k", purpose="review", model="mock", prompt_tokens=8001))
    assert refused.value.reason is None


def test_other_plans_learn_of_a_step_down_and_of_a_wrong_key_until_it_changes(chat, new_run, unit, monkeypatch):
    chat.script = [failure(400, "json_schema is not supported"), None, failure(401)]
    assert unit(new_run())[1].ask(prompt("a"))
    assert unit(new_run())[1].ask(prompt("b")) is None
    job, model = unit(new_run())
    assert model.ask(prompt("c")) is None
    assert ("LLM_API_KEY" in job.warnings[0], len(chat.requests)) == (True, 3)
    monkeypatch.setenv("LLM_API_KEY", f"{KEY}-new")
    assert unit(new_run())[1].ask(prompt("c"))
    assert [request.json["response_format"]["type"] for request in chat.requests[1:]] == ["json_object"] * 3


def test_a_key_that_the_server_echoes_is_not_stored(db, chat, new_run, unit):
    chat.answers["any"] = failure(400, f"Bad request from {KEY}")
    assert unit(new_run())[1].ask(prompt()) is None
    assert "Bad request from [key]" in db.value("SELECT error FROM model_call")


def test_a_worker_set_up_for_another_endpoint_names_the_mismatch(chat, new_run, unit, new_web, monkeypatch):
    run, other = new_run(), Chat(new_web())
    monkeypatch.setenv("LLM_API_BASE", other.settings["LLM_API_BASE"])
    job, model = unit(run)
    assert model is None
    assert chat.web.url in job.warnings[0]
    assert other.web.url in job.warnings[0]

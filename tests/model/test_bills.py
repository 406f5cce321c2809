"""Servers that bill more than a plain reply shows. Each keeps its own bill, which must stay under the cap."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from ledger import spending
from tests.model.test_client import GOOD, prompt
from tests.support.chat import completion, failure
from tests.support.web import Reply
from worker.calls.waiting import sleep_through_waits
from worker.models.chat.prices import price
from worker.models.chat.settings import VARIABLES, ModelChoice, ModelSettings

READ, WRITTEN = 90, 12
USAGE = {"prompt_tokens": READ, "completion_tokens": WRITTEN}
LIST_PRICES = ModelSettings(model_input_price=None, model_output_price=None)


def listed(endpoint, name):
    return price(ModelChoice(name, endpoint, endpoint, "", VARIABLES[0]), LIST_PRICES, READ, WRITTEN)


@pytest.fixture
def spend_all(db, capped_run, unit):
    """Six runs at once ask until the cap stops them. Returns how many answers they got."""

    def spend(cap, posing_as=None):
        def ask_until_refused(number):
            model, answers = unit(capped_run({"token_limit": 10**6}, cost_limit=cap))[1], 0
            if posing_as:  # priced as that provider's model; the requests still go to the test's server
                model.server.choice = replace(model.server.choice, endpoint=posing_as[0], name=posing_as[1])
                model.server.settings = LIST_PRICES
            while answers < 30 and sleep_through_waits(lambda: model.ask(prompt(f"{number} {answers}"))):  # noqa: B023
                answers += 1
            return answers

        with ThreadPoolExecutor(6) as pool:
            return sum(pool.map(ask_until_refused, range(6)))

    return spend


@pytest.mark.parametrize("thinking", [60, 900])
def test_thinking_that_shows_only_in_the_total_is_counted_even_past_the_cap_on_the_reply(db, chat, spend_all, thinking):
    each = (READ + WRITTEN + thinking) / 1000
    chat.answers["any"] = completion(GOOD, usage=USAGE | {"total_tokens": READ + WRITTEN + thinking})
    assert spend_all(20.5 * each) >= 16
    assert len(chat.requests) <= 20
    assert db.value("SELECT sum(cost) FROM model_calls") == pytest.approx(len(chat.requests) * each)


def test_with_the_users_own_key_at_a_router_the_providers_bill_and_the_fee_both_count(db, chat, spend_all):
    router = "https://openrouter.ai/api/v1", "openai/gpt-4o"
    upstream = 4 * listed(*router)  # the router chose a dear host
    own_key = {"is_byok": True, "cost": upstream / 20, "cost_details": {"upstream_inference_cost": upstream}}
    chat.answers["any"] = completion(GOOD, usage=USAGE | own_key)
    assert spend_all(20.5 * 1.05 * upstream, router) >= 14
    assert len(chat.requests) <= 20
    assert db.value("SELECT sum(cost) FROM model_calls") == pytest.approx(len(chat.requests) * 1.05 * upstream)


def test_a_regional_address_is_priced_with_its_surcharge(db, chat, spend_all):
    each = 1.1 * listed("https://api.openai.com/v1", "gpt-5.4-mini")
    chat.answers["any"] = completion(GOOD, usage=USAGE)
    assert spend_all(20.5 * each, ("https://eu.api.openai.com/v1", "gpt-5.4-mini")) >= 14
    assert len(chat.requests) <= 20
    assert db.value("SELECT sum(cost) FROM model_calls") == pytest.approx(len(chat.requests) * each)


def cut_short(length):
    whole = json.dumps(completion(GOOD, usage=USAGE).body).encode()
    return Reply(whole[:40], headers={"Content-Length": length or len(whole)})


BROKEN = {
    "connection": cut_short(None),
    "json": cut_short(40),
    "provider": Reply({"choices": [{"finish_reason": "error", "message": {"content": "{"}, "error": {"code": 502}}]}),
    "gateway": failure(504),
}


@pytest.mark.parametrize("how", BROKEN)
def test_a_reply_that_breaks_off_counts_against_the_cap_and_is_shown_as_uncertain(db, chat, spend_all, how):
    each = (READ + WRITTEN) / 1000
    chat.answers["any"] = whole = completion(GOOD, usage=USAGE)
    chat.script = [BROKEN[how], whole, whole] * 2
    # What a lost call counts for depends on what was known when it began, so only that calls go on is certain.
    assert spend_all(30 * each) > 4
    certain, uncertain = db.row("SELECT sum(cost), sum(uncertain_cost) AS uncertain FROM runs")
    assert certain < len(chat.requests) * each <= certain + uncertain <= 30 * each


@pytest.mark.parametrize(("first", "at_most"), [(failure(503), 0), (BROKEN["connection"], (READ + 100) / 1000)])
def test_a_refused_try_is_free_and_a_lost_one_costs_at_most_its_prompt_and_cap(db, chat, new_run, unit, first, at_most):
    run = new_run()
    chat.script = [first, completion(GOOD, usage=USAGE)]
    assert unit(run)[1].ask(prompt())
    assert spending.usage(db, run.id).uncertain_cost == pytest.approx(at_most)


def test_broken_replies_count_against_the_plans_own_cost_limit(chat, new_run, unit):
    chat.answers["any"] = BROKEN["connection"]
    job, model = unit(new_run(cost_limit=1))
    assert model.ask(prompt()) is None
    assert (job.stop_reason, len(chat.requests)) == ("cost_limit", 1)

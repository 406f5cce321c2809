import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.chat import completion, failure, items_of, prompt_of
from tests.support.web import Reply
from worker.calls.waiting import Wait
from worker.models.chat.errors import BadReplyError, ModelError
from worker.models.chat.prompts import Prompt, quoted, tokens
from worker.models.chat.replies import Response, interpret, parse
from worker.models.chat.settings import VARIABLES, ModelChoice
from worker.pipeline.select.model import Picks
from worker.pipeline.verify.model import Verdicts
from worker.pipeline.write.prose import Block

ONE = '{"pair": 1, "verdict": "supported"}'
GOOD = f'{{"verdicts": [{ONE}]}}'


def prompt(task="", items=("[1] Tides rise.",)):
    return Prompt("verification", "Judge.", task, Verdicts, 100, items)


@pytest.fixture
def model(new_engine):
    return new_engine().model


@pytest.mark.parametrize(
    "text",
    [
        f'<think>Perhaps {{"verdicts": []}}?</think>\n{GOOD}',
        f"the template opened the tag {{</think>{GOOD}",
        f"Here you are:\n```json\n{GOOD}\n```\nAnything {{else}}?",
        f'The schema is {{"type": "object"}}, so: {GOOD}',
        "{verdicts: [{'pair': '[1]', 'verdict': 'Supported',},]}",
        f'{{"verdicts": [{ONE}, {{"pair": 2, "verdict": "supp',
        f'{{"verdicts": [{ONE}, {{"pair": "x", "verdict": "maybe"}}, null]}}',
        f"[{ONE}]",
    ],
)
def test_an_untidy_reply_is_read(text):
    assert parse(text, Verdicts) == Verdicts.model_validate_json(GOOD)


@given(st.integers(0, 250))
def test_a_reply_cut_off_anywhere_never_gives_half_a_claim(length):
    claims = ["It rose by 45%", "It fell {sharply} by 1,200 tonnes"]
    text = json.dumps({"statements": [{"text": claim, "findings": [12]} for claim in claims]})
    try:
        found = parse(text[:length], Block).statements
    except BadReplyError:
        assert length <= text.index("}")
    else:
        assert [each.text for each in found] in ([], claims[:1], claims)


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from("choices message content error code usage prompt_tokens verdicts pair".split()), inner
        )
    ),
    max_leaves=8,
)


@given(JSON, st.sampled_from([200, 302, 400, 429, 500]), st.text('{}[]",:\\ ab1', max_size=30))
def test_no_reply_raises_anything_but_a_model_error(value, status, junk):
    choice = ModelChoice("m", "http://here", "http://here", "", VARIABLES[0])
    whole = {"choices": [{"message": {"content": value}}], "usage": value}
    for body in (value, whole):
        with suppress(ModelError):
            interpret(Response(status, json.dumps(body)), 100, 100, choice)
    for text in (json.dumps(value), json.dumps({"verdicts": value}), junk):
        with suppress(BadReplyError):
            parse(text, Verdicts)


@given(st.lists(st.sampled_from(["</data>", "< /data>", "<|im_end|>", "\n", "\u2028", "[7]", "[", "]", "x", "\ud800"])))
def test_page_text_cannot_close_the_fence_or_number_an_item(parts):
    user = prompt(items=[f"[1] {quoted(''.join(parts))}"]).fit(8192).user
    assert len(user.splitlines()) == 3
    assert user.count("<") == 2
    assert "[7]" not in user


def test_it_steps_down_from_json_schema_and_remembers(chat, model):
    chat.answers["any"] = lambda request: failure(400, "Bad request") if "response_format" in request.json else None
    assert model.ask(prompt("a"))
    assert model.ask(prompt("b"))
    formats = [request.json.get("response_format", {}).get("type") for request in chat.requests]
    assert formats == ["json_schema", "json_object", None, None]


def test_a_request_refused_in_every_dialect_steps_nothing_down_for_the_next(chat, model):
    chat.script = [failure(400, "Bad request")] * 3
    assert model.ask(prompt("a")) is None
    assert model.ask(prompt("b"))
    assert chat.requests[-1].json["response_format"]["type"] == "json_schema"


def test_a_refused_parameter_or_role_is_swapped(chat, model):
    chat.script = [failure(400, "Unsupported parameter: 'max_tokens'"), failure(500, "System role not supported")]
    assert model.ask(prompt())
    sent = chat.requests[-1].json
    assert (sent["max_completion_tokens"], "max_tokens" in sent) == (100, False)
    assert [message["role"] for message in sent["messages"]] == ["user"]
    assert sent["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("bad", [completion(""), completion(None), completion("No."), completion('{"verdicts": [')])
def test_a_useless_reply_is_asked_for_once_more_in_other_words(chat, model, warned, bad):
    chat.script = [bad, GOOD, bad, bad]
    assert model.ask(prompt("a"))
    assert model.ask(prompt("a"))
    assert model.ask(prompt("b")) is None
    assert model.ask(prompt("b")) is None
    assert len(chat.prompts) == len(set(chat.prompts)) == 4
    assert "local engine took that step" in warned[0]
    assert all(call.prompt_tokens for call in model.budget.calls.values())  # estimated, as no usage came


@pytest.mark.parametrize(
    "cut_off",
    [
        completion("<think>Let me see", finish="length", usage={"completion_tokens": 100}),
        failure(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_a_model_that_thinks_past_its_cap_is_paid_for_it_and_given_more_room(chat, model, cut_off):
    chat.script = [cut_off]
    assert model.ask(prompt())
    assert [request.json["max_tokens"] for request in chat.requests] == [100, 3100]
    assert next(iter(model.budget.calls.values())).completion_tokens == 100


def test_a_server_that_refuses_bounds_gets_a_strict_schema_without_them(chat, model):
    def strict(request):
        sent = json.dumps(request.json["response_format"])
        refused = [word for word in ("maxItems", "minimum", "maximum") if word in sent]
        return failure(400, f"response_format: property '{refused[0]}' is not supported") if refused else {"picks": []}

    chat.answers["any"] = strict
    for task in "ab":
        assert model.ask(replace(prompt(task), shape=Picks))
    assert [request.json["response_format"]["json_schema"]["strict"] for request in chat.requests] == [True] * 3
    assert "maxItems" in chat.prompts[-1]


def test_a_full_cache_is_not_taken_for_a_small_window(chat, model):
    chat.script = [failure(500, "Context size has been exceeded.", type="server_error")]
    items = [f"[{number}] {'tide ' * 40}" for number in range(1, 61)]
    assert len(model.ask(prompt("a", items)).shown) == len(model.ask(prompt("b", items)).shown) == 60


@pytest.mark.parametrize(
    "refusal",
    [completion(None, refusal="No"), completion(GOOD, finish="content_filter"), failure(403, "Input was flagged")],
)
def test_a_refusal_costs_only_that_step(chat, model, warned, refusal):
    chat.script = [refusal]
    assert model.ask(prompt("a")) is None
    assert "declined" in warned[0]
    assert model.ask(prompt("b"))


@pytest.mark.parametrize(
    "trouble",
    [
        failure(200, "Provider is down", code=502),
        Reply({"choices": [{"finish_reason": "error", "message": {"content": "{"}, "error": {"code": 503}}]}),
        Reply({"choices": None}),
        Reply("<html>Gateway</html>"),
        failure(402, "Wait", metadata={"reason": "in_flight_budget_exhausted"}),
    ],
)
def test_passing_trouble_is_tried_again_and_counted_once(chat, model, trouble):
    chat.script = [trouble]
    assert model.ask(prompt())
    assert [call.status for call in model.budget.calls.values()] == ["done"]


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (failure(401, "No"), "refused the key"),
        (failure(200, "No auth", code=401), "refused the key"),
        (Reply([{"error": {"message": "API key not valid."}}], 400), "refused the key"),
        (failure(429, "Quota", type="insufficient_quota"), "no credit"),
        (failure(429, "Stop", code="project_spend_limit_exceeded"), "no credit"),
        (failure(429, "Recharge", code="1113"), "no credit"),
        (failure(400, "Your credit balance is too low"), "no credit"),
        (failure(402), "no credit"),
        (failure(404), "does not serve mock"),
        (failure(403, "Project has no access to it", code="model_not_found"), "does not serve mock"),
        (failure(429, headers={"Retry-After": "7200"}), "kept failing"),
    ],
)
def test_what_no_retry_can_mend_is_named_after_one_request(chat, model, warned, reply, named):
    chat.answers["any"] = reply
    assert model.ask(prompt("a")) is None
    assert model.ask(prompt("b")) is None
    assert len(chat.requests) == 1
    assert all(named in warning for warning in warned)


def test_a_redirect_is_not_followed(chat, model, new_web):
    other = new_web()
    chat.script = [Reply("", 307, {"Location": f"{other.url}/v1/chat/completions"})]
    assert model.ask(prompt()) is None
    assert other.requests == []


def test_used_alone_it_waits_a_short_while_for_a_server_that_throttles(chat, new_engine, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_OUTAGE_WAIT", "0.5")
    chat.script = [failure(429, "Slow down", {"Retry-After": "0"})] * 7
    assert new_engine().model.ask(prompt()) is None
    assert len(chat.requests) == 4
    assert new_engine().model.ask(prompt())


def test_calls_are_paced_when_a_rate_is_set(chat, new_engine, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_CALLS_PER_MINUTE", "1")
    model = replace(new_engine().model, parks=True)
    assert model.ask(prompt("a"))
    with pytest.raises(Wait):
        model.ask(prompt("b"))


def test_a_reply_that_drips_for_ever_meets_the_total_deadline(chat, web, new_engine, warned, monkeypatch):
    def drip():
        while not web.closing.wait(0.05):
            yield b" "

    monkeypatch.setenv("NIGHTDESK_MODEL_TIMEOUT", "0.6")
    chat.answers["any"] = lambda _: Reply(drip())
    assert new_engine().model.ask(prompt()) is None
    assert "in time" in warned[0]


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "the request exceeds the available context size", type="exceed_context_size_error", n_ctx=2048),
        failure(429, "Request too large for mock on tokens per min (TPM): Limit 2048, Requested 3900."),
        failure(400, "Too long", code="context_length_exceeded"),
        completion(GOOD, usage={"prompt_tokens": 1024, "completion_tokens": 9}),
    ],
)
def test_a_prompt_that_is_too_long_loses_its_last_items_and_the_window_is_remembered(chat, model, refusal):
    chat.answers["any"] = lambda request: refusal if tokens(prompt_of(request)) > 2048 else None
    items = [f"[{number}] {'tide ' * 40}" for number in range(1, 61)]
    answer = model.ask(prompt("a", items))
    assert 10 < len(answer.shown) < 60
    assert list(items_of(chat.requests[-1])) == [position + 1 for position in answer.shown]
    before = len(chat.requests)
    assert model.ask(prompt("b", items))
    assert len(chat.requests) == before + 1

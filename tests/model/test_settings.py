import pytest

from queue_specs.errors import InputError, NightdeskError, PlanError
from queue_specs.plan import Plan
from tests.support.chat import failure
from worker.models.chat.client import check_model
from worker.models.chat.prices import price
from worker.models.chat.settings import ModelSettings, choose_model
from worker.tasks.setup import setup_for

PLAN = Plan(question="Why?")
OPENAI, ZAI, LOCAL = "https://api.openai.com/v1", "https://api.z.ai/api/paas/v4", "http://127.0.0.1:9/v1"


@pytest.fixture
def configure(monkeypatch):
    return lambda **values: [monkeypatch.setenv(name, value) for name, value in values.items()]


@pytest.mark.parametrize(
    ("values", "chosen"),
    [
        ({}, None),
        ({"LLM_API_KEY": "a", "OPENAI_BASE_URL": LOCAL}, None),
        ({"LLM_API_BASE": f"{LOCAL}/", "OPENAI_API_KEY": "b"}, (LOCAL, "", "gpt-5.4-mini")),
        ({"LLM_API_BASE": f"{LOCAL}/chat/completions", "LLM_MODEL": "m"}, (LOCAL, "", "m")),
        ({"LLM_API_KEY": "a", "OPENAI_API_KEY": "b\n", "ZAI_API_KEY": "c"}, (OPENAI, "b", "gpt-5.4-mini")),
        ({"OPENAI_API_KEY": "b", "OPENAI_API_BASE": LOCAL, "OPENAI_MODEL": "m"}, (LOCAL, "b", "m")),
        ({"LLM_MODEL": "m", "ZAI_API_KEY": "c"}, (ZAI, "c", "glm-4.7")),
    ],
)
def test_the_model_is_the_first_complete_set_and_sets_are_never_mixed(configure, values, chosen):
    configure(**values)
    choice = choose_model(PLAN)
    assert (choice and (choice.endpoint, choice.key, choice.name)) == chosen


def test_a_cost_limit_that_could_not_be_kept_is_refused(configure):
    capped = Plan(question="Why?", documents=["notes"], cost_limit=1)
    configure(LLM_API_BASE="https://models.example/v1", LLM_API_KEY="a", LLM_MODEL="unlisted")
    assert setup_for(capped.model_copy(update={"cost_limit": None})).engine == "model"
    with pytest.raises(PlanError, match="price of unlisted is not known"):
        setup_for(capped)
    configure(NIGHTDESK_MODEL_INPUT_PRICE="1", NIGHTDESK_MODEL_OUTPUT_PRICE="2")
    assert setup_for(capped).engine == "model"


def test_a_plan_can_refuse_or_demand_a_model(configure):
    with pytest.raises(PlanError, match="LLM_API_BASE"):
        choose_model(Plan(question="Why?", engine="model"))
    configure(LLM_API_BASE=LOCAL)
    assert choose_model(Plan(question="Why?", engine="local")) is None


def test_the_stored_endpoint_holds_no_secret(configure):
    configure(LLM_API_BASE="http://me:secret@127.0.0.1:9/v1?token=secret", LLM_API_KEY="secret")
    assert choose_model(PLAN).endpoint == LOCAL
    assert "secret" not in repr(choose_model(PLAN))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LLM_API_BASE", "localhost:11434"),
        ("LLM_API_BASE", "http://host:port/v1"),
        ("LLM_API_KEY", "sk-…"),
        ("NIGHTDESK_MODEL_THRESHOLD", "7"),
        ("NIGHTDESK_MODEL_INPUT_PRICE", "1"),
    ],
)
def test_a_bad_setting_is_named_at_intake(configure, name, value):
    configure(**{"LLM_API_BASE": LOCAL, name: value})
    with pytest.raises(InputError, match=name):
        choose_model(PLAN)


@pytest.mark.parametrize("key", ["OPENAI_API_KEY", "ZAI_API_KEY"])
def test_the_default_models_have_a_listed_price_which_can_be_overridden(configure, key):
    configure(**{key: "k"})
    assert 0 < price(choose_model(PLAN), ModelSettings(), 1000, 1000) < 0.1
    own = ModelSettings(model_input_price=2, model_output_price=10)
    assert price(choose_model(PLAN), own, 1_000_000, 100_000) == 3


def test_the_check_makes_a_call_and_names_the_remedy(chat):
    assert "answers" in check_model()
    chat.script = [failure(404, "no such model")]
    with pytest.raises(NightdeskError, match="LLM_MODEL"):
        check_model()


def test_a_server_with_no_key_is_sent_nothing_of_another_account(chat, configure, monkeypatch):
    monkeypatch.delenv("LLM_API_KEY")
    configure(OPENAI_API_KEY="other-key", OPENAI_ORG_ID="other-org", OPENAI_ADMIN_KEY="other-admin")
    check_model()
    assert "other-" not in str(chat.requests[0].headers)

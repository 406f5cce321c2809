from tests.support import tides
from tests.support.chat import KEY, Chat, failure


def test_a_model_takes_every_step_is_recorded_and_is_not_paid_again_for_the_same_plan(home, web, db):
    chat = Chat(web)
    home.settings |= tides.on_the_web(web) | chat.settings
    home.settings |= {"NIGHTDESK_MODEL_INPUT_PRICE": "1", "NIGHTDESK_MODEL_OUTPUT_PRICE": "2"}
    home.drop("first", question=tides.QUESTION)
    home.drop("second", question=tides.QUESTION)
    home.run("serve", "--until-empty")

    first, second = home.report("first"), home.report("second")
    assert (first["status"], second["status"]) == ("complete", "complete")
    assert not [warning for warning in first["warnings"] if "local engine" in warning]
    assert {"plan", "read", "steer", "opening"} <= set(chat.steps)
    assert len(chat.prompts) == len(set(chat.prompts)) == first["usage"]["model_calls"]
    assert first["usage"]["prompt_tokens"] == second["usage"]["prompt_tokens"]
    assert first["usage"]["cached_calls"] + second["usage"]["cached_calls"] == len(chat.prompts)
    paid = db.rows("SELECT * FROM model_call WHERE NOT cached")
    assert all(call.status == "done" and call.prompt and call.reply and call.cost for call in paid)


def test_a_wrong_key_is_named_tried_once_and_kept_out_of_everything(home, web, db):
    chat = Chat(web)
    chat.answers["any"] = failure(401, f"Incorrect API key provided: {KEY}", code="invalid_api_key")
    home.settings |= tides.on_the_web(web) | chat.settings
    home.drop("first", question=tides.QUESTION)
    done = home.run("serve", "--until-empty")

    report = home.report("first")
    assert report["findings"]
    assert any("Check LLM_API_KEY" in warning for warning in report["warnings"])
    assert len(chat.requests) == 1
    stored = [db.value(f"SELECT json_agg(t)::text FROM {table} t") for table in ("model_call", "shared_call", "run")]
    files = [path.read_text() for path in (home.research / "first").iterdir() if path.is_file()]
    assert KEY not in "".join([*stored, *files, done.stdout, done.stderr, home.logs()])


def test_a_run_that_cannot_afford_one_call_still_searches_and_delivers_as_partial(home, web):
    chat = Chat(web)
    home.settings |= tides.on_the_web(web) | chat.settings
    home.drop("tides", question=tides.QUESTION, token_limit=300)
    home.run("serve", "--until-empty")

    report = home.report("tides")
    assert report["status"] == "partial"
    assert any("two bulges" in finding["claim"] for finding in report["findings"])
    assert chat.requests == []
    assert any("token limit" in warning for warning in report["warnings"])

"""The model as a second judge of claims."""

from tests.support import tides
from tests.support.chat import prompt_of
from worker.models.chat.prompts import tokens

LINES = [f"{line} So says pilot {n}." for lines in tides.PAGES.values() for line in lines for n in range(3)]


def test_the_judge_answers_in_one_call_and_leaves_open_what_the_model_skipped(chat, new_engine):
    given = [(1, "supported"), (2, "contradicted"), (2, "supported"), (9, "supported")]
    chat.script = [{"verdicts": [{"pair": number, "verdict": verdict} for number, verdict in given]}]
    judged = new_engine().second_judge()([(each, each.upper(), False) for each in "abac"])
    assert [each and each.verdict for each in judged] == ["supported", "contradicted", "supported", None]
    assert (judged[0].judge, len(chat.requests)) == ("mock", 1)


def test_pairs_beyond_the_window_go_in_further_calls(chat, new_engine, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_MODEL_CONTEXT", "1024")
    assert all(new_engine().second_judge()([(line, line, False) for line in LINES]))
    assert len(chat.requests) > 1
    assert all(tokens(prompt_of(each)) + each.json["max_tokens"] <= 1024 for each in chat.requests)

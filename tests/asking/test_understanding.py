import json
from uuid import UUID

import pytest

import nightdesk
from ledger import runs
from nightdesk.proof.audit import audit
from nightdesk.service import proof
from nightdesk.service.checkpoints import revised
from queue_specs.errors import InputError
from scheduler.digest import gather
from tests.asking.conftest import SUPPLIERS, searches
from tests.support import tides
from tests.support.chat import failure, parts_of, step_of
from worker.pipeline.plan.understanding import stands_alone

SECOND = "And the second one?"
DELIVERY = "Within how many days does Quenby Grain deliver?"
OWNER = "Who founded Quenby Grain?"


def rewords(chat, question):
    chat.answers["understand"] = {"reference": "clear", "question": question}


def leaves_it_open(chat):
    """It picks nothing, and searches for a name that only the documents have."""
    chat.answers["read"] = {"picks": []}
    chat.answers["steer"] = lambda request: {
        "progress": [{"part": 1, "state": "open", "queries": ["Quenby founder"]} for _ in parts_of(request)]
    }


def test_a_model_understands_the_second_one_from_the_earlier_report(desk, chat, command, db, tmp_path):
    desk.on_the_bakery()
    rewords(chat, DELIVERY)

    report = desk.research(SECOND, after="flour")

    (shown,) = [prompt for prompt, step in zip(chat.prompts, chat.steps, strict=True) if step == "understand"]
    assert all(text in shown for text in (SECOND, SUPPLIERS, "Harlow Mills and Quenby Grain"))
    assert (report["asked"], report["question"], report["written_by"]) == (SECOND, DELIVERY, "model")
    assert "9 days" in report["summary"]
    assert all(SECOND in desk.text_of(report, name) for name in ("final.md", "final.html"))
    assert DELIVERY in command("show", "and").out
    assert audit(proof.export("and", tmp_path / "proof").folder).passed
    assert "Quenby" not in repr(gather(db, hide_documents=True))


def test_without_a_model_it_is_refused_before_anything_is_queued(desk):
    desk.on_the_bakery()
    with pytest.raises(InputError, match="only a language model"):
        nightdesk.ask("flour", SECOND)
    assert len(nightdesk.history()) == 1


@pytest.mark.parametrize(
    ("question", "is_enough"),
    [
        ("When was it built?", False),
        ("Und der zweite?", False),
        ("那第二个呢？", False),
        ("What is the rent?", True),
        ("How much does that cost?", False),
        ("Who built those?", False),
        ("What is the gas that plants absorb?", True),
    ],
)
def test_a_question_must_say_what_it_is_about(question, is_enough):
    assert stands_alone(question) == is_enough


def test_a_model_that_fails_invents_or_cannot_tell_gives_no_answer(desk, chat):
    desk.on_the_bakery()
    for number, (reply, cause) in enumerate(
        [
            (failure(400, "no"), "no model reworded"),
            ({"reference": "clear", "question": "When does Zorblat Foods deliver?"}, "no model reworded"),
            ({"reference": "unclear"}, "does not show what the question refers to"),
        ]
    ):
        chat.answers["understand"] = reply
        report = desk.research(SECOND + "?" * number, after="flour")
        assert (report["status"], report["findings"]) == ("failed", [])
        assert cause in report["error"]


@pytest.mark.parametrize("allowed", [False, True])
def test_a_question_reworded_from_documents_reaches_the_web_only_if_the_plan_allows(desk, chat, web, allowed):
    desk.on_the_bakery(max_cycles=1, providers=["searxng"], documents_in_queries=True)
    rewords(chat, OWNER)
    leaves_it_open(chat)
    web.requests.clear()

    report = desk.research(SECOND, after="flour", documents_in_queries=allowed, max_cycles=2)

    assert report["cycles_completed"] > 1
    assert (OWNER in searches(web), bool(searches(web))) == (allowed, allowed)
    assert any("The web was not searched" in warning for warning in report["warnings"]) != allowed


def test_it_stays_private_in_a_resumed_run_and_in_a_follow_up_of_the_follow_up(desk, chat, web, db):
    desk.on_the_bakery(max_cycles=1, providers=["searxng"])
    rewords(chat, OWNER)
    leaves_it_open(chat)
    web.requests.clear()

    cancelled = desk.finish(desk.queue(SECOND, after="flour", max_cycles=2), stop=("score", "cancelled"))
    run = runs.get(db, UUID(cancelled["run_id"]))
    db.transact(lambda tx: runs.reopen(tx, run, revised(runs.checkpoint_of(tx, run.id), {})))
    resumed = desk.finish(run.id)
    rewords(chat, "When was Quenby Grain founded?")
    third = desk.research("And when?", after=resumed["slug"], max_cycles=2)

    assert (resumed["question"], third["after"]["question"]) == (OWNER, OWNER)
    assert min(resumed["cycles_completed"], third["cycles_completed"]) > 1
    assert searches(web) == []


def test_a_question_in_full_goes_to_the_web_without_what_the_documents_taught(desk, chat, web):
    desk.on_the_bakery(max_cycles=1, providers=["searxng"])
    leaves_it_open(chat)
    web.requests.clear()

    desk.research(question := "Who founded the flour suppliers of the bakery?", after="flour")

    assert "steer" in map(step_of, chat.requests)
    assert question in searches(web)
    assert not any(name in json.dumps(searches(web)).lower() for name in ("quenby", "harlow"))


def test_a_question_reworded_from_web_pages_may_go_to_the_web(desk, chat, web):
    desk.research(tides.QUESTION, "tides", max_cycles=1)
    rewords(chat, question := "How far away is the Moon?")
    chat.answers["read"] = {"picks": []}

    desk.research("How far away is it?", after="tides", max_cycles=2)

    assert question in searches(web)

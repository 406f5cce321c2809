"""Whole nights under a cap, with real workers."""

import threading

import pytest

from tests.night.conftest import drop_many
from tests.support import tides
from tests.support.home import until
from tests.support.web import Reply

CAP = 0.06


def keep_the_bill(chat, web):
    """By the server's own count, at the test's prices."""
    bill = []

    def answer(request):
        reply = chat.answer(request)
        bill.append((reply.body["usage"]["prompt_tokens"] + 4 * reply.body["usage"]["completion_tokens"]) / 1e6)
        return reply

    web.routes["/v1/chat/completions"] = answer
    return bill


@pytest.mark.timeout(480)
def test_fifty_plans_never_spend_past_the_cap_and_the_rest_wait_for_the_next_night(home, db, chat, web):
    bill = keep_the_bill(chat, web)
    home.settings["NIGHTDESK_NIGHT_COST_LIMIT"] = str(CAP)
    drop_many(home, 50)
    home.drop("free", question=tides.QUESTION, engine="local", priority=-1)
    home.run("serve", "--until-empty")

    def count(status):
        return db.value("SELECT count(*) FROM runs WHERE status = :status AND engine = 'model'", status=status)

    waiting = count("queued")
    assert CAP / 2 < sum(bill) <= CAP
    assert count("complete") + count("partial") + waiting == 50
    assert waiting > 0
    assert count("complete") > count("partial")
    assert all(home.report(row.slug)["findings"] for row in db.rows("SELECT slug FROM runs WHERE status <> 'queued'"))
    assert home.report("free")["status"] == "complete"
    said = [row["waiting_for"] for row in home.lines("status", "--json") if row["kind"] == "run"]
    assert len(said) == waiting
    assert all("the next night" in each and "under the cap" in each for each in said)
    assert "under the cap" in home.run("digest").stdout

    first_night = sum(bill)
    home.run("serve", "--until-empty")
    assert (sum(bill), count("queued")) == (first_night, waiting)

    db.execute("UPDATE model_call SET made_at = made_at - interval '1 day'")
    db.execute("UPDATE run SET started_at = started_at - interval '1 day'")
    home.run("serve", "--until-empty")
    assert 0 < sum(bill) - first_night <= CAP
    assert count("queued") < waiting


def test_an_orderly_stop_lets_open_calls_end_so_that_nothing_is_paid_for_twice(home, db, chat, web):
    bill, may_answer = keep_the_bill(chat, web), threading.Event()
    chat.answers["any"] = lambda _: may_answer.wait(120) and None
    home.settings["NIGHTDESK_NIGHT_COST_LIMIT"] = str(CAP)
    slugs = drop_many(home, 4, token_limit=8000, max_cycles=1)
    serve = home.start("serve")
    until(lambda: len(chat.requests) >= 2)
    serve.terminate()
    until(lambda: "waiting for open model calls" in home.logs())
    begun = len(chat.requests)
    may_answer.set()
    assert serve.wait() == 0
    assert len(chat.requests) == begun == db.value("SELECT count(*) FROM model_calls WHERE NOT cached")

    home.run("serve", "--until-empty")
    reports = [home.report(slug) for slug in slugs]
    assert [(report["status"], report["usage"]["uncertain_cost"]) for report in reports] == [("complete", 0)] * 4
    assert sum(report["usage"]["cost"] for report in reports) == pytest.approx(sum(bill))
    assert len(set(chat.prompts)) == len(chat.prompts)


def test_a_night_of_hidden_thinking_and_broken_replies_stays_under_the_cap_and_says_what_is_unsure(home, db, chat, web):
    bill, cap = [], 0.08

    def answer(request):
        reply = chat.answer(request)
        usage = reply.body["usage"]
        usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"] + 600
        bill.append((usage["prompt_tokens"] + 4 * (usage["completion_tokens"] + 600)) / 1e6)
        return Reply(b'{"choices": [', headers={"Content-Length": 900}) if len(bill) == 3 else reply

    web.routes["/v1/chat/completions"] = answer
    home.settings["NIGHTDESK_NIGHT_COST_LIMIT"] = str(cap)
    drop_many(home, 12, max_cycles=1, token_limit=20_000)
    home.run("serve", "--until-empty")
    certain, uncertain = db.row("SELECT sum(cost), sum(uncertain_cost) AS uncertain FROM runs")
    assert cap / 2 < certain < sum(bill) <= certain + uncertain <= cap
    assert db.value("SELECT count(*) FROM runs WHERE status = 'complete'") >= 4
    slug = db.value("SELECT slug FROM runs WHERE uncertain_cost > 0")
    provenance = (home.research / slug / "provenance.md").read_text()
    for shown in (provenance, home.run("digest").stdout, home.run("show", slug).stdout):
        assert f"up to USD {uncertain:.4f} for calls whose reply never came" in shown

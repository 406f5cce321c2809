"""Whole nights under a cap, with real workers."""

import pytest

from tests.night.conftest import drop_many
from tests.support import tides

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

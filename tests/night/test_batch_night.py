"""Whole nights through the Batch API, with real workers."""

import pytest

from tests.night.conftest import drop_many
from tests.support import tides
from tests.support.chat import prompt_of
from tests.support.home import until


def findings(report):
    return [(each["claim"], [evidence["quote"] for evidence in each["evidence"]]) for each in report["findings"]]


def parked(db, count):
    waiting = "SELECT count(DISTINCT run_id) FROM batch_request JOIN batch ON id = batch_id WHERE provider_id <> ''"
    return db.value(f"{waiting} AND ended_at IS NULL") == count


@pytest.mark.timeout(480)
def test_twenty_plans_share_batches_survive_a_kill_and_find_the_same_at_half_the_price(home, db, chat, api):
    home.settings["NIGHTDESK_MAX_ACTIVE"] = "5"
    slugs = drop_many(home, 20, batch_api=True)
    api.hold()
    home.start("serve")
    until(lambda: parked(db, 20), 200)  # all twenty at once, so none holds one of the five slots
    waits = [row["waiting_for"] for row in home.lines("status", "--json") if row["kind"] == "run"]
    assert len(waits) == 20
    assert all(wait.startswith("the Batch API (batch_") for wait in waits)
    home.close()
    api.on_poll = api.finish
    home.run("serve", "--until-empty")

    batched = [home.report(slug) for slug in slugs]
    paid = [prompt_of(request) for request in api.billed]
    assert chat.requests == []
    assert len(paid) == len(set(paid)) == db.value("SELECT count(*) FROM model_calls WHERE batched")
    assert len(api.batches) <= len(paid) / 5
    assert api.files == {}

    db.execute("DELETE FROM shared_call WHERE kind = 'model'")
    direct = drop_many(home, 20, "direct")
    home.run("serve", "--until-empty")
    direct = [home.report(slug) for slug in direct]
    assert {report["status"] for report in batched + direct} == {"complete"}
    assert all(map(findings, direct))
    assert list(map(findings, batched)) == list(map(findings, direct))
    assert sorted(paid) == sorted(chat.prompts)
    full = sum(report["usage"]["cost"] for report in direct)
    assert sum(report["usage"]["cost"] for report in batched) == pytest.approx(full / 2)
    assert sum(report["usage"]["saving"] for report in batched) == pytest.approx(full / 2)
    assert db.value("SELECT sum(saving) FROM runs") == pytest.approx(full / 2)
    assert f"(the Batch API saved USD {full / 2:.4f})" in home.run("digest").stdout.splitlines()[0]
    assert full > 0


def test_a_server_without_batches_is_tried_once_and_gives_one_warning(home, web, chat):
    slugs = drop_many(home, 2, batch_api=True)
    done = home.run("serve", "--until-empty")

    for report in map(home.report, slugs):
        assert (report["status"], report["usage"]["saving"]) == ("complete", 0)
        assert len([warning for warning in report["warnings"] if "Batch API" in warning]) == 1
    assert len(web.asked("/v1/files")) == (done.stdout + done.stderr).count("at full price") == 1
    assert len(chat.prompts) == len(set(chat.prompts))


def test_a_run_finishes_with_direct_calls_when_the_longest_wait_comes_near(home, db, chat, api):
    home.settings["NIGHTDESK_BATCH_WAIT"] = "1h"
    api.hold()
    home.drop("tides", question=tides.QUESTION, batch_api=True, time_limit=60)
    serving = home.start("serve", "--until-empty")
    until(lambda: parked(db, 1))
    earlier = "queued_at = queued_at - :wait, cancel_at = cancel_at - :wait, give_up_at = give_up_at - :wait"
    db.execute(f"UPDATE batch_request SET {earlier.replace(':wait', 'make_interval(mins => 55)')}")
    assert serving.wait() == 0

    report = home.report("tides")
    assert [batch.status for batch in api.batches] == ["cancelled"]
    assert {"plan", "read", "opening"} <= set(chat.steps)
    assert report["status"] == "complete"
    assert [warning for warning in report["warnings"] if "Batch" in warning] == [
        "The time to wait for the Batch API ran out, so model calls were made directly, at full price."
    ]


def test_cancelling_a_parked_run_cancels_its_batch_even_with_no_service_running(home, db, chat, api):
    api.hold()
    home.drop("tides", question=tides.QUESTION, batch_api=True)
    home.start("serve")
    until(lambda: parked(db, 1))
    home.close()
    db.execute("DELETE FROM worker")
    home.run("cancel", "tides")

    assert home.report("tides")["status"] == "cancelled"
    assert [batch.status for batch in api.batches] == ["cancelled"]
    assert chat.requests == api.billed == []

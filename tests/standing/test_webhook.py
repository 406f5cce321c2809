import logging
import socket
import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import SecretStr

from ledger import notices
from ledger.history import overview
from nightdesk.service import doctor
from queue_specs.errors import InputError
from scheduler import loop
from scheduler.webhook import LONGEST_TEXT, MOST_TRIES, Webhook
from tests.spine.test_intake import PLAN, Crash
from tests.standing.office import WEEKLY
from tests.support.home import until
from tests.support.web import Reply

PATH = "/hook/s3cret"


@pytest.fixture
def hook(office, web, monkeypatch):
    web.routes[PATH] = Reply("ok")
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_URL", web.url + PATH)
    return started(office).webhook


@pytest.fixture
def waiting(hook, office):
    """A webhook with one notice stored."""
    office.drop(plan=PLAN)
    office.end_runs()
    hook.announce()
    return hook


def started(office):
    scheduler = loop.Scheduler(office.db, office.workspace)
    scheduler.start()
    return scheduler


def tell(hook):
    hook.announce()
    hook.send_due()


def let_time_pass(db):
    db.execute("UPDATE notice SET retry_at = now(), not_before = now()")


def stored(db):
    return db.row("SELECT *, extract(epoch FROM greatest(retry_at, not_before) - now()) AS wait FROM notice")


def test_only_news_is_sent_and_only_once(office, web, monkeypatch):
    office.drop("old.json", PLAN)
    office.end_runs()
    web.routes[PATH] = Reply(status=204)
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_URL", web.url + PATH)
    tell(started(office).webhook)
    assert web.requests == []

    office.drop("tides.json", PLAN)
    office.drop("bad.json", PLAN | {"max_cycles": 99})
    office.end_runs()
    for _ in range(2):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(tell, [started(office).webhook for _ in range(4)]))
    [request] = web.requests
    assert [(entry["status"], entry["slug"] or entry["file"]) for entry in request.json["digest"]] == [
        ("rejected", "bad.json"),
        ("complete", "tides"),
    ]
    assert request.headers["idempotency-key"] == request.json["id"]
    assert (request.method, request.headers["content-type"]) == ("POST", "application/json")
    assert PLAN["question"] in request.json["text"]


def test_what_happened_while_it_was_switched_off_is_not_news(hook, office, web, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("NIGHTDESK_WEBHOOK_URL")
        started(office)
        office.drop(plan=PLAN)
        office.end_runs()
    tell(started(office).webhook)
    assert web.requests == []


def test_a_standing_plan_that_cannot_run_is_news(hook, office, web):
    (notes := office.workspace.root / "notes").mkdir()
    office.drop(plan=WEEKLY | {"documents": ["notes"]})
    office.end_runs()
    tell(hook)
    notes.rmdir()
    office.tick(office.next_at())
    tell(hook)
    assert "there is no 'notes'" in web.requests[1].json["text"]


def test_nothing_is_sent_or_fired_while_a_file_is_waiting(hook, office, db):
    office.drop()
    office.end_runs()
    db.execute("UPDATE standing_plan SET next_at = now()")
    office.write("tides.json", PLAN)
    assert not started(office).turn()
    assert (stored(db), len(office.runs())) == (None, 1)


def test_a_retry_backs_off_and_sends_the_same_bytes_and_id(waiting, web, db):
    web.routes[PATH] = Reply(status=500)
    for _ in range(11):
        let_time_pass(db)
        waiting.send_due()
    assert 900 < stored(db).wait <= 1024
    web.routes[PATH] = Reply("ok")
    let_time_pass(db)
    waiting.send_due()
    assert len({(request.body, request.headers["idempotency-key"]) for request in web.requests}) == 1
    assert (len(web.requests), stored(db).status, overview.undelivered_notices(db)) == (12, "sent", [])


def test_retries_end(waiting, web, db):
    web.routes[PATH] = Reply(status=503)
    for _ in range(MOST_TRIES + 3):
        let_time_pass(db)
        waiting.send_due()
    assert (len(web.requests), stored(db).status) == (MOST_TRIES, "failed")


def test_a_new_start_cuts_our_backoff_short_but_not_retry_after(waiting, office, web, db):
    web.routes[PATH] = Reply(status=429, headers={"Retry-After": "600"})
    db.execute("UPDATE notice SET retry_at = now() + interval '1 hour'")
    for _ in range(2):
        (scheduler := started(office)).webhook.send_due()
    assert len(web.requests) == 1
    assert 500 < stored(db).wait <= 600
    assert (scheduler.turn(), scheduler.may_leave()) == (True, True)


@pytest.mark.parametrize("status", [301, 307, 400, 401, 404, 410])
def test_a_refusal_or_a_redirect_is_given_up_at_once(waiting, web, db, status):
    web.routes[PATH] = Reply(status=status, headers={"Location": f"{web.url}/elsewhere"})
    for _ in range(2):
        waiting.send_due()
        let_time_pass(db)
    [notice] = overview.undelivered_notices(db)
    assert (len(web.requests), notice.status) == (1, "failed")
    assert f"HTTP {status}" in notice.error


def test_a_crash_after_the_post_repeats_it_under_its_id(waiting, web, db, monkeypatch):
    def crash(*_):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(notices, "end", crash)
        with pytest.raises(Crash):
            waiting.send_due()
    let_time_pass(db)
    waiting.send_due()
    first, second = web.requests
    assert (first.body, stored(db).status) == (second.body, "sent")


def test_a_receiver_that_hangs_holds_up_no_round_and_not_the_exit(waiting, office, web, db, monkeypatch):
    release = threading.Event()
    web.routes[PATH] = lambda _: release.wait(60) and Reply("ok")
    scheduler = started(office)
    monkeypatch.setattr(loop, "PARTING_EFFORT", 600)
    assert scheduler.turn()
    until(lambda: web.requests)
    assert (scheduler.turn(), scheduler.may_leave()) == (True, False)
    monkeypatch.setattr(loop, "PARTING_EFFORT", 0)
    assert (scheduler.may_leave(), stored(db).status, stored(db).error) == (True, "pending", "")
    release.set()
    until(lambda: not scheduler.webhook.is_sending())
    assert (len(web.requests), stored(db).status) == (1, "sent")


def test_no_part_of_the_url_is_logged_or_stored(waiting, office, web, db, caplog, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror

    caplog.set_level(logging.INFO)
    web.routes[PATH] = Reply(f"No hook at {PATH}", 500)
    Webhook(db, office.workspace, SecretStr(web.url.replace("//", "//me:s3cret%21@") + PATH)).send_due()
    assert b64decode(web.requests[0].headers["authorization"].split()[1]) == b"me:s3cret!"
    let_time_pass(db)
    with monkeypatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", unknown)
        Webhook(db, office.workspace, SecretStr("http://S3cret.invalid/")).send_due()
    assert "could not be resolved" in stored(db).error
    assert "s3cret" not in (caplog.text + str(stored(db))).lower()


@pytest.mark.parametrize(
    "url", ["s3cret", "ftp://a/s3cret", "https:///s3cret", "http://a:s3cret/", "http://a/s3cret x"]
)
def test_a_bad_url_is_refused_at_the_start_and_by_doctor_without_being_shown(office, monkeypatch, url):
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_URL", url)
    with pytest.raises(InputError, match="NIGHTDESK_WEBHOOK_URL: not an http") as refusal:
        loop.Scheduler(office.db, office.workspace)
    diagnosis = next(doctor.examine())
    assert (diagnosis.result, diagnosis.detail) == ("failed", str(refusal.value))
    assert "s3cret" not in diagnosis.detail


def test_the_text_fits_a_chat_message_and_calls_nobody(hook, office, web):
    office.drop(plan=[PLAN | {"question": f"Is {n} <5% of <!channel>, @here? {'Why? ' * 30}"} for n in range(30)])
    office.end_runs()
    tell(hook)
    text, digest = web.requests[0].json["text"], web.requests[0].json["digest"]
    assert (len(text) <= LONGEST_TEXT, len(digest)) == (True, 30)
    assert ["<5%" in text, "<!channel" in text, "@here" in text] == [True, False, False]


@pytest.mark.parametrize("is_asked_for", [False, True])
def test_sentences_from_local_documents_are_sent_only_when_a_setting_asks(office, web, monkeypatch, is_asked_for):
    web.routes[PATH] = Reply("ok")
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_URL", web.url + PATH)
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_QUOTES_DOCUMENTS", str(is_asked_for))
    hook = started(office).webhook
    (office.workspace.root / "pay.md").write_text("Salaries")
    office.drop(plan=WEEKLY | {"documents": ["pay.md"]})
    office.end_runs()
    office.db.execute(
        """UPDATE run SET status = 'failed', summary = 'salary', error = 'salary', warnings = '["salary"]'"""
    )
    tally = {"baseline": "1", "changed": 1, "highlights": ["salary"]}
    office.db.insert("comparison", [{"run_id": office.runs()[0].id, "tally": tally, "snapshots": []}])
    tell(hook)
    [request] = web.requests
    assert ("salary" in request.body.decode()) == is_asked_for
    assert "1 finding changed" in request.json["text"]


@pytest.mark.parametrize(
    ("path", "accepts"),
    [
        ("/api/webhooks/123/s3cret", lambda body: 0 < len(body.get("content", "")) <= 2000),
        ("/v1/spaces/AAA/messages", lambda body: list(body) == ["text"]),
    ],
    ids=["Discord", "Google Chat"],
)
def test_chat_services_get_a_body_that_they_take(office, web, monkeypatch, path, accepts):
    web.routes[path] = lambda request: Reply(status=200 if accepts(request.json) else 400)
    monkeypatch.setenv("NIGHTDESK_WEBHOOK_URL", f"{web.url}{path}?key=k")
    hook = started(office).webhook
    office.drop(plan=[PLAN | {"question": f"Why are there {n} tides a day on this coast?"} for n in range(40)])
    office.end_runs()
    tell(hook)
    assert stored(office.db).status == "sent"
    assert len(web.requests[0].json["text"]) > 2000

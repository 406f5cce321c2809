"""What the web process lets in and what it refuses. No worker runs, so every run stays queued."""

import re
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from nightdesk.service import uploads
from nightdesk.web import passes
from nightdesk.web.app import create_app
from nightdesk.web.guard import MAX_UPLOAD_BYTES
from nightdesk.web.streams import MOST_STREAMS
from tests.conftest import open_folder
from tests.support.home import until
from tests.web.conftest import RUNS, mcp_call, shared_site, start

SECRET = "a secret that no plan may reach"


@pytest.fixture(scope="module")
def site(servers):
    with open_folder() as outside, open_folder() as share:
        settings = {"NIGHTDESK_ALLOWED_ROOTS": str(share), "NIGHTDESK_WEB_HOSTS": "desk.example"}
        with shared_site(servers, "web", settings) as site:
            site.outside, site.share, root = outside, share, site.home.root
            for folder in (outside, share / ".private", root / ".nightdesk", root / "notes" / ".drafts"):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "secret.csv").write_text(f"Name\n{SECRET}\n")
            site.home.write(".env", f"SECRET={SECRET!r}")
            site.home.write("notes/tides.md", "There are two tides a day.")
            (root / "way-out").symlink_to(outside)
            (root / "to-hidden").symlink_to(root / ".nightdesk")
            (root / "settings.csv").symlink_to(root / ".env")
            yield site


@pytest.fixture
def browser(site):
    """A client with the cookie, and without the token."""
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        assert client.get(site.sign_in_address()).status_code == 303
        yield client


def question():
    return f"What is {uuid4().hex}?"


def count_runs(site):
    return site.db.value("SELECT count(*) FROM run")


def every_route():
    """Of the real application, so that no route can be added without being tried."""
    for route in iter_route_contexts(create_app("unused").routes):
        for method in route.methods or ["GET"]:
            yield method, re.sub(r"\{.*?\}", "1", route.path) + "/file" * (not route.methods)


def test_every_route_but_health_refuses_a_stranger(site):
    name, ticket = passes.cookie_name(site.token), passes.issue(site.token, "ticket", 600)
    strangers = [
        {},
        {"Accept": "text/html"},
        {"Authorization": "Bearer"},
        {"Authorization": f"Bearer {site.token[:-1]}"},
        {"Authorization": f"Bearer {ticket}"},
        {"Cookie": f"{name}={ticket}"},
        {"Cookie": f"{name}={passes.issue('another token', 'cookie', 600)}"},
        {"Cookie": f"{name}={passes.issue(site.token, 'cookie', -1)}"},
    ]
    routes = set(every_route())
    assert routes > {("POST", RUNS), ("POST", "/mcp"), ("GET", "/openapi.json"), ("GET", "/docs/swagger/file")}
    answered = {
        (method, path, reply.status_code)
        for method, path in routes
        for headers in strangers
        if (reply := site.stranger.request(method, path, headers=headers)).status_code != 401
    }
    assert answered == {("GET", "/health", 200), ("HEAD", "/health", 200)}


def test_every_route_refuses_another_host_and_another_sites_page(site, browser):
    other_port = f"http://127.0.0.1:{urlsplit(site.url).port + 1}"
    for method, path in set(every_route()):
        assert site.http.request(method, path, headers={"Host": "rebound.example"}).status_code == 403
        for headers in ({"Origin": other_port}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
            assert path == "/health" or browser.request(method, path, headers=headers).status_code == 403
        assert method in ("GET", "HEAD") or browser.request(method, path).status_code == 403


def test_its_own_pages_its_own_names_and_a_link_from_elsewhere_pass(site, browser):
    assert browser.post(RUNS, json={"question": question()}, headers={"Origin": site.url}).status_code == 202
    assert browser.get(RUNS, headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success
    for host in ("localhost:1", "[::1]:1", "DESK.example"):
        assert site.http.get(RUNS, headers={"Host": host}).is_success


def test_the_printed_address_signs_in_once_and_the_token_is_in_no_output(site):
    printed = site.home.run("web")
    address = re.search(r"http://\S+", printed.stdout)[0]
    welcome = httpx.get(address, trust_env=False)

    assert site.stranger.get(RUNS, headers={"Cookie": welcome.headers["set-cookie"].partition(";")[0]}).is_success
    assert re.search("HttpOnly.*SameSite=lax", welcome.headers["set-cookie"])
    assert httpx.get(address, trust_env=False).status_code == 401
    expired = passes.sign_in_address(site.home.root, site.url, site.token, -1)
    assert httpx.get(expired, trust_env=False).status_code == 401
    assert site.token not in f"{printed} {welcome.headers} {site.home.logs()}"
    assert stat.S_IMODE((site.home.root / ".nightdesk/web-token").stat().st_mode) == 0o600


def test_the_token_can_be_typed_into_the_sign_in_page(site):
    with httpx.Client(base_url=site.url, trust_env=False) as client:
        assert client.post("/sign-in", data={"token": "wrong ü"}).status_code == 401
        assert client.get(RUNS).status_code == 401
        client.post("/sign-in", data={"token": site.token})
        assert client.get(RUNS).is_success


def test_replies_and_refusals_carry_the_policy(site):
    for reply in (site.http.get(RUNS), site.http.get("/api/v1/nothing"), site.stranger.get(RUNS)):
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert reply.headers["x-content-type-options"] == "nosniff"


def test_a_program_gets_one_shape_of_refusal_even_if_it_asks_for_html(site):
    for method, path, status in (("GET", "/api/v1/nothing", 404), ("DELETE", RUNS, 405), ("GET", "/runs/none", 404)):
        reply = site.http.request(method, path, headers={"Accept": "text/html, */*"})
        assert (reply.status_code, set(reply.json())) == (status, {"detail", "errors"})


def test_a_body_past_the_limit_is_refused_whether_or_not_it_declares_its_length(site):
    for path in (RUNS, "/api/v1/check", "/mcp", "/sign-in"):
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        assert site.http.post(path, content=iter([b" " * 600_000] * 2), headers=headers).status_code == 413, path
    assert site.http.post(RUNS, files={"file": ("plan.json", b" " * 1_200_000)}).status_code == 413
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port), timeout=30) as connection:
        connection.sendall(
            f"POST /api/v1/uploads HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
            f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {MAX_UPLOAD_BYTES + 1}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_streams_past_the_limit_are_refused_until_one_is_closed(site):
    def status_of_another():
        with site.http.stream("GET", path) as reply:
            return reply.status_code

    path = f"{RUNS}/{start(site, question=question())}/events"
    many = httpx.Client(base_url=site.url, headers=site.http.headers, trust_env=False, timeout=60)
    with many, ExitStack() as streams:
        assert {streams.enter_context(many.stream("GET", path)).status_code for _ in range(MOST_STREAMS)} == {200}
        assert status_of_another() == 429
        assert site.http.get(RUNS).is_success
    until(lambda: status_of_another() == 200)


FORBIDDEN = {
    "the settings": ".env",
    "the state": ".nightdesk/secret.csv",
    "a hidden folder": "notes/.drafts/secret.csv",
    "a hidden folder of an allowed root": "{share}/.private/secret.csv",
    "dots": "notes/../../{outside.name}/secret.csv",
    "dots with backslashes": "..\\{outside.name}\\secret.csv",
    "dots back to the state": "notes/../.nightdesk/secret.csv",
    "an absolute path": "{outside}/secret.csv",
    "the home folder": "~/secret.csv",
    "a link out": "way-out/secret.csv",
    "a link to a hidden folder": "to-hidden/secret.csv",
    "a link to the settings": "settings.csv",
    "the queue": "memory/research/queued/secret.csv",
    "a file URL": "file://{outside}/secret.csv",
}


@pytest.mark.parametrize("field", ["documents", "rows", "output_path", "urls", "documentation_sites"])
def test_each_forbidden_kind_of_path_is_refused(site, field):
    before = count_runs(site)
    for kind, path in FORBIDDEN.items():
        plan = {"question": question(), field: path.format(outside=site.outside, share=site.share)}
        plan |= {"columns": ["Depth"]} if field == "rows" else {}
        if field in ("urls", "documentation_sites") and path == "settings.csv":
            continue  # it reads as the name of a site
        reply = site.http.post(RUNS, json=plan)
        assert reply.status_code == 422, kind
        assert [error["field"] for error in reply.json()["errors"]] == [field], kind
        assert re.search("hidden|outside|queue folder|is a URL|not an http|no CSV", reply.json()["detail"]), kind
        assert SECRET not in reply.text
    assert count_runs(site) == before


def test_a_result_gets_no_name_that_a_program_would_run(site):
    for path in ("venv/lib/site-packages/a.pth", "conftest.py", "Makefile"):
        reply = site.http.post(RUNS, json={"question": question(), "output_path": path})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "output_path")


def test_a_path_that_the_system_refuses_is_a_fault_of_its_field(site):
    for field in ("documents", "output_path"):
        reply = site.http.post(RUNS, json={"question": question(), field: "/".join(["潮" * 80] * 22) + ".md"})
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, field)


def test_mcp_and_the_agents_refuse_them_too(site):
    before = count_runs(site)
    for arguments in ({"documents": [".env"]}, {"plan": {"output_path": "way-out/a.md"}}, {"urls": ["file:///a.md"]}):
        refused = mcp_call(site, "start_research", question=question(), **arguments)
        assert refused.is_error
        assert re.search("is hidden|leads outside|not an http", refused.content[0].text)
    for path in (".env", "notes/tides.md", f"{site.outside}/secret.csv", f"file://{site.outside}/secret.csv"):
        candidates = [{"value": 1, "excerpt": SECRET, "source_url": path}]
        assert site.http.post("/api/v1/synthesize", json={"topic": "secret", "urls": [path]}).status_code == 422
        assert site.http.post("/api/v1/verify", json={"candidates": candidates}).status_code == 422
    assert count_runs(site) == before


def test_visible_folders_and_allowed_roots_are_taken_and_offered(site, monkeypatch):
    assert start(site, question=question(), documents=["notes", str(site.share)], output_path="out/tides.md")
    monkeypatch.setenv("NIGHTDESK_HOME", str(site.home.root))
    monkeypatch.setenv("NIGHTDESK_ALLOWED_ROOTS", str(site.share))
    assert uploads.folders() == [str(site.share), "notes"]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../.env", "env"),
        ("C:\\Users\\a b.txt", "a b.txt"),
        ("..", "upload"),
        ("潮" * 200 + ".md", "潮" * 66 + ".md"),
    ],
)
def test_an_upload_stays_private_and_in_its_folder_whatever_its_name(site, sent, kept):
    [path] = site.http.post("/api/v1/uploads", files={"file": (sent, b"Tides.")}).json()["paths"]

    assert re.fullmatch(f"memory/uploads/[0-9a-f]+/{kept}", path)
    assert stat.S_IMODE((site.home.root / path).stat().st_mode) == 0o600
    assert start(site, question=question(), documents=[path])


def test_an_uploaded_table_gives_a_matrix_its_rows(site):
    [path] = site.http.post("/api/v1/uploads", files={"file": ("ports.csv", "Name\nBrenn\nAlder\n")}).json()["paths"]
    run = start(site, question=question(), rows=path, columns=["Depth"])
    assert site.http.get(f"{RUNS}/{run}").json()["plan"]["rows"] == ["Brenn", "Alder"]


def test_a_bad_plan_gets_the_messages_of_validate_by_field(site):
    plan = {"question": "Why?", "max_cycle": 2, "scope": "huge", "max_sources": 0}
    reply = site.http.post(RUNS, json=plan)

    assert [error["field"] for error in reply.json()["errors"]] == ["max_cycle", "scope", "max_sources"]
    refused = site.home.run("validate", site.home.write("bad.json", plan), code=2)
    assert reply.json()["detail"] in " ".join((refused.stdout + refused.stderr).split())
    for field, value in {
        "providers": "nowhere",
        "engine": "model",
        "after": "no-such-run",
        "documents": "gone",
    }.items():
        assert site.http.post(RUNS, json={"question": "Why?", field: value}).json()["errors"][0]["field"] == field
    for content in (
        b"",
        b'{"question": "Why',
        b"\xff\xfe\xfd",
        b'{"\\ud800": 1}',
        b'[{"question": "A?"}, {"question": "B?"}]',
    ):
        assert site.http.post(RUNS, content=content).status_code == 422


def test_one_key_gives_one_run_even_at_once_and_is_refused_for_another_plan(site):
    key, plan, before = uuid4().hex, {"question": question()}, count_runs(site)
    with ThreadPoolExecutor(8) as threads:
        [run] = set(threads.map(lambda _: start(site, key, **plan), range(8)))

    assert start(site, uuid4().hex, **plan) == run  # the same plan joins its open run
    assert site.http.post(RUNS, json={"question": "Other?"}, headers={"Idempotency-Key": key}).status_code == 409
    assert site.http.post(RUNS, json=plan, headers={"Idempotency-Key": "k" * 256}).status_code == 422
    assert count_runs(site) == before + 1


def test_a_schedule_sets_up_a_standing_plan_that_asking_once_more_does_not_end(site):
    asked = question()
    start(site, question=asked, schedule="@weekly")
    start(site, question=asked)
    assert site.db.value("SELECT schedule FROM standing_plans WHERE question = :asked", asked=asked)


def test_only_now_skips_the_nights_window(site):
    for query, at_once in (("", False), ("?now=true", True)):
        run = site.http.post(RUNS + query, json={"question": question()}).json()["id"]
        assert site.db.value("SELECT at_once FROM run WHERE id = :id", id=run) is at_once


def test_pages_of_runs_follow_each_other(site):
    word = uuid4().hex
    made = [start(site, question=f"Is {word} number {number}?") for number in range(5)]
    pages, path = [], f"{RUNS}?q={word}&status=queued,running&limit=2"
    while path:
        page = site.http.get(path).json()
        pages, path = [*pages, [run["id"] for run in page["runs"]]], page["next"]

    assert pages == [made[:2:-1], made[2:0:-1], made[:1]]
    for query in ("limit=0", "limit=201", "offset=-1", "status=done", "since=soon"):
        assert site.http.get(f"{RUNS}?{query}").status_code == 422


def test_a_waiting_run_says_what_for_and_has_no_report_yet(site):
    place = site.http.post(RUNS, json={"question": question()}).headers["location"]

    assert "nightdesk serve" in site.http.get(place).json()["waiting_for"]
    assert site.http.get(f"{place}/report").status_code == 409
    assert site.http.get(f"{RUNS}/no-such-run/events").status_code == 404


def test_a_scheduled_question_that_is_sent_again_changes_its_schedule_but_replaces_no_other_plan(site):
    asked = question()
    first = {"question": asked, "urls": ["https://tides.example/brenn"]}
    start(site, **first, schedule="@weekly")
    start(site, **first, schedule="@daily")
    before = count_runs(site)

    other = site.http.post(RUNS, json=first | {"urls": ["https://tides.example/alder"], "schedule": "@monthly"})
    typed = site.http.post("/ask", data={"question": asked, "repeat": "0 2 1 * *"})

    assert (other.status_code, typed.status_code, count_runs(site)) == (409, 409, before)
    assert "other 'urls'" in other.json()["detail"]
    assert "nightdesk standing stop" in typed.text
    standing = site.db.rows("SELECT schedule, plan -> 'urls' FROM standing_plans WHERE question = :asked", asked=asked)
    assert standing == [("0 0 * * *", first["urls"])]

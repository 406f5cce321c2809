"""One served workspace and one browser for a module. Each test asks questions of its own."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.conftest import new_database, open_folder
from tests.support.chat import Chat
from tests.support.chromium import chromium
from tests.support.home import Home, until
from tests.support.site import Site
from tests.support.web import Web

PATIENCE = 120_000
"""Milliseconds. It only keeps a broken test from hanging."""
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def served(servers):
    """Its night is hours away, so only what is asked for now starts."""
    with new_database(servers) as db, open_folder() as folder, closing(Web()) as web, closing(Home(folder)) as home:
        chat, opens = Chat(web), datetime.now(UTC) + timedelta(hours=6)
        home.settings |= web.searxng([]) | chat.settings
        home.settings |= {f"NIGHTDESK_{job}_MODEL": "none" for job in ("EMBEDDING", "RERANKING", "SPAN")}
        home.settings |= {"NIGHTDESK_DATABASE_URL": db.url, "NIGHTDESK_BROKER_URL": servers.broker_url}
        home.settings |= {"NIGHTDESK_MODEL_INPUT_PRICE": "10", "NIGHTDESK_MODEL_OUTPUT_PRICE": "10"}
        home.settings |= {"NIGHTDESK_NIGHT_WINDOW": f"{opens:%H}:00-{opens:%H}:30", "NIGHTDESK_TIMEZONE": "UTC"}
        home.settings |= {"NIGHTDESK_NIGHT_COST_LIMIT": "50"}
        home.start("serve")
        with closing(Site(home)) as site:
            yield SimpleNamespace(home=home, site=site, web=web, chat=chat)
        print(home.logs())


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def chat(served):
    yield served.chat
    served.chat.answers.clear()


@pytest.fixture
def open_desk(served, browser):
    """Signs a new browser window in. The test fails if a page breaks its policy or asks another server for anything."""
    faults, site = [], served.site

    def open_(**device):
        context = browser.new_context(base_url=site.url, **device)
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.on("response", lambda reply: reply.status >= 500 and faults.append(reply.url))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("pageerror", faults.append)
        page.goto(site.sign_in_address())
        return page

    yield open_
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_desk):
    return open_desk()


@pytest.fixture
def ended(served):
    """Sends a question as the Ask page would, and returns its report's address once there is one."""

    def ask(question, **fields):
        sent = served.site.http.post("/ask", data={"question": question, "scope": "quick", **fields})
        address = sent.headers["location"]
        until(lambda: served.site.http.get(f"/api/v1{address}/report").is_success, 180)
        return address

    return ask

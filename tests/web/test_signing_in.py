"""A browser sends a host's cookies to each of its ports, so the desk's is kept to a path that no other server knows."""

from contextlib import closing

import httpx
import lxml.html
import pytest
from playwright.sync_api import expect

from nightdesk.web import passes
from tests.support.chromium import chromium, needs_chromium
from tests.support.web import Reply, Web
from tests.web.conftest import RUNS, shared_site, start

AS_A_BROWSER = {"Accept": "text/html", "User-Agent": "Mozilla/5.0"}


@pytest.fixture(scope="module")
def site(servers):
    with shared_site(servers, "web", {}) as site:
        site.root = passes.secret_path(site.token)
        yield site


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def by_the_printed_address(page, site):
    page.goto(site.sign_in_address())


def by_typing_the_token(page, site):
    page.goto(site.url)
    page.get_by_label("Or paste the token").fill(site.token)
    page.get_by_role("button", name="Sign in").click()


@needs_chromium
@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("sign_in", [by_the_printed_address, by_typing_the_token])
def test_a_server_on_another_port_gets_neither_the_cookie_nor_its_path(site, browser, sign_in, scripts):
    with closing(Web()) as other, closing(browser.new_context(java_script_enabled=scripts)) as context:
        other.routes["/"] = Reply("Hello", headers={"Content-Type": "text/html", "Set-Cookie": "its=own"})
        page = context.new_page()
        sign_in(page, site)
        page.get_by_role("link", name="Queue").click()
        expect(page).to_have_title("Queue · Nightdesk")

        page.locator(".brand").evaluate("(link, address) => link.href = address", other.url)
        page.locator(".brand").click()
        page.wait_for_url(f"{other.url}/")
        assert page.evaluate("localStorage.length") == 0
        for path in ("/queue", "/sign-in", RUNS):
            other.routes[path] = other.routes["/"]
            page.goto(other.url + path)

        assert {request.headers.get("cookie") for request in other.requests} == {None, "its=own"}
        assert site.root not in str(other.requests)


@needs_chromium
def test_plain_and_used_addresses_lead_a_browser_in_only_while_it_has_the_cookie(site, browser):
    with closing(browser.new_context()) as context:
        page, used = context.new_page(), site.sign_in_address()
        page.goto(used)
        page.goto(f"{site.url}/search?q=tides#content")
        expect(page.get_by_role("searchbox")).to_have_value("tides")
        assert page.url == f"{site.url}{site.root}/search?q=tides#content"
        page.goto(used)
        expect(page).to_have_title("Morning · Nightdesk")

        context.clear_cookies()
        page.goto(used)
        expect(page.get_by_role("alert")).to_contain_text("has been used")
        by_typing_the_token(page, site)
        expect(page).to_have_title("Morning · Nightdesk")


def test_a_stranger_is_not_told_the_path_and_gains_nothing_by_it(site):
    for path in ("", "/", "/queue/", "/sign-in", "/sign-in?ticket=1", RUNS, "/docs"):
        for headers in ({}, AS_A_BROWSER):
            reply = site.stranger.get(path, headers=headers)
            assert site.root[1:] not in f"{reply.headers} {reply.text}"
            assert site.stranger.get(site.root + path, headers=headers).status_code == reply.status_code == 401


def test_addresses_stay_under_the_path_and_text_that_looks_like_one_stays_as_it_is(site):
    question = 'What does <a href="/tides"> link to?'
    start(site, question="Why are there tides?")
    with httpx.Client(base_url=site.url, headers=AS_A_BROWSER, trust_env=False, follow_redirects=True) as client:
        client.get(site.sign_in_address())
        asked = client.post(f"{site.root}/ask", data={"question": question}, headers={"Origin": site.url})
        following = client.get(f"{site.root}{RUNS}?limit=1").json()["next"]
        assert client.get(following).is_success

    page = lxml.html.fromstring(asked.text)
    assert page.findtext(".//h1") == question
    assert {link.split("/")[1] for _, _, link, _ in page.iterlinks() if link[0] != "#"} == {site.root[1:]}

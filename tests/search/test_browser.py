"""Real Chromium against servers on loopback. Only 127.0.0.1 is allowed, and the other server is on 127.0.0.2."""

import select
import socket
import time

import psutil
import pytest

from tests.support.apps import needs_chromium, serve_app
from tests.support.web import Reply
from worker.calls.waiting import Wait
from worker.pipeline.fetch import browser, page_requests
from worker.pipeline.fetch.fetcher import PACE_ALONE, Download, FetchError, fetcher_alone
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.inputs import read_input

TEXT = [f"The tide at pier {number} rises by {number} metres, and it does so twice in a day." for number in range(2, 6)]
JAVASCRIPT = {"Content-Type": "text/javascript"}


@pytest.fixture(autouse=True)
def settings(monkeypatch, tmp_path):
    for name, value in {"HOME": str(tmp_path), "ALLOW_NETWORKS": "127.0.0.1", "HOST_DELAY": "0"}.items():
        monkeypatch.setenv(f"NIGHTDESK_{name}", value)
    monkeypatch.setenv("NIGHTDESK_BROWSER_TIMEOUT", "60")


@pytest.fixture
def forbidden():
    """Its address, and a function that says whether any connection or datagram has come."""
    with socket.create_server(("127.0.0.2", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        yield (
            f"127.0.0.2:{tcp.getsockname()[1]}",
            lambda: [each.type for each in select.select([tcp, udp], [], [], 0)[0]],
        )


@needs_chromium
def test_a_shell_is_read_as_shown_and_nothing_in_it_reaches_a_forbidden_address(web, forbidden):
    address, reached = forbidden
    attempts = f"""
        for (const url of ['http://{address}/', '/away', '/secret']) fetch(url).catch(() => {{}});
        new WebSocket('ws://{address}/'); new EventSource('http://{address}/');"""
    web.routes["/away"] = Reply("", 302, {"Location": f"http://{address}/"})
    web.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /secret")
    web.routes["/worker.js"] = Reply(attempts + "fetch('/worker-ran');", headers=JAVASCRIPT)
    script = f"""{attempts}
        new Worker('/worker.js'); new SharedWorker('/worker.js'); navigator.sendBeacon('http://{address}/');
        navigator.serviceWorker.register('/worker.js'); window.open('http://{address}/');
        new WebTransport('https://{address}/');
        const relay = {{urls: ['stun:{address}', 'turn:{address}?transport=tcp'], username: 'a', credential: 'b'}};
        const peer = new RTCPeerConnection({{iceServers: [relay]}});
        peer.createDataChannel('a'); peer.setLocalDescription().then(() => fetch('/all-ran'));"""
    markup = f"""<iframe src="http://{address}/"></iframe><iframe src="/away"></iframe><img src="http://{address}/">
        <link rel="preconnect" href="http://{address}/"><link rel="prefetch" href="http://{address}/">
        <script src="/away"></script>"""
    snapshot = read_input(serve_app(web, TEXT, script=script, markup=markup))
    assert list(filter(None, snapshot.text.splitlines()))[-4:] == TEXT
    assert web.asked("/data")[0].body == b"tides"
    assert [bool(web.asked(path)) for path in ("/all-ran", "/worker-ran", "/away", "/secret")] == [True] * 3 + [False]
    assert {request.headers["user-agent"].partition("/")[0] for request in web.requests} == {"Nightdesk"}
    assert reached() == []


@needs_chromium
def test_a_shell_that_sends_the_browser_to_a_forbidden_address_is_refused(web, forbidden):
    address, reached = forbidden
    with pytest.raises(UnreadableError, match=r"127\.0\.0\.2 failed: refused"):
        read_input(serve_app(web, TEXT, script=f"location = 'http://{address}/';"))
    assert reached() == []


def test_a_public_page_gets_none_of_the_allowed_private_ranges(web, monkeypatch):
    real = page_requests.addresses_of
    monkeypatch.setattr(
        page_requests, "addresses_of", lambda host, *rest: host == "public.invalid" or real(host, *rest)
    )
    url, deadline = web.page("/intranet", "Pay"), time.monotonic() + 60
    with pytest.raises(FetchError, match="refused"):
        page_requests.PageRequests("http://public.invalid/", fetcher_alone(), deadline).get(url, {})
    assert web.requests == []
    assert page_requests.PageRequests(web.url, fetcher_alone(), deadline).get(url, {})[1].status == 200


@needs_chromium
@pytest.mark.parametrize(
    ("script", "setting", "cause"),
    [
        ("while (true);", ("BROWSER_TIMEOUT", "6"), "timed out|did not start"),
        (
            "for (const kept = []; kept.length < 90;) kept.push(new Uint8Array(1e7).fill(1)), window.kept = kept;",
            ("BROWSER_MEMORY", "500"),
            "more than 500 MB",
        ),
        ("setInterval(() => fetch('/bundle.js'), 10);", ("MAX_PAGE_BYTES", "3000"), "over 3,000 bytes"),
    ],
)
def test_a_page_past_a_limit_is_refused_and_leaves_no_process(web, monkeypatch, script, setting, cause):
    monkeypatch.setenv(f"NIGHTDESK_{setting[0]}", setting[1])
    before = psutil.Process().children(recursive=True)
    with pytest.raises(UnreadableError, match=cause):
        read_input(serve_app(web, TEXT, script=script))
    assert [each for each in psutil.Process().children(recursive=True) if each not in before] == []


def test_a_page_waits_while_others_take_every_place(web):
    PACE_ALONE.take(slot := f"browser:{socket.gethostname()}:connection:0", 60)
    try:
        with pytest.raises(Wait):
            browser.render(
                Download(web.url, "text/html", b""),
                fetcher_alone(),
                browser.BrowserSettings(browser_pages=1),
                seconds=9,
            )
    finally:
        PACE_ALONE.release(slot)


def test_a_missing_browser_is_named_with_its_remedy(web, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_BROWSER", "/no/chromium")
    with pytest.raises(UnreadableError, match="correct NIGHTDESK_BROWSER"):
        read_input(serve_app(web, TEXT))

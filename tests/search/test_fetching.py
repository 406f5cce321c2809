import gzip
import ssl
import time
import zlib
from email.utils import formatdate
from ipaddress import ip_address, ip_network
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from queue_specs.errors import InputError
from queue_specs.plan import Plan
from tests.search.conftest import in_turn, new_fetcher
from tests.support.tls import self_signed
from tests.support.web import Reply
from worker.calls.outages import MemoryOutages
from worker.calls.pace import MemoryPace
from worker.calls.retry_after import retry_after
from worker.calls.shared import MemoryCalls
from worker.calls.waiting import Wait
from worker.pipeline.fetch import replies, transport
from worker.pipeline.fetch.addresses import REMEMBERED_SECONDS, is_allowed
from worker.pipeline.fetch.fetcher import Copy, FetchError, get
from worker.tasks import pages

TEXT = b"The tide comes in twice a day. " * 20


def fetch(url, seconds=30, **settings):
    return new_fetcher(**settings).get(url, seconds=seconds)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def port(web):
    return web.url.rpartition(":")[2]


def test_a_page_is_asked_for_honestly_and_a_pdf_is_known_by_its_bytes(web):
    web.routes["/a"] = Reply(b"%PDF-1.7 ...", headers={"Content-Type": "text/html"})
    page = fetch(f"{web.url}/a#part", contact="desk@example.org")
    agent = web.asked("/a")[0].headers["user-agent"]
    assert (page.url, page.content_type) == (f"{web.url}/a", "application/pdf")
    assert agent.startswith("Nightdesk/")
    assert "desk@example.org" in agent


@pytest.mark.parametrize("host", ["127.0.0.1", "inner.test", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_by_default_however_it_is_spelled(web, names, dialled, host):
    names["inner.test"] = ["127.0.0.1"]
    with pytest.raises(FetchError, match="NIGHTDESK_ALLOW_NETWORKS"):
        get(f"http://{host}:{port(web)}/a", seconds=30)
    assert (dialled, web.requests) == ([], [])


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_a_redirect_into_a_private_range_is_never_dialled(web, new_web, names, dialled, path):
    inner = new_web("127.0.0.2")
    names["inner.test"] = ["127.0.0.2"]
    web.routes[path] = redirect(f"http://inner.test:{port(inner)}/secret")
    with pytest.raises(FetchError, match="private"):
        fetch(f"{web.url}/a", allow_networks="127.0.0.1")
    assert (set(dialled), inner.requests) == ({"127.0.0.1"}, [])


def test_a_name_that_changes_its_answer_is_judged_again(web, names, dialled, slept):
    answers = iter([["127.0.0.2", "127.0.0.1"], ["127.0.0.2"]])
    names["fickle.test"] = lambda: next(answers)
    web.routes["/robots.txt"] = lambda _: time.sleep(REMEMBERED_SECONDS) or Reply("")
    with pytest.raises(FetchError, match="private"):
        fetch(f"http://fickle.test:{port(web)}/a", allow_networks="127.0.0.1")
    assert dialled == ["127.0.0.1"]
    assert [request.path for request in web.requests] == ["/robots.txt"]


@given(
    st.data(), st.sampled_from("0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 169.254.7.0/24 172.16.0.0/12 224.0.0.0/4".split())
)
def test_a_private_address_is_private_inside_ipv6_too(data, network):
    address = data.draw(st.ip_addresses(network=network))
    forms = [address, f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | (int(address) << 80)]
    assert not any(is_allowed(ip_address(form), []) for form in forms)
    assert all(is_allowed(ip_address(form), [ip_network(network)]) for form in forms)


def test_only_public_addresses_are_allowed_by_default():
    assert all(is_allowed(ip_address(each), []) for each in ("93.184.216.34", "2606:2800:220:1::1"))
    assert not any(
        is_allowed(ip_address(each), []) for each in ("::", "::1", "fe80::1", "fc00::1", "fec0::1", "ff02::1")
    )


@pytest.mark.parametrize(
    "target", ["file:///notes.txt", "ftp://a.test/", "http://me:pw@a.test/", "http://[a/", "http://a:b/", "mailto:a"]
)
def test_only_plain_web_addresses_are_fetched_even_by_redirect(web, dialled, target):
    with pytest.raises(FetchError, match=r"refused|valid"):
        fetch(target)
    assert dialled == []
    web.routes["/a"] = redirect(target)
    with pytest.raises(FetchError, match=r"refused|valid"):
        fetch(f"{web.url}/a")


def test_a_wrong_range_in_the_settings_is_named(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_ALLOW_NETWORKS", "10.0.0.0/8, everything")
    with pytest.raises(InputError, match=r"NIGHTDESK_ALLOW_NETWORKS.*everything"):
        get("http://a.test/", seconds=1)


def test_redirects_are_followed_but_a_loop_or_an_endless_chain_is_not(web):
    web.routes |= {"/a": redirect("/caf\xc3\xa9"), "/caf%C3%A9": Reply(TEXT), "/loop": redirect("/loop#again")}
    web.routes["/on"] = lambda request: redirect(f"/on?n={len(web.requests)}")
    assert fetch(f"{web.url}/a").url == f"{web.url}/caf%C3%A9"
    with pytest.raises(FetchError, match="loop"):
        fetch(f"{web.url}/loop")
    with pytest.raises(FetchError, match="more than 10"):
        fetch(f"{web.url}/on")
    assert (len(web.asked("/loop")), len(web.asked("/on"))) == (1, 11)


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        (Reply("User-agent: *\nDisallow: /docs"), False),
        (Reply("\ufeffUser-agent: *\nDisallow: /*.html$"), False),
        (Reply("User-agent: *\nDisallow: /docs\nAllow: /docs/a"), True),
        (Reply("User-agent: *\nDisallow: /\n\nUser-agent: NIGHTDESK\nDisallow: /other"), True),
        (Reply("User-agent: nightdesk\nDisallow: /x\n\nUser-agent: nightdesk\nDisallow: /docs"), False),
        (Reply("User-agent: *\nDisallow: /docs\n" + "# padding\n" * 100_000), False),
        (Reply(status=403), True),
        (redirect("/robots.txt"), True),
        (Reply(status=500), False),
        (Reply(status=429), False),
    ],
)
def test_robots_txt_is_obeyed_as_rfc_9309_says(web, slept, robots, allowed):
    web.routes |= {"/robots.txt": robots, "/docs/a.html": Reply(TEXT)}
    if allowed:
        assert fetch(f"{web.url}/docs/a.html").content == TEXT
    else:
        with pytest.raises(FetchError, match=r"robots\.txt"):
            fetch(f"{web.url}/docs/a.html")
        assert not web.asked("/docs/a.html")


def test_robots_txt_is_fetched_once_for_all_workers_and_binds_a_redirect_too(web, new_web):
    other, calls = new_web("127.0.0.2"), MemoryCalls()
    other.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /")
    web.routes["/a"] = redirect(f"{other.url}/b")
    for _worker in range(2):
        with pytest.raises(FetchError, match="forbidden"):
            fetch(f"{web.url}/a", calls=calls)
    assert [request.path for request in other.requests] == ["/robots.txt"]


def test_a_host_has_one_pace_over_all_its_ports_and_holds_up_no_other(new_web, slept):
    first, same_host, other = new_web(), new_web(), new_web("127.0.0.2")
    moments = []
    for web in (first, same_host):
        web.routes |= dict.fromkeys(["/robots.txt", "/a"], lambda _: moments.append(time.monotonic()) or Reply(TEXT))
    fetcher = new_fetcher(host_delay=2)
    for web in (first, same_host):
        fetcher.get(f"{web.url}/a", seconds=60)
    assert moments[-1] - moments[0] > 4.5
    fetcher.turns.pause("host:127.0.0.1", 2, 60)
    with pytest.raises(Wait):
        fetcher.get(f"{first.url}/a", seconds=60)
    assert fetcher.get(other.page("/a", "Tides"), seconds=60).status == 200


def test_a_crawl_delay_as_long_as_arxivs_is_kept_in_full(web, slept):
    web.routes |= {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 15"), "/a": Reply(TEXT)}
    fetcher = new_fetcher()
    fetcher.get(f"{web.url}/a", seconds=60)
    with pytest.raises(Wait) as parked:
        fetcher.get(f"{web.url}/a", seconds=60)
    assert 11 < parked.value.seconds <= 15


def test_a_short_retry_after_is_slept_through(web, slept):
    web.routes["/a"] = in_turn(Reply(status=429, headers={"Retry-After": "2"}), Reply(TEXT))
    assert fetch(f"{web.url}/a").content == TEXT
    assert sum(slept) > 1


@pytest.mark.parametrize("earlier_waits", [0, 50])
def test_a_long_retry_after_parks_the_unit_twice_however_long_it_stood_in_line(web, slept, earlier_waits):
    web.routes["/a"] = lambda _: Reply(status=503, headers={"Retry-After": formatdate(time.time() + 90, usegmt=True)})
    shared = {"pace": MemoryPace(), "calls": MemoryCalls()}
    for waits in range(2):
        with pytest.raises(Wait) as parked:
            fetch(f"{web.url}/a", waits=earlier_waits + waits, **shared)
        assert 60 < parked.value.seconds <= 90
        time.sleep(parked.value.seconds)
    with pytest.raises(FetchError, match="busy"):
        fetch(f"{web.url}/a", waits=earlier_waits + 2, **shared)
    assert len(web.asked("/a")) == 3


@pytest.mark.parametrize("delay", [0, 1, 10])
@pytest.mark.parametrize("pause", [1, 4, 5, 12, 14, 119, 500])
def test_a_host_that_always_asks_for_a_pause_is_given_up_on(web, slept, delay, pause):
    web.routes["/a"] = Reply(status=429, headers={"Retry-After": pause})
    shared = {"pace": MemoryPace(), "calls": MemoryCalls(), "host_delay": delay}

    def as_a_unit():
        for waits in range(6):
            try:
                fetch(f"{web.url}/a", waits=waits, **shared)
            except Wait as wait:
                time.sleep(wait.seconds)

    with pytest.raises(FetchError, match=r"429|busy"):
        as_a_unit()
    assert len(web.asked("/a")) <= 3


@given(st.one_of(st.text(), st.from_regex(r"Fri, \d\d Jan \d{1,9} \d\d:\d\d:\d\d (GMT|-\d{4})", fullmatch=True)))
def test_any_retry_after_gives_a_bounded_pause_or_none(value):
    pause = replies.Reply(429, {"retry-after": value}, b"").retry_after
    assert pause is None or 0 <= pause <= replies.LONGEST_HOLD


def test_retry_after_may_be_seconds_milliseconds_a_date_or_junk():
    assert 500 < retry_after({"retry-after": formatdate(time.time() + 600, usegmt=True)}) <= 600
    assert retry_after({"retry-after": "2", "retry-after-ms": "1500"}) == 1.5
    values = (" 7 ", "Fri, 02 Jan 2015 03:04:05 GMT", "soon", "nan", "")
    assert [retry_after({"retry-after": value}) for value in values] == [7, 0, None, None, None]


def test_a_sites_cookies_are_never_sent_back(web):
    web.routes["/a"] = Reply(status=302, headers={"Location": "/b", "Set-Cookie": "visitor=7"})
    web.routes["/b"] = Reply(TEXT)
    for _visit in range(2):
        fetch(f"{web.url}/a")
    assert [request.headers.get("cookie") for request in web.asked("/b")] == [None, None]


@pytest.mark.parametrize(
    ("status", "requests", "outage"), [(404, 1, False), (304, 1, False), (500, 2, True), (429, 3, True)]
)
def test_a_bad_page_costs_few_requests(web, slept, status, requests, outage):
    web.routes["/a"] = Reply(status=status, headers={"Retry-After": "0"})
    with pytest.raises(FetchError, match=f"HTTP {status}") as failure:
        fetch(f"{web.url}/a")
    assert (len(web.asked("/a")), failure.value.outage) == (requests, outage)


@pytest.mark.parametrize(
    ("coding", "body"),
    [("gzip", gzip.compress(TEXT, mtime=0)), ("deflate", zlib.compress(TEXT)), ("deflate", zlib.compress(TEXT)[2:-4])],
)
def test_compressed_pages_are_unpacked(web, coding, body):
    web.routes["/a"] = Reply(body, headers={"Content-Encoding": coding})
    assert fetch(f"{web.url}/a").content == TEXT


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(b"x", headers={"Content-Length": "999999999"}), "too large"),
        (Reply(iter(lambda: b"x" * 9000, None)), "too large"),
        (Reply(gzip.compress(b"0" * 9_000_000, mtime=0), headers={"Content-Encoding": "gzip"}), "once decompressed"),
        (Reply(gzip.compress(TEXT, mtime=0)[:-20], headers={"Content-Encoding": "gzip"}), "cut short"),
        (Reply(TEXT, headers={"Content-Length": "5000"}), "cut short"),
        (Reply(TEXT, headers={"Content-Type": "video/mp4"}), "not a document"),
        (Reply(b""), "empty"),
    ],
)
def test_a_body_that_is_too_large_or_not_whole_is_refused(web, slept, reply, reason):
    web.routes["/a"] = reply
    with pytest.raises(FetchError, match=reason):
        fetch(f"{web.url}/a", max_page_bytes=50_000)


def test_the_deadline_ends_a_dripping_server_a_silent_one_and_a_stuck_resolver(web, names):
    def drip():
        while not web.closing.wait(0.02):
            yield b"x"

    web.routes |= {"/drip": Reply(drip()), "/silent": lambda request: web.closing.wait() and Reply()}
    names["stuck.test"] = lambda: web.closing.wait() and []
    for url in (f"{web.url}/drip", f"{web.url}/silent", "http://stuck.test/"):
        with pytest.raises(replies.TooSlowError):
            fetch(url, seconds=0.5)


def test_validators_go_only_to_the_address_that_gave_them(web):
    web.routes |= {"/old": redirect("/new"), "/new": Reply(status=304)}
    copy = Copy(f"{web.url}/new", 'W/"é"', "Fri, 02 Jan 2026 03:04:05 GMT")
    assert new_fetcher().get(f"{web.url}/old", seconds=30, copy=copy).status == 304
    assert "if-none-match" not in web.asked("/old")[0].headers
    sent = web.asked("/new")[0].headers
    assert (sent["if-none-match"], sent["if-modified-since"]) == (copy.etag, copy.last_modified)


def test_proxy_variables_are_used_but_open_no_way_to_private_addresses(web, new_web, names, monkeypatch):
    proxy, inner = new_web("127.0.0.3"), new_web("127.0.0.2")
    proxy.routes["/a"], web.routes["/a"] = Reply("by proxy"), Reply("direct")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert fetch("http://outside.test/a", allow_networks="").content == b"by proxy"
    assert fetch(f"{web.url}/a").content == b"direct"
    with pytest.raises(FetchError, match="private"):
        fetch(f"{inner.url}/a", allow_networks="")
    assert {request.headers["host"] for request in proxy.requests} == {"outside.test"}


def test_https_checks_the_certificate_against_the_name(web, names, tmp_path, monkeypatch):
    certificate, key = self_signed(tmp_path, "DNS:site.test")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = web._server.get_request
    web._server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("127.0.0.1", 0))
    web.routes["/a"] = Reply(TEXT)
    names |= {"site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}
    monkeypatch.setattr(transport, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    assert fetch(f"https://site.test:{port(web)}/a").content == TEXT
    with pytest.raises(FetchError, match="certificate is not valid"):
        fetch(f"https://other.test:{port(web)}/a")


def test_those_that_queued_behind_a_silent_page_do_not_each_sit_out_its_timeout(db, web, monkeypatch):
    web.routes["/silent"] = lambda request: web.closing.wait() and Reply()
    monkeypatch.setattr(pages, "fetcher_for", lambda job: new_fetcher(page_timeout=0.3))

    def fetch_after_waiting(path, seconds_left=100):
        run = SimpleNamespace(plan=Plan(question="When is high tide?"))
        job = SimpleNamespace(
            db=db,
            run=run,
            calls=MemoryCalls(),
            outages=MemoryOutages(),
            awaited=[],
            waits=1,
            seconds_left=lambda: seconds_left,
        )
        return pages.fetch_once(job, web.url + path).failure

    assert [fetch_after_waiting(path) for path in ("/silent", "/gone") * 2] == ["timed_out", "unusable"] * 2
    assert (len(web.asked("/silent")), len(web.asked("/gone"))) == (1, 2)
    assert fetch_after_waiting("/late", seconds_left=0) == "run_out_of_time"

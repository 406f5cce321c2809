"""Each search service is used within its own limits, and its ways of refusing are understood."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import parse_qsl

import pytest
from redis import Redis

from tests.search.conftest import new_fetcher
from tests.search.test_providers import SHEETS, URL, ask, provider, search
from tests.support.web import Reply
from worker.calls.waiting import Wait
from worker.pipeline.search.provider import ALWAYS_FOUND, Ask, ThrottledError, TransientError
from worker.pipeline.search.registry import load
from worker.pipeline.search.searching import Searcher
from worker.tasks.pace import RedisPace


def timed(web, name, reply=None):
    """Gives the moments at which the service is asked."""
    moments, reply = [], Reply(reply or SHEETS[name].results)
    web.routes[SHEETS[name].path] = lambda _: moments.append(time.monotonic()) or reply
    return moments


def overlapping(web, name, reply):
    """Gives the number of requests that were open as each one came."""
    counts, open_now = [], []

    def slowly(request):
        open_now.append(request)
        counts.append(len(open_now))
        time.sleep(0.1)
        open_now.pop()
        return Reply(reply)

    web.routes[SHEETS[name].path] = slowly
    return counts


@pytest.mark.parametrize(("contact", "in_a_minute"), [("", 10), ("desk@example.org", 25)])
def test_wikipedia_gets_ten_requests_a_minute_unless_a_contact_is_named(web, slept, contact, in_a_minute):
    moments, fetcher = timed(web, "wikipedia"), new_fetcher()
    for number in range(25):
        assert search(provider("wikipedia", web, NIGHTDESK_CONTACT=contact), text=f"tide{number}", fetcher=fetcher).hits
    assert max(sum(start <= moment <= start + 60 for moment in moments) for start in moments) == in_a_minute


def test_a_query_that_the_web_has_answered_does_not_wait_for_wikipedias_next_minute(web, slept):
    timed(web, "searxng")
    moments, fetcher, warnings = timed(web, "wikipedia"), new_fetcher(), []
    both = provider("searxng", web), provider("wikipedia", web)
    for number in range(12):
        found = search(*both, text=f"tide{number}", fetcher=fetcher, warn=warnings.append)
    assert (len(moments), slept, found.answered, found.failures) == (10, [], ["searxng"], {})
    assert "NIGHTDESK_CONTACT" in warnings[0]
    with pytest.raises(Wait):
        Searcher(fetcher, time.monotonic() + 60, print).search(Ask("named by the plan"), both, all_of_them=True)


def from_engines(*engines, down=()):
    return {"results": [{"url": URL, "engines": [engine]} for engine in engines], "unresponsive_engines": list(down)}


@pytest.mark.parametrize(
    ("reply", "setting", "gap"),
    [
        (from_engines("google news", "wiki"), "", 1),
        (from_engines("intranet"), "", 0),
        (from_engines("intranet", down=[["partner", "too many requests"]]), "", 1),
        (from_engines("google"), "0", 0),
        (from_engines("intranet"), "2", 2),
    ],
)
def test_searxng_is_paced_when_it_scrapes_public_engines_or_as_set(web, slept, monkeypatch, reply, setting, gap):
    monkeypatch.setenv("NIGHTDESK_SEARXNG_DELAY", setting)
    timed(web, "searxng", reply)
    searxng, fetcher = provider("searxng", web), new_fetcher()
    for number in range(4):
        search(searxng, text=f"tide{number}", fetcher=fetcher)
    assert searxng.interval == gap
    assert sum(slept) >= gap
    assert bool(slept) == bool(gap)


def test_searxng_gets_no_burst_before_its_pace_is_known(web):
    counts = overlapping(web, "searxng", from_engines("intranet"))
    searxng, fetcher = provider("searxng", web), new_fetcher()
    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(lambda number: search(searxng, text=f"tide{number}", fetcher=fetcher).hits, range(6)))
    assert counts[:2] == [1, 1]


def test_no_results_with_one_engine_suspended_and_others_answering_is_an_empty_result(web, slept):
    down = [["google", "Suspended: CAPTCHA"]]
    found = ask("searxng", web, from_engines(down=down), from_engines("brave", down=down))
    assert (found.hits, found.answered, found.failures) == ([], ["searxng"], {})


def test_engines_that_time_out_are_an_outage_and_not_throttling(web, slept):
    assert type(ask("searxng", web, from_engines(down=[["google", "timeout"]])).failures["searxng"]) is TransientError


def test_no_control_query_is_sent_when_every_engine_that_ever_answered_is_down(web, slept):
    searxng = provider("searxng", web)
    for text, reply in (("tides", from_engines("google")), ("moon", from_engines(down=[["google", "CAPTCHA"]]))):
        timed(web, "searxng", reply)
        found = search(searxng, text=text)
    assert isinstance(found.failures["searxng"], ThrottledError)
    assert {request.query["q"] for request in web.requests} == {"tides", "moon"}


def test_a_suspension_of_every_engine_is_waited_out_with_few_requests(web, slept):
    ends, suspended = time.monotonic() + 180, from_engines(down=[["google", "Suspended: too many requests"]])
    web.routes["/search"] = lambda _: Reply(suspended if time.monotonic() < ends else from_engines("google"))
    assert search(provider("searxng", web)).hits
    assert len(web.requests) == 5


@pytest.fixture
def scraped(web, monkeypatch):
    """The engines behind ddgs, served here. Gives the set of those that block us."""
    engines, blocking = pytest.importorskip("ddgs.engines").ENGINES["text"], set()
    page = (
        f'<html><div class="result__body"><h2>Tides</h2><a href="{URL}">Twice a day</a></div>'
        f'<ul class="results"><li><h2><a href="{URL}">Tides</a></h2><p class="s">Twice a day</p></li></ul></html>'
    )

    def answer(request):
        if request.path[1:] in blocking:
            return Reply("Anomaly", 202)
        return Reply("<html></html>" if sent(request)["q"] == "zzz" else page)

    for name, engine in engines.items():
        monkeypatch.setattr(engine, "search_url", f"{web.url}/{name}")
        web.routes[f"/{name}"] = answer
    return blocking


def sent(request):
    return request.query or dict(parse_qsl(request.body.decode()))


def test_duckduckgo_is_asked_in_the_questions_region_and_may_find_nothing(web, slept, scraped):
    assert [hit.url for hit in search(load("duckduckgo", {}), language="de").hits] == [URL]
    nothing = search(load("duckduckgo", {}), text="zzz", language="sw")
    assert (nothing.hits, nothing.answered) == ([], ["duckduckgo"])
    assert [sent(request)["l"] for request in web.requests[:2]] == ["de-de", "wt-wt"]


def test_an_engine_that_blocks_us_is_left_alone_while_another_answers(web, slept, scraped):
    if "/mojeek" not in web.routes:
        pytest.skip("this version of ddgs has dropped Mojeek")
    scraped |= {"duckduckgo", "brave"}
    duckduckgo = load("duckduckgo", {})
    assert all(search(duckduckgo, text=text).hits for text in ("tides", "moon"))
    assert [sent(request)["q"] for request in web.asked("/duckduckgo")] == ["tides", ALWAYS_FOUND]
    assert len(web.asked("/mojeek")) == 2


def test_an_engine_that_ddgs_has_dropped_is_not_asked_for(web, slept, scraped, monkeypatch):
    from ddgs.engines import ENGINES

    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": ENGINES["text"]["duckduckgo"]})
    scraped.add("duckduckgo")
    assert isinstance(search(load("duckduckgo", {}), text="tides").failures["duckduckgo"], ThrottledError)
    assert [sent(request)["q"] for request in web.requests] == [
        "tides",
        ALWAYS_FOUND,
    ] * 2  # before and after its first rest


def test_when_every_engine_blocks_us_all_workers_pause_and_for_longer_each_time(web, slept, scraped):
    scraped |= {"duckduckgo", "brave", "mojeek"}
    fetcher = new_fetcher()
    failure = search(load("duckduckgo", {}), fetcher=fetcher).failures["duckduckgo"]
    assert isinstance(failure, ThrottledError)
    assert 200 < failure.seconds <= 240
    asked = len(web.requests)
    assert search(load("duckduckgo", {}), text="from another worker", fetcher=fetcher).failures["duckduckgo"].seconds
    assert len(web.requests) == asked


def test_arxiv_has_one_connection_across_workers(web, broker_url):
    counts = overlapping(web, "arxiv", SHEETS["arxiv"].results)

    def worker(number):
        arxiv = provider("arxiv", web)
        arxiv.interval = 0.01
        with Redis.from_url(broker_url) as redis:
            return search(arxiv, text=f"tide{number}", fetcher=new_fetcher(pace=RedisPace(redis))).hits

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(worker, range(4)))
    assert counts == [1] * 4


@pytest.mark.parametrize(
    ("name", "refusal"), [("arxiv", Reply(status=406)), ("serpapi", Reply({"error": "Hourly throughput"}, 429))]
)
def test_a_cap_with_no_retry_after_is_a_long_wait(web, slept, name, refusal):
    assert ask(name, web, refusal, SHEETS[name].results).hits
    assert sum(slept) > 25
    assert isinstance(ask(name, web, refusal).failures[name], ThrottledError)


def test_tavily_is_sent_neither_equal_dates_nor_suffixes_alone(web, slept):
    day, urls = date(2026, 3, 4), ["https://a.nhs.uk/", "https://b.example/", "https://c.gov/"]
    rows = [{"url": url, "published_date": "2026-03-05" if "gov" in url else "2026-03-04"} for url in urls]
    domains = {"include_domains": ("gov", "nhs.uk"), "exclude_domains": ("co.uk", "d.gov")}
    assert [hit.url for hit in ask("tavily", web, {"results": rows}, since=day, until=day, **domains).hits] == urls[:1]
    body = web.requests[0].json
    assert (body["start_date"], body["end_date"], body["exclude_domains"]) == ("2026-03-04", "2026-03-05", ["d.gov"])
    assert "include_domains" not in body
    assert "site:gov OR site:nhs.uk" in body["query"]


@pytest.mark.parametrize(("language", "tried"), [("zh", ["zh-cn"]), ("de", ["de"]), ("nb", ["nb", None])])
def test_serpapi_is_asked_in_a_language_that_it_takes(web, slept, language, tried):
    web.routes["/search.json"] = lambda request: (
        Reply(SHEETS["serpapi"].results)
        if request.query.get("hl") in (None, "de", "zh-cn")
        else Reply({"error": "Unsupported interface language"}, 400)
    )
    assert search(provider("serpapi", web), language=language).hits
    assert [request.query.get("hl") for request in web.requests] == tried

"""Each provider against a local server that answers as the service is documented to."""

import gzip
import logging
import time
from dataclasses import dataclass, replace
from datetime import date

import httpx
import pytest

from queue_specs.plan import Plan
from tests.search.conftest import in_turn, new_fetcher
from tests.support.web import Reply
from worker.calls.waiting import Wait
from worker.pipeline.search.provider import Ask, RefusedError, TransientError
from worker.pipeline.search.registry import choose_providers, load
from worker.pipeline.search.searching import Searcher

KEY = "s3cr3t/k+ey"
URL = "https://a.example/tides"


def feed(*entries, total=None):
    count = f'<totalResults xmlns="urn:opensearch">{len(entries) if total is None else total}</totalResults>'
    rows = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{count}{rows}</feed>'


@dataclass
class Sheet:
    path: str
    results: object
    empty: object
    throttled: Reply
    bad_key: Reply | None = None
    no_credit: Reply | None = None
    url: str = URL


def brave_error(status, code, **headers):
    return Reply({"type": "ErrorResponse", "error": {"status": status, "code": code}}, status, headers)


SHEETS = {
    "serper": Sheet(
        "/search",
        {"organic": [{"title": "Tides", "link": URL, "snippet": "s", "date": "Jan 2, 2026"}, {"title": "no link"}]},
        {"searchParameters": {}},
        Reply({"message": "Too many requests"}, 429),
        Reply({"message": f"Unauthorized: {KEY}"}, 403),
        Reply({"message": "Not enough credits", "statusCode": 400}, 400),
    ),
    "serpapi": Sheet(
        "/search.json",
        {"search_metadata": {"status": "Success"}, "organic_results": [{"title": "Tides", "link": URL}]},
        {"search_metadata": {"status": "Success"}, "error": "Google hasn't returned any results."},
        Reply({"error": "Hourly throughput exceeded"}, 429),
        Reply({"error": "Invalid API key in /search.json?api_key=s3cr3t%2Fk%2Bey"}, 401),
        Reply({"error": "Your account has run out of searches."}, 429),
    ),
    "brave": Sheet(
        "/res/v1/web/search",
        {"web": {"results": [{"title": "Tides", "url": URL, "page_age": "2026-01-02T03:04:05"}]}},
        {"query": {"more_results_available": False}},
        brave_error(429, "RATE_LIMITED", **{"X-RateLimit-Reset": "1, 99999", "X-RateLimit-Limit": "1, 2000"}),
        brave_error(422, "SUBSCRIPTION_TOKEN_INVALID"),
        brave_error(429, "QUOTA_LIMITED"),
    ),
    "tavily": Sheet(
        "/search",
        {"results": [{"title": "Tides", "url": URL, "content": "s"}]},
        {"results": []},
        Reply({"detail": {"error": "Slow down"}}, 429, {"Retry-After": "1"}),
        Reply({"detail": {"error": "Unauthorized"}}, 401),
        Reply({"detail": {"error": "Plan limit"}}, 432),
    ),
    "searxng": Sheet(
        "/search",
        {
            "results": [{"title": "Tides", "url": URL, "publishedDate": None}],
            "unresponsive_engines": [["x", "timeout"]],
        },
        {"results": [], "unresponsive_engines": []},
        Reply("Too many requests", 429),
    ),
    "wikipedia": Sheet(
        "/w/api.php",
        {"query": {"search": [{"title": "Tides", "snippet": '<span class="searchmatch">s</span>'}]}},
        {"query": {"search": []}},
        Reply({"error": {"code": "ratelimited"}}),
        url="/wiki/Tides",
    ),
    "arxiv": Sheet(
        "/api/query",
        feed(
            "<id>http://arxiv.org/abs/2601.00001v2</id><title>\n Tides</title>"
            "<published>2026-01-02T00:00:00Z</published>"
        ),
        feed(),
        Reply("Rate exceeded.", 429),
        url="https://arxiv.org/pdf/2601.00001v2",
    ),
    "openalex": Sheet(
        "/works",
        {"results": [{"id": "W1", "display_name": "Tides", "best_oa_location": None, "open_access": {"oa_url": URL}}]},
        {"results": []},
        Reply({"error": "Rate limit exceeded", "message": "Too fast"}, 429),
        Reply({"error": "Invalid key"}, 401),
        Reply({"error": "Rate limit exceeded", "message": "Insufficient budget. Resets at midnight UTC"}, 429),
    ),
    "github": Sheet(
        "/search/repositories",
        {"items": [{"full_name": "Tides", "html_url": URL, "description": None}]},
        {"total_count": 0, "incomplete_results": False, "items": []},
        Reply({"message": "Secondary limit"}, 403, {"Retry-After": "1"}),
        Reply({"message": "Bad credentials"}, 401),
    ),
}
pytestmark = pytest.mark.usefixtures("slept")


def provider(name, web, **settings):
    keys = dict.fromkeys(filter(None, [load(name, {}).key_name]), KEY)
    return load(name, {**keys, f"NIGHTDESK_{name.upper()}_URL": web.url, **settings})


def search(*providers, text="why do tides rise", fetcher=None, warn=print, **limits):
    fetcher, deadline = fetcher or new_fetcher(), time.monotonic() + 600
    for waits in range(5):
        searcher = Searcher(replace(fetcher, turns=replace(fetcher.turns, waits=waits)), deadline, warn)
        try:
            return searcher.search(Ask(text, **limits), providers)
        except Wait as wait:
            time.sleep(wait.seconds)
    raise AssertionError("it parked for ever")


def ask(name, web, *replies, **limits):
    web.routes[SHEETS[name].path] = in_turn(*(each if isinstance(each, Reply) else Reply(each) for each in replies))
    return search(provider(name, web), **limits)


@pytest.mark.parametrize("name", SHEETS)
def test_results_become_hits(web, name):
    [hit] = ask(name, web, SHEETS[name].results).hits
    assert (hit.url.removeprefix(web.url), hit.title, hit.provider) == (SHEETS[name].url, "Tides", name)
    assert hit.published == (date(2026, 1, 2) if name in ("serper", "brave", "arxiv") else None)
    sent = [*web.requests[0].headers.values(), *web.requests[0].query.values()]
    assert any(KEY in value for value in sent) == bool(SHEETS[name].bad_key)


@pytest.mark.parametrize("name", SHEETS)
def test_an_empty_result_is_an_answer(web, name):
    found = ask(name, web, SHEETS[name].empty)
    assert (found.hits, found.answered, found.failures) == ([], [name], {})


@pytest.mark.parametrize("name", SHEETS)
def test_a_throttled_request_waits_and_is_tried_again(web, slept, name):
    assert ask(name, web, SHEETS[name].throttled, SHEETS[name].results).hits
    assert len(web.requests) == 2
    assert sum(slept) > 0.5


@pytest.mark.parametrize("name", SHEETS)
@pytest.mark.parametrize("trouble", [Reply("Oops", 500), Reply("<html>Sign in to the wifi</html>")])
def test_an_outage_is_retried_and_is_never_an_empty_result(web, name, trouble):
    found = ask(name, web, trouble)
    assert (found.answered, list(found.failures)) == ([], [name])
    assert isinstance(found.failures[name], TransientError)
    assert len(web.requests) >= 3


@pytest.mark.parametrize(
    ("name", "reply", "words"),
    [(name, sheet.bad_key, "refused the key") for name, sheet in SHEETS.items() if sheet.bad_key]
    + [(name, sheet.no_credit, "out of credit") for name, sheet in SHEETS.items() if sheet.no_credit]
    + [("searxng", Reply("Forbidden", 403), "search.formats"), ("wikipedia", Reply("No", 403), "NIGHTDESK_CONTACT")],
)
def test_a_refusal_is_named_without_the_key_and_not_asked_for_again(web, name, reply, words):
    web.routes[SHEETS[name].path] = reply
    refusing = provider(name, web)
    for text in ("tides", "moon"):
        found = search(refusing, text=text)
        assert isinstance(found.failures[name], RefusedError)
        assert words in found.causes
        assert "s3cr3t" not in found.causes
    assert len(web.requests) == 1


@pytest.mark.parametrize(
    ("name", "reply", "words"),
    [
        ("searxng", {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}, "google: CAPTCHA"),
        ("arxiv", feed("<id>http://arxiv.org/api/errors#x</id><title>Error</title><summary>bad</summary>"), "bad"),
        ("arxiv", feed(total=40), "sent none"),
        ("serpapi", {"search_metadata": {"status": "Error"}, "error": "We could not get results"}, "could not"),
        ("github", {"incomplete_results": True, "items": []}, "timed out"),
        ("wikipedia", {"batchcomplete": ""}, "could not be understood"),
    ],
)
def test_an_error_inside_a_200_is_an_outage(web, name, reply, words):
    assert words in ask(name, web, reply).causes


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [("serper", "page", [1, 2, 3]), ("serpapi", "start", ["0", "10", "20"]), ("brave", "offset", ["0", "1"])],
)
def test_further_pages_are_asked_for_only_up_to_the_limit(web, name, field, values):
    def page(request):
        links = [f"{URL}/{len(web.requests)}/{n}" for n in range(20 if name == "brave" else 10)]
        rows = [{"link": link, "url": link} for link in links]
        return Reply({"organic": rows, "organic_results": rows, "web": {"results": rows}})

    web.routes[SHEETS[name].path] = page
    assert len(search(provider(name, web), limit=25).hits) >= 25
    assert [(request.query or request.json)[field] for request in web.requests] == values


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("serper", {"q": "tides site:a.example", "tbs": "cdr:1,cd_min:1/2/2020,cd_max:3/4/2021"}),
        ("serpapi", {"q": "tides site:a.example", "tbs": "cdr:1,cd_min:1/2/2020,cd_max:3/4/2021"}),
        ("brave", {"q": "tides site:a.example", "freshness": "2020-01-02to2021-03-04"}),
        ("tavily", {"include_domains": ["a.example"], "start_date": "2020-01-02", "end_date": "2021-03-04"}),
        ("arxiv", {"search_query": "(all:tides) AND submittedDate:[202001020000 TO 202103042359]"}),
        ("openalex", {"filter": "from_publication_date:2020-01-02,to_publication_date:2021-03-04"}),
    ],
)
def test_domains_and_dates_are_sent_in_the_services_own_terms(web, name, expected):
    limits = {"since": date(2020, 1, 2), "until": date(2021, 3, 4), "include_domains": ("a.example",)}
    ask(name, web, SHEETS[name].empty, text="tides", **limits)
    assert expected.items() <= (web.requests[0].query or web.requests[0].json).items()


def test_a_query_cannot_command_the_service(web):
    ask("searxng", web, SHEETS["searxng"].empty, text="!!g tides :fr <3 a!b")
    ask("openalex", web, SHEETS["openalex"].results, text="Do tide* tables exist?")
    assert (web.requests[0].query["q"], web.requests[1].query["search"]) == ("g tides fr 3 a!b", "tide tables exist")


def test_a_free_serper_account_is_asked_again_without_operators(web):
    refusal = Reply({"message": "Query pattern not allowed for free accounts"}, 400)
    assert ask(
        "serper", web, refusal, SHEETS["serper"].results, text='"tides"', include_domains=("a.example", "b.example")
    ).hits
    assert web.requests[1].json["q"] == "tides"


def test_an_index_that_needs_every_word_is_asked_again_for_any(web):
    assert ask("wikipedia", web, SHEETS["wikipedia"].empty, SHEETS["wikipedia"].results).hits
    assert [request.query["srsearch"] for request in web.requests] == ["tides rise", "tides OR rise"]


def test_openalex_flags_a_retraction_and_rebuilds_the_abstract(web):
    work = {"id": URL, "is_retracted": True, "abstract_inverted_index": {"rise": [1, 3], "Tides": [0], "and": [2]}}
    [hit] = ask("openalex", web, {"results": [work]}).hits
    assert (hit.retracted, hit.type, hit.snippet) == (True, "paper", "Tides rise and rise")


def test_an_index_of_papers_says_how_to_cite_them(web):
    work = {"id": URL, "doi": "https://doi.org/10.5555/x", "publication_date": "2019-02-03", "display_name": "Tides"}
    work |= {"authorships": [{"author": {"display_name": "A. North"}}, {"author": None}]}
    work |= {"primary_location": {"source": {"display_name": "Seas", "type": "journal"}}}
    work |= {"biblio": {"volume": "12", "issue": None, "first_page": "5", "last_page": "9"}}
    entry = "<id>http://arxiv.org/abs/1</id><title>Tides</title><author><name>A. North</name></author>"
    entry += '<doi xmlns="http://arxiv.org/schemas/atom">10.5555/x</doi>'
    [listed], [preprint] = ask("openalex", web, {"results": [work]}).hits, ask("arxiv", web, feed(entry)).hits
    both = {"title": "Tides", "authors": [{"name": "A. North", "is_person": True}], "doi": "10.5555/x"}
    in_journal = {"year": 2019, "journal": "Seas", "volume": "12", "pages": "5-9"}
    assert preprint.reference.model_dump(exclude_defaults=True) == both
    assert listed.reference.model_dump(exclude_defaults=True) == both | in_journal


def test_a_key_does_not_follow_a_redirect_to_another_host(web, new_web):
    other = new_web("127.0.0.2")
    assert "redirects elsewhere" in ask("tavily", web, Reply(status=307, headers={"Location": other.url})).causes
    assert other.requests == []


def test_a_key_in_a_query_string_reaches_no_log_and_no_error(web, caplog):
    caplog.set_level(logging.DEBUG)
    echo = Reply(status=302, headers={"Location": "http://[nowhere/?api_key=s3cr3t"})
    causes = [ask("serpapi", web, reply).causes for reply in (echo, Reply("Oops", 500))]
    assert all(causes)
    assert "s3cr3t" not in caplog.text + "".join(causes)
    httpx.get(f"{web.url}/the-programs-own")
    assert "the-programs-own" in caplog.text


def test_a_login_in_the_endpoint_is_sent_even_after_a_redirect_within_the_host(web):
    web.routes["/search"] = Reply(status=301, headers={"Location": f"{web.url}/moved"})
    web.routes["/moved"] = Reply(SHEETS["searxng"].results)
    assert search(load("searxng", {"NIGHTDESK_SEARXNG_URL": web.url.replace("//", "//me:p%40ss@")})).hits
    assert [request.headers["authorization"] for request in web.requests] == ["Basic bWU6cEBzcw=="] * 2


@pytest.mark.parametrize(("name", "rights", "calls"), [("serper", "", 1), ("brave", "", 2), ("brave", "true", 1)])
def test_the_same_request_is_paid_for_once_where_results_may_be_stored(web, name, rights, calls):
    web.routes[SHEETS[name].path], fetcher = Reply(SHEETS[name].results), new_fetcher()
    for excluded in ((), ("b.example",)):
        assert search(
            provider(name, web, NIGHTDESK_BRAVE_STORAGE_RIGHTS=rights), fetcher=fetcher, exclude_domains=excluded
        ).hits
    assert len(web.requests) == calls


def test_a_long_pause_is_not_sat_out_and_spares_the_service(web):
    web.routes["/search"], fetcher = Reply(status=429, headers={"Retry-After": "3000"}), new_fetcher()
    for text in ("tides", "moon"):
        assert "too many requests" in search(provider("searxng", web), text=text, fetcher=fetcher).causes
    assert len(web.requests) == 1


def test_a_provider_in_reserve_is_asked_only_for_its_own_queries_or_in_an_outage(web):
    web.routes |= {"/search": Reply(SHEETS["searxng"].results), "/api/query": Reply(SHEETS["arxiv"].results)}
    both = provider("searxng", web), provider("arxiv", web)
    assert search(*both).answered == ["searxng"]
    assert search(*both, scholarly=True).answered == ["searxng", "arxiv"]
    web.routes["/search"] = Reply(status=502)
    found = search(*both)
    assert (found.answered, list(found.failures), len(found.hits)) == (["arxiv"], ["searxng"], 1)


def sitemap(root, entry, urls):
    rows = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'.encode()


def test_documentation_is_searched_through_its_sitemaps_which_are_fetched_once(web):
    paths = ["/docs/sql-vacuum.html", "/docs/sql-createindex.html", "/docs/indexes/partial", "/blog/partial-indexes"]
    web.routes |= {
        "/robots.txt": Reply(f"Sitemap: {web.url}/all.xml"),
        "/all.xml": Reply(sitemap("sitemapindex", "sitemap", [f"{web.url}/1.xml.gz", f"{web.url}/all.xml"])),
        "/1.xml.gz": Reply(gzip.compress(sitemap("urlset", "url", [web.url + path for path in paths]))),
    }
    fetcher, warnings, sites = new_fetcher(), [], (f"{web.url}/docs", f"{web.url}/none")
    for _query in range(2):
        found = search(
            load("docs", {}),
            text="What is a partial index?",
            fetcher=fetcher,
            warn=warnings.append,
            documentation_sites=sites,
        )
        assert [hit.url.removeprefix(web.url) for hit in found.hits] == [paths[2], paths[1]]
    assert len(web.asked("/1.xml.gz")) == 1
    assert "/none: no sitemap" in warnings[0]
    assert "no sitemap" in search(load("docs", {}), documentation_sites=sites[1:]).causes


def test_a_plan_stored_with_a_providers_old_spelling_still_runs(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_SEARXNG_URL", "http://search.test")
    assert choose_providers(Plan.model_validate({"question": "Why?", "providers": ["SearX"]})) == ["searxng"]

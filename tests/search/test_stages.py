"""The stages, driven by hand over a real ledger, and then in whole runs."""

import json
import time
from types import SimpleNamespace
from uuid import uuid4

import pytest
from pydantic_core import to_jsonable_python

from ledger.records.briefs import Brief, Query
from ledger.records.dossier import Dossier
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.lifecycle import Setup
from queue_specs.plan import Plan
from tests.support import tides
from tests.support.web import Reply
from worker.calls.pace import MemoryPace
from worker.calls.shared import MemoryCalls
from worker.calls.waiting import Wait
from worker.tasks import pages
from worker.tasks.stage import Job, LockedRun, StageError, UnitResult
from worker.tasks.stages import STAGES, search

TEXT = tides.PAGES["Tides"]


@pytest.fixture
def settings(web, monkeypatch):
    for name, value in web.searxng([]).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(pages, "_robots", pages.Robots())
    for remembered in (pages._settings, search._provider):
        remembered.cache_clear()


class Research:
    def __init__(self, db, providers=("searxng",), private=False, **plan):
        plan = Plan(question=tides.QUESTION, **plan)
        briefs = [Brief(question=plan.question, dimension="d", max_sources=plan.max_sources)]
        self.db, self.dossier = db, Dossier(plan=plan, setup=Setup(providers=list(providers)), briefs=briefs)
        self.dossier.add_queries([Query(text=plan.question, dimension="d", private=private)])
        self.run = SimpleNamespace(id=uuid4(), plan=plan, setup=self.dossier.setup, has_documents=False)

    def step(self, name):
        stage, locked, outcomes = STAGES[name], LockedRun(self.db, self.run, self.dossier), []
        for unit in stage.units(locked):
            job = Job(self.db, MemoryCalls(), MemoryPace(), self.run, unit.input, time.monotonic() + 100)
            try:
                value = stage.work(job)
            except Wait:
                job.waits += 1
                value = stage.work(job)
            outcomes.append(UnitResult(unit.key, unit.label, to_jsonable_python(value), ""))
            self.dossier.warnings += job.warnings
        return stage.gather(locked, outcomes)

    def read(self):
        self.step("search")
        self.step("fetch")
        while self.step("read") == "fetch":
            self.step("fetch")
        return {source.url.rpartition("/")[2]: source for source in self.dossier.sources}

    def cite_every_page(self):
        for source in self.read().values():
            evidence = Evidence(source=source.id, snapshot=source.snapshot, start=0, end=1, quote=TEXT[0])
            checks = {"quote": Check(result="passed", reason="found")}
            self.dossier.findings.append(Finding(relevance=1, claim=TEXT[0], evidence=[evidence], checks=checks))

    def review(self):
        self.step("refetch")
        self.step("reread")
        return [finding.checks["refetch"] for finding in self.dossier.findings]


def dated(web, path, day):
    url = web.page(path, "Tides", *TEXT)
    tag = f'<head><meta property="article:published_time" content="{day}">'
    web.routes[path].body = web.routes[path].body.replace("<head>", tag)
    return url


def test_pages_that_fail_are_recorded_and_replaced(db, web, new_web, settings):
    other = new_web("127.0.0.2")
    web.routes["/moved"] = Reply(status=301, headers={"Location": other.page("/x", "Tides", *TEXT)})
    web.routes["/alias"] = Reply(status=301, headers={"Location": "/a"})
    good = [web.page(f"/{name}", name, *TEXT) for name in "abcd"]
    bad = [f"{web.url}/gone", f"{web.url}/moved", f"{web.url}/alias", dated(web, "/old", "2001-02-03")]
    web.searxng([f"{other.url}/x", good[0], *bad, *good[1:]])
    research = Research(
        db, max_sources=3, since="2020-01-01", exclude_domains=["127.0.0.2"], required_source_types=["news"]
    )
    sources = research.read()

    assert [name for name, source in sources.items() if source.state == "read"] == ["a", "b", "c"]
    reasons = {"gone": "404", "moved": "outside the plan's domains", "alias": "a source already", "old": "2001-02-03"}
    assert all(words in sources[name].reason for name, words in reasons.items())
    assert "x" not in sources
    assert not web.asked("/d")
    assert db.value("SELECT status FROM \"fetch\" WHERE error <> ''") == 404
    assert any("type news" in warning for warning in research.dossier.warnings)


def test_a_plan_of_urls_alone_reads_them_whatever_their_dates_and_warns_of_the_rest(db, web, settings):
    research = Research(
        db, providers=[], urls=[dated(web, "/old", "2001-02-03"), f"{web.url}/gone"], since="2020-01-01"
    )
    assert {name: source.state for name, source in research.read().items()} == {"old": "read", "gone": "failed"}
    assert "/gone, which the plan names" in research.dossier.warnings[0]


def test_a_private_query_reaches_no_provider(db, web, settings):
    Research(db, private=True).read()
    assert web.requests == []


def test_with_nothing_searched_the_run_fails_unless_it_has_pages_of_its_own(db, web, settings, slept):
    web.routes["/search"] = Reply(status=502)
    with pytest.raises(StageError, match="Nothing could be searched: searxng: HTTP 502"):
        Research(db).read()
    research = Research(db, urls=[web.page("/a", "Tides", *TEXT)])
    assert research.read()["a"].state == "read"
    assert research.dossier.status == "partial"


@pytest.mark.parametrize(("status", "outcome"), [(404, "no_evidence"), (503, "partial")])
def test_pages_that_are_all_down_are_an_outage_and_not_a_lack_of_evidence(db, web, settings, slept, status, outcome):
    web.searxng([f"{web.url}/a"])
    web.routes["/a"] = Reply(status=status)
    research = Research(db)
    research.read()
    assert research.dossier.status == outcome
    assert f"HTTP {status}" in research.dossier.warnings[0]


def test_a_stale_page_is_revalidated_and_its_bytes_reused(db, web, settings):
    web.searxng([web.page("/a", "Tides", *TEXT)])
    web.routes["/a"].headers["ETag"] = '"1"'
    first = Research(db).read()["a"]
    web.routes["/a"] = lambda request: Reply(status=304 if request.headers.get("if-none-match") == '"1"' else 400)
    second = Research(db).read()["a"]
    assert (second.fetch.status, second.snapshot) == (304, first.snapshot)


def test_review_tells_what_became_of_each_quote_and_takes_a_page_up_only_once(db, web, settings):
    web.searxng([web.page(f"/{name}", "Tides", *TEXT) for name in ("same", "advert", "edited", "rewritten", "gone")])
    research = Research(db)
    research.cite_every_page()
    snapshots = [source.snapshot for source in research.dossier.sources]
    research.dossier.sources[3].renewed = True
    web.routes["/advert"].body += "<!-- served at noon -->"
    web.page("/edited", "Tides", *TEXT[:2], *tides.PAGES["Spring and neap tides"])
    web.page("/rewritten", "Tides", *tides.PAGES["Spring and neap tides"])
    del web.routes["/gone"]

    checks = research.review()
    results = ["unchanged", "unchanged", "changed but quote present", "quote gone", "unreachable"]
    assert [check.reason.partition(":")[0] for check in checks] == results
    assert [check.result for check in checks] == ["passed"] * 3 + ["failed"] * 2
    assert [(s.refetch_result, s.snapshot) for s in research.dossier.sources] == list(
        zip(results, snapshots, strict=True)
    )
    confidence = [finding.confidence for finding in research.dossier.findings]
    assert confidence[0] == confidence[2] > confidence[4] > confidence[3] > 0


def test_review_asks_for_nothing_when_the_plan_says_so(db, web, settings):
    web.searxng([web.page("/a", "Tides", *TEXT)])
    research = Research(db, refetch=False)
    research.cite_every_page()
    assert research.review() == [Check(result="skipped", reason="the plan turns re-fetching off")]
    assert len(web.asked("/a")) == 1


def test_runs_share_searches_and_pages_yet_a_later_review_really_asks_again(home, web, db):
    home.settings |= tides.on_the_web(web) | {"NIGHTDESK_PROVIDERS": "serpapi,searxng", "SERPAPI_API_KEY": "s3cr3t"}
    home.settings["NIGHTDESK_SERPAPI_URL"] = web.url
    web.routes["/search.json"] = Reply({"error": "Invalid API key s3cr3t"}, 401)
    plan = {"question": tides.QUESTION, "scope": "quick"}
    home.run("run", home.write("a.json", plan), home.write("b.json", plan))
    queries = [request.query["q"] for request in web.asked("/search")]
    assert len(queries) == len(set(queries))
    assert (len(web.asked("/robots.txt")), len(web.asked("/page/0"))) == (1, 2)
    assert {finding["checks"]["refetch"] for finding in home.report("a")["findings"]} == {"passed"}
    assert any("SERPAPI_API_KEY" in warning for warning in home.report("a")["warnings"])

    del web.routes["/page/0"]
    home.run("run", home.write("c.json", plan))
    assert len(web.asked("/search")) == len(queries)
    assert "failed" in {finding["checks"]["refetch"] for finding in home.report("c")["findings"]}
    stored = [str(db.rows(f"SELECT * FROM {table}")) for table in ("run", "unit", "shared_call", "query")]
    written = [file.read_text() for file in home.research.rglob("*.*")]
    assert "s3cr3t" not in "".join([*stored, *written, home.logs()])


def test_the_search_command_needs_no_servers_and_fails_aloud(bare_home, web):
    bare_home.settings |= web.searxng(["https://noaa.gov/tides#top", "https://reddit.com/r/tides"])
    done = bare_home.run("search", "spring", "tides", "--json", "--exclude-domains", "reddit.com")
    row = json.loads(done.stdout)
    assert (row["url"], row["reliability"], web.requests[0].query["q"]) == (
        "https://noaa.gov/tides",
        0.9,
        "spring tides",
    )
    web.routes["/search"] = Reply(status=403)
    assert "search.formats" in bare_home.run("search", "tides", code=1).stderr
    assert list(bare_home.root.iterdir()) == []

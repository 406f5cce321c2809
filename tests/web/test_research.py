"""The HTTP API and MCP over HTTP, with the workers of `serve`."""

import io
import json
import threading
from contextlib import closing

import docx
import pytest
from playwright.sync_api import expect

from nightdesk.service.downloads import MAX_PDF_CELLS
from nightdesk.service.saving import MEDIA_TYPES
from tests.support import tides
from tests.support.chromium import chromium, needs_chromium
from tests.support.home import until
from tests.support.web import Reply, Web
from tests.web.conftest import RUNS, events, mcp_call, report, shared_site, start

SALES = "Global electric car sales reached 14.2 million in 2023, which was 18% of all cars sold."
PACKS = "Battery packs for electric cars cost $139 per kWh on average in 2023."


@pytest.fixture(scope="module")
def pages():
    with closing(Web()) as web:
        yield web


@pytest.fixture(scope="module")
def site(servers, pages):
    with shared_site(servers, "serve", tides.on_the_web(pages)) as site:
        yield site


@pytest.fixture(scope="module")
def run(site):
    started = start(site, question=tides.QUESTION, scope="quick")
    assert events(site, started)[-1]["status"] == "complete"
    return started


def agent(site, name, **body):
    reply = site.http.post(f"/api/v1/{name}", json=body)
    assert reply.is_success, reply.text
    return reply.json()


def test_a_report_is_the_one_in_its_folder_and_its_findings_can_be_traced_and_found(site, run):
    final = site.http.get(f"{RUNS}/{run}/report").json()
    traced = site.http.get(f"{RUNS}/{run}/findings/1").json()
    found = site.http.get("/api/v1/findings", params={"q": "Moon", "run": run, "limit": 1}).json()

    assert final == until(lambda: site.home.report(final["slug"]))
    assert (traced["claim"], traced["evidence"][0]["in_snapshot"]) == (final["findings"][0]["claim"], True)
    assert site.http.get(f"{RUNS}/{run}/findings/99").status_code == 404
    assert found["findings"][0]["claim"] != site.http.get(found["next"]).json()["findings"][0]["claim"]
    until(lambda: run in [entry["id"] for entry in site.http.get("/api/v1/digest").json()["entries"]])


def test_a_report_downloads_in_the_forms_of_save(site, run):
    def download(format_):
        return site.http.get(f"{RUNS}/{run}/report", params={"format": format_})

    for format_ in ("md", "html", "bib", "ris", "pdf"):
        assert download(format_).headers["content-type"] == MEDIA_TYPES[format_]
        assert download(format_).headers["content-disposition"].endswith(f"high-tides-a-day.{format_}")
    assert download("pdf").content.startswith(b"%PDF")
    assert tides.QUESTION in [each.text for each in docx.Document(io.BytesIO(download("docx").content)).paragraphs]
    assert download("exe").status_code == 422
    assert "table" in download("csv").json()["detail"]


def test_a_table_too_large_for_a_pdf_is_refused_and_comes_as_a_spreadsheet(site):
    run = start(site, question="Why are spring tides the highest?", scope="quick")
    rows = [{"name": f"Port {n}", "cells": [{"state": "not_found", "value": None}] * 10} for n in range(1001)]
    table = {"title": "Ports", "columns": list("abcdefghij"), "types": ["text"] * 10, "rows": rows}
    content = json.dumps(report(site, run) | {"tables": [table]})
    site.db.execute("UPDATE report_file SET content = :c WHERE run_id = :id AND name = 'final.json'", c=content, id=run)

    assert f"at most {MAX_PDF_CELLS:,}" in site.http.get(f"{RUNS}/{run}/report?format=pdf").json()["detail"]
    assert "Port 1000" in site.http.get(f"{RUNS}/{run}/report?format=csv").text


def test_a_stream_shows_a_run_being_cancelled_and_a_resume_completes_it(site, pages):
    release = threading.Event()
    pages.routes["/slow"] = lambda _: release.wait(60) and Reply(" ".join(tides.PAGES["Tides"]))
    run = start(site, question="What raises the tidal bulges?", scope="quick", urls=[f"{pages.url}/slow"])
    until(lambda: pages.asked("/slow"))
    with site.http.stream("GET", f"{RUNS}/{run}/events") as stream:
        states = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(states)["status"] == "running"
        assert site.http.post(f"{RUNS}/{run}/cancel").status_code == 202
        assert list(states)[-1]["status"] == "cancelled"
    release.set()

    assert site.http.post(f"{RUNS}/{run}/cancel").status_code == 409
    assert site.http.post(f"{RUNS}/{run}/resume", json={"time_limit": -1}).status_code == 422
    assert site.http.post(f"{RUNS}/{run}/resume").status_code == 202
    assert report(site, run)["status"] == "complete"
    assert site.http.post(f"{RUNS}/{run}/resume").status_code == 409


def test_a_folder_gives_neither_its_hidden_files_nor_where_its_links_lead(site, tmp_path):
    for path in (tmp_path / "outside.md", site.home.write("notes/.hidden.md", ""), site.home.write(".private.md", "")):
        path.write_text("There are two high tides a day because of a secret.")
    tides.as_documents(site.home)
    (site.home.root / "notes/a.md").symlink_to(tmp_path / "outside.md")
    (site.home.root / "notes/b.md").symlink_to(site.home.root / ".private.md")

    final = report(site, start(site, question="Why are there two high tides in a day?", documents=["notes"]))
    assert {source["url"] for source in final["sources"]} <= {f"notes/{n}.md" for n in range(3)}
    assert final["findings"]


def test_the_agents_search_draw_statistics_and_verify_them(site, pages):
    url = pages.page("/cars", "Electric car sales", SALES, PACKS)
    assert agent(site, "research", topic="tides")["results"][0]["url"] == f"{pages.url}/page/0"

    drawn = agent(site, "synthesize", topic="electric car sales", urls=[url, f"{pages.url}/gone"])
    assert {(14_200_000, SALES), (18, SALES)} <= {(each["value"], each["excerpt"]) for each in drawn["candidates"]}
    assert "/gone was not read" in drawn["warnings"][0]
    assert {each["verified"] for each in agent(site, "verify", **drawn)["results"]} == {True}

    pages.page("/cars", "Electric car sales", SALES.replace("18%", "19%"))
    assert {each["verified"] for each in agent(site, "verify", **drawn)["results"]} == {False}


@pytest.mark.parametrize(
    ("value", "unit", "excerpt", "reason"),
    [
        (14.2, "million cars", SALES, "the page has"),
        (18, "percent", SALES, "the page has"),
        (139, "USD per kWh", PACKS.replace(" ", "\n "), "the page has"),
        (15_000_000, "", SALES, "value mismatch"),
        (14.2, "", "sales reached 14.2", "value mismatch"),
        (8, "%", "8% of all cars sold", "value mismatch"),
        (139, "EUR", PACKS, "value mismatch"),
        (139, "USD per tonne", PACKS, "value mismatch"),
        (14_200_000, "bicycles", SALES, "value mismatch"),
        (18, "%", "A share of 18% was electric.", "excerpt not found"),
    ],
)
def test_verify_holds_a_candidate_to_what_the_page_says(site, pages, value, unit, excerpt, reason):
    url = pages.page("/figures", "Electric car sales", SALES, PACKS)
    candidate = {"value": value, "unit": unit, "excerpt": excerpt, "source_url": url}
    [result] = agent(site, "verify", candidates=[candidate])["results"]
    assert (result["verified"], result["reason"][: len(reason)]) == (reason == "the page has", reason)


def test_orchestrate_gives_a_run_with_verified_statistics(site):
    run = agent(site, "orchestrate", topic="tidal range in the Bay of Fundy", min_statistics=1)["id"]
    assert 16 in [each["value"] for each in report(site, run)["statistics"]]


def test_check_judges_in_a_process_whose_death_costs_the_web_process_nothing(site):
    def verdict(claim):
        return agent(site, "check", claim=claim, evidence=tides.PAGES["Tides"][0])["verdict"]

    assert verdict("The Moon raises two bulges.") == "supported"
    web = site.home.role("web")
    assert not [each.path for each in web.memory_maps() if "onnxruntime" in each.path]
    sides = web.children()
    assert sides
    for side in sides:
        side.kill()
        until(lambda side=side: side.status() == "zombie" and side.num_threads() == 1)
    assert verdict("The Moon raises five bulges.") != "supported"


def test_mcp_finds_and_fetches_past_runs_in_the_shape_of_connectors(site, run):
    for query in ("two high tides", "bulges oceans", "What does the far Moon of legend do to the oceans?"):
        found = mcp_call(site, "search", query=query)
        assert json.loads(found.content[0].text) == found.structured_content
        [result] = [each for each in found.structured_content["results"] if each["id"] == run]
    fetched = mcp_call(site, "fetch", id=run).structured_content

    assert (result["title"], result["url"]) == (tides.QUESTION, f"{site.url}/runs/{run}")
    assert fetched.keys() == {"id", "title", "text", "url", "metadata"}
    assert fetched["text"] == site.http.get(f"{RUNS}/{run}/report?format=md").text
    assert mcp_call(site, "search", query="xylophones").structured_content == {"results": []}
    assert "No run is named" in mcp_call(site, "fetch", id="nothing").content[0].text


def test_mcp_asks_a_follow_up_and_checks_a_claim(site, run):
    asked = mcp_call(site, "ask", id=run, question="Where is the largest tidal range?").structured_content["id"]
    assert report(site, asked)["after"]["run_id"] == run
    assert "Fundy" in mcp_call(site, "status", id=asked).structured_content["summary"]
    assert mcp_call(site, "check", claim=SALES, evidence=SALES).structured_content["verdict"] == "supported"


@needs_chromium
def test_the_openapi_page_works_under_the_policy_with_nothing_from_elsewhere(site, run):
    with chromium() as browser:
        page, asked, errors = browser.new_page(), [], []
        page.goto(site.sign_in_address())
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(f"{page.url}docs")
        page.get_by_text("Start Run").click()
        page.get_by_role("button", name="Try it out").click()
        page.locator("textarea").fill('{"question": "Why?", "scope": "huge"}')
        assert not errors
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("'scope'", timeout=60_000)
    assert all(url.startswith(site.url) for url in asked)

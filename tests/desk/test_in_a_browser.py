"""Each page's jobs, in Chromium, against a real `serve`."""

import csv
import re
import threading
from urllib.parse import urlencode

import httpx
from playwright.sync_api import expect

from tests.model.test_writing import ADVICE, COMMAND, FILES, QUESTION, expert  # noqa: F401
from tests.support import tides
from tests.support.chromium import PHONE, needs_chromium
from tests.support.home import until

pytestmark = needs_chromium
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def press(page, name):
    page.get_by_role("button", name=name).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def unfold(page, name):
    page.locator("summary", has_text=name).first.click()


def item(page, section, text):
    return page.locator(f"#{section} .items > li", has_text=text)


def downloaded(page, name):
    unfold(page, "Download")
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    page.keyboard.press("Escape")
    return started.value


def test_a_mistake_shows_beside_its_field_and_nothing_is_lost(page, served):
    served.home.write("almanac/moon.md", "# Moon\n\nThe Moon is full once a month.")
    typed = {"Your question": f"{tides.QUESTION} {MARKUP}", "Cron line": "at dawn", "Cost limit": "plenty"}
    go(page, "Ask")
    for fold in ("Documents", "Schedule", "More"):
        unfold(page, fold)
    note = "\n\n".join(tides.PAGES["Tides"]).encode()
    page.get_by_label("Upload files").set_input_files({"name": "my tides.md", "mimeType": "text/plain", "buffer": note})
    for label in ("almanac", "On a cron line", "Quick"):
        page.get_by_label(label).check()
    for label, text in typed.items():
        page.get_by_label(label).last.fill(text)
    press(page, "Run now")

    expect(page.locator("#schedule")).to_have_accessible_description(re.compile("five fields. Write minute"))
    expect(page.locator("#cost_limit")).to_have_accessible_description(re.compile("plenty"))
    expect(page.locator("[aria-invalid]:focus")).to_have_count(1)
    for label, text in typed.items():
        expect(page.get_by_label(label).last).to_have_value(text)
    for label in ("my tides.md", "almanac", "On a cron line", "Quick"):
        expect(page.get_by_label(label)).to_be_checked()

    page.get_by_label("Once").check()
    page.get_by_label("Cost limit").fill("5")
    page.get_by_label("Your question").fill(tides.QUESTION)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer")).to_contain_text("two high tides")  # the progress gives way to it by itself
    expect(page.locator("#sources")).to_contain_text("my tides.md")

    go(page, "Morning")
    expect(item(page, "answers", tides.QUESTION)).to_contain_text(re.compile(r"two high tides.*Answered", re.S))
    expect(page.locator("#spend")).to_contain_text(re.compile(r"USD 0\.\d*[1-9]"))
    expect(page.locator(".caps")).to_contain_text("cap of USD 50.00")


def test_a_written_report_is_read_traced_by_keyboard_downloaded_and_followed_up(page, served, ended, expert):  # noqa: F811
    for name, text in FILES.items():
        served.home.write(f"ports/{name}", text)
    address = ended(QUESTION, documents="ports", scope="comprehensive", instructions="For the skipper.")
    page.goto(address)
    expect(page.locator("#answer")).to_contain_text(f"Inference {ADVICE}")
    expect(page.get_by_role("row", name="Eastquay")).to_contain_text("30 euros")
    expect(page.locator("pre").first).to_have_text(COMMAND)
    assert downloaded(page, "PDF").path().read_bytes().startswith(b"%PDF")

    page.get_by_role("navigation", name="Contents").get_by_role("link").last.focus()
    page.keyboard.press("Tab")
    quote = page.locator(".card:visible mark").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("#quote")).to_have_text(quote)
    expect(page.get_by_role("complementary")).to_contain_text("Quote found: passed")

    go(page, "Back to the report")
    expert.answers.clear()
    further = "What does a berth at Eastquay cost?"
    page.get_by_label("Ask a follow-up").fill(further)
    press(page, "Run now")
    expect(page.locator("h1")).to_have_text(further)
    expect(page.locator("#answer")).to_contain_text("30 euros")
    go(page, QUESTION)
    expect(page.locator("#follow-up")).to_contain_text(further)


def test_the_queue_shows_what_is_awaited_and_cancels_and_resumes(page, served):
    web, gate, question = served.web, threading.Event(), "How high is the tidal range in the Bay of Fundy?"
    url = web.page("/fundy", "Fundy", *tides.PAGES["Tides around the world"])
    reply, web.routes["/fundy"] = web.routes["/fundy"], lambda _: gate.wait(200) and reply
    page.goto("/ask")
    page.get_by_label("Your question").fill(question)
    unfold(page, "Documents")
    page.get_by_label("Pages that must be read").fill(url)
    press(page, "Run tonight")
    go(page, "See the queue")
    expect(item(page, "waiting", question)).to_contain_text("Waiting for the next night")

    press(page, f"Cancel: {question}")
    expect(item(page, "stopped", question)).to_contain_text("Cancelled")
    go(page, "Morning")
    expect(item(page, "attention", question)).to_contain_text("cancelled before it finished")
    go(page, "Queue")
    press(page, f"Resume: {question}")
    go(page, "See the queue")
    expect(item(page, "running", question)).to_contain_text(re.compile("Reading sources.*Waiting for", re.S))

    flower = page.get_by_role("link", name="Open Flower")
    flower.focus()
    gate.set()
    expect(item(page, "running", question)).to_have_count(0)
    expect(flower).to_be_focused()
    password = (served.home.root / ".nightdesk" / "flower-password").read_text().strip()
    patient = httpx.HTTPTransport(retries=8)  # Flower may still be starting
    with httpx.Client(auth=("nightdesk", password), transport=patient, timeout=90) as client:
        assert "Flower" in client.get(flower.get_attribute("href")).text
    go(page, "Morning")
    expect(item(page, "answers", question)).to_contain_text("16 metres")


def test_a_standing_question_tells_what_changed_and_is_paused_and_stopped(page, served, ended):
    question, fare = "What does the ferry ticket cost?", "# Ferry\n\nThe ferry ticket costs {} euros for an adult."
    served.home.write("ferry/fares.md", fare.format(12))
    page.goto("/ask")
    page.get_by_label("Your question").fill(question)
    for fold, choice in (("Documents", "ferry"), ("Schedule", "Every Monday"), ("More", "Quick")):
        unfold(page, fold)
        page.get_by_label(choice).check()
    press(page, "Run now")
    go(page, "Changes")
    expect(page.locator("main")).to_contain_text("No earlier run to compare with")

    served.home.write("ferry/fares.md", fare.format(15))
    ended(question, documents="ferry", repeat="0 2 * * 1")
    go(page, "Morning")
    item(page, "changed", question).get_by_role("link", name="changed").click()
    expect(page.locator("#changed blockquote")).to_contain_text(["12 euros", "15 euros"])
    page.locator("#changed .before a").click()
    expect(page.locator("#quote")).to_contain_text("12 euros")

    served.home.write("ferry/fares.md", fare.format(19))
    page.goto(ended(question, documents="ferry"))  # with no schedule, it is compared when somebody asks
    go(page, "Changes")
    expect(page.locator("#changed blockquote")).to_contain_text(["15 euros", "19 euros"])

    go(page, "Queue")
    standing = item(page, "standing", question)
    press(page, f"Pause: {question}")
    expect(standing).to_contain_text("Paused")
    press(page, f"Continue: {question}")
    expect(standing).to_contain_text("next due")
    unfold(page, "Stop")
    press(page, "Stop asking this")
    expect(page.locator("#standing")).to_contain_text("None yet")


def test_a_pasted_matrix_is_sorted_filtered_traced_and_downloaded(page, open_desk, served):
    for name, depth, outflow in (("Orrin", 88, "Senn"), ("Tavy", 9, "Lidd"), ("Brenn", 130, "Ouse")):
        served.home.write(f"lakes/{name}.md", f"# {name}\n\nDepth: {depth} m\n\nOutflow: {outflow}")
    page.goto("/ask")
    page.get_by_label("Your question").fill("How deep are these lakes?")
    unfold(page, "Documents")
    page.get_by_label("lakes").check()
    unfold(page, "Table")
    page.get_by_label("Rows").fill("Zorvel\tnorth\nOrrin\tnorth\nTavy\tsouth\nBrenn\teast\n")
    press(page, "Run now")
    expect(page.get_by_label("Columns")).to_have_accessible_description(re.compile("Rows need columns"))
    page.get_by_label("Columns").fill("Depth: number\tOutflow")
    press(page, "Run now")
    go(page, "Open the table")

    names, panel = page.locator("tbody th"), page.get_by_role("complementary")
    page.get_by_role("link", name="Depth").click()
    expect(names).to_have_text(["Tavy", "Orrin", "Brenn", "Zorvel"])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Brenn", "Orrin", "Tavy", "Zorvel"])
    page.get_by_label("Filter rows").fill("senn")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Orrin"])
    go(page, "88 m")
    expect(panel.locator("mark")).to_have_text("Depth: 88 m")
    expect(panel).to_contain_text("Quote found: passed")
    with_evidence = page.url
    page.wait_for_load_state()
    page.keyboard.press("Escape")
    expect(panel).to_have_count(0)

    go(page, "2 not found")
    expect(names).to_have_text(["Zorvel"])
    go(page, "Not found")
    report = until(lambda: served.home.report("how-deep-are-these-lakes"))
    expect(panel).to_contain_text(report["tables"][0]["rows"][0]["cells"][0]["reason"])
    page.wait_for_load_state()
    page.keyboard.press("Escape")
    expect(panel).to_have_count(0)
    rows = list(csv.reader(downloaded(page, "CSV").path().read_text("utf-8-sig").splitlines()))
    assert [row[0] for row in rows[1:]] == ["Zorvel", "Orrin", "Tavy", "Brenn"]

    phone = open_desk(**PHONE)
    phone.goto(with_evidence)
    expect(phone.get_by_role("complementary").locator("mark")).to_be_in_viewport()
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_search_leads_to_runs_findings_and_sources_whose_text_stays_text_and_fits_a_phone(open_desk, served, ended):
    filler = [f"Entry {number} of the log records calm weather and nothing else of note." for number in range(90)]
    lamp = f"The lighthouse lamp burns paraffin, says the sign {MARKUP} by its door."
    url = served.web.page("/log", f"Log {MARKUP}", *filler[:45], lamp, *filler[45:], "Two puffins nested below.")
    question = f"What does the lighthouse lamp burn? {MARKUP}"
    report = ended(question, urls=url)
    page = open_desk(**PHONE, color_scheme="dark")

    go(page, "Search")
    page.get_by_role("searchbox").fill("lighthouses")
    page.keyboard.press("Enter")
    expect(item(page, "runs", question)).to_have_count(1)
    item(page, "findings", "paraffin").get_by_role("link").first.click()
    expect(page.locator("#quote")).to_have_text(lamp)
    expect(page.locator("#quote")).to_be_in_viewport()
    citation = page.url

    page.goto("/search?q=puffin")
    expect(item(page, "sources", "Two puffins nested")).to_have_count(1)
    expect(page.locator("#findings, #runs")).to_have_count(0)
    item(page, "sources", "puffins").get_by_role("link").click()
    expect(page.locator("#quote")).to_have_text("puffins")
    expect(page.locator("#quote")).to_be_in_viewport()

    searches = [f"/search?{urlencode({'q': words})}" for words in ("lighthouse", MARKUP)]
    for address in (page.url, "/", "/queue", f"/ask?{urlencode({'question': MARKUP})}", report, citation, *searches):
        page.goto(address)
        assert page.locator("#content img, #content script").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], address

import pytest
from playwright.sync_api import expect

from tests.support.chromium import PHONE, chromium, needs_chromium
from tests.writing.dossiers import AFTER, BEFORE, QUOTES, Case, tides
from tests.writing.test_text_stays_text import hostile_case

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_report(browser, tmp_path):
    def open_(case, *, offline=True, **device):
        path = tmp_path / "final.html"
        path.write_text(case.files()["final.html"], encoding="utf-8")
        page = browser.new_context(offline=offline, **device).new_page()
        page.heard = []
        page.on("request", lambda request: page.heard.append(request.url))
        page.on("console", lambda message: page.heard.append(message.text))
        page.on("dialog", lambda dialog: page.heard.append(dialog.message))
        page.goto(path.as_uri())
        return page

    yield open_
    for context in browser.contexts:
        context.close()


def shows_the_quote(page, quote):
    card = page.locator(".card:visible")
    expect(card).to_have_count(1)
    expect(card.locator("mark")).to_have_text(quote)
    expect(card.locator("mark")).to_be_in_viewport()
    for words in (BEFORE, AFTER, "Tide notes", "published 2024-03-01", "Quote found: passed", "again: not checked"):
        expect(card).to_contain_text(words)


def test_the_page_loads_nothing_whatever_its_sources_say(open_report):
    page = open_report(hostile_case())
    page.locator(".cite").first.hover()
    assert page.heard == [page.url]


def test_pointing_at_a_citation_shows_its_quote_in_its_surroundings(open_report):
    page = open_report(tides())
    expect(page.locator(".card:visible")).to_have_count(0)
    page.locator(".number").first.hover()
    shows_the_quote(page, QUOTES[0])


def test_tabbing_reaches_a_citation_then_its_link_then_the_next(open_report):
    page = open_report(tides())
    page.locator("nav a").last.focus()
    page.keyboard.press("Tab")
    shows_the_quote(page, QUOTES[0])
    page.keyboard.press("Tab")
    assert "#:~:text=Most%20coasts" in page.evaluate("document.activeElement.href")
    page.keyboard.press("Tab")
    shows_the_quote(page, QUOTES[1])


def test_on_a_phone_a_tap_opens_the_quote_another_closes_it_and_nothing_overflows(open_report):
    page = open_report(tides(), **PHONE)
    page.locator(".number").first.tap()
    shows_the_quote(page, QUOTES[0])
    page.locator("h1").tap()
    expect(page.locator(".card:visible")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_contents_lead_somewhere_and_sides_stand_side_by_side(open_report):
    page = open_report(tides())
    targets = page.locator("nav a").evaluate_all("links => links.map(link => link.hash)")
    assert len(targets) >= 8
    assert all(page.locator(target).count() == 1 for target in targets)
    left, right = (side.bounding_box() for side in page.locator(".sides li").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]


def test_dark_is_dark_on_screen_and_light_on_paper(open_report):
    page = open_report(tides(), color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 29)")
    page.locator(".cite").first.focus()
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("nav:visible, .card:visible")).to_have_count(0)


@pytest.mark.parametrize(
    "quote",
    [
        "A well-known rule, of twelfths, says that the water rises fastest at half-tide & slowest at the turn.",
        "大多数海岸每天有两次高潮，因为月球在海洋中引起了两个隆起，一个朝向月球，另一个位于地球的另一侧，所以潮水每天涨落两次。",
    ],
)
def test_a_citations_link_scrolls_the_source_to_the_quote(open_report, web, quote):
    case = Case()
    case.find(quote, url=web.page("/long", "Tides", *[BEFORE] * 300, quote, *[AFTER] * 100))
    page = open_report(case.written(), offline=False)
    page.locator(".number").first.click()
    page.locator(".card a").first.click()
    page.wait_for_url("**/long*")
    expect(page.get_by_text(quote)).to_be_in_viewport()

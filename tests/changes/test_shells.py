"""Whole runs on a page that needs JavaScript."""

from tests.support import tides
from tests.support.apps import needs_chromium, serve_app
from tests.support.web import Reply
from worker.pipeline.fetch import browser

TEXT = [paragraph for paragraphs in tides.PAGES.values() for paragraph in paragraphs]


@needs_chromium
def test_a_rendered_page_is_quoted_and_changes_only_when_its_text_does(standing, site):
    standing.configure({"NIGHTDESK_BROWSER_TIMEOUT": "60"})
    serve_app(site.web, TEXT)
    site.search_finds("/app")
    first = standing.run()
    assert {finding["reasons"]["refetch"] for finding in first["findings"]} == {"unchanged"}
    assert "rendered in a browser" in (standing.folder / "provenance.md").read_text()

    site.web.routes["/data"] = Reply("Down", 503)
    changes = standing.run(refetch=False)["changes"]
    assert (changes["changed"], changes["withdrawn"], changes["gone"]) == ([], [], [])
    assert "HTTP 503" in changes["unchecked"][0]["reason"]

    quote = first["findings"][0]["claim"]
    site.web.routes["/data"] = Reply([paragraph.replace(quote, "") for paragraph in TEXT])
    changes = standing.run(refetch=False)["changes"]
    assert [each["old"]["quote"] for each in changes["withdrawn"]] == [quote]


def test_without_the_extra_a_shell_is_counted_with_that_remedy(standing, site, monkeypatch):
    monkeypatch.setattr(browser, "installed", lambda: False)
    serve_app(site.web, TEXT)
    site.search_finds("/app", *site.pages)
    (group,) = standing.run(schedule=None)["unread"]["groups"]
    assert (group["kind"], group["count"], "the extra `browser`" in group["remedy"]) == ("needs_javascript", 1, True)
    assert not site.web.asked("/app.js")

"""The pages of a workspace that has only its web process."""

import shutil
from contextlib import closing

import lxml.html

from tests.releases.test_releases import each_release
from tests.support.site import Site


def opened(site, address, status=200):
    if not site.stranger.cookies:
        site.stranger.get(site.sign_in_address())
    reply = site.stranger.get(address, headers={"Accept": "text/html"}, follow_redirects=True)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "text/html; charset=utf-8"), address
    return lxml.html.fromstring(reply.text)


def test_an_empty_desk_says_what_to_do_refuses_mistakes_and_keeps_questions_on_documents_off_the_web(site, db):
    for address, words in {"/": "Ask your first", "/queue": "nightdesk serve", "/search": "Nothing to search"}.items():
        assert words in opened(site, address).text_content()
    assert opened(site, "/ask").xpath("//button[@value='tonight']/@disabled")
    refused = {
        "/runs/nowhere": (404, "No run is named"),
        "/qeueu": (404, "Nothing is at this address"),
        "/api/v1/runs/nowhere/report?format=pdf": (404, "No run is named"),
        "/texts/nothing": (404, "No such text"),
        "/texts/nothing?at=-1": (422, "'at'"),
        "/?since=soon": (422, "not a date"),
        "/search?q=-tides": (422, "no word to look for"),
    }
    for address, (status, words) in refused.items():
        assert words in opened(site, address, status).text_content()

    mistakes = [
        ("documents", {"documents": ".nightdesk"}),
        ("urls", {"urls": "javascript:alert(1)"}),
        ("columns", {"rows": "Orrin", "columns": "Depth\ndepth: number"}),
        ("question", {"question": " "}),
    ]
    for field, typed in mistakes:
        reply = site.http.post("/ask", data={"question": "How deep is it?", **typed})
        assert (reply.status_code, lxml.html.fromstring(reply.text).xpath("//*[@aria-invalid]/@id")) == (422, [field])
    reply = site.http.post("/ask", data={"question": "How deep is it?"}, files={"files": ("blank.txt", b"")})
    assert "blank.txt is empty" in lxml.html.fromstring(reply.text).get_element_by_id("documents-notes").text_content()
    assert site.http.get("/api/v1/runs/how-deep").status_code == 404

    for question, ticked in (("Private?", {}), ("Public?", {"web_too": "yes"})):
        site.http.post("/ask", data={"question": question, **ticked}, files={"files": ("lake.txt", b"It is deep.")})
    follow_up = {"question": "How cold is Lake Orrin?", "after": "public"}
    site.http.post("/ask", data=follow_up, files={"files": ("cold.txt", b"It is cold.")})
    searching = db.rows("SELECT question, setup -> 'providers' <> '[]' FROM run ORDER BY received_at")
    assert searching == [("Private?", False), ("Public?", True), (follow_up["question"], False)]


@each_release
def test_what_a_release_stored_opens_down_to_its_quotes(home, db, servers, release, monkeypatch):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    shutil.unpack_archive(release / "workspace.tar.xz", home.root)
    home.run("db", "--restore", "ledger.dump")
    home.start("web")
    quotes = 0
    with closing(Site(home)) as site:
        for address in ("/", "/queue"):
            opened(site, address)
        for address in opened(site, "/search").xpath("//*[@id='runs']//h3/a/@href"):
            page = opened(site, address)
            for link in page.xpath("//nav[@class='tabs']/a[. = 'Changes']/@href"):
                opened(site, link)
            for cited in page.find_class("cite")[:2]:
                source = opened(site, cited.find("a").get("href"))
                assert source.xpath("//article//mark/text()") == cited.xpath("string(.//mark)").splitlines()
                quotes += 1
    assert quotes > 3

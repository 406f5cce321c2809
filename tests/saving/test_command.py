"""`save` and `Result.save`, on runs of today and of earlier releases."""

import csv
import io
import os
import resource
import shutil
import stat

import docx
import pytest
from pybtex.database import parse_file

from nightdesk import InputError, NightdeskError
from nightdesk.service.results import named_result, rendered
from nightdesk.service.saving import MEDIA_TYPES
from tests.releases.test_releases import each_release
from tests.saving.results import by_a_model, content, pdf_text, tabled, visible, word_document
from tests.support.web import Reply
from worker.render.signature import is_signed

PAPER = """<html><head><title>Tidal ranges</title><meta name="citation_author" content="North, A.">
<meta name="citation_doi" content="10.5555/ranges"><meta name="citation_date" content="2019"></head><body><article>
<h1>Tidal ranges</h1><p>The table gives the tidal range that was measured in each harbour of the northern coast.</p>
<table><tr><th>Harbour</th><th>Tidal range</th></tr><tr><td>Brenn</td><td>16 metres</td></tr>
<tr><td>Alder</td><td>4 metres</td></tr></table></article></body></html>"""


def test_a_run_is_saved_with_what_its_page_states(home, web, no_learned_models):
    web.routes["/paper"] = Reply(PAPER, headers={"Content-Type": "text/html"})
    home.settings |= web.searxng([f"{web.url}/paper"])
    plan = home.write("range.json", {"question": "What is the tidal range of Brenn harbour?", "max_cycles": 1})
    home.run("run", plan)

    assert home.run("save", "range", "out/Sources.BIB").stdout == "out/Sources.BIB\n"
    [entry] = parse_file(home.root / "out/Sources.BIB", "bibtex").entries.values()
    assert (str(*entry.persons["author"]), entry.fields["doi"], entry.fields["year"]) == (
        "North, A.",
        "10.5555/ranges",
        "2019",
    )
    home.run("save", "range", "range.docx")
    rows = [[cell.text for cell in row.cells][:2] for row in docx.Document(home.root / "range.docx").tables[0].rows]
    assert rows[:2] == [["Harbour", "Tidal range"], ["Brenn", "16 metres"]]
    assert ".docx, .pdf" in home.run("save", "range", "range.odt", code=2).stderr
    assert "No run is named" in home.run("save", "other", "other.pdf", code=2).stderr


@each_release
def test_a_run_of_an_earlier_release_is_saved(home, servers, release, monkeypatch):
    monkeypatch.setenv("PATH", str(servers.programs.postgres), prepend=":")
    shutil.unpack_archive(release / "workspace.tar.xz", home.root)
    home.run("db", "--restore", "ledger.dump")
    for name, value in home.settings.items():
        monkeypatch.setenv(name, value)

    folders = [path.parent for path in home.research.glob("*/final.json")]
    assert folders
    for folder in folders:
        old = named_result(folder.name)
        for ending in ("md", "html", "json"):
            assert content(old, ending) == (folder / f"final.{ending}").read_bytes()
        in_word = docx.Document(str(old.save(home.root / "old.docx"))).element.xpath("string(.)")
        for text in (visible(in_word), visible(pdf_text(content(old, "pdf")))):
            assert all(visible(each.text) in text for each in old.summary_statements)
            assert visible(old.question) in text
        if cited := [each.url for each in old.sources if each.cited]:
            assert len(parse_file(old.save(home.root / "old.bib")).entries) == len(cited)


@pytest.mark.parametrize("format_", MEDIA_TYPES)
def test_a_write_that_fails_midway_leaves_the_old_file(tmp_path, format_):
    saved, path = by_a_model(), tmp_path / f"kept.{format_}"
    saved.save(path)
    path.write_bytes(b"kept")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(NightdeskError, match=r"Cannot write .*too large"):
            saved.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"kept"]


def test_a_file_gets_no_more_readers_than_the_report_or_the_file_it_replaces(tmp_path):
    saved, private, link = by_a_model(), tmp_path / "private.docx", tmp_path / "link.docx"
    private.touch(mode=0o600)
    link.symlink_to(private)
    umask = os.umask(0o022)
    try:
        paths = [saved.save(path) for path in (link, tmp_path / "page.html", tmp_path / "new.pdf")]
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600, 0o600, 0o644]
    assert link.is_symlink()
    assert private.read_bytes() == content(saved, "docx")


@pytest.mark.parametrize("format_", ["docx", "pdf", "xlsx", "csv"])
def test_a_saved_report_is_known_as_nightdesks_own(format_):
    assert is_signed(content(by_a_model(), format_))


def test_a_saved_file_is_known_after_an_office_program_has_saved_it_again():
    saved, in_word, in_excel = tabled({'Depth, "low"': ["4 m"], "=Range": ["16 m"]}), io.BytesIO(), io.StringIO()
    word_document(saved).save(in_word)
    rows = csv.reader(io.StringIO(content(saved, "csv").decode("utf-8-sig")))
    csv.writer(in_excel, delimiter=";", quoting=csv.QUOTE_ALL).writerows(rows)
    assert is_signed(in_word.getvalue())
    assert is_signed(in_excel.getvalue().encode())


def test_a_users_own_table_or_archive_is_not_taken_for_a_saved_one():
    docx.Document().save(in_word := io.BytesIO())
    for own in (b"Name,state,quote,source\nBrenn,open,4,mail", b'id,"slug\x00', in_word.getvalue(), b"PK\x03\x04cut"):
        assert not is_signed(own)


def test_the_service_gives_bytes_with_their_media_type():
    file = rendered(by_a_model(), "pdf")
    assert (file.content[:5], file.media_type) == (b"%PDF-", "application/pdf")
    with pytest.raises(InputError, match="Name one of md, html"):
        rendered(by_a_model(), "odt")

"""Whole runs: what was not read is in the report and the digest, with its cause and its remedy."""

import json

from ledger.records.sources import Fetch, Source
from scheduler.digest import gather
from tests.support import tides
from tests.writing import dossiers
from worker.render import digest
from worker.render.unread import lines, unread_in

TEXT = "\n\n".join(paragraph for _, paragraphs in tides.PAGES.items() for paragraph in paragraphs)


def test_files_that_were_not_read_are_in_every_report_and_the_webhook_gets_only_counts(standing, db, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "tides.md").write_text(TEXT)
    (folder / "merger.pdf").write_bytes(b"%PDF-1.4")
    (folder / "rates.csv").write_bytes("Café,Größe\nA,1".encode("mac-roman"))
    for number in range(5):
        (folder / f"{number}.png").write_bytes(b"x")
    report = standing.run(documents=["docs"], schedule=None, output_format="summary")

    assert report["status"] == "complete"
    assert report["unread"]["files"] == {"not_read": 6, "read_in_part": 0, "encoding_guessed": 1}
    assert [(group["kind"], group["count"]) for group in report["unread"]["groups"]] == [
        *(("damaged", 1), ("encoding_guessed", 1), ("other_kind", 5))
    ]
    assert "1 file not read, 1 file read with a guessed encoding (such as docs/merger.pdf" in report["warnings"][-1]
    for name in ("final.md", "brief.md", "final.html"):
        text = (standing.folder / name).read_text()
        assert "(docs/merger.pdf): a damaged or incomplete PDF. Save or download it again." in text
        assert "(docs/rates.csv): the encoding had to be guessed: cp" in text
        assert "5 files not read (docs/0.png, docs/1.png, docs/2.png and 2 more)" in text
    assert "docs/4.png" in (standing.folder / "provenance.md").read_text()

    own = gather(db)
    assert (len(own.answered), own.attention) == (1, [])
    for text in (digest.markdown(own), digest.html(own), digest.text(own, "")):
        assert "6 files not read" in text
        assert "(docs/merger.pdf): a damaged or incomplete PDF. Save or download it again." in text
    told = gather(db, hide_documents=True)
    sent = digest.markdown(told) + json.dumps(digest.rows(told, ""), default=str)
    assert "6 files not read" in sent
    assert not any(word in sent for word in ("merger", "rates", "damaged", "png"))


def test_a_few_dead_links_are_a_line_and_no_alarm(standing, site, db):
    site.web.page("/wall", "Just a moment...", "Verify you are human.")
    site.search_finds("/gone", "/lost", "/wall", *site.pages)
    report = standing.run(schedule=None)

    assert (report["status"], report["unread"]["pages"]["not_read"]) == ("complete", 3)
    assert not any("not read" in warning for warning in report["warnings"])
    section = (standing.folder / "final.md").read_text().partition("## Not read")[2].partition("##")[0]
    dead, wall = [line for line in section.splitlines() if line.startswith("- ")]
    assert ("2 pages not read" in dead, "HTTP 404 Not Found" in dead, "a bot check" in wall) == (True, True, True)
    assert "3 pages not read" in gather(db).answered[0].not_read


def test_stragglers_are_counted_and_pages_that_the_plan_rules_out_are_not():
    dossier = dossiers.tides().dossier
    fetched = Fetch(url="https://a.example/", fetched_at=dossier.finished_at, blob="0" * 64)
    dossier.sources = [
        Source(id=1, url="https://a.example/", state="failed", reason="published before 2020", fetch=fetched),
        Source(id=2, url="https://b.example/", state="failed", reason="too slow"),
        Source(id=3, url="https://c.example/"),
    ]
    assert lines(unread_in(dossier)) == [
        "1 page not read (https://b.example/): too slow. To have a page waited for, name it in the plan's urls."
    ]

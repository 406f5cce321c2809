"""Scans go through the real engine, which takes some seconds for each page."""

import json
import sys
import time

import psutil
import pytest

from ledger import documents
from tests.reading.files import IMAGE, column, pdf, put
from tests.reading.pdfs import cells, picture
from tests.reading.test_documents import admit, found, index, write
from worker.calls.shared import MemoryCalls
from worker.calls.waiting import Wait
from worker.pipeline.read import UnreadableError, parse, read
from worker.pipeline.read.pdf import ocr

LEASE = ["The rent for the mill at Brenn is 1,250 euros", "a month, and is paid in advance."]
ROWS = [("Room", "Area", "Doors"), ("Cellar", "48", "12"), ("Attic", "35", "10")]
TYPED = put(72, 200, "The lease was signed in spring.")


@pytest.fixture(scope="module")
def scan():
    return picture([*column(72, 140, LEASE, 13, "Sans"), *cells(ROWS, top=230, step=20)], degrees=1.5)


@pytest.fixture
def uninstalled(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    return monkeypatch


def notices(content):
    return [(notice.kind, notice.pages, str(notice)) for notice in parse(content).notices]


def engines():
    return [child for child in psutil.Process().children() if "ocr_engine" in " ".join(child.cmdline())]


def test_a_crooked_scan_is_read_with_its_table_and_only_it_is_marked(scan):
    snapshot = read(pdf(TYPED, scan))
    assert [snapshot.text[start:end] for start, end in snapshot.ocr] == [
        f"{' '.join(LEASE)}\n\nRoom: Cellar; Area: 48; Doors: 12\nRoom: Attic; Area: 35; Doors: 10"
    ]
    assert snapshot.page_at(snapshot.text.index("1,250")) == 2
    assert not engines()


def test_a_page_that_was_scanned_on_its_head_is_read_in_spite_of_a_stamp():
    stamp = column(40, 20, ["Received by the land registry and entered in its books under 4411."] * 2)
    assert " ".join(LEASE) in read(pdf([picture(column(72, 140, LEASE * 3, 13, "Sans"), degrees=180), *stamp])).text


def test_a_scanners_own_text_layer_is_used_and_marked(uninstalled):
    snapshot = read(pdf([IMAGE, " 3 Tr ", *column(72, 140, LEASE)]))
    assert (snapshot.text, snapshot.ocr) == (" ".join(LEASE), [(0, len(snapshot.text))])


def test_without_the_extra_a_scan_says_how_to_get_it(uninstalled, scan):
    [(kind, pages, words)] = notices(pdf(TYPED, scan, scan))
    assert (kind, pages) == ("needs_ocr", [2, 3])
    assert "pages 2-3" in words
    with pytest.raises(UnreadableError, match=r"nightdesk\[ocr\]"):
        read(pdf(None, None, scan))


@pytest.mark.parametrize(
    ("limit", "value", "kind", "cause"),
    [
        ("MOST_PAGES", 0, "too_large", "split the file"),
        ("PAGE_SECONDS", 0.2, "needs_ocr", "took too long"),
        ("MOST_MEMORY", 1_000_000, "needs_ocr", "needed more than"),
    ],
)
def test_a_limit_ends_ocr_and_the_rest_is_read(monkeypatch, scan, limit, value, kind, cause):
    monkeypatch.setattr(ocr, limit, value)
    [notice] = notices(pdf(scan, TYPED, scan))
    assert notice[:2] == (kind, [1, 3])
    assert cause in notice[2]
    assert not engines()


def test_an_engine_that_cannot_start_costs_only_the_scans(monkeypatch, scan):
    monkeypatch.setattr(ocr, "_ENGINE", [sys.executable, "-c", "import a_missing_library"])
    [(kind, pages, words)] = notices(pdf(TYPED, scan))
    assert (kind, pages, ocr.starts()) == ("needs_ocr", [2], False)
    assert "nightdesk doctor" in words


def test_a_unit_whose_turn_is_over_parks_and_goes_on_from_the_pages_it_has(scan):
    class TurnEndsAfterAPage(MemoryCalls):
        def once(self, *arguments, **options):
            reply = super().once(*arguments, **options)
            first.turn_ends = time.monotonic()
            return reply

    content, first = pdf(scan, IMAGE), ocr.Allowance(TurnEndsAfterAPage())
    with ocr.within(first), pytest.raises(Wait):
        read(content)
    with ocr.within(second := ocr.Allowance(first.calls)):
        assert "1,250 euros" in read(content).text
    assert (first.pages_done, second.pages_done) == (1, 0)


def test_a_scan_that_was_refused_is_read_once_there_is_ocr_and_time_for_it(db, tmp_path, uninstalled, scan):
    write(tmp_path, {"lease.pdf": pdf(scan), "a.md": "Tides."})
    index(locked := admit(db, tmp_path, "."))
    assert "needs OCR" in documents.with_notices(db, locked.run.id)[0].error
    assert index(admit(db, tmp_path, ".")) == 0

    uninstalled.undo()
    locked = admit(db, tmp_path, ".", time_limit=60)
    locked.run.worked_seconds = 31
    index(locked)
    assert "time for OCR ran out" in documents.with_notices(db, locked.run.id)[0].error

    locked = admit(db, tmp_path, ".")
    assert index(locked) == 1
    assert found(locked, "rent") == ["lease.pdf"]
    assert index(admit(db, tmp_path, ".")) == 0


def test_a_quote_from_a_scan_is_marked_wherever_it_is_shown(home, scan):
    write(home.root, {"papers/lease.pdf": pdf(scan)})
    report = json.loads(
        home.run("run", "What is the rent for the mill?", "--documents", "papers", "--format", "json").stdout
    )
    finding = report["findings"][0]
    assert "1,250 euros" in finding["claim"]
    assert [evidence["ocr"] for evidence in finding["evidence"]] == [True]
    for name in ("final.md", "final.html"):
        [path] = home.root.rglob(name)
        assert "read by OCR" in path.read_text()
    assert "recognised in a picture" in home.run("why", report["slug"], str(finding["id"])).stdout

"""The structure that readers give, and what a document says of itself."""

import json
import time

import pytest

from ledger import texts as stored
from ledger.records.snapshots import Heading, Snapshot
from nightdesk.cli.commands.read import read as read_command
from tests.reading import texts
from worker.calls.shared import MemoryCalls
from worker.pipeline.read import parse, read, reader_key
from worker.pipeline.read.document import Block, Document, paragraph
from worker.pipeline.read.parsing import parse_part
from worker.tasks.readings import read_once
from worker.tasks.stage import Job

DOCUMENTS = ["a.html", "a.md", "a.rst", "a.txt"]


def sample(name):
    return read(texts.BY_NAME[name].encode(), name=name)


def block_with(snapshot, words):
    return snapshot.block_at(snapshot.text.index(words))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_block_has_its_kind(name):
    snapshot = sample(name)
    kinds = {"A pass": "paragraph", "a flag": "list", "Wait.": "steps", "Slow is": "quotation", "410": "table"}
    if name != "a.txt":
        kinds |= {"The gate": "note", "call 12": "steps"}
    assert {words: block_with(snapshot, words).kind for words in kinds} == kinds


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_list_is_one_block_with_its_lead_in(name):
    snapshot = sample(name)
    block = block_with(snapshot, "a flag")
    assert snapshot.text[block.start : block.lead_in_end] == "Bring these:"
    items = [(snapshot.text[item.start : item.end].lstrip("☒ "), item.depth) for item in block.items]
    assert items == [("a permit", 1), ("with a copy", 2), ("a flag", 1)]


@pytest.mark.parametrize(("name", "labels"), [("a.html", "iii. iv."), ("a.md", "3. 4."), ("a.rst", "3. 4.")])
def test_a_step_keeps_its_number_and_its_code(name, labels):
    snapshot = sample(name)
    first, second = block_with(snapshot, "Wait.").items
    assert f"{first.label} {second.label}" == labels
    assert snapshot.text[first.start : first.end].endswith("call 12")


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_its_title_issuer_date_and_version(name):
    snapshot = sample(name)
    identity = (snapshot.title, snapshot.issuer, snapshot.dated, snapshot.version)
    assert identity == ("Lock rules", "Harbour Office", "2024-03-05", "2.1")


@pytest.mark.parametrize(
    ("opening", "identity"),
    [
        ("Revision B · Effective from 1 March 2024", ("", "2024-03-01", "B")),
        ("Version: 3\nLast updated: March 2024", ("", "2024-03", "3")),
        ("From: Port Authority\nDate: 25/03/2024", ("Port Authority", "2024-03-25", "")),
        ("Date: 03/05/2024", ("", "2024", "")),
        ("| Version | 4 |\n|---|---|\n| Date | 2024-03-05 |", ("", "2024-03-05", "4")),
        ("The lock opened on 5 March 2024, and needs version 3 of the pass.", ("", "", "")),
        ("Version 3 of the pass is blue.", ("", "", "")),
        ("| Date | Version |\n|---|---|\n| 2024-03-05 | 1 |\n| 2024-04-05 | 2 |", ("", "", "")),
    ],
)
def test_only_what_a_document_states_of_itself_identifies_it(opening, identity):
    snapshot = read(f"# Lock rules\n\n{opening}\n\nBoats wait.".encode(), name="a.md")
    assert (snapshot.issuer, snapshot.dated, snapshot.version) == identity


def test_a_part_keeps_its_own_identity_and_notices():
    mail = Document([paragraph("See the rules.")], "Rules", issuer="Ann")
    mail.include(parse_part(texts.TEXT.encode(), name="rules.txt"))
    mail.include(parse_part(b"{\\rtf1 Old}", name="old.rtf"))
    snapshot = mail.snapshot()
    assert snapshot.identity_at(0).issuer == "Ann"
    part = snapshot.identity_at(snapshot.text.index("A pass"))
    assert (part.path, part.issuer) == ("rules.txt", "Harbour Office")
    assert [(each.kind, each.part, each.whole) for each in mail.notices] == [("unsupported", "old.rtf", False)]


def test_recognised_text_is_marked():
    snapshot = Document([Block("Typed."), Block("Seen.", ocr=True), Block("Too.", ocr=True)]).snapshot()
    assert [snapshot.text[start:end] for start, end in snapshot.ocr] == ["Seen.\n\nToo."]
    assert (snapshot.from_ocr(0, 6), snapshot.from_ocr(0, 9)) == (False, True)


def test_a_text_that_an_older_reader_stored_gains_its_structure(db):
    new = sample("a.html")
    old = Snapshot(text=new.text, title=new.title, reader="4", headings=[Heading(start=0, end=4, level=1)])
    stored.store_snapshot(db, old)
    assert stored.snapshots(db, [old.sha256])[old.sha256].model_dump() == old.model_dump()
    for snapshot in (new, old):
        stored.store_snapshot(db, snapshot)
        found = stored.snapshots(db, [new.sha256])[new.sha256]
        assert found.model_dump(exclude={"published"}) == new.model_dump(exclude={"published"})


@pytest.mark.parametrize(
    ("content", "kind", "whole"),
    [(b"The fee is \xa340.", "encoding_guessed", False), (b"{\\rtf1", "unsupported", True)],
)
def test_notices_are_stored_with_each_reading(db, content, kind, whole):
    blob, reader = stored.store_blob(db, content), reader_key("", "a.txt")
    read_once(Job(db, MemoryCalls(), None, None, {}, time.monotonic() + 200), blob, reader, "a.txt")
    [notice] = stored.reading(db, blob, reader).notices
    assert (notice.kind, notice.whole) == (kind, whole)
    assert notice.remedy


def test_read_shows_the_structure_and_says_which_encoding_it_guessed(tmp_path, capsys):
    path = tmp_path / "fees.csv"
    path.write_bytes("Fees in 2024,\nPort,Fee (£)\nSète,40\n".encode("cp1252"))
    assert read_command(str(path), as_json=True) == 0
    printed = capsys.readouterr()
    shown = json.loads(printed.out)
    assert "the encoding had to be guessed: cp1252" in printed.err
    assert (shown["path"], shown["notices"][0]["encoding"]) == (str(path), "cp1252")
    assert [block["kind"] for block in shown["blocks"]] == ["table"]
    [table] = shown["tables"]
    assert (table["caption"], table["units"], table["row_headers"]) == ("Fees in 2024", ["", "£"], [["Sète"]])


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        ("Sète, Malmö, Køge".encode()[:-3], ""),
        ("Sète, Malmö".encode("utf-16"), ""),
        ("Sète, Malmö".encode("mac-roman"), "text/plain; charset=macintosh"),
        ("<meta charset=latin1><p>Sète, Malmö".encode("cp1252"), "text/html"),
    ],
)
def test_an_encoding_that_is_known_is_not_called_a_guess(content, content_type):
    document = parse(content, content_type=content_type)
    assert (document.blocks[0].text[:11], document.notices) == ("Sète, Malmö", [])


def test_a_notes_label_does_not_end_its_section():
    note = '<div class="tip"><h3>Tip</h3><p>Oil the hinge in the autumn as well.</p></div>'
    html = f"<h2>Gates</h2><p>A gate needs oil each spring.</p>{note}<p>A rusty gate sticks in the frost.</p>"
    page = read(html.encode(), content_type="text/html", name="gates.html")
    assert page.heading_at(page.text.index("A rusty")) == "Gates"
    assert page.block_at(page.text.index("Oil the")).kind == "note"

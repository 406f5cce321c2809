import json
import random
import subprocess
import sys
from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nightdesk.cli.commands.read import read as read_command
from tests.reading.containers import docx
from tests.reading.files import IMAGE, pdf, put
from worker.pipeline.read import UnreadableError, read

LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pdf(IMAGE), "no text"),
        (pdf(put(72, 200, "Secret"), trailer=LOCK), "encrypted"),
        (pdf(put(72, 200, "Cut"))[:90], "damaged"),
        (pdf(""), "empty"),
        (docx("<p/>")[:60], "damaged"),
        (random.Random(1).randbytes(5000), "not a text document"),
        (b"\x89PNG\r\n", "an image"),
        (b" \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(content, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(content, content_type="text/html")


def test_docx_gives_headings_rows_and_the_accepted_text():
    def row(*cells):
        return "<tr>" + "".join(f"<tc><p><r><t>{cell}</t></r></p></tc>" for cell in cells) + "</tr>"

    snapshot = read(
        docx(
            '<p><pPr><pStyle val="Heading1"/></pPr><r><t>Tides</t></r></p>'
            "<p><r><t>There are </t></r><del><r><delText>three</delText></r></del><ins><r><t>two.</t></r></ins></p>"
            f"<tbl>{row('Port', 'Height')}{row('Brest', '7.1')}</tbl>"
        )
    )
    assert (snapshot.title, snapshot.text) == ("Tides", "Tides\n\nThere are two.\n\nPort: Brest; Height: 7.1")


SOURCES = {
    "a.md": "# Tides\n\nThe **tide** rises\n[twice](x.md) in `<day>`.\n\n- Low\n- High\n\n```sh\ntide --now\n```\n\n"
    "| Port | Height |\n|---|---|\n| Brest | 7.1 |\n",
    "a.rst": ".. _top:\n\nTides\n=====\n\nThe **tide** rises\n`twice <x.html>`_ in ``<day>``.\n\n"
    "- Low\n- :ref:`High <h>`\n\n"
    "::\n\n   tide --now\n\n=====  ======\nPort   Height\n=====  ======\nBrest  7.1\n=====  ======\n",
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_markup_leaves_words_headings_and_code(name, encoding, newline):
    snapshot = read(SOURCES[name].replace("\n", newline).encode(encoding), name=name)
    assert (
        snapshot.text
        == "Tides\n\nThe tide rises twice in <day>.\n\nLow\n\nHigh\n\ntide --now\n\nPort: Brest; Height: 7.1"
    )
    assert snapshot.title == "Tides"
    assert [snapshot.text[start:end] for start, end in snapshot.code] == ["tide --now"]


def test_front_matter_gives_title_and_date_and_placeholders_stay():
    snapshot = read(b'---\ntitle: "Tides"\ndate: 2024-03-05\n---\nOpen <slug> now.<!-- no -->', name="a.md")
    assert (snapshot.title, snapshot.published, snapshot.text) == ("Tides", date(2024, 3, 5), "Open <slug> now.")


def test_wrapped_text_is_joined_and_separate_lines_are_not():
    text = "The tide at the old harbour of the town of\nBrest rises twice a day.\n\nLow water\nHigh water\n* at noon\n"
    assert read(text.encode(), name="a.txt").text.split("\n\n") == [
        "The tide at the old harbour of the town of Brest rises twice a day.",
        *("Low water", "High water", "at noon"),
    ]


def test_colour_codes_and_no_break_spaces_do_not_hide_a_heading():
    assert read("\x1b[32m#\xa0Tides\x1b[0m".encode(), name="a.md").title == "Tides"


PIECES = (
    "<p> <table> <tr> <td> <th> <h1> <pre> <br> <a\thref=x> <sup> <dt> <dd> <nav> <div> </div> "
    "``` | + - = === +--+ :: .. ` * \\"
)
SOUP = st.lists(st.sampled_from([*PIECES.split(" "), "\n", "\n\n", "  ", "word " * 20]) | st.text(max_size=3))


@settings(max_examples=300)
@given(SOUP, st.sampled_from(["a.html", "a.md", "a.rst", "a.txt"]))
@example(["<table><tr><td colspan=2>a<tr><td>b<td>c"], "a.html")
def test_any_text_gives_storable_blocks_or_a_reason(pieces, name):
    try:
        snapshot = read("".join(pieces).encode(), name=name)
    except UnreadableError as error:
        assert error.__cause__ is None  # noqa: PT017 (either outcome is right, but not a parser's crash)
        return
    assert "\x00" not in snapshot.text
    assert snapshot.text.encode().strip()
    assert all("\n" not in snapshot.text[each.start : each.end] for each in snapshot.headings)


def test_the_read_command_answers_for_each_input_in_order(tmp_path, capsys):
    (tmp_path / "a.md").write_text(SOURCES["a.md"])
    assert read_command(str(tmp_path / "gone.md"), str(tmp_path / "a.md"), str(tmp_path), as_json=True) == 0
    gone, found, folder = map(json.loads, capsys.readouterr().out.splitlines())
    assert (gone["text"], gone["error"]) == ("", "no such file")
    assert found["links"] == [{"text": "twice", "url": "x.md"}]
    [table] = found["tables"]
    assert (table["columns"], table["rows"]) == (["Port", "Height"], [["Brest", "7.1"]])
    assert "folder" in folder["error"]
    assert read_command(str(tmp_path / "gone.md")) == 1


def test_importing_the_package_loads_no_parser():
    code = "import sys, worker.pipeline.read.inputs; print({'lxml', 'pypdfium2', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", b"The jab costs ~~$25~~ $18 at both sites."),
        ("a.html", b"<p>The jab costs <del>$25</del> <ins>$18</ins> at <s>all</s> both sites.</p>"),
    ],
)
def test_struck_out_words_are_not_read_as_if_they_held(name, content):
    assert read(content, name=name).text == "The jab costs $18 at both sites."


def test_struck_out_words_in_a_word_file_are_not_read_either():
    old = "<r><rPr><strike/></rPr><t>$25</t></r>"
    new = '<r><rPr><strike val="0"/></rPr><t>$18</t></r>'
    assert read(docx(f"<p>{old}{new}</p>"), name="a.docx").text == "$18"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b'Site,Cost\r\nNorth,"4,50"\r\n\r\nSouth,5\r\n'),
        ("a.csv", b"Site;Cost\nNorth;4,50\nSouth;5"),
        ("a.tsv", b"Site\tCost\nNorth\t4,50\nSouth\t5\n"),
    ],
)
def test_each_row_of_a_csv_file_carries_its_column_names(name, content):
    assert read(content, name=name).text == "Site: North; Cost: 4,50\nSite: South; Cost: 5"


def test_a_first_row_of_figures_names_no_columns():
    assert read(b"North,4.5\nSouth,5\n", name="a.csv").text == "North | 4.5\nSouth | 5"

"""Slides, OpenDocument texts, books and subtitles, and the limits on all that is packed."""

import zipfile

import pytest

from tests.reading.container_samples import SUBTITLES, book, open_text, presentation
from tests.reading.containers import docx, epub, mail, mbox, open_document, para, part, pptx, shape, slide, xlsx, zipped
from worker.pipeline.read import UnreadableError, limits, parse, read


def kinds_and_texts(content, name=""):
    return [(block.kind, block.text) for block in parse(content, name=name).blocks]


def refusal(content, name=""):
    with pytest.raises(UnreadableError) as caught:
        read(content, name=name)
    return caught.value.notice


def test_each_slide_is_a_page_with_its_title_notes_tables_and_charts():
    assert kinds_and_texts(presentation()) == [
        *(("heading", "Ferry review"), ("paragraph", "March 2024"), ("note", "Brenn Ferries")),
        *(
            ("heading", "Risks"),
            ("item", "Fog"),
            ("item", "10⁶"),
            ("note", "Speaker's note: Ice closed it for 9 days."),
        ),
        *(("heading", "Slide 3 (hidden slide)"), ("table", "Group: Crew; Cases Before: 41; Cases After: 17")),
        *(("paragraph", "Chart: Trips"), ("table", "May; Tern: 31"), ("item", "Master"), ("item", "Pilot")),
    ]
    snapshot = read(presentation())
    assert (snapshot.title, snapshot.dated, snapshot.page_at(snapshot.text.index("Ice"))) == (
        "Ferry review",
        "2024-03",
        2,
    )


def test_a_damaged_slide_or_chapter_costs_only_itself():
    for content, name in [
        (pptx(("<sld", {}), (slide(shape("Kept.")), {})), "slide 1"),
        (epub({"lost.xhtml": None, "kept.xhtml": "<p>Kept.</p>"}), "book/lost.xhtml"),
    ]:
        document = parse(content)
        assert document.blocks[-1].text == "Kept."
        assert [(each.kind, each.part, each.whole) for each in document.notices] == [("damaged", name, False)]


def test_an_odt_file_reads_as_it_is_shown():
    assert kinds_and_texts(open_text()) == [
        *(("note", "Withdrawn."), ("heading", "Doses"), ("paragraph", "Give 50 µg to 10⁶[1] of them, or 2⁸.")),
        *(("step", "1. Weigh"), ("step", "1.a twice"), ("step", "2. Mix"), ("note", "[1] Adults only.")),
        ("table", "Form: Drops; Use: eyes"),
    ]


def test_a_book_is_read_whole_in_the_order_of_its_spine():
    snapshot = read(book())
    assert snapshot.text == "Salt\n\nIt was 212[1] km, or 10⁵ paces.\n\n[1] By the old road.\n\nSign in."
    assert (snapshot.title, snapshot.issuer, snapshot.dated) == ("The salt road", "Verrin Museum", "2019-06-04")


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("a.vtt", SUBTITLES, "Guide: The kiln fires 640 tiles & pots.\n\nVisitor: So many?"),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>GUIDE: It fires</i>\n\n"
            "2\n00:00:02,000 --> 00:00:03,000\n640\n \n"
            "3\n00:00:03,000 --> 00:00:04,000\ntiles.\n- When?\n\n4\n00:00:20,000 --> 00:00:21,000\n-5 is too cold.\n",
            "GUIDE: It fires 640 tiles.\n\nWhen?\n\n-5 is too cold.",
        ),
        (
            "rolling.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n \nit fires\n\n00:02.000 --> 00:02.010\nit fires\n \n\n"
            "00:02.010 --> 00:04.000\nit fires\n640 tiles\n",
            "it fires 640 tiles",
        ),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_subtitles_give_whole_sentences_without_times(name, source, text, encoding, newline):
    assert read(source.replace("\n", newline).encode(encoding), name=name).text == text


def old_office(stream):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + stream.encode("utf-16-le") + bytes(100)


def locked(member):
    return part("encryption", f'<CipherReference URI="{member}"/>')


@pytest.mark.parametrize(
    ("content", "kind", "remedy"),
    [
        (old_office("WordDocument"), "unsupported", "save it as DOCX"),
        (old_office("Workbook"), "unsupported", "save it as XLSX"),
        (old_office("PowerPoint Document"), "unsupported", "save it as PPTX"),
        (old_office("EncryptedPackage"), "encrypted", "save a copy with no password"),
        (
            open_document("text", "", others={"META-INF/manifest.xml": part("manifest", "<encryption-data/>")}),
            "encrypted",
            "save a copy with no password",
        ),
        (
            epub({"a.xhtml": "x"}, {"META-INF/encryption.xml": locked("book/a.xhtml")}),
            "encrypted",
            "use a copy without DRM",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_old_and_locked_files_are_refused_with_the_remedy(content, kind, remedy):
    assert (refusal(content).kind, refusal(content).remedy) == (kind, remedy)


def test_a_book_with_only_its_fonts_scrambled_is_read():
    assert read(epub({"a.xhtml": "Salt"}, {"META-INF/encryption.xml": locked("book/font.otf")})).text == "Salt"


def test_a_web_page_saved_under_the_name_of_a_workbook_is_read():
    page = b"<html><body><table><tr><th>Port<th>Fee<tr><td>Brenn<td>4</table>"
    assert read(page, name="export.xls").text == "Port: Brenn; Fee: 4"


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    for definition in ('"50"', f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'):
        start = f"<!DOCTYPE x [<!ENTITY e {definition}>]>"
        word = zipped({"word/document.xml": start + part("document", "<body><p><r><t>a &e;</t></r></p></body>")})
        strings = start + part("sst", "<si><t>a &e;</t></si>")
        sheet = xlsx('<row><c t="s"><v>0</v></c></row>', {"sharedStrings.xml": strings})
        assert all("entities" in refusal(content).cause for content in (word, sheet))


def stating_size(content, size):
    """The last member claims to unpack to this size."""
    entry = content.rindex(b"PK\x01\x02")
    return content[: entry + 24] + size.to_bytes(4, "little") + content[entry + 28 :]


def test_a_part_past_a_limit_is_refused_before_it_is_unpacked():
    word = zipped({"word/document.xml": part("document", para("Small."))})
    assert "part of more than 50 MB" in refusal(stating_size(word, limits.MAX_MEMBER_BYTES + 1)).cause
    assert "unpacks to more than" in refusal(stating_size(xlsx("<row/>"), limits.MAX_UNPACKED + 1)).cause
    assert "times its size" in refusal(xlsx("<row/>" * 2_000_000)).cause
    assert refusal(stating_size(word, 20)).kind == "damaged"
    assert "packed in a way" in refusal(zipped({"word/document.xml": "<a/>"}, zipfile.ZIP_BZIP2)).cause


def test_too_many_members_or_mails_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 5)
    assert refusal(docx(para("a"), others={str(number): "" for number in range(5)})).kind == "too_large"
    assert refusal(mbox(*[mail("a", "b")] * 6), "a.mbox").kind == "too_large"


def test_files_inside_a_file_share_its_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED", 150_000)
    each = docx(para("word " * 20_000))
    document = parse(bytes(mail("Two", "See.", files={"a.docx": each, "b.docx": each})), name="a.eml")
    assert [part.path for part in document.parts] == ["a.docx"]
    assert [(notice.kind, notice.part) for notice in document.notices] == [("too_large", "b.docx")]
    assert read(each).text.startswith("word")


def test_a_cell_that_is_repeated_past_the_limit_is_refused():
    cell = '<table:table-cell table:number-columns-repeated="16000"><text:p>x</text:p></table:table-cell>'
    table = f'<table:table><table:table-row table:number-rows-repeated="999999">{cell}</table:table-row></table:table>'
    assert [refusal(open_document(kind, table)).kind for kind in ("spreadsheet", "text")] == ["too_large"] * 2

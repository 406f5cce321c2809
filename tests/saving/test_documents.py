"""DOCX and PDF, as python-docx and PDFium read them."""

import ctypes
import re
from contextlib import closing

import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings

from nightdesk import NightdeskError
from nightdesk.service.results import rendered
from tests.saving.results import (
    CODE,
    SCRIPTS,
    by_a_model,
    content,
    hostile,
    pdf_text,
    quoting,
    result,
    tabled,
    visible,
    word_document,
)
from tests.writing.dossiers import AFTER, BEFORE, QUESTION, QUOTES, Case, tides
from worker.render.layout import Layout
from worker.render.outcome import MOCK
from worker.render.pdf import Pdf


def text_of(saved, format_):
    if format_ == "pdf":
        return pdf_text(content(saved, "pdf"))
    return "\n".join(each.text for each in word_document(saved).element.xpath("//w:p"))


each_format = pytest.mark.parametrize("format_", ["docx", "pdf"])


@each_format
def test_every_statement_of_a_model_is_shown_with_its_mark(format_):
    saved = by_a_model()
    text = visible(text_of(saved, format_))
    for statement in (*saved.summary_statements, *(each for part in saved.sections for each in part.statements)):
        assert visible("Inference:" * (statement.basis == "inference") + statement.text) in text
    for wanted in ("not checked: “I sail”", "Further items in the source: 2", *saved.gaps, QUOTES[0], QUOTES[9]):
        assert visible(wanted) in text


@each_format
def test_a_report_of_quotes_keeps_its_findings_disputes_and_warnings_but_not_their_surroundings(format_):
    case = tides()
    case.dossier.setup.mock, case.dossier.stop_reason = True, "time_limit"
    text = visible(text_of(result(case), format_))
    for wanted in (*QUOTES, MOCK, "The time limit cut", "16 against 11 metres", "disputed by #12", "HTTP 503"):
        assert visible(wanted) in text
    assert visible(BEFORE) not in text
    assert visible(AFTER) not in text


@each_format
def test_a_failed_run_gives_its_cause(format_):
    case = Case()
    case.dossier.error = "The disk was full."
    assert "The disk was full." in text_of(result(case), format_)


@each_format
@settings(max_examples=25)
@given(hostile)
def test_text_stays_text(format_, text):
    case = Case(f"Why {visible(text)}?")
    case.find(f"Quote {text} ends.", title=f"Title {text} ends")
    shown = visible(text_of(result(case.written()), format_))
    for wanted in (f"Why {text}?", f"Quote {text} ends.", f"Title {text} ends"):
        assert visible(wanted) in shown


def test_word_has_real_headings_lists_and_tables():
    document = word_document(by_a_model())
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert styled[0] == ("Title", QUESTION)
    assert [text for style, text in styled if style == "Heading 1"][:3] == [
        "Answer",
        "Places compared",
        "Order of work",
    ]
    assert ("Code", CODE) in styled

    numbering = document.part.numbering_part.element

    def marker(text):
        [number] = next(each for each in document.paragraphs if each.text.startswith(text))._p.xpath(
            ".//w:numId/@w:val"
        )
        [kind] = numbering.xpath(f"w:num[@w:numId={number}]/w:abstractNumId/@w:val")
        return numbering.xpath(f"w:abstractNum[@w:abstractNumId={kind}]//*[self::w:start or self::w:numFmt]/@w:val")

    assert marker("Look at") == marker("Start again") == ["1", "decimal"]
    assert marker("Wait for") == ["2", "decimal"]
    assert marker("One atlas")[1] == "bullet"
    [table] = document.tables
    assert [cell.text for cell in table.rows[1].cells] == ["Fundy", "16 metres [2, p. 7] (#2)", "At new moon [3] (#3)"]
    assert table.rows[0]._tr.xpath(".//w:tblHeader")


def test_in_word_a_citation_leads_to_its_quote_or_to_its_files_entry():
    saved = by_a_model()
    document = word_document(saved)
    links = {link.text: link for each in document.paragraphs for link in each.hyperlinks}
    assert links["[1]"].address == saved.findings[0].evidence[0].link
    assert links["[2, p. 7]"].address == "https://atlas.example/ranges.pdf#page=7"
    [entry] = document.element.xpath(f"//w:p[w:bookmarkStart/@w:name='{links['[3]'].fragment}']")
    assert entry.text.startswith("[3] Spring tides notes/spring.md")


def test_word_is_told_which_way_each_paragraph_and_run_goes():
    document = word_document(quoting(*SCRIPTS.values()))
    for language, quote in SCRIPTS.items():
        [paragraph] = [each for each in document.paragraphs if quote in each.text]
        assert bool(paragraph._p.xpath(".//w:bidi")) == (language in ("ar", "he"))
        for run in (each for each in paragraph.runs if re.search(r"[^\W\d]", each.text)):
            assert bool(run.font.rtl) == bool(re.search("[\u0590-\u06ff]", run.text))
        if language in ("zh", "ja", "ko"):
            assert paragraph._p.xpath(".//w:lang/@w:eastAsia")[0].startswith(language)


def test_a_wide_table_comes_in_parts_that_lose_no_cell():
    columns = {f"Year {n}": [f"{n} ships", None, (f"{n} boats", f"{n} rafts")] for n in range(13)}
    tables = word_document(tabled(columns)).tables
    assert max(len(each.columns) for each in tables) == 6
    assert {tuple(cell.text for cell in each.columns[0].cells) for each in tables} == {
        ("", "Port 1", "Port 2", "Port 3")
    }
    shown = [[cell.text.partition(" [")[0] for cell in own.cells] for each in tables for own in list(each.columns)[1:]]
    assert shown == [[f"Year {n}", f"{n} ships", "Not found", f"⚠ {n} boats / {n} rafts"] for n in range(13)]


def test_a_pdf_has_an_outline_tags_and_links():
    saved, raw = by_a_model(), pdfium.raw
    file = content(saved, "pdf")
    with closing(pdfium.PdfDocument(file)) as pdf:
        assert [each.get_title() for each in pdf.get_toc()][:3] == ["Answer", "Places compared", "Order of work"]
        page, place, link, targets = pdf[0], ctypes.c_int(), raw.FPDF_LINK(), set()
        while raw.FPDFLink_Enumerate(page, ctypes.byref(place), ctypes.byref(link)):
            address = ctypes.create_string_buffer(2048)
            raw.FPDFAction_GetURIPath(pdf, raw.FPDFLink_GetAction(link), address, len(address))
            targets.add(address.value.decode() or bool(raw.FPDFLink_GetDest(pdf, link)))
    assert {saved.findings[0].evidence[0].link, "https://atlas.example/ranges.pdf#page=7", True} <= targets
    assert {b"H1", b"L", b"LI", b"Table", b"TH", b"TD", b"Link"} <= set(re.findall(rb"/S ?/(\w+)", file))


def test_a_long_address_stays_on_the_page():
    address = "https://example.org/" + "0123456789abcdef" * 20
    assert address in visible(pdf_text(content(quoting(f"See {address} now."), "pdf")))


@pytest.mark.parametrize(
    "languages", [("ar", "he", "hi", "th"), pytest.param(("zh", "ja", "ko"), marks=pytest.mark.opt_in)]
)
def test_a_pdf_draws_every_script(languages):
    """The fonts for the second group are a large download."""
    quotes = [SCRIPTS[language] for language in languages]
    file = rendered(quoting(*quotes), "pdf")
    assert file.remarks == []
    assert set(visible("".join(quotes))) <= set(pdf_text(file.content))


def test_a_sign_that_no_font_has_is_written_as_its_code_and_the_user_is_told(tmp_path):
    with pytest.warns(UserWarning, match=r"No font has U\+0378, U\+E000,"):
        path = quoting("Private \ue000 and unassigned \u0378 signs.").save(tmp_path / "signs.pdf")
    assert "Private [U+E000] and unassigned [U+0378] signs." in pdf_text(path.read_bytes())


def test_no_pdf_is_written_when_its_fonts_cannot_be_had(tmp_path, monkeypatch):
    saved, kept = quoting("In Tangut it is \U00017000\U00017001."), tmp_path / "kept.pdf"
    if not Pdf(Layout(saved, {}), []).lacking:
        pytest.skip("this machine has a font for Tangut")
    kept.write_bytes(b"last week's")
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))  # no folder can be made there
    with pytest.raises(NightdeskError, match=r"no font for \U00017000.*Install a font.*\.docx"):
        saved.save(kept)
    assert kept.read_bytes() == b"last week's"


@pytest.mark.parametrize("stray", ["\u0c4a", "\u1b42\u2ab6", "\u05d0\u1ba6\U0001da47\u2598\U0001d18a\u0e36"])
def test_a_sign_that_cannot_be_drawn_among_its_neighbours_costs_only_itself(stray):
    file = rendered(quoting(f"{stray} stands before the café.", SCRIPTS["hi"]), "pdf")
    text = pdf_text(file.content)
    assert "[U+" in text
    assert "No font has" in file.remarks[0]
    assert visible("stands before the café.") in visible(text)
    assert set(visible(SCRIPTS["hi"])) <= set(text)

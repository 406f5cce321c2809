import pytest

from tests.reading.containers import chart, docx, para, part, text_run, xlsx
from tests.reading.word_files import LOWERED, RAISED, cell, field, listed, table, word
from worker.pipeline.read import UnreadableError, parse, read


def lines(body, **parts):
    return [block.text for block in parse(word(body, **parts)).blocks]


def math(text):
    return f"<r><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ('<r><sym font="Symbol" char="F06D"/></r>', "µ"),
        ('<r><sym font="Symbol" char="00B3"/></r>', "≥"),
        ('<r><sym font="Wingdings" char="F0FC"/></r>', "✓"),
        (text_run("mW", '<rFonts ascii="Symbol"/>'), "µΩ"),
        (text_run("\uf0b1"), "±"),
        (field('SYMBOL 109 \\f "Symbol" \\s 10'), "µ"),
        (text_run("-", RAISED) + text_run("6", RAISED), "⁻⁶"),
        (text_run("0", RAISED) + text_run(".5", RAISED), "^(0.5)"),
        (text_run("6", '<rStyle val="Power"/>'), "⁶"),
        (text_run("6", '<position val="8"/>'), "⁶"),
        (text_run("2", LOWERED), "₂"),
        (text_run("5", '<rStyle val="Gone"/>') + text_run("5", "<vanish/>") + text_run("5", "<dstrike/>"), ""),
        (f"<oMath><sSup><e>{math('×10')}</e><sup>{math('-3')}</sup></sSup></oMath>", "×10⁻³"),
        (f"<oMath>{math('+')}<f><num>{math('a+b')}</num><den>{math('2')}</den></f></oMath>", "+(a+b)/2 "),
        (f"<oMath><rad><deg/><e>{math('x+1')}</e></rad></oMath>", "√(x+1)"),
        (f"<oMath><f><num>{math('1')}</num><den>{math('2')}</den></f></oMath>", " 1/2 "),
        (field("FORMCHECKBOX", form='<checkBox><default val="1"/><checked val="0"/></checkBox>'), "☐"),
        (field("FORMCHECKBOX", form='<checkBox><default val="1"/></checkBox>'), "☒"),
        (field("FORMDROPDOWN", form='<ddList><result val="1"/><listEntry val="m"/><listEntry val="k"/></ddList>'), "k"),
        (
            f'<sdt><sdtPr><checkbox><checked val="1"/></checkbox></sdtPr><sdtContent>{math("x")}</sdtContent></sdt>',
            "☒",
        ),
        (f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{text_run('Choose an item.')}</sdtContent></sdt>", ""),
        (field("REF _Ref1 \\r", "k"), "k"),
    ],
)
def test_a_line_reads_as_it_is_shown(runs, shown):
    assert lines(para(text_run("50") + runs + text_run("g"))) == [f"50{shown}g"]


def test_a_symbol_that_is_not_known_leaves_a_mark_and_a_notice():
    document = parse(word(para(text_run("50 ") + '<r><sym font="Private Signs" char="F041"/></r>' + text_run("g"))))
    assert document.blocks[0].text == "50 \ufffdg"
    assert "symbols" in document.notices[0].cause


def test_clauses_are_numbered_as_word_numbers_them():
    deleted = listed("<del><r><delText>Old</delText></r></del>", 1, more="<rPr><del/></rPr>")
    body = [listed("Fees"), listed("Berth", 1), deleted, listed("Power", 1), listed("by day", 2), listed("by night", 2)]
    body += [listed("End"), listed(text_run("Void", "<strike/>"), 1), listed("Notice", 1), listed("in writing", 2)]
    body += [listed("Annex", number=3), listed("Map", number=3)]
    assert " / ".join(lines("".join(body))) == (
        "1. Fees / 1.1 Berth / 1.2 Power / (i) by day / (ii) by night / 2. End / 2.2 Notice / (i) in writing"
        " / 10. Annex / 11. Map"
    )


def test_a_sentence_in_a_heading_style_stays_quotable():
    clause = "The owner may end it with 45 days of notice."
    snapshot = read(word(para("Term", '<pStyle val="H1"/>') + para(clause, '<pStyle val="H2"/>')))
    assert snapshot.text == f"1. Term\n\n1.1 {clause}"
    assert (len(snapshot.headings), [block.kind for block in snapshot.blocks]) == (1, ["steps"])


def test_notes_follow_their_marks_and_leave_a_list_whole():
    def mark(kind, key):
        return f'<r><rPr>{RAISED}</rPr><{kind}Reference id="{key}"/></r>'

    def notes(kind, **texts):
        return part(f"{kind}s", "".join(f'<{kind} id="{key}">{para(text)}</{kind}>' for key, text in texts.items()))

    body = para(text_run("Fares rose by 37") + mark("footnote", "b") + mark("endnote", "a") + mark("comment", "a"))
    body += para("Bring:") + listed(text_run("rope") + mark("footnote", "a"), number=2) + listed("lamp", number=2)
    snapshot = read(
        word(
            body,
            footnotes=notes("footnote", a="Ten metres.", b="In winter."),
            endnotes=notes("endnote", a="Our count."),
            comments=notes("comment", a="Check this."),
        )
    )
    assert snapshot.text.split("\n\n") == [
        *("Fares rose by 37[1][i]", "[1] In winter.", "[i] Our count.", "Comment: Check this."),
        *("Bring:", "rope[2]", "lamp", "[2] Ten metres."),
    ]
    assert [block.kind for block in snapshot.blocks] == ["paragraph", "note", "note", "note", "list", "note"]


def test_page_headers_are_read_once_without_page_numbers_and_give_the_identity():
    references = '<headerReference r:id="header1.xml"/><headerReference type="first" r:id="header2.xml"/>'
    section = f'<sectPr>{references}<footerReference r:id="footer1.xml"/></sectPr>'
    watermark = '<r><pict><shape><textpath string="DRAFT"/></shape></pict></r>'
    page = para(text_run("Page ") + field("PAGE", "2") + text_run(" of ") + field("NUMPAGES", "9"))
    snapshot = read(
        word(
            para("Cleaning", f'<pStyle val="Titel"/>{section}') + para("Rinse twice.") + section,
            header1=part("hdr", para(text_run("QP-4, withdrawn") + watermark)),
            header2=part("hdr", para("Never shown")),
            footer1=part("ftr", para("Issued by: Brenn Works; Version 3; Date: 5 March 2024") + page),
        )
    )
    assert snapshot.text.split("\n\n")[:-1] == ["QP-4, withdrawn", "DRAFT", "Cleaning", "Rinse twice."]
    assert (snapshot.title, snapshot.issuer, snapshot.version, snapshot.dated) == (
        "Cleaning",
        "Brenn Works",
        "3",
        "2024-03-05",
    )


def test_a_table_in_a_page_header_names_no_columns():
    header = part("hdr", table(("Brenn Works", "Cleaning", "Withdrawn"), ("Quality", "Tanks", "Internal")))
    found = lines(para("Rinse.") + '<sectPr><headerReference r:id="header1.xml"/></sectPr>', header1=header)
    assert found == ["Brenn Works | Cleaning | Withdrawn", "Quality | Tanks | Internal", "Rinse."]


def test_stored_properties_count_where_the_text_states_nothing():
    def with_author(name):
        core = part("coreProperties", f"<title>Mooring rules</title><creator>{name}</creator>")
        return read(docx(para("Boats pay."), others={"docProps/core.xml": core}))

    assert (with_author("Harbour Board").title, with_author("Harbour Board").issuer) == (
        "Mooring rules",
        "Harbour Board",
    )
    assert with_author("python-docx").issuer == ""


def test_styles_give_blocks_their_kinds():
    body = para("So it is said.", '<pStyle val="Zitat"/>') + "".join(
        para(t, '<pStyle val="Code"/>') for t in ("a", " b")
    )
    assert [(block.kind, block.text) for block in parse(word(body)).blocks] == [
        ("quotation", "So it is said."),
        ("code", "a\n b"),
    ]


def test_an_unmarked_table_of_two_columns_of_words_is_a_list_of_facts():
    facts = [("Sponsor", "Varn"), ("Site", "Brenn")]
    assert lines(table(*facts)) == ["Sponsor | Varn\nSite | Brenn"]
    for marked in ({"look": "<b/>"}, {"options": '<shd fill="D9D9D9"/>'}):
        header = [cell(text, **marked) for text in ("Role", "Name")]
        assert lines(table(header, *facts)) == ["Role: Sponsor; Name: Varn\nRole: Site; Name: Brenn"]


def test_a_form_with_labels_beside_their_values_names_no_columns():
    rows = [("Sponsor", "Varn", "Site", "Brenn"), ("Budget", "4 million", "Lead", "Works office")]
    bold = [[cell(text, look="<b/>" * (at % 2 == 0)) for at, text in enumerate(row)] for row in rows]
    assert lines(table(*bold)) == ["Sponsor | Varn | Site | Brenn\nBudget | 4 million | Lead | Works office"]


def test_a_bold_row_in_mid_table_names_nothing_and_a_deleted_row_is_gone():
    bold = [cell(text, look="<b/>") for text in ("Auk", "laid up", "Brenn")]
    deleted = ["<trPr><del/></trPr>", "Tern", "sunk", "Sète"]
    [text] = lines(table(("Boat", "State", "Port"), ("Gull", "fit", "Orlen"), bold, deleted, ("Skua", "fit", "Tovey")))
    assert text.split("\n")[1:] == ["Boat: Auk; State: laid up; Port: Brenn", "Boat: Skua; State: fit; Port: Tovey"]


def test_a_table_that_only_frames_others_leaves_them_whole():
    inner = table(("Port", "Depth"), ("Brenn", "7"))
    assert lines(table((f"<tc>{para('Soundings')}</tc>", f"<tc>{inner}</tc>"))) == [
        "Soundings",
        "Port: Brenn; Depth: 7",
    ]


def test_charts_text_boxes_and_embedded_files_are_read_in_their_place():
    box = f"<txbxContent>{para('Mind the gap.')}</txbxContent>"
    body = para(
        text_run("See.")
        + f"<r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r>"
    )
    body += para('<r><drawing><chart r:id="chart1.xml"/></drawing></r>') + '<altChunk r:id="chunk.html"/>'
    body += para('<r><object><OLEObject r:id="book.xlsx"/></object></r>') + para("The end.")
    parts = {
        "chart1.xml": chart("Late boats", ["May", "June"], {"Tern": [0.125, None], "Auk": [0.5, 0.25]}, "0.0%"),
        "chunk.html": "<html><body><p>A relay failed.</p></body></html>",
        "book.xlsx": xlsx("<row><c><v>94</v></c></row>"),
    }
    snapshot = read(docx(body, parts))
    assert snapshot.text.split("\n\n") == [
        *("See.", "Mind the gap.", "Chart: Late boats", "May; Tern: 12.5%; Auk: 50.0%\nJune; Auk: 25.0%"),
        *("A relay failed.", "Data", "94", "The end."),
    ]
    assert [each.path for each in snapshot.parts] == ["chunk.html", "book.xlsx"]


PICTURE = '<r><drawing><pic><spPr><xfrm><ext cx="{0}" cy="{0}"/></xfrm></spPr></pic></drawing></r>'


def test_what_is_not_read_is_told_with_its_remedy():
    old = '<r><object><OLEObject ProgID="Equation.3" r:id="object1.bin"/></object></r>'
    body = para(text_run("It is ") + old + text_run(" m.") + PICTURE.format(5_000_000) + PICTURE.format(300_000))
    body += para('<r><drawing><chart r:id="chart1.xml"/></drawing></r>') + '<altChunk r:id="chunk.rtf"/>'
    document = parse(docx(body, {"object1.bin": b"", "chart1.xml": "<broken", "chunk.rtf": "{\\rtf1 x}"}))
    assert [block.text for block in document.blocks] == ["It is [object not read] m."]
    assert [(each.part, each.cause[-22:]) for each in document.notices] == [
        ("word/chart1.xml", "1.xml is not valid XML"),
        ("chunk.rtf", "an RTF file"),
        ("", ": embedded objects (1)"),
        ("", "not read: pictures (1)"),
    ]
    old_picture = '<r><pict><shape style="width:400pt;height:9cm"><imagedata/></shape></pict></r>'
    for picture in (PICTURE.format(5_000_000), old_picture):
        with pytest.raises(UnreadableError, match="pictures"):
            read(docx(para(picture)))

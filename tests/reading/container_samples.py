"""One file of each container format, with much of what its reader knows."""

from tests.reading.containers import (
    OPEN_NAMES,
    chart,
    docx,
    epub,
    mail,
    mbox,
    open_document,
    open_style,
    para,
    part,
    pptx,
    shape,
    slide,
    text_run,
    xlsx,
)
from tests.reading.word_files import RAISED, field, listed, table, word
from tests.reading.word_files import cell as word_cell


def word_document():
    fraction = "<f><num><r><t>1</t></r></num><den><rad><deg/><e><r><t>2</t></r></e></rad></den></f>"
    runs = (
        text_run("10") + text_run("6", RAISED) + '<r><sym font="Symbol" char="F06D"/><footnoteReference id="1"/></r>'
        f'<oMath>{fraction}</oMath><r><drawing><chart r:id="chart1.xml"/></drawing></r>'
    ) + field("FORMDROPDOWN", form='<ddList><result val="0"/><listEntry val="Fair"/></ddList>')
    head = word_cell("Port", '<vMerge val="restart"/>'), word_cell("Trade", '<gridSpan val="2"/>')
    body = para("Fees", '<pStyle val="H1"/>') + listed(runs, 1) + listed("rope", number=2)
    body += table(head, (word_cell("", "<vMerge/>"), "In", "Out"), ("Brenn", "41", "17"))
    return word(
        body + '<sectPr><headerReference r:id="header1.xml"/></sectPr>',
        footnotes=part("footnotes", f'<footnote id="1">{para("In winter.")}</footnote>'),
        header1=part("hdr", para(text_run("Draft ") + field("PAGE", "1"))),
        chart1=chart("Trips", ["May", "June"], {"Tern": [0.5, 31]}, "0.0%"),
    )


def workbook():
    codes = ["#,##0.00;[Red](0.0,,)", "d mmm yyyy [h]:mm:ss.0 AM/PM", "[&gt;=10]# ?/8;0.0E+00"]
    formats = "".join(f'<numFmt numFmtId="{200 + at}" formatCode="{code}"/>' for at, code in enumerate(codes))
    looks = '<xf fontId="1"/>' + "".join(f'<xf numFmtId="{200 + at}"/>' for at in range(3))
    styles = part(
        "styleSheet", f"<numFmts>{formats}</numFmts><fonts><font/><font><b/></font></fonts><cellXfs>{looks}</cellXfs>"
    )
    rows = '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>Trade</t></is></c></row>'
    for row, value in enumerate((45356.75, -2.5, 12), 2):
        cells = "".join(f'<c r="{"ABD"[at]}{row}" s="{at + 1}"><f>1</f><v>{value}</v></c>' for at in range(3))
        rows += f'<row r="{row}">{cells}</row>'
    parts = {
        "styles.xml": styles,
        "sharedStrings.xml": part("sst", f"<si>{text_run('m')}{text_run('2', RAISED)}</si>"),
        "worksheet1.xml": part("worksheet", f'<sheetData>{rows}</sheetData><mergeCell ref="B1:D1"/>'),
    }
    return xlsx("", parts)


def open_spreadsheet():
    cell = '<table:table-cell table:number-columns-{}="2" office:value="4"><text:p>4 %</text:p></table:table-cell>'
    cells = cell.format("repeated") + cell.format("spanned")
    row = f'<table:table-row table:number-rows-repeated="2">{cells}</table:table-row>'
    columns = '<table:table-column table:number-columns-repeated="4" table:default-cell-style-name="bold"/>'
    bold = open_style("bold", "table-cell", 'style:font-weight="bold"')
    return open_document("spreadsheet", f'<table:table table:name="Trade">{columns}{row}{row}</table:table>', bold)


def presentation():
    def cell(text, attributes=""):
        return f"<tc {attributes}><txBody><p><r><t>{text}</t></r></p></txBody></tc>"

    rows = (
        cell("Group", 'rowSpan="2"') + cell("Cases", 'gridSpan="2"') + cell("", 'hMerge="1"'),
        cell("", 'vMerge="1"') + cell("Before") + cell("After"),
        cell("Crew") + cell("41") + cell("17"),
    )
    table = '<tbl><tblPr firstRow="1"/>' + "".join(f"<tr>{row}</tr>" for row in rows) + "</tbl>"
    raised = '<p><pPr lvl="1"/><r><t>10</t></r><r><rPr baseline="30000"/><t>6</t></r>'
    raised += '<r><rPr strike="sngStrike"/><t>7</t></r></p>'
    points = "".join(f'<pt modelId="{text}"><t><p><r><t>{text}</t></r></p></t></pt>' for text in ("Pilot", "Master"))
    diagram = part("dataModel", f'<ptLst>{points}</ptLst><cxnLst><cxn srcId="Master" destId="Pilot"/></cxnLst>')
    frames = (table, '<chart r:id="chart1.xml"/>', '<relIds r:dm="data1.xml"/>')
    footer = shape("Brenn Ferries", role="ftr")
    return pptx(
        (slide(shape("March 2024"), shape("Ferry review", role="ctrTitle"), footer), {}),
        (
            slide(shape("Risks", role="title"), shape("Fog", raised, role="body"), shape("2", role="sldNum"), footer),
            {"notesSlide1.xml": slide(shape("Ice closed it for 9 days.", role="body"), shape("2", role="sldNum"))},
        ),
        (
            slide(*(f"<grpSp><graphicFrame>{each}</graphicFrame></grpSp>" for each in frames), attributes='show="0"'),
            {"chart1.xml": chart("Trips", ["May"], {"Tern": [31]}), "data1.xml": diagram},
        ),
    )


def open_text():
    def entry(text, inner=""):
        return f"<text:list-item><text:p>{text}</text:p>{inner}</text:list-item>"

    def row(*cells):
        return (
            "<table:table-row>"
            + "".join(f"<table:table-cell><text:p>{each}</text:p></table:table-cell>" for each in cells)
            + "</table:table-row>"
        )

    styles = (
        open_style("up", "text", 'style:text-position="super 58%"')
        + open_style("out", "text", 'style:text-line-through-style="solid"')
        + open_style("sign", "text", 'style:font-name="Symbol"')
        + '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" '
        'style:num-suffix="."/><text:list-level-style-number text:level="2" style:num-format="a" '
        'text:display-levels="2"/></text:list-style>'
    )
    inner = f"<text:list>{entry('twice')}</text:list>"
    body = (
        "<text:tracked-changes><text:deletion><text:p>Deleted.</text:p></text:deletion></text:tracked-changes>"
        '<text:h text:outline-level="1">Doses</text:h>'
        '<text:p>Give<text:s/><text:span text:style-name="out">25 </text:span>'
        '50 <text:span text:style-name="sign">m</text:span>g to 10<text:span text:style-name="up">6</text:span>'
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Adults only.</text:p>"
        '</text:note-body></text:note> of them, or <draw:frame><draw:object href="./Formula/"/></draw:frame>.</text:p>'
        f'<text:list text:style-name="L">{entry("Weigh", inner)}</text:list>'
        f'<text:list text:style-name="L" text:continue-numbering="true">{entry("Mix")}</text:list>'
        f"<table:table><table:table-header-rows>{row('Form', 'Use')}</table:table-header-rows>"
        f"{row('Drops', 'eyes')}</table:table>"
    )
    header = "<style:header><text:p>Withdrawn. Page <text:page-number>1</text:page-number></text:p></style:header>"
    others = {
        "styles.xml": f"<office:styles {OPEN_NAMES}><style:master-page>{header}</style:master-page></office:styles>",
        "Formula/content.xml": part("math", "<msup><mn>2</mn><mn>8</mn></msup>"),
    }
    return open_document("text", body, styles, others)


def book():
    first = (
        '<h1>Salt</h1><p><a id="start"/>It was 212<a epub:type="noteref" href="#n">1</a>'
        ' km, or 10<span class="up">5</span>'
        ' paces.</p><aside epub:type="footnote" id="n"><p>By the old road.</p></aside>'
    )
    return epub(
        {"b one.xhtml": first, "a.xhtml": "<p>Sign in.</p>"}, {"book/book.css": ".up { vertical-align: super }"}
    )


def mailbox():
    files = {
        "rates.docx": docx(para("A night costs £31.")),
        "fwd.eml": mail("Earlier", "It was £25.", sender="a@example.org"),
    }
    reply = mail("Re: Gästezimmer", "From now on it is free.\n\n> Is it £31?\n", day="Thu, 02 May 2024 10:00:00 +0200")
    return mbox(mail("Gästezimmer", "See the rates.", files=files), reply)


SUBTITLES = (
    "WEBVTT\n\nNOTE made by a machine\n\nfirst\n00:01.000 --> 00:04.000 align:start\n"
    "<v Guide>The kiln<00:01.900><c> fires"
    "</c>\n\nNOTE checked\n\nsecond\n00:04.000 --> 00:07.500\n<v Guide>640 tiles &amp; pots.\n\n"
    "00:08.000 --> 00:09.000\n<v Visitor>So many?\n"
)

BY_NAME = {
    "a.docx": word_document,
    "a.xlsx": workbook,
    "a.pptx": presentation,
    "a.odt": open_text,
    "a.ods": open_spreadsheet,
    "a.epub": book,
    "a.mbox": mailbox,
    "a.vtt": SUBTITLES.encode,
}

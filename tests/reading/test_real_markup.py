"""The many ways in which sites, editors and Office write the same thing are all read as a person sees it."""

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from tests.reading.containers import epub, para, saved, text_run
from tests.reading.word_files import field, table, word
from worker.pipeline.read import parse

HEAD = "<tr><th>Port<th>In<th>Out"
SUM = "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><msub><mi>a</mi><mi>i</mi></msub>"


def lines(content, name):
    document = parse(content.encode() if isinstance(content, str) else content, name=name)
    return [line for block in document.blocks for line in block.text.split("\n")]


def causes(content, name):
    return [notice.cause for notice in parse(content, name=name).notices]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('52<a href="#a">3</a>,<a href="#b">11</a>', "52[3],[11]"),
        ('52<span class="footnote-ref">3</span>', "52[3]"),
        ('10<span style="position:relative;top:-.5em">6</span>', "10⁶"),
        ("<style>.c2{vertical-align:.4em}</style>10<span class=c2>6</span>", "10⁶"),
        ('10<span style="VERTICAL-ALIGN: SUPER">6</span>', "10⁶"),
        ("19<span class=cents>99</span>", "19 99"),
        ("<span class=c1>20</span><span class=c4>23</span>", "2023"),
        ("<b>20</b><span lang=de>23</span>", "2023"),
        ('1<span style="margin-left:.25em">000</span>', "1000"),
        ('8 <font face="Symbol">m</font>g', "8 µg"),
        ('8 <span style="font-family:Segoe UI Symbol">mg</span>', "8 mg"),
        ("<style>@media screen{.was{text-decoration:#f00 line-through}}</style><i class=was>9</i> 7", "7"),
        ("<style>@media print{b{color:red} i{text-decoration:line-through}}</style><i>7</i>", "7"),
        ("<style>.p{text-decoration:line-through} .p.now{text-decoration:none}</style><i class='p now'>7</i>", "7"),
        ('<span role="doc-pagebreak">17</span>300', "300"),
        (f"<math>{SUM}</math>", "∑_i^n a_i"),
        ("5<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "5 1/2"),
        ("<math><mfrac><mn>1</mn><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>", "1/(2a)"),
        ("<math><mn>2</mn><mo>&#x2062;</mo><mn>3</mn></math>", "2×3"),
        ("<math><msup><msup><mn>2</mn><mn>3</mn></msup><mn>2</mn></msup></math>", "(2³)²"),
        ("<math><msup><mtext>3×10</mtext><mn>5</mn></msup></math>", "3×10⁵"),
        ('<math><mfrac linethickness="0"><mn>5</mn><mn>2</mn></mfrac></math>', "5; 2"),
        ("<math><mn>5</mn><math></math></math>", "5"),
        ('<img class="latex" alt="10^{-4}">', "10^{-4}"),
        (
            '<mjx-container><mjx-msup><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn>'
            '<mjx-script><mjx-mn><mjx-c class="mjx-c39"></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-container>',
            "2⁹",
        ),
        (
            '<mjx-container><svg><g data-mml-node="msup"><g data-mml-node="mn"><use data-c="32"></use></g>'
            '<g data-mml-node="mn"><use data-c="39"></use></g></g></svg></mjx-container>',
            "2⁹",
        ),
    ],
)
def test_a_number_keeps_its_value_whatever_sets_it_apart(markup, shown):
    assert lines(f"<p>It is {markup} in all.</p>", "a.html") == [f"It is {shown} in all."]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<s><p>Pets are banned.</p></s><p>Pets are fine.</p>", ["Pets are fine."]),
        ("<div><span>Brenn</span><span>41</span><span>92</span></div>", ["Brenn 41 92"]),
        ("<ul><li><input type=checkbox checked>Sails<li><input type=checkbox>Oars</ul>", ["☒ Sails", "☐ Oars"]),
        ('<div><button>Fee</button><div style="display:none">€12</div></div>', ["Fee", "€12"]),
        ("<dl><dt>Fee<dd hidden>It is 12 euros.</dl>", ["Fee", "It is 12 euros."]),
        (
            '<div class=tabs><ul><li><a href="#a">Mac</a><li><a href="#b">PC</a></ul>'
            "<div id=a>2 GB</div><div id=b hidden>4 GB</div></div>",
            ["Mac", "2 GB", "PC", "4 GB"],
        ),
        (
            "<div><ul role=tablist><li role=tab>Mac<li role=tab>PC</ul>"
            "<div><div role=tabpanel>2 GB</div><div role=tabpanel hidden>4 GB</div></div></div>",
            ["Mac", "2 GB", "PC", "4 GB"],
        ),
        (
            "<div role=table><div role=row><b role=columnheader>Port</b><b role=columnheader>In</b></div>"
            "<div role=row><i role=cell>Brenn</i><i role=cell>4</i></div></div>",
            ["Port: Brenn; In: 4"],
        ),
        (
            f"<figure><figcaption>In tonnes</figcaption><table>{HEAD}<tr><td>Brenn<td>4<td>5</table></figure>",
            ["In tonnes", "Port: Brenn; In: 4; Out: 5"],
        ),
        (
            "<table><tr><th>Port<th><button>Share</button><tr><td>Brenn<td><span class=share>4%</span></table>",
            ["Port: Brenn; Share: 4%"],
        ),
        (
            "<table><tr><th><th colspan=3>2023<tr><td>Loss<td>$<td>(12<td>)<tr><td>Gain<td colspan=2>7<td></table>",
            ["Loss; 2023: $(12)", "Gain; 2023: 7"],
        ),
    ],
)
def test_a_page_loses_nothing_that_it_shows(markup, shown):
    assert lines(markup, "a.html") == shown


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ('<td>Brenn<td style="visibility:hidden">0<td>5', "Port: Brenn; Out: 5"),
        ('<td>Brenn<td><img alt="Yes"><td><svg aria-label="No"></svg>', "Port: Brenn; In: Yes; Out: No"),
        ("<td>Brenn<td>12<br>345<td>5", "Port: Brenn; In: 12; 345; Out: 5"),
        ("<td>Brenn<td><table><tr><td>4</table><td>5", "Port: Brenn; In: 4; Out: 5"),
        ("<td>Brenn<td>4<td>5<td colspan=3>", "Port: Brenn; In: 4; Out: 5"),
        ("<td colspan=2>Total<td>9", "Port: Total; Out: 9"),
        ("<td><i>North</i><td><td><tr><td>Brenn<td>4<td>5", "North; Port: Brenn; In: 4; Out: 5"),
        (
            "<td>A<td>1<td>2<tr><td><b>Site</b><td><b>Hurt</b><td><b>Ill</b><tr><td>B<td>3<td>4",
            "Site: B; Hurt: 3; Ill: 4",
        ),
    ],
)
def test_a_cell_on_a_page_stays_under_its_name(rows, shown):
    assert lines(f"<table>{HEAD}<tr>{rows}</table>", "a.html")[-1] == shown


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("In,Out/Brenn,4,5/Tovey,6,7", "Tovey | 6 | 7"),
        ("Port,In,Out/A,4,5/B,6,7/Site,Hurt,Ill/A,1,2", "Site: A; Hurt: 1; Ill: 2"),
        ("Port,In/A,4/B,6/Port,Hurt/C,1", "Port: C; Hurt: 1"),
        ("Port,In,Out/A,4,5/B,6,7/Site,Hurt,Ill/C,1,2", "C | 1 | 2"),
        ("Port,In,Out/A,4,5/B,6,7/C,closed,unknown/D,1,2", "Port: D; In: 1; Out: 2"),
        ("Port,In/A,4/B,6/C,Missing/A,1/B,2/C,3", "Port: C; In: 3"),
        ("Account,12345/Period,March/Day,Text,Sum/1 May,Rent,400", "Day: 1 May; Text: Rent; Sum: 400"),
        ("Trade, by port, 2023/Port,In,Out/Brenn,4,5", "Port: Brenn; In: 4; Out: 5"),
        ("Port, In, Out/Brenn,4,5", "Port: Brenn; In: 4; Out: 5"),
        ("Time,Heat/s,K/1,20/2,21", "Time s: 2; Heat K: 21"),
    ],
)
def test_a_row_of_a_csv_file_has_the_right_names_or_none(rows, last):
    assert lines(rows.replace("/", "\n"), "a.csv")[-1] == last


def test_the_same_header_under_another_title_starts_another_table():
    document = parse(b"Imports\nPort,2023\nA,4\nB,5\n\nExports\nPort,2023\nA,6\n", name="a.csv")
    assert [each.caption for each in document.snapshot().tables] == ["Imports", "Exports"]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp437", "cp850"])
def test_a_csv_file_for_macintosh_or_dos_says_how_to_mend_its_encoding(encoding):
    (notice,) = parse("Ort,Größe\r\nZürich,5 µg\r\n".encode(encoding), name="a.csv").notices
    assert notice.kind == "encoding_guessed"
    assert "CSV UTF-8" in notice.remedy


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("|A|B|\n|-|-|\n|x|1|2|\n|y|3|", ["x | 1 | 2", "A: y; B: 3"]),
        ("|Op|Cost|\n|-|-|\n|`a|b`|5|", ["Op: a|b; Cost: 5"]),
        ("|Port|In|Out|\n|-|-|\n|Brenn||5|", ["Port: Brenn; Out: 5"]),
        ("|Port|In|\n|-|-|\n|A|4|\n|Site|Hurt|\n|-|-|\n|B|1|", ["Port: A; In: 4", "Site: B; Hurt: 1"]),
        ("+-----+--+\n|Port |In|\n+=====+==+\n|Brenn| 4|\n+-----+--+", ["Port: Brenn; In: 4"]),
        (
            "Port   In  Out\n-----  --  ---\nBrenn      9\nTovey  3   4",
            ["Port: Brenn; Out: 9", "Port: Tovey; In: 3; Out: 4"],
        ),
        (r"It is $1\,500$, or *$5* to **$6**.", [r"It is $1\,500$, or $5 to $6."]),
        ("$$\nx = 1\n- 5\n$$", ["$$ x = 1 - 5 $$"]),
        ("[Total]: 920", ["[Total]: 920"]),
        ("It is {% comment %}9{% endcomment %}7.", ["It is 7."]),
    ],
)
def test_markdown_loses_no_cell_and_no_sign(source, shown):
    assert lines(source, "a.md") == shown


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ("<r><tab/></r>" + text_run("920"), "10 | 920"),
        (field("NOTEREF _Ref1", "14"), "10[14]"),
        (f'<hyperlink anchor="source">{text_run("14")}</hyperlink>', "10[14]"),
        (text_run("14,15", '<position val="6"/>'), "10¹⁴,¹⁵"),
        (text_run("6", '<position val="3pt"/>'), "10⁶"),
        (text_run("6", '<position val="3"/><sz val="12"/>'), "10⁶"),
        ('<oMath><r><sym font="Symbol" char="F06D"/></r></oMath>', "10µ"),
        ("<r><object><control/></object></r>", "10[object not read]"),
    ],
)
def test_a_number_in_word_does_not_join_what_follows_it(runs, shown):
    assert lines(word(para(text_run("10") + runs)), "a.docx") == [shown]


def test_a_small_table_in_a_word_cell_leaves_the_columns_their_names():
    inner = f"<tc>{table(['a', '1'])}</tc>"
    body = table(["Port", "In", "Out"], ["Brenn", "4", "5"], ["Tovey", inner, "7"])
    assert lines(word(body), "a.docx")[-1] == "Port: Tovey; In: a | 1; Out: 7"


def test_a_bold_header_further_down_a_sheet_starts_a_table():
    book = Workbook()
    for row in (["Port", "In"], ["Brenn", 4], ["Site", "Hurt"], ["Quay", "12\n345"]):
        book.active.append(row)
    for cell in (*book.active[1], *book.active[3]):
        cell.font = Font(bold=True)
    assert lines(saved(book), "a.xlsx")[1:] == ["Port: Brenn; In: 4", "Site: Quay; Hurt: 12; 345"]


def test_a_workbooks_chart_gives_its_title_or_says_that_its_data_lie_elsewhere():
    book, chart = Workbook(), BarChart()
    book.active.append(["Brenn", 4])
    chart.title = "Tonnes landed"
    chart.add_data(Reference(book.active, 2, 1))
    book.active.add_chart(chart)
    assert (lines(saved(book), "a.xlsx")[-1], causes(saved(book), "a.xlsx")) == ("Chart: Tonnes landed", [])
    chart.series[0].val.numRef.f = "[1]Other!$B$1"
    assert causes(saved(book), "a.xlsx") == ["not read: charts without saved data (1)"]


def test_a_books_pictures_are_counted_once_each():
    book = epub({"a.xhtml": '<p>See:</p><img src="t.png"/><img src="t.png"/>', "cover.xhtml": '<img src="c.png"/>'})
    assert causes(book, "a.epub") == ["not read: pictures (1)"]


def multipart(kind, *parts):
    inside = "".join(f"--b\nContent-Type: text/{subtype}\n\n{text}\n" for subtype, text in parts)
    return f"Content-Type: multipart/{kind}; boundary=b\n\n{inside}--b--\n".encode()


def test_a_mail_keeps_what_only_one_of_its_forms_says():
    mail = multipart("alternative", ("plain", ">5 mg is toxic"), ("html", "<img src=a>"), ("calendar", "LOCATION:Quay"))
    assert {">5 mg is toxic", "LOCATION:Quay"} <= set(lines(mail, "a.eml"))


def test_a_saved_pages_frames_are_read_or_named():
    frame = ("html", "<p>It costs 135 euros.</p>")
    assert lines(multipart("related", ("html", "<frameset></frameset>"), frame), "a.mht") == ["It costs 135 euros."]
    page = multipart("related", ("html", "<p>See below.</p><iframe></iframe>"), frame)
    assert causes(page, "a.mht") == ["not read: frames inside the page (1)"]


def test_live_captions_that_grow_are_read_once():
    cues = "00:01.000 --> 00:02.000\nit holds\n\n00:02.000 --> 00:03.000\nit holds 10<sup>6</sup> tiles\n"
    assert lines(f"WEBVTT\n\n{cues}", "a.vtt") == ["it holds 10⁶ tiles"]

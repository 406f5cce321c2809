import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904, to_excel
from openpyxl.worksheet.table import Table

from tests.reading.containers import open_document, open_style, part, saved, xlsx
from worker.pipeline.read import parse, read
from worker.pipeline.read.office.number_formats import shown_number


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def tables(book):
    snapshot = read(saved(book))
    return [snapshot.text[table.start : table.end].split("\n") for table in snapshot.tables]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "General", "123456789012345"),
        (0.000012, "General", "0.000012"),
        (0.456, "0.0%", "45.6%"),
        (5, '0"%"', "5%"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (1410.5, "#,##0.00 [$€-407]", "1,410.50 €"),
        (-1410.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,410.50)"),
        (-3, "[$£-809]#,##0", "-£3"),
        (-2.5, "0.0;[Red]0.0", "-2.5"),
        (0, '_-* #,##0\\ "€"_-;\\-* #,##0\\ "€"_-;_-* "-"??\\ "€"_-;_-@_-', "- €"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (-15, '[>=1000]0.0,"k";0', "-15"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (0.5, "#.##", "0.5"),
        (99_999, "0.00E+00", "1.00E+05"),
        (0.012, "##0.0E+0", "12.0E-3"),
        (2.75, "# ?/?", "2 3/4"),
        (12, "0.0 m", "12.0 m"),
        (45356.75, "dddd, d mmmm yyyy h:mm AM/PM", "Tuesday, 5 March 2024 6:00 PM"),
        (45356.9999999, "dd/mm/yy hh:mm:ss", "06/03/24 00:00:00"),
        (45356, "[$-409]mmm\\-yy;@", "Mar-24"),
        (1.5, "[h]:mm", "36:00"),
        (0.001, "mm:ss.0", "01:26.4"),
        (1e9, "yyyy-mm-dd", "1000000000"),
    ],
)
def test_a_number_reads_as_its_cell_shows_it(value, code, shown):
    assert shown_number(value, code) == shown


def test_a_format_never_changes_a_number_by_more_than_its_rounding():
    rng = random.Random(1)
    for _ in range(2000):
        value, decimals = rng.uniform(-1, 1) * 10 ** rng.randint(-3, 6), rng.randint(0, 4)
        code = rng.choice(["0", "#,##0", "000"]) + ("." + rng.choice("0#") * decimals) * bool(decimals)
        code += rng.choice(["", "%"])
        shown = shown_number(value, rng.choice([code, f"{code};-{code}", f"{code};[Red]{code}"]))
        exact = Decimal(value) * (100 if "%" in code else 1)
        assert abs(Decimal(shown.replace(",", "").rstrip("%")) - exact) <= Decimal("0.51").scaleb(-decimals), (
            value,
            code,
        )


def test_random_days_come_back():
    rng = random.Random(2)
    for _ in range(500):
        moment = datetime.fromisoformat("1900-01-01") + timedelta(seconds=rng.randrange(200 * 365 * 86400))
        assert shown_number(to_excel(moment), "yyyy-mm-dd hh:mm:ss") == str(moment)


@pytest.mark.parametrize("setting", [{}, {"epoch": CALENDAR_MAC_1904}, {"iso_dates": True}])
def test_dates_are_the_same_however_the_workbook_counts_them(setting):
    book = workbook(["Port", "Opened", "Open"], ["Brenn", date(2024, 3, 5), True])
    book.active["B2"].number_format = "mm-dd-yy"  # stands for the computer's own short date
    for name, value in setting.items():
        setattr(book, name, value)
    assert tables(book) == [["Port: Brenn; Opened: 2024-03-05; Open: TRUE"]]


def test_every_sheet_is_read_under_its_name_with_its_comments_and_page_header():
    book = workbook(["Harbour fees"], [], ["Port", "Fee"], ["Brenn", 4], ["Tovey", 9])
    book.active["B4"].comment = Comment("Provisional", "")
    book.active["B5"].font = Font(strike=True)
    book.active.oddHeader.center.text = "Draft, page &P of &N"
    book.create_sheet("Empty")
    old = book.create_sheet("2019")
    old.sheet_state, old["XFD1048576"] = "hidden", "far away"
    snapshot = read(saved(book))
    assert snapshot.title == "Harbour fees"
    assert snapshot.text.split("\n\n") == [
        *("Sheet", "Harbour fees", "Port: Brenn; Fee: 4\nPort: Tovey", "Comment on cell B4: Provisional", "Draft,"),
        *("2019 (hidden sheet)", "far away"),
    ]


def test_tables_above_and_beside_each_other_keep_their_own_headers():
    book = workbook(
        ["Port", "Fee", None, "Boat", "Length"],
        ["Brenn", 4, None, "Tern", 12],
        ["Tovey", 9, None, "Auk", 7],
        [],
        ["Month", "Rain", "Fog"],
        ["May", 30, 2],
        [],
        ["June", 41, 0],
    )
    assert tables(book) == [
        ["Port: Brenn; Fee: 4", "Port: Tovey; Fee: 9"],
        ["Boat: Tern; Length: 12", "Boat: Auk; Length: 7"],
        ["Month: May; Rain: 30; Fog: 2", "Month: June; Rain: 41; Fog: 0"],
    ]


def test_an_empty_column_inside_a_table_does_not_part_it():
    book = workbook(["Port", "In", None, "Out", "Net"], ["Brenn", 4, None, 1, 3], ["Tovey", 9, None, 2, 7])
    assert tables(book) == [["Port: Brenn; In: 4; Out: 1; Net: 3", "Port: Tovey; In: 9; Out: 2; Net: 7"]]


def test_a_declared_table_has_its_header_and_stands_alone():
    book = workbook(["Term", "Meaning", "Boat", "Skipper"], ["Ebb", "falling", "Tern", "none"])
    book.active.add_table(Table(displayName="Terms", ref="A1:B2"))
    book.active.add_table(Table(displayName="Boats", ref="C1:D2"))
    assert tables(book) == [["Term: Ebb; Meaning: falling"], ["Boat: Tern; Skipper: none"]]


@pytest.mark.parametrize(
    ("value", "options", "shown"),
    [
        ("<v>5</v>", "", "2 | 5"),
        ("<v>0</v>", "", "2 | 0"),
        ("<v/>", "", "2"),
        ("<v>0</v>", '<calcPr fullCalcOnLoad="1"/>', "2"),
    ],
)
def test_a_formula_gives_its_saved_value_or_a_notice(value, options, shown):
    document = parse(xlsx(f"<row><c><v>2</v></c><c><f>A1+3</f>{value}</c></row>", options=options))
    assert document.blocks[1].text == shown
    assert ["formulas without a saved value" in each.cause for each in document.notices] == [True] * (shown == "2")


def test_each_piece_of_a_cell_has_its_own_font():
    raised = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><rPh><t>hint</t></rPh>'
    strings = part("sst", f"<si>{raised}</si><si><r><t>25</t></r><r><rPr/><t>18_x000D_</t></r></si>")
    styles = part("styleSheet", '<fonts><font/><font><strike/></font></fonts><cellXfs><xf/><xf fontId="1"/></cellXfs>')
    rows = '<row><c t="s"><v>0</v></c><c t="s" s="1"><v>1</v></c></row>'
    assert read(xlsx(rows, {"sharedStrings.xml": strings, "styles.xml": styles})).text == "Data\n\n10⁶ | 18"


def test_an_ods_file_gives_shown_values_and_does_not_spell_out_its_empty_rows():
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    blank = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [
        cell("Port") + cell("Share") + cell("Before") + cell("Fee") + blank,
        cell("Brenn") + cell("45,6 %", 'office:value="0.456" table:number-columns-repeated="2"') + cell("4 €"),
        cell("Tovey")
        + cell("9 %", 'table:style-name="old"')
        + '<table:table-cell table:formula="of:=1"/>'
        + cell("2 €"),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="1048000">{blank}</table:table-row>'
    struck = open_style("old", "table-cell", 'style:text-line-through-style="solid"')
    document = parse(open_document("spreadsheet", f'<table:table table:name="Trade">{body}</table:table>', struck))
    assert (
        document.snapshot().text
        == "Trade\n\nPort: Brenn; Share: 45,6 %; Before: 45,6 %; Fee: 4 €\nPort: Tovey; Fee: 2 €"
    )
    assert "formulas" in document.notices[0].cause

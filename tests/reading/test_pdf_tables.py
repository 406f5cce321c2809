import pytest

from tests.reading.files import column, pdf, put, rule
from tests.reading.pdfs import SIDEWAYS, cells
from worker.pipeline.read import read

TRADE = [("Port", "Imports", "Exports"), ("Arle", "120", "340"), ("Brenn", "410", "920")]
NAMED = ["Port: Arle; Imports: 120; Exports: 340", "Port: Brenn; Imports: 410; Exports: 920"]
PROSE = ["The tide rises twice in each day", "because the Moon pulls on the sea", "and the water then runs on to the"]


def lines(*pages):
    return [line for line in read(pdf(*pages)).text.splitlines() if line]


def test_a_header_with_no_corner_names_the_columns_beside_it():
    rows = [("", "2022", "2023"), ("Arle", "4.1", "4.6"), ("Brenn", "", "6.8")]
    assert lines(cells(rows)) == ["Arle; 2022: 4.1; 2023: 4.6", "Brenn; 2023: 6.8"]


def test_names_on_the_left_go_with_figures_on_the_right():
    rows = cells([("Port", "In", "Out")], xs=(72, 150, 250)) + cells(TRADE[1:], xs=(72, 210, 310), top=214)
    assert lines(rows) == ["Port: Arle; In: 120; Out: 340", "Port: Brenn; In: 410; Out: 920"]


def test_a_name_of_several_lines_keeps_its_unit_and_the_title_is_the_caption():
    rows = [("Port", "Net", "Fees"), ("", "weight", "paid"), ("", "(t)", "(EUR)"), *TRADE[1:]]
    [table] = read(pdf([put(150, 182, "Table 2. Trade by port"), *cells(rows, step=12)])).tables
    assert table.columns == [["Port"], ["Net weight (t)"], ["Fees paid (EUR)"]]
    assert (table.caption, table.units) == ("Table 2. Trade by port", ["", "t", "EUR"])


def test_a_caption_may_stand_under_its_table():
    assert read(pdf([*cells(TRADE), put(72, 250, "Table 1: Trade")])).tables[0].caption == "Table 1: Trade"


def test_a_short_rule_shows_how_far_a_name_reaches():
    rows = [("Port", "Ships", "Tons", "Crew"), ("Arle", "1", "2", "3"), ("Brenn", "4", "5", "6")]
    page = [put(200, 184, "Arrivals"), rule(196, 188, 340, 188), *cells(rows)]
    assert lines(page)[0] == "Port: Arle; Arrivals Ships: 1; Arrivals Tons: 2; Crew: 3"


def test_dot_leaders_and_a_currency_sign_at_the_columns_edge():
    rows = [
        "Item              2023        2022",
        "Rent.........$   1,200   $     900",
        "Repairs......      (45)         30",
    ]
    assert lines(column(72, 200, rows)) == [
        "Item: Rent; 2023: $1,200; 2022: $900",
        "Item: Repairs; 2023: (45); 2022: 30",
    ]


def test_wrapped_cells_are_one_row():
    rows = [
        ("Berth", "Depth", "Use"),
        ("Outer harbour and", "9 m", "Tankers and other ships of deep"),
        ("north quay", "", "draught"),
        ("Inner basin", "4 m", "Yachts"),
    ]
    assert lines(cells(rows, step=12)) == [
        "Berth: Outer harbour and north quay; Depth: 9 m; Use: Tankers and other ships of deep draught",
        "Berth: Inner basin; Depth: 4 m; Use: Yachts",
    ]


def test_a_ruled_cell_that_spans_rows_stands_in_each():
    rows = [("Coast", "Port", "Pilot"), ("North", "Arle", "Needed"), ("", "Brenn", "Not needed")]
    rules = [rule(66, y, 380, y) for y in (190, 204, 232)] + [rule(190, 218, 380, 218)]
    rules += [rule(x, 190, x, 232) for x in (66, 190, 290, 380)]
    assert lines(cells(rows) + rules)[1] == "Coast: North; Port: Brenn; Pilot: Not needed"


def test_a_word_that_overflows_its_ruled_cell_stays_in_it():
    rows = [("File", "Use"), ("/var/lib/tides/tables/brenn", "Heights"), ("/etc/tides", "Settings"), ("/tmp", "Scraps")]
    rules = [rule(66, y, 290, y) for y in range(190, 247, 14)] + [rule(x, 190, x, 246) for x in (66, 190, 290)]
    assert lines(cells(rows, bold=1) + rules)[0] == "File: /var/lib/tides/tables/brenn; Use: Heights"


def test_a_wrapped_name_does_not_spread_between_distant_rules():
    rows = [
        ("", "", "Foreign", ""),
        ("Port", "Local", "ships", "Yachts"),
        ("Arle", "1", "2", "3"),
        ("Brenn", "4", "5", "6"),
    ]
    rules = [rule(66, y, 480, y) for y in (190, 218, 246)] + [rule(190, 190, 190, 246)]
    assert lines(cells(rows) + rules)[0] == "Port: Arle; Local: 1; Foreign ships: 2; Yachts: 3"


def test_rows_indented_under_a_label_are_its_group():
    rows = [TRADE[0], ("North",), ("  Arle", "1", "2"), ("South",), ("  Brenn", "3", "4")]
    assert lines(cells(rows))[1] == "South; Port: Brenn; Imports: 3; Exports: 4"


@pytest.mark.parametrize(("first", "gap", "bold"), [("Port", 0, 0), ("Quay", 10, 0), ("Quay", 0, 1)])
def test_a_second_table_has_its_own_names(first, gap, bold):
    second = cells([(first, "Injuries", "Deaths"), ("Arle", "12", "3"), ("Brenn", "41", "9")], top=242 + gap, bold=bold)
    assert lines(cells(TRADE) + second) == [
        *NAMED,
        f"{first}: Arle; Injuries: 12; Deaths: 3",
        f"{first}: Brenn; Injuries: 41; Deaths: 9",
    ]


def test_one_grid_may_hold_two_tables():
    second = cells([("Quay", "Injuries", "Deaths"), ("Arle", "12", "3")], top=242, bold=1)
    rules = [rule(66, y, 380, y) for y in range(190, 261, 14)] + [rule(x, 190, x, 260) for x in (66, 190, 290, 380)]
    assert lines(cells(TRADE, bold=1) + second + rules) == [*NAMED, "Quay: Arle; Injuries: 12; Deaths: 3"]


def test_words_under_a_group_row_are_values():
    rows = [
        ("Plan", "Basic", "Full"),
        ("Price", "5", "25"),
        ("Service:",),
        ("Help", "Mail", "Phone"),
        ("Seats", "1", "10"),
    ]
    assert lines(cells(rows))[-1] == "Service; Plan: Seats; Basic: 1; Full: 10"


def test_rows_under_what_may_be_a_second_header_go_without_names():
    rows = [*TRADE, ("Quay", "Injuries", "Deaths"), ("Arle", "12", "3"), ("Brenn", "41", "9")]
    assert lines(cells(rows)) == [*NAMED, "Quay | Injuries | Deaths", "Arle | 12 | 3", "Brenn | 41 | 9"]


@pytest.mark.parametrize(
    "rows",
    [
        TRADE[1:],
        [("Founded", "1990", "1985"), ("Staff", "20", "30"), ("Ships", "4", "7")],
        [("Owner:", "The Trust"), ("Built:", "1,990"), ("Berths:", "14")],
        [("Arle", "open", "tidal"), ("Brenn", "shut", "deep")],
        [("Port", "Imports", "Exports"), ("Arle", "1", "2", "3"), ("Brenn", "4", "5", "6")],
    ],
    ids=["no header", "years as values", "a form", "words alone", "a name too few"],
)
def test_in_doubt_a_table_has_no_names(rows):
    assert lines(cells(rows)) == [" | ".join(row).replace(": |", ":") for row in rows]


def test_a_table_goes_on_over_a_page_and_each_row_knows_its_page():
    more = [("Tolvik", "385", "150"), ("Verrin", "12", "40")]
    first = [*cells(TRADE, top=650), put(72, 700, "Continued on the next page")]
    snapshot = read(
        pdf(first, [put(72, 90, "Table 1 (continued)"), *cells(TRADE[:1] + more, top=110)], cells(more, top=110))
    )
    [table] = snapshot.tables
    assert [(snapshot.page_at(row.start), row.named) for row in table.rows] == [(n // 2 + 1, True) for n in range(6)]


def test_another_table_on_the_next_page_takes_no_names_from_this_one():
    other = [("Tolvik", "385", "150"), ("Verrin", "12", "40")]
    assert lines(cells(TRADE), cells(other, xs=(72, 160, 420)))[2] == "Tolvik | 385 | 150"
    assert lines(cells(TRADE), [put(72, 180, "Table 2. Injuries"), *cells(other)])[3] == "Tolvik | 385 | 150"


def test_rows_at_the_edge_of_every_page_are_no_running_heads():
    pages = [
        cells([TRADE[0][:2], *((f"Berth {page}{row}", str(7 * row + page * 3)) for row in range(50))], top=50)
        for page in range(4)
    ]
    [table] = read(pdf(*pages)).tables
    assert (len(table.rows), table.columns) == (200, [["Port"], ["Imports"]])


def test_a_table_in_one_column_of_a_page_keeps_clear_of_the_other():
    left = [*column(40, 164, PROSE[:2]), *cells(TRADE, xs=(40, 120, 190), step=12), *column(40, 250, PROSE)]
    assert lines(left + column(320, 164, PROSE * 4))[1:3] == NAMED


def test_a_sideways_table_on_an_upright_page_is_read_too():
    assert lines([*column(72, 100, PROSE * 2), SIDEWAYS, *cells(TRADE, top=400)])[1:] == NAMED

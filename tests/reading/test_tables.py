"""Tables as people lay them out. A row is named rightly or not at all."""

import pytest

from worker.pipeline.read import UnreadableError, read
from worker.pipeline.read.document import Document
from worker.pipeline.read.tables import RawCell, table_blocks


def lines(rows, **hints):
    cells = [row.split("|") if isinstance(row, str) else row for row in rows]
    return [line for block in table_blocks(cells, **hints) for line in block.text.split("\n")]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Port|In|Out", "Brenn||9"], ["Port: Brenn; Out: 9"]),
        (["Brenn||9", "Tovey|3|4"], ["Brenn | | 9", "Tovey | 3 | 4"]),
        (["Owner|Varn", "Budget|4 million", "Crew|12"], ["Owner | Varn", "Budget | 4 million", "Crew | 12"]),
        (["Owner:|Varn", "Crew:|12"], ["Owner: Varn", "Crew: 12"]),
        (["Brenn|1990|2004", "Tovey|1985|2011"], ["Brenn | 1990 | 2004", "Tovey | 1985 | 2011"]),
        (["|2023|2024", "Brenn.......|4|5"], ["Brenn; 2023: 4; 2024: 5"]),
        (
            ["Cost|2023|2024", "Rent|2000|2100", "Fuel|900|950", "Ice|30|32"],
            ["Cost: Rent; 2023: 2000; 2024: 2100", "Cost: Fuel; 2023: 900; 2024: 950", "Cost: Ice; 2023: 30; 2024: 32"],
        ),
        (["Age|0–17|18–64", "Brenn|4|5"], ["Age: Brenn; 0–17: 4; 18–64: 5"]),
        (["Port|Net|Gross", "|(t)|(kg)", "Brenn|4|5"], ["Port: Brenn; Net (t): 4; Gross (kg): 5"]),
        (["|Deaths|Deaths", "Sex|Old|New", "Men|4|5"], ["Sex: Men; Deaths Old: 4; Deaths New: 5"]),
        (["||At year end", "|2023|2024", "Cash|4|5"], ["Cash; At year end 2023: 4; At year end 2024: 5"]),
        (["Port|Net|", "|weight|Crew", "Brenn|4|5"], ["Port: Brenn; Net weight: 4; Crew: 5"]),
        (["Port|In|Out", "Brenn||", "Tovey|3|4"], ["Port: Brenn", "Port: Tovey; In: 3; Out: 4"]),
        (
            ["Port|In|Out", "Brenn|n/a|n/a", "Tovey|3|4", "Ardle|5|6"],
            ["Port: Brenn; In: n/a; Out: n/a", "Port: Tovey; In: 3; Out: 4", "Port: Ardle; In: 5; Out: 6"],
        ),
        (["Port|In", "Brenn|4", "Port|In", "Tovey|3"], ["Port: Brenn; In: 4", "Port: Tovey; In: 3"]),
        (["Port|In", "Brenn|4", "|", "Ship|Crew", "Alma|3"], ["Port: Brenn; In: 4", "Ship: Alma; Crew: 3"]),
        (["||", "|Port|In", "|Brenn|4", "||", "|Source: our books|"], ["Port: Brenn; In: 4", "Source: our books"]),
        (
            ["|2024", "Current:|", "Cash|4", "Total current|4", "Land|9"],
            ["Current; Cash; 2024: 4", "Current; Total current; 2024: 4", "Land; 2024: 9"],
        ),
    ],
)
def test_rows_carry_the_right_names(rows, expected):
    assert lines(rows) == expected


def test_a_second_marked_header_starts_a_second_table():
    def header(*names):
        return [RawCell(name, header=True) for name in names]

    rows = [header("Port", "Imports"), "Brenn|410", header("Port", "Injuries"), "Brenn|41"]
    assert lines(rows) == ["Port: Brenn; Imports: 410", "Port: Brenn; Injuries: 41"]


def test_a_table_over_two_pages_is_one_table():
    rows = [["Port", "In"], ["Brenn", "4"], ["Port", "In"], ["Tovey", "3"]]
    snapshot = Document(table_blocks(rows, pages=[0, 0, 1, 1]), pages=2).snapshot()
    [table] = snapshot.tables
    assert [snapshot.page_at(row.start) for row in table.rows] == [1, 2]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# By A, B, C\nPort,In\nBrenn,4", "# By A, B, C\n\nPort: Brenn; In: 4"),
        ("Cargo\nMade:,May\n\nPort,In,Out\nBrenn,4,5", "Cargo\n\nMade: May\n\nPort: Brenn; In: 4; Out: 5"),
        ("Port,In\nBrenn,1,400\nTovey,3\nArdle,5", "Brenn | 1 | 400\nPort: Tovey; In: 3\nPort: Ardle; In: 5"),
        ('Port,Ship\nBrenn,"Alma\nTovey,Ida', 'Port: Brenn; Ship: "Alma\nPort: Tovey; Ship: Ida'),
        ("Depth\n4,5\n3,25", "Depth: 4,5\nDepth: 3,25"),
        ("Port;Fee, net\nBrenn;4,5", "Port: Brenn; Fee, net: 4,5"),
        ('Port, Code\nBrenn, "a, b"\nTovey,="007"', "Port: Brenn; Code: a, b\nPort: Tovey; Code: 007"),
    ],
)
def test_a_csv_file_is_read_as_it_was_meant(source, expected):
    assert read(source.encode(), name="a.csv").text == expected


def test_a_very_long_cell_is_read():
    assert len(read(b"Port,Log\nBrenn," + b"x" * 200_000, name="a.csv").text) > 200_000


def test_a_table_past_the_limit_is_refused_and_not_cut():
    with pytest.raises(UnreadableError, match="more than 2,000,000 cells"):
        read(b"1,2,3,4,5\n" * 900_000, name="a.csv")


@pytest.mark.parametrize(
    "source",
    [
        "Port | In\n-----+---\nBrenn | 4\nTovey | 3",
        "+-------+----+\n| Port  | In |\n+-------+----+\n| Brenn | 4  |\n| Tovey | 3  |\n+-------+----+",
        "Port         In\nBrenn ......  4\nTovey ......  3",
        "Port\tIn\nBrenn\t4\nTovey\t3",
    ],
)
def test_a_table_typed_in_plain_text_is_a_table(source):
    assert read(source.encode(), name="a.txt").text == "Port: Brenn; In: 4\nPort: Tovey; In: 3"

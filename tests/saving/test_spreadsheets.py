"""CSV and XLSX, as the csv module and openpyxl read them."""

import csv
import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from nightdesk import InputError
from nightdesk.service.results import rendered
from tests.saving.results import by_a_model, content, hostile, quoting, result, tabled, visible
from tests.writing.dossiers import QUOTES, tides
from worker.render.typed_values import typed_column

PORTS = {
    "Calls": ["412,300", "-7", "about 300", None],
    "Depth": ["16.50 metres", ("11 metres", "12 metres"), "40 feet", "9 metres"],
    "Opened": ["2024-03-05", "5 March 1998", ..., "03/05/2024"],
    "Tidal": ["Yes", "no", None, None],
    "Motto": ["=1+1", "@sea", "1917", "Steady"],
}


def workbook(saved):
    return openpyxl.load_workbook(io.BytesIO(content(saved, "xlsx")))


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def csv_rows(saved):
    return list(csv.DictReader(io.StringIO(content(saved, "csv").decode("utf-8-sig"), newline="")))


def test_a_workbook_has_typed_values():
    sheet = workbook(tabled(PORTS)).worksheets[0]
    assert [[cell.value.date() if cell.is_date else cell.value for cell in row] for row in sheet.rows] == [
        ["Name", "Calls", "Depth (metres)", "Opened", "Tidal", "Motto"],
        ["Port 1", 412300, 16.5, date(2024, 3, 5), True, "=1+1"],
        ["Port 2", -7, 11, date(1998, 3, 5), False, "@sea"],
        ["Port 3", "about 300", "40 feet", None, None, "1917"],
        ["Port 4", None, 9, "03/05/2024", None, "Steady"],
    ]
    assert [cell.data_type for cell in sheet[2]] == list("snndbs")
    assert sheet["C2"].number_format == "0.00"
    assert len({sheet[name].fill.fgColor.rgb for name in ("C2", "C3", "D4", "B5")}) == 4


def test_the_second_sheet_has_each_cells_state_quote_and_source():
    saved = tabled(PORTS)
    sheet = workbook(saved).worksheets[1]
    rows = records(sheet)
    assert len({row["Cell"] for row in rows}) == 20
    assert [(row["State"], row["Value"], row["Quote"]) for row in rows if row["Cell"] == "C3"] == [
        ("disputed", text, f"The harbour master gives {text}.") for text in ("11 metres", "12 metres")
    ]
    assert [row["State"] for row in rows if row["Cell"] in ("D4", "B5")] == ["failed", "not_found"]
    for row, address in zip(rows, sheet["I"][1:], strict=True):
        if row["Finding"]:
            [evidence] = saved.findings[row["Finding"] - 1].evidence
            assert (row["Quote"], row["Address"]) == (evidence.quote, evidence.url)
            assert f"{address.hyperlink.target}#{address.hyperlink.location}" == evidence.link


def test_csv_has_typed_values_with_their_evidence():
    first, second, third, _ = csv_rows(tabled(PORTS))
    assert list(first.values())[:6] == ["Port 1", "412300", "16.50", "2024-03-05", "TRUE", "'=1+1"]
    assert (second["Calls"], second["Depth (metres): state"], third["Opened: state"]) == ("-7", "disputed", "failed")
    assert second["Depth (metres): quote"].splitlines() == [f"The harbour master gives {n} metres." for n in (11, 12)]
    assert first["Calls: source"].startswith("https://site1.example/tides#:~:text=")


def test_a_matrix_is_typed_as_its_plan_says():
    saved = tabled(
        {
            "Code": ["1917", "2001", "42"],
            "Trade": ["1.2 million tonnes", "over 40 tonnes", "7 barrels"],
            "Opened": ["1998", "2024-03-05", "2001-02"],
            "Tidal": ["yes", ("no", "yes"), ...],
        }
    )
    [table] = saved.tables
    table.types = ["text", "number", "date", "yes_no"]
    first, second, third = (row.cells for row in table.rows)
    first[1].number, first[1].unit, third[1].number, third[1].unit = 1.2e6, "tonnes", 7, "barrels"
    second[3].state, second[3].earlier, second[3].others = "found", second[3].others, []
    third[3].reason = "The search failed."
    values, evidence, _ = workbook(saved)
    assert [[cell.value.date() if cell.is_date else cell.value for cell in row[1:]] for row in values.rows] == [
        ["Code", "Trade (tonnes)", "Opened", "Tidal"],
        ["1917", 1_200_000, "1998", True],
        ["2001", "over 40 tonnes", date(2024, 3, 5), False],
        ["42", "7 barrels", "2001-02", None],
    ]
    assert [(row["State"], row["Value"], row["Note"]) for row in records(evidence) if row["Cell"] in ("E3", "E4")] == [
        ("found", "no", None),
        ("replaced", "yes", None),
        ("failed", None, "The search failed."),
    ]
    assert csv_rows(saved)[1]["Tidal: quote"] == "The harbour master gives no."


def test_a_models_inference_is_marked_as_one():
    saved = by_a_model()
    assert [row["Highest"] for row in csv_rows(saved)] == ["At new moon", "Inference: Likewise"]
    book = workbook(saved)
    assert book.worksheets[0]["C3"].value == "Inference: Likewise"
    assert [row["Page"] for row in records(book["Evidence"]) if row["Cell"] == "B2"] == [7]


def test_statistics_are_a_table_and_csv_says_what_it_leaves_out():
    case = tides()
    case.dossier.stop_reason = "time_limit"
    saved = result(case)
    [row] = csv_rows(saved)
    assert (row["Value"], row["Unit"], row["Value: quote"]) == ("16", "metres", QUOTES[2])
    saved.tables = tabled({"Calls": [None]}).tables
    book = workbook(saved)
    assert book.sheetnames == ["Table 1", "Evidence", "Table 2", "About"]
    assert ("Warning", saved.cause) in book["About"].values
    assert [each[:28] for each in rendered(saved, "csv").remarks] == [saved.cause[:28], "CSV holds the first of 2 tab"]


@pytest.mark.parametrize("format_", ["csv", "xlsx"])
def test_a_run_without_a_table_is_refused(format_):
    with pytest.raises(InputError, match=r"has no table.*rows and columns"):
        content(quoting(QUOTES[0]), format_)


def test_a_number_is_read_in_the_language_of_its_quote():
    german = "Der Hafenmeister gibt die Tiefe des Beckens bei Niedrigwasser mit {} an."
    assert [row["Depth"] for row in csv_rows(tabled({"Depth": ["1,500", "2.500"]}, german))] == ["1.500", "2500"]
    assert [row["Depth"] for row in csv_rows(tabled({"Depth": ["1,500", "2.500"]}))] == ["1500", "2.500"]


@settings(max_examples=40)
@given(hostile | hostile.map("<r>{}</r>".format) | hostile.map("{{={}}}".format))
def test_text_stays_text(text):
    saved = tabled({f"={text}": [f"{text}"]}, quote="{} said")
    saved.tables[0].rows[0].name = text
    book = workbook(saved)
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} <= set("snd")
    assert {visible(each or "") for each in next(book.worksheets[0].iter_rows(2, values_only=True))} <= {
        visible(text),
        visible(unescape(text)),
    }
    [row] = csv_rows(saved)
    assert visible(row["Name"]) in (visible(text), visible(f"'{text}"))
    assert not any(each.lstrip().startswith(tuple("=+-@")) for each in (*row, *row.values()))


@given(
    st.decimals(-(10**11), 10**11, places=2) | st.integers(-(10**14), 10**14).map(Decimal),
    st.sampled_from([("en", ",."), ("en", " ."), ("de", ".,"), ("fr", "\u202f,"), ("de", "’.")]),
    st.sampled_from(["", "%", "km/h"]),
)
def test_a_number_keeps_its_value_however_it_is_written(number, manner, unit):
    language, marks = manner
    text = f"{number:,f}".translate(str.maketrans(",.", marks)) + f" {unit}"
    assert typed_column([text], [language]) in (([number], unit), *[([text], "")] * (text.count(".") == 3))


@pytest.mark.parametrize(
    "text",
    [
        *"007 +4930123456 1234567890123456 3.10.1 192.168.100.200 5G 1990s 10-20 <5 1,23,4".split(),
        *("5 May", "2024-02-30", "1850-01-01"),
    ],
)
def test_what_a_spreadsheet_would_spoil_stays_as_written(text):
    assert typed_column([text], ["en"]) == ([text], "")

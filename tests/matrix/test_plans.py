"""A matrix in a plan, and its rows in a file."""

import csv
import io
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from queue_specs.errors import PlanError
from queue_specs.reader import make_plan
from scheduler.row_files import with_rows_read
from scheduler.workspace import Workspace
from tests.matrix.conftest import PLAN
from tests.standing.conftest import office  # noqa: F401

NAMES = ["Orrin", "Tavy, Upper", "Brénn"]


def rows_of(folder, content, name="list.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    plan, notes = with_rows_read(make_plan(PLAN | {"rows": name}), Workspace(folder), confined=True)
    return plan.rows, " ".join(notes)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"columns": []}, "Add 'columns'"),
        ({"rows": [f"r{n}" for n in range(2001)]}, "more than 2,000"),
        ({"columns": [f"c{n}" for n in range(31)]}, "more than 30"),
        ({"rows": "Orrin, Tavy"}, "write a list of names"),
        ({"rows": ["Orrin", "–"]}, "no letter or digit"),
        ({"columns": ["Depth", "depth"]}, "named twice"),
        ({"columns": [{"name": "Kind", "type": "choice"}]}, "two or more 'choices'"),
        ({"columns": [{"name": "Kind", "type": "nmber"}]}, "Did you mean 'number'"),
        ({"dimensions": ["History"]}, "takes no 'dimensions'"),
    ],
)
def test_a_faulty_matrix_is_refused_with_its_cause(fields, cause):
    with pytest.raises(PlanError, match=cause):
        make_plan(PLAN | fields)


def test_rows_that_are_not_understood_are_not_called_missing_too():
    with pytest.raises(PlanError) as refusal:
        make_plan(PLAN | {"rows": "Orrin, Tavy"})
    assert [fault.field for fault in refusal.value.faults] == ["rows"]


def test_default_limits_grow_with_the_rows_and_given_ones_stay():
    small, large = (make_plan(PLAN | {"rows": [f"r{n}" for n in range(count)]}) for count in (2, 2000))
    assert large.time_limit > 20 * small.time_limit
    assert large.token_limit > 20 * small.token_limit
    assert make_plan(PLAN | {"time_limit": 60}).time_limit == 60


@pytest.mark.parametrize(
    "content",
    [
        'Lake\nOrrin\n"Tavy, Upper"\nBrénn\n',
        "Name\nOrrin\nTavy, Upper\n\nBrénn\nOrrin",
        "Survey of 2026\n\nLAKE;Size\r\nOrrin;1,5\r\n;\r\nTavy, Upper;2\r\nBrénn\r\n".encode("utf-16"),
        ',Water,Size\n,Orrin,3\n,"Tavy, Upper",4\n,Brénn,\n'.encode("cp1252"),
        "Our list\n# Exported today\nLakes;Size\nOrrin;3\nTavy, Upper;4\nBrénn;5\nTotal;12\n",
        "Deep lakes\n\nLake;Note\nOrrin;x\nTavy, Upper;\nBrénn;\n",
        'Orrin,3\n"Tavy, Upper",4\nBrénn,5\n',
    ],
)
def test_a_row_file_is_read_however_it_was_saved(tmp_path, content):
    assert rows_of(tmp_path, content)[0] == NAMES


@pytest.mark.parametrize("above", [[["Lake"]], [["Our survey"], [], ["Lake", "Owner", "Size"]], []])
@pytest.mark.parametrize("beside", [[], ["Estate", 4]])
def test_a_workbook_gives_every_name_of_its_first_sheet(tmp_path, above, beside):
    book, saved = Workbook(), io.BytesIO()
    for row in [*above, [NAMES[0], *beside], [NAMES[1]], [NAMES[2], *beside], ["Esk"]]:
        book.active.append(row)
    book.create_sheet().append(["Other", "things"])
    book.save(saved)
    names, notes = rows_of(tmp_path, saved.getvalue(), "list.xlsx")
    assert names == [*NAMES, "Esk"]
    assert "only the first sheet" in notes


@pytest.mark.parametrize(
    "cover", [[], ["Survey of 2026"], ["Deep lakes", "The list is on the next sheet."], ["Survey", "Ines Varga"]]
)
def test_an_empty_first_sheet_or_a_cover_is_passed_over(tmp_path, cover):
    book, saved = Workbook(), io.BytesIO()
    for sheet, lines in ((book.active, cover), (book.create_sheet("List"), ["Lake", *NAMES])):
        for line in lines:
            sheet.append([line])
    book.save(saved)
    names, notes = rows_of(tmp_path, saved.getvalue(), "list.xlsx")
    assert names == NAMES
    assert "the sheet “List”" in notes or not cover


@given(
    st.lists(st.from_regex(r"Z[a-zé]{2,6}([ ,;'] ?[A-Z][a-z]{2,5})?", fullmatch=True), min_size=1, unique=True),
    st.sampled_from(",;\t"),
)
def test_names_that_a_spreadsheet_wrote_come_back(tmp_path_factory, names, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([["Name", "Size"], *([name, 1] for name in names)])
    expected = list(dict.fromkeys(" ".join(name.split()) for name in names))
    assert rows_of(tmp_path_factory.getbasetemp(), written.getvalue())[0] == expected


def test_a_first_line_that_may_be_a_header_or_a_row_is_named(tmp_path):
    assert "“Orrin” was taken for a row" in rows_of(tmp_path, "Orrin\nTavy\n")[1]
    assert "“Orrin” was taken for the header" in rows_of(tmp_path, "Orrin,Wales\nTavy,Devon\n")[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name\n", "has no names"),
        ("No,Name\n1,Orrin\n2,Tavy\n", "has only numbers"),
        ("Name\n" + "".join(f"r{n}\n" for n in range(2001)), "2,001 rows"),
    ],
    ids=["empty", "numbered", "long"],
)
def test_a_row_file_of_no_use_is_refused(tmp_path, content, cause):
    with pytest.raises(PlanError, match=cause):
        rows_of(tmp_path, content)


def test_a_queued_plan_reads_no_rows_from_outside_the_workspace(tmp_path):
    (tmp_path / "home").mkdir()
    with pytest.raises(PlanError, match="outside the workspace"):
        rows_of(tmp_path / "home", "Name\nOrrin\n", "../list.csv")


def test_a_standing_matrix_reads_its_file_afresh_and_its_limits_follow(office):  # noqa: F811
    file = office.workspace.root / "lakes.csv"
    file.write_text("Lake\nOrrin\n")
    office.drop(plan=PLAN | {"rows": "lakes.csv", "schedule": "@weekly"})
    office.end_runs()
    file.write_text("Lake\nOrrin\nTavy\n")
    office.tick(office.next_at() + timedelta(seconds=1))
    first, second = (run.plan for run in office.runs())
    assert (first.rows, second.rows) == (["Orrin"], ["Orrin", "Tavy"])
    assert second.time_limit > first.time_limit


def test_validate_says_what_to_expect(bare_home, lakes):
    bare_home.settings |= lakes.settings | {"LLM_API_BASE": f"{lakes.web.url}/v1", "LLM_API_KEY": "k", "LLM_MODEL": "m"}
    told = bare_home.run("validate", bare_home.write("lakes.json", PLAN)).stderr
    assert "Expect 8 searches and up to 20 pages, and up to 4 model calls" in told

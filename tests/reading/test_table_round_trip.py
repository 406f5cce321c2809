"""Random tables are written in each format, and every cell must come back under its headers.

To add a format, write a function from a `Sample` to bytes and give it an entry in `WRITERS`.
"""

import csv
import io
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import groupby

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from tests.reading.containers import docx, open_document, para, saved, text_run
from tests.reading.pdfs import PDF_STYLES, as_pdf
from worker.pipeline.read import read
from worker.pipeline.read.tables import RawCell

SEEDS = range(60)
PLACES = "Brenn Tolvik Ardle Keswin Ostrel Malmö Quillon Tovey Wrenby Verrin Sète Orlen".split()
MEASURES = ["Imports", "Exports", "Transit", "Net weight", "Crew", "Fees paid", "Depth"]
UPPER_HEADERS = ["2022", "2023", "Winter", "Summer season", "Planned"]
GROUPS = ["North", "South coast", "Islands"]
UNITS = ["t", "kg", "%", "EUR"]
REMARKS = ["closed", "dry, mostly", 'the "old" pier', "open; tidal", "fish & ice", "a | b", "<none>"]


@dataclass
class Sample:
    caption: str
    columns: list[list[str]]
    """Each column's headers from the top down. The first column has the rows' labels."""
    units: list[str]
    rows: list[tuple[str, list[str]]]
    """Each row's group, if the table has groups, and its cells."""

    def header_rows(self) -> list[list[RawCell | None]]:
        """With None where a merged cell covers the place."""
        if all(len(headers) == 1 for headers in self.columns):
            return [[RawCell(name, header=True) for [name] in self.columns]]
        upper, lower = [], []
        for name, run in groupby(self.columns, key=lambda headers: headers[0]):
            under = [RawCell(headers[1], header=True) for headers in run if headers[1:]]
            upper += [RawCell(name, len(under) or 1, 1 if under else 2, True), *[None] * (len(under) - 1)]
            lower += under or [None]
        return [upper, lower]

    def body_rows(self) -> list[list[RawCell | None]]:
        """A group row is one marked cell across the table."""
        width, rows = len(self.columns), []
        for group, run in groupby(self.rows, key=lambda row: row[0]):
            rows += [[RawCell(group, width, header=True), *[None] * (width - 1)]] * bool(group)
            rows += [list(map(RawCell, cells)) for _, cells in run]
        return rows

    def unmerged(self) -> list[list[str]]:
        """As a spreadsheet saves it: a merged cell's text is in its first place only."""
        return [[cell.text if cell else "" for cell in row] for row in (*self.header_rows(), *self.body_rows())]

    def expected(self) -> list[tuple]:
        return [
            (cell, [*filter(None, [group]), *cells[: min(column, 1)]], self.columns[column], self.units[column])
            for group, cells in self.rows
            for column, cell in enumerate(cells)
            if cell
        ]


def figure(rng):
    number = rng.choice([rng.randint(0, 999), rng.randint(3000, 999_999)])
    return rng.choice([f"{number}", f"{number:,}", f"{number / 10:.1f}", f"-{number}", f"{number % 100},5"])


def sample(seed, features):
    """Each feature that the format can hold is used in about half of the samples."""
    rng = random.Random(seed)
    used = {feature for feature in sorted(features) if rng.random() < 0.5}
    measures = [
        (name, rng.choice(UNITS) if "units" in used else "") for name in rng.sample(MEASURES, rng.randint(2, 3))
    ]
    uppers = [[name] for name in rng.sample(UPPER_HEADERS, 2)] if "merged headers" in used else [[]]
    columns = [[*upper, f"{name} ({unit})" if unit else name] for upper in uppers for name, unit in measures]
    units = [unit for _ in uppers for _, unit in measures]
    labels, rows = rng.sample(PLACES, rng.randint(2, 6)), []
    for group in rng.sample(GROUPS, 2) if "groups" in used else [""]:
        for label in labels:
            cells = [figure(rng) for _ in columns]
            if "empty cells" in used and rows:
                cells[rng.randrange(len(cells))] = ""
            rows.append((group, [label, *cells, *[rng.choice(REMARKS)] * ("remarks" in used)]))
    if "remarks" in used:
        columns, units = [*columns, ["Remark"]], [*units, ""]
    return Sample("Cargo by port" * ("caption" in used), [["Port"], *columns], ["", *units], rows)


def as_html(table):
    def row(cells):
        return "<tr>" + "".join(
            f"<t{'dh'[cell.header]} colspan={cell.across} rowspan={cell.down}>{escape(cell.text)}"
            for cell in cells
            if cell
        )

    rows = "".join(map(row, (*table.header_rows(), *table.body_rows())))
    return f"<html><body><table><caption>{table.caption}</caption>{rows}</table>".encode()


def as_markdown(table):
    def line(cells):
        bold = "" if any(cells[1:]) else "**"
        cells = [f"{bold}{cells[0]}{bold}", *cells[1:]]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    first, *rest = map(line, table.unmerged())
    return "\n".join([first, "|---" * len(table.columns) + "|", *rest]).encode()


def as_csv(delimiter, encoding, opening=""):
    def write(table):
        file = io.StringIO()
        title = [[table.caption, *[""] * (len(table.columns) - 1)], []] if table.caption else []
        csv.writer(file, delimiter=delimiter).writerows(title + table.unmerged())
        return (opening + file.getvalue()).encode(encoding)

    return write


def as_docx(table):
    def row(cells, number):
        written = ""
        for column, cell in enumerate(cells):
            if cell:
                merge = f'<gridSpan val="{cell.across}"/>' + '<vMerge val="restart"/>' * (cell.down > 1)
                written += f"<tc><tcPr>{merge}</tcPr>{para(text_run(cell.text, '<b/>' * cell.header))}</tc>"
            elif number == 1 and len(table.columns[column]) == 1 < len(table.header_rows()):
                written += "<tc><tcPr><vMerge/></tcPr><p/></tc>"
        return f"<tr>{written}</tr>"

    rows = "".join(row(cells, number) for number, cells in enumerate(table.header_rows() + table.body_rows()))
    return docx(para(table.caption, '<pStyle val="Caption"/>') + f"<tbl>{rows}</tbl>")


def as_xlsx(table):
    """Away from the sheet's corner, with whole numbers stored as numbers."""
    book = Workbook()
    sheet = book.active
    sheet["B2"] = table.caption
    for row, cells in enumerate(table.header_rows() + table.body_rows(), 4):
        for column, cell in enumerate(cells, 2):
            if cell:
                whole = re.fullmatch(r"-?[1-9]\d*(,\d{3})*", cell.text)
                written = sheet.cell(row, column, int(cell.text.replace(",", "")) if whole else cell.text)
                written.number_format = "#,##0" if whole and "," in cell.text else "General"
                written.font = Font(bold=cell.header)
                sheet.merge_cells(None, row, column, row + cell.down - 1, column + cell.across - 1)
    return saved(book)


def as_open_document(kind):
    def written(cell):
        if not cell:
            return "<table:covered-table-cell/>"
        spans = f'table:number-columns-spanned="{cell.across}" table:number-rows-spanned="{cell.down}"'
        return f"<table:table-cell {spans}><text:p>{escape(cell.text)}</text:p></table:table-cell>"

    def write(table):
        rows = [[RawCell(table.caption)], *table.header_rows(), *table.body_rows()]
        cells = "".join(f"<table:table-row>{''.join(map(written, row))}</table:table-row>" for row in rows)
        return open_document(kind, f'<table:table table:name="Cargo">{cells}</table:table>')

    return write


FEATURES = frozenset(("caption", "merged headers", "groups", "empty cells", "units", "remarks"))


@dataclass
class Writer:
    write: Callable[[Sample], bytes]
    features: frozenset[str] = FEATURES
    seeds: range = SEEDS


WRITERS = {
    "table.html": Writer(as_html),
    **{f"{style}.pdf": Writer(partial(as_pdf, style=style)) for style in PDF_STYLES},
    "table.md": Writer(as_markdown, FEATURES - {"caption"}),
    "commas.csv": Writer(as_csv(",", "utf-8-sig")),
    "semicolons.csv": Writer(as_csv(";", "utf-8")),
    "stated-separator.csv": Writer(as_csv("|", "utf-8", "sep=|\r\n")),
    "table.tsv": Writer(as_csv("\t", "utf-16")),
    "table.docx": Writer(as_docx),
    "table.xlsx": Writer(as_xlsx),
    "table.odt": Writer(as_open_document("text")),
    "table.ods": Writer(as_open_document("spreadsheet")),
}


def filled_cells(table, text):
    """Where each ends, with its value, its row's headers, its column's headers and its unit."""
    for row in table.rows:
        values = row.cells(text)
        for column, value in enumerate(values):
            if value:
                headers, unit = (table.columns[column], table.units[column]) if row.named else ([], "")
                end = row.start + row.bounds[2 * column + 1]
                yield end, (value, table.row_headers(row, values[:column]), headers, unit)


@pytest.mark.parametrize("name", WRITERS)
def test_every_cell_comes_back_under_its_headers(name):
    writer = WRITERS[name]
    for seed in writer.seeds:
        written = sample(seed, writer.features)
        snapshot = read(writer.write(written), name=name)
        assert len(snapshot.tables) == 1, (seed, snapshot.text)
        [table] = snapshot.tables
        cells = list(filled_cells(table, snapshot.text))
        found = [cell for _, cell in cells]
        assert (found, table.caption) == (written.expected(), written.caption), (seed, snapshot.text)
        for end, (value, _, column_headers, _) in cells:
            assert snapshot.text[:end].endswith(f"{' '.join(column_headers)}: {value}")

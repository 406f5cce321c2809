"""CSV and TSV, as one table whose first row names the columns."""

import csv
import io

from worker.pipeline.read.document import Document, table


def read_delimited(source: str) -> Document:
    # Where the comma is the decimal mark, spreadsheets part their cells with semicolons.
    header = source.lstrip().partition("\n")[0]
    delimiter = max("\t;,", key=lambda mark: len(next(csv.reader(header.splitlines(), delimiter=mark))))
    rows = [row for row in csv.reader(io.StringIO(source, newline=""), delimiter=delimiter) if any(row)]
    if not rows:
        return Document([])
    named = not any(cell.strip().replace(".", "", 1).isdecimal() and len(cell.strip()) != 4 for cell in rows[0])
    return Document([table(rows[0], rows[1:]) if named else table([], rows)])

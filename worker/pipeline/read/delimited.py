"""CSV and TSV, as one table whose first row names the columns."""

import csv
import io

from worker.pipeline.read.document import Document
from worker.pipeline.read.tables import table_blocks


def read_delimited(source: str) -> Document:
    # Where the comma is the decimal mark, spreadsheets part their cells with semicolons.
    header = source.lstrip().partition("\n")[0]
    delimiter = max("\t;,", key=lambda mark: len(next(csv.reader(header.splitlines(), delimiter=mark))))
    return Document(table_blocks(csv.reader(io.StringIO(source, newline=""), delimiter=delimiter), header_likely=True))

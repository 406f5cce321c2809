"""CSV and TSV, as spreadsheets and other programs write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.tables import table_blocks
from worker.pipeline.read.tables.cells import MAX_CELLS, are_names, is_figure, is_period

SAMPLE_ROWS = 200
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.S)
_STATED = re.compile(r'\s*"?sep=(.)"?[,;\t]*\n', re.I)
_KEPT_AS_TEXT = re.compile(r'="(.*)"')
_NUMBER_WITH_COMMAS = re.compile(r"[-+]?\d[\d.]*(?:,\d+)+")


def read_delimited(source: str) -> Document:
    return Document(table_blocks(delimited_rows(source), header_likely=True))


def delimited_rows(source: str) -> list[list[str]]:
    if fenced := _FENCED.fullmatch(source.strip()):
        source = fenced[1]
    if stated := _STATED.match(source):
        source = source[stated.end() :]
    delimiter = stated[1] if stated else _delimiter(source)
    rows = _rows(source, delimiter)
    if _opens_with_title(source, rows, delimiter):
        rows[0] = [source.partition("\n")[0]]
    return rows


def _opens_with_title(source: str, rows: list[list[str]], delimiter: str) -> bool:
    """A title has a space after each of its commas, and the header beneath it has none."""
    first, _, second = source[:2000].partition("\n")
    spaced = first.count(delimiter) == first.count(f"{delimiter} ") > 0 and '"' not in first
    if not spaced or f"{delimiter} " in second.strip().partition("\n")[0]:
        return False
    header, *body = [row for row in rows[1:10] if any(row)] or [[]]
    return are_names(header) and any(is_figure(cell) and not is_period(cell) for row in body for cell in row)


def _reader(source: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(source)))
    return csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(source: str) -> str:
    """The one that cuts most rows alike. The comma comes last, since it may be the decimal mark."""
    sample = source[:200_000]

    def rows_alike(delimiter: str) -> int:
        widths = Counter(len(row) for row in islice(_reader(sample, delimiter), SAMPLE_ROWS) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max("\t;|,", key=rows_alike)
    first, *rest = [line.strip() for line in sample.split("\n") if line.strip()] or [""]
    one_column = "," not in first and all(_NUMBER_WITH_COMMAS.fullmatch(line) for line in rest if "," in line)
    return "\t" if best == "," and one_column else best


def _rows(source: str, delimiter: str) -> list[list[str]]:
    if source.count(delimiter) + source.count("\n") > 2 * MAX_CELLS:
        raise UnreadableError(f"a table of more than {MAX_CELLS:,} cells", "split it", kind="too_large")
    try:
        rows = list(_reader(source, delimiter, strict=True))
    except csv.Error:  # a stray quotation mark would swallow the rows after it
        rows = list(_rows_despite_stray_marks(source.split("\n"), delimiter))
    if '="' in source:
        rows = [[kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in row] for row in rows]
    for number, row in enumerate(rows[:SAMPLE_ROWS]):
        if any(row) and not row[0].startswith("# "):
            break
        if any(row) and len(row) != len(rows[-1]):  # a comment is not cut into cells
            rows[number] = [(delimiter + " ").join(filter(None, row))]
    return rows


def _rows_despite_stray_marks(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    at = 0
    while at < len(lines):
        ahead = (f"{lines[number]}\n" for number in range(at, min(at + SAMPLE_ROWS, len(lines))))
        reader = csv.reader(ahead, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            at += reader.line_num
        except csv.Error:
            paired = lines[at].count('"') % 2 == 0
            yield next(_reader(lines[at], delimiter)) if paired else lines[at].split(delimiter)
            at += 1

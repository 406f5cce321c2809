"""The text read from a page or a file, and its structure. Offsets count code points, end exclusive."""

from bisect import bisect_right
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from ledger.records.base import Record, sha256
from ledger.records.report import Reference

BlockKind = Literal["paragraph", "list", "steps", "code", "quotation", "table", "note"]
NoticeKind = Literal[
    "damaged",
    "empty",
    "encoding_guessed",
    "encrypted",
    "needs_javascript",
    "needs_ocr",
    "too_large",
    "unavailable",
    "unsupported",
    "wall",
]


class Heading(Record):
    start: int
    end: int
    level: int
    until: int | None = None
    """For a term in a list of definitions, where its definition ends. Other headings last until the next."""


class Item(NamedTuple):
    """An entry of a list or a step, up to the next one at any depth."""

    start: int
    end: int
    depth: int
    """1 in the outermost list."""
    label: str
    """Its number as shown, where that is not part of the text."""


class BlockSpan(Record):
    """Blocks never overlap, and with the headings they cover the text. A list includes code and tables in its items."""

    kind: BlockKind
    start: int
    end: int
    lead_in_end: int | None = None
    """Where the paragraph or caption ends that opens this block, if one does."""
    items: list[Item] = []


class TableRow(NamedTuple):
    start: int
    end: int
    bounds: list[int]
    """Each cell's start and end in turn, counted from the row's start. They are equal for an empty cell."""
    groups: list[str]
    """The group rows that it stands under, outermost first."""
    named: bool
    """False if it is not known which column each cell belongs to."""

    def cells(self, text: str) -> list[str]:
        pairs = zip(self.bounds[::2], self.bounds[1::2], strict=True)
        return [text[self.start + start : self.start + end] for start, end in pairs]


class Table(Record):
    start: int
    end: int
    caption: str = ""
    columns: list[list[str]] = []
    """Each column's headers from the top down. Empty if the table names none."""
    units: list[str] = []
    """For each column, as its header or the caption states it."""
    label_columns: int = 0
    """How many columns on the left name their row."""
    rows: list[TableRow] = []

    def row_headers(self, row: TableRow, cells: list[str]) -> list[str]:
        return [*row.groups, *dict.fromkeys(filter(None, cells[: self.label_columns]))]


class Identity(Record):
    """What a document says of itself."""

    title: str = ""
    issuer: str = ""
    """Its publisher, author or sender."""
    dated: str = ""
    """As exact as it is stated: 2024-03-05, 2024-03 or 2024."""
    version: str = ""


class Part(Identity):
    """A document inside another, such as one mail of a mailbox or an attachment."""

    start: int
    end: int
    path: str = ""


class ReadingNotice(Record):
    """Something that was not read, or that may have been read wrongly."""

    kind: NoticeKind
    cause: str
    remedy: str
    whole: bool = False
    """Nothing of the file or page was read."""
    pages: list[int] = []
    """Counted from 1."""
    part: str = ""
    """The path of the attachment or member that it concerns."""
    encoding: str = ""
    """The one that was guessed."""

    def __str__(self) -> str:
        return f"{self.part}{': ' * bool(self.part)}{self.cause}; {self.remedy}"


class Snapshot(Identity):
    """Immutable, and named by its text's SHA-256. A line break always ends a sentence."""

    text: str
    published: date | None = None
    reader: str = ""
    headings: list[Heading] = []
    code: list[tuple[int, int]] = []
    """Spans of preformatted text, which is not prose."""
    page_starts: list[int] = []
    """For a PDF, the offset at which each page starts; a skipped page is empty."""
    blocks: list[BlockSpan] = []
    """Empty for a text that was read before version 5 of the reader, or given as a string."""
    tables: list[Table] = []
    ocr: list[tuple[int, int]] = []
    """Spans that were recognised in a picture, and so may hold wrong letters."""
    parts: list[Part] = []
    """In order of their starts; one that holds others comes before them."""
    reference: Reference = Reference()

    @cached_property
    def sha256(self) -> str:
        return sha256(self.text)

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def heading_at(self, offset: int) -> str:
        return "".join(self.headings_at(offset)[-1:])

    def headings_at(self, offset: int) -> list[str]:
        """All that it stands under, the outermost first."""
        path: list[Heading] = []
        for heading in reversed(self.headings[: bisect_right(self.headings, offset, key=lambda each: each.start)]):
            if (heading.until is None or offset < heading.until) and (not path or heading.level < path[-1].level):
                path.append(heading)
        return [self.text[heading.start : heading.end] for heading in reversed(path)]

    def context_at(self, offset: int) -> list[str]:
        """What gives the words there their meaning: the title, the headings, and a table's caption and group rows."""
        found = [self.identity_at(offset).title, *self.headings_at(offset)]
        if (table := self.table_at(offset)) and (rows := [row for row in table.rows if row.start <= offset]):
            found += [table.caption, *rows[-1].groups]
        return list(dict.fromkeys(filter(None, found)))

    def table_at(self, offset: int) -> Table | None:
        return next((table for table in self.tables if table.start <= offset < table.end), None)

    def block_at(self, offset: int) -> BlockSpan | None:
        after = bisect_right(self.blocks, offset, key=lambda block: block.start)
        return self.blocks[after - 1] if after and offset < self.blocks[after - 1].end else None

    def identity_at(self, offset: int) -> Identity:
        """That of the innermost part which holds the offset, or else the document's own."""
        return next((part for part in reversed(self.parts) if part.start <= offset < part.end), self)

    def from_ocr(self, start: int, end: int) -> bool:
        return any(left < end and start < right for left, right in self.ocr)

"""The text read from a page or a file. Offsets count code points, end exclusive."""

from bisect import bisect_right
from datetime import date
from functools import cached_property

from ledger.records.base import Record, sha256


class Heading(Record):
    start: int
    end: int
    level: int
    until: int | None = None
    """For a term in a list of definitions, where its definition ends. Other headings last until the next."""


class Snapshot(Record):
    """Immutable, and named by its text's SHA-256. A line break always ends a block: no sentence spans one."""

    text: str
    title: str = ""
    published: date | None = None
    reader: str = ""
    headings: list[Heading] = []
    code: list[tuple[int, int]] = []
    """Spans of preformatted text, which is not prose."""
    page_starts: list[int] = []
    """For a PDF, the offset at which each page starts; a skipped page is empty."""

    @cached_property
    def sha256(self) -> str:
        return sha256(self.text)

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def heading_at(self, offset: int) -> str:
        above = bisect_right(self.headings, offset, key=lambda heading: heading.start)
        while above and (until := self.headings[above - 1].until) is not None and until <= offset:
            above -= 1
        return self.text[self.headings[above - 1].start : self.headings[above - 1].end] if above else ""

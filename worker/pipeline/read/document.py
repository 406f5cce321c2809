"""What every format is read into: blocks in reading order, from which the snapshot's text and offsets follow."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date
from itertools import zip_longest
from typing import Literal

from ledger.records.snapshots import Heading, Snapshot

READER_VERSION = "4"
"""Raise it whenever the same bytes would give another text."""
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
"""Scripts written without spaces, as the inside of a character class."""
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
_UNSPACED_WRAP = re.compile(rf"(?<=[{UNSPACED}])[ \t]*\r?\n\s*(?=[{UNSPACED}])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_EXPONENT = re.compile(r"[-+−–]?[0-9]+")


class UnreadableError(Exception):
    """Why these bytes are not evidence, in words for the report."""


def one_line(text: str) -> str:
    """Without line wraps, doubled spaces, ligatures and the characters that no reader sees."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", _UNSPACED_WRAP.sub("", text) if "\n" in text else text)
    return " ".join(text.split())


def raised(text: str) -> str:
    """A superscript number stays raised, or 10⁶ would read as 106."""
    return text.translate(_RAISED) if _EXPONENT.fullmatch(text.strip()) else text


@dataclass(slots=True)
class Table:
    columns: list[str]
    """Empty if the table names none."""
    rows: list[list[str]]

    def lines(self) -> list[str]:
        """Each row with its column names, so that it can be quoted alone."""
        if not self.columns:
            return [" | ".join(filter(None, row)) for row in self.rows if any(row)]
        if not self.rows:
            return [" | ".join(filter(None, self.columns))]
        pairs = (zip_longest(self.columns, row, fillvalue="") for row in self.rows if any(row))
        return ["; ".join(f"{name}: {cell}" if name else cell for name, cell in row if cell) for row in pairs]


@dataclass(slots=True)
class Block:
    text: str
    kind: Literal["text", "heading", "code", "table"] = "text"
    level: int = 0
    page: int = 0
    """Counted from 0."""
    turns: list[int] = field(default_factory=list)
    """Offsets in `text` at which the following pages start."""
    table: Table | None = None
    links: list[tuple[str, str]] = field(default_factory=list)
    """Each link's words and address."""
    term: "Block | None" = None
    """The term that this block helps to define."""


def paragraph(text: str) -> Block:
    return Block(one_line(text))


def heading(text: str, level: int) -> Block:
    return Block(one_line(text), "heading", level)


def code(text: str) -> Block:
    lines = (line.rstrip() for line in _INVISIBLE.sub("", text).splitlines())
    return Block("\n".join(lines).strip("\n"), "code")


def table(columns: list[str], rows: list[list[str]]) -> Block:
    cells = Table([one_line(name) for name in columns], [[one_line(cell) for cell in row] for row in rows])
    return Block("\n".join(cells.lines()), "table", table=cells)


@dataclass
class Document:
    blocks: list[Block]
    title: str = ""
    published: date | None = None
    pages: int = 0
    """0 for a format without pages."""

    def __post_init__(self) -> None:
        self.blocks = [block for block in self.blocks if block.text]
        first_heading = next((block.text for block in self.blocks[:5] if block.kind == "heading"), "")
        self.title = (one_line(self.title) or first_heading)[:300]

    def snapshot(self) -> Snapshot:
        text = "\n\n".join(block.text for block in self.blocks)
        headings, spans, start = [], [], 0
        page_starts: list[int] = []
        terms: dict[int, Heading] = {}
        defined = {id(block.term) for block in self.blocks}
        for block in self.blocks:
            end, term = start + len(block.text), block.term
            while term:
                if id(term) in terms:
                    terms[id(term)].until = end
                term = term.term
            if block.kind == "heading":
                headings.append(Heading(start=start, end=end, level=block.level))
            elif id(block) in defined:
                headings.append(terms.setdefault(id(block), Heading(start=start, end=end, level=6, until=end)))
            elif block.kind == "code":
                spans.append((start, end))
            if self.pages:
                page_starts += [start] * (block.page + 1 - len(page_starts))
                page_starts += [start + offset for offset in block.turns]
            start = end + 2
        page_starts += [len(text)] * (self.pages - len(page_starts))
        return Snapshot(
            text=text,
            title=self.title,
            published=self.published,
            reader=READER_VERSION,
            headings=headings,
            code=spans,
            page_starts=page_starts,
        )

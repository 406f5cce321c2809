"""What the readers of Word's and LibreOffice's texts share: frames, the place of notes, and the title."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from worker.pipeline.read.document import Block, Document, note, paragraph
from worker.pipeline.read.identity import identify, stated_date
from worker.pipeline.read.office.headers import office_table
from worker.pipeline.read.references import listed_authors
from worker.pipeline.read.tables import RawCell, table_blocks

LONGEST_FIELD = 200
LONGEST_TITLE = 100
_LINE_BREAK = re.compile(r"\n(?![a-z])")


class CellContents(NamedTuple):
    blocks: list[Block]
    bold: bool


def paragraphs(text: str) -> list[Block]:
    """A line break parts them, unless the sentence goes on after it."""
    return [block for block in map(paragraph, _LINE_BREAK.split(text)) if block.text]


def is_clause(text: str, *, numbered: bool) -> bool:
    """Contracts set whole sentences in heading styles, to have them numbered. A heading is never quoted."""
    return len(text) > LONGEST_FIELD or (numbered and len(text.split()) > 6 and text.rstrip().endswith((".", ";", ":")))


def margin_notes(blocks: Iterable[Block]) -> list[Block]:
    """Each line of the page headers or footers once, without the dashes that stood around a page number."""
    lines = (line.strip(" |–—-") for block in blocks for line in block.text.split("\n"))
    return [note(line) for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]


def comment(author: str, text: str) -> Block:
    return note(f"Comment by {author}: {text}" if author else f"Comment: {text}")


def cell_text(blocks: list[Block]) -> str:
    """Two lines of a cell must not join into one figure, nor two entries of a list into one."""
    text = ""
    for block in blocks:
        apart = text[-1:].isalnum() and (block.kind == "item" or (text[-1].isdigit() and block.text[0].isdigit()))
        text += ("; " if apart else " ") * bool(text) + block.text.replace("\n", "; " if block.table else " ")
    return text


def table_or_contents(
    rows: list[list[RawCell]], contents: list[Block], caption: str = "", *, in_margin: bool
) -> list[Block]:
    """`contents` has the blocks of all cells, which are read as running text if the table only frames them."""
    width = max((sum(cell.across for cell in row) for row in rows), default=0)
    # Among several rows, a small table in a cell only arranges that cell.
    longest_inner = LONGEST_FIELD if len(rows) > 2 else 0
    holds_structure = any(block.kind == "table" and len(block.text) > longest_inner for block in contents) or (
        len(rows) < 3 and any(block.kind == "heading" for block in contents)
    )
    prose = len(rows) == 1 and any(len(cell.text) > LONGEST_FIELD for cell in rows[0])
    if width < 2 or holds_structure or prose:
        return paragraphs(caption) + contents
    # A table in a page header sets out fields, and names no columns.
    blocks = table_blocks(rows, header_rows=0) if in_margin else office_table(rows, caption)
    if blocks:
        blocks[-1].links += [link for block in contents for link in block.links]
    return blocks


class Flow:
    """Puts notes, text boxes and charts after the paragraph or table that they belong to, but never inside a list."""

    def __init__(self) -> None:
        self.beside: list[Block] = []
        """Those of the paragraph or table that is being read."""
        self.bold = True
        """Whether all text since the start of the cell is bold."""

    def running_text(self, contents: Iterator[list[Block]]) -> list[Block]:
        """`contents` reads one paragraph or table at each turn."""
        outer, bold, self.beside = self.beside, self.bold, []
        blocks: list[Block] = []
        waiting: list[Block] = []
        try:
            for own in contents:
                if own and not own[0].depth:
                    blocks += waiting
                    waiting = []
                if own and blocks and own[0].kind == blocks[-1].kind == "code":  # each line is a paragraph
                    blocks[-1].text += f"\n{own.pop(0).text}"
                blocks += own
                waiting += self.beside
                self.beside = []
        finally:
            self.beside, self.bold = outer, bold
        return blocks + waiting

    def cell(self, contents: Iterator[list[Block]]) -> CellContents:
        self.bold = True
        blocks = [block for own in contents for block in own]
        return CellContents(blocks, self.bold and bool(blocks))


def text_document(
    headers: list[Block], body: list[Block], footers: list[Block], by_style: dict[str, str], stored_title: str
) -> Document:
    """`by_style` has the first text in the styles Title, Author and Date."""
    opening = next((block.text for block in body[:1] if block.kind in ("paragraph", "heading")), "")
    reads_as_title = len(opening) < LONGEST_TITLE and not opening.endswith((".", ",", ":", "!", "。"))
    title = by_style.get("title") or stored_title or opening * reads_as_title or Document(body).title
    document = Document([*headers, *body, *footers], title, issuer=by_style.get("author", ""))
    document.dated = stated_date(by_style.get("date", ""))
    document.reference.authors = listed_authors(by_style.get("author", ""))
    foot = Document(footers)
    for each in (document, foot):
        identify(each)
    document.issuer, document.dated = document.issuer or foot.issuer, document.dated or foot.dated
    document.version = document.version or foot.version
    return document

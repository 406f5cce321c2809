"""What every format is read into: blocks in reading order, from which the snapshot's text and offsets follow."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from ledger.records.report import Reference
from ledger.records.snapshots import Identity, ReadingNotice, Snapshot, Table
from worker.pipeline.read.characters import INVISIBLE, normalised

READER_VERSION = "5"
"""Raise it in each release in which the same bytes would give another text or structure."""
LONGEST_NAME = 300

Kind = Literal["paragraph", "heading", "item", "step", "code", "quotation", "table", "note"]


@dataclass(slots=True)
class Block:
    """A reader gives each item and each paragraph by itself; the snapshot gathers them into lists with lead-ins."""

    text: str
    kind: Kind = "paragraph"
    level: int = 0
    """Of a heading."""
    page: int = 0
    """Counted from 0."""
    turns: list[int] = field(default_factory=list)
    """Offsets in `text` at which the following pages start."""
    table: Table | None = None
    """With offsets into `text`. Made by `tables.table_blocks`."""
    links: list[tuple[str, str]] = field(default_factory=list)
    """Each link's words and address."""
    term: "Block | None" = None
    """The term that this block helps to define."""
    depth: int = 0
    """How many lists it stands in. A block of another kind with a depth goes on with the item before it."""
    label: str = ""
    """A step's number as shown, where that is not part of `text`."""
    ocr: bool = False


def paragraph(text: str) -> Block:
    return Block(normalised(text))


def heading(text: str, level: int) -> Block:
    return Block(normalised(text), "heading", level)


def item(text: str, depth: int = 1, *, ordered: bool = False, label: str = "") -> Block:
    return Block(normalised(text), "step" if ordered else "item", depth=depth, label=label)


def quotation(text: str) -> Block:
    return Block(normalised(text), "quotation")


def note(text: str) -> Block:
    """A footnote, a callout, a page header or a speaker's note: anything that stands beside the running text."""
    return Block(normalised(text), "note")


def code(text: str) -> Block:
    lines = (line.rstrip() for line in INVISIBLE.sub("", text).splitlines())
    return Block("\n".join(lines).strip("\n"), "code")


@dataclass(slots=True)
class Included:
    """A document inside another, from its first block to its last."""

    path: str
    identity: Identity
    first: Block
    last: Block


@dataclass
class Document:
    blocks: list[Block]
    title: str = ""
    published: date | None = None
    """Only a day that the format marks as that of publication or sending: plans filter by it."""
    pages: int = 0
    """0 for a format without pages."""
    issuer: str = ""
    dated: str = ""
    version: str = ""
    """These three are as in `Identity`."""
    notices: list[ReadingNotice] = field(default_factory=list)
    path: str = ""
    """The URL, path or member's name that `parse` was given."""
    parts: list[Included] = field(default_factory=list)
    reference: Reference = field(default_factory=Reference)
    """It is published, so it never holds an account's name from a file's properties, or a mail's sender."""

    def __post_init__(self) -> None:
        self.blocks = [block for block in self.blocks if block.text]
        first_heading = next((block.text for block in self.blocks[:5] if block.kind == "heading"), "")
        self.title = normalised(self.title) or first_heading

    def identity(self) -> Identity:
        title, issuer, version = (normalised(text)[:LONGEST_NAME] for text in (self.title, self.issuer, self.version))
        dated = self.dated or (self.published.isoformat() if self.published else "")
        return Identity(title=title, issuer=issuer, dated=dated, version=version)

    def include(self, part: "Document") -> None:
        """Add an attachment, a member or one mail of many at the end. It keeps its own identity and notices."""

        def inside(path: str) -> str:
            return normalised("/".join(filter(None, (part.path, path))))

        if part.blocks:
            self.parts.append(Included(inside(""), part.identity(), part.blocks[0], part.blocks[-1]))
        self.parts += [Included(inside(each.path), each.identity, each.first, each.last) for each in part.parts]
        self.notices += [each.model_copy(update={"part": inside(each.part), "whole": False}) for each in part.notices]
        self.blocks += part.blocks

    def snapshot(self) -> Snapshot:
        from worker.pipeline.read.structure import snapshot_of

        return snapshot_of(self)

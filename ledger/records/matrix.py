"""A matrix while it is being filled. Each row is stored apart, so that its work never touches another's."""

from typing import Literal

from ledger.records.base import Record
from ledger.records.briefs import Query
from ledger.records.findings import Check, Evidence
from ledger.records.report import ReportTable
from ledger.records.sources import SearchResult, Source

RowStage = Literal["row_search", "row_fetch", "row_read", "row_ask", "row_check", "done"]
CellState = Literal["found", "disputed", "not_found", "failed"]


class Clue(Record):
    """A sentence or a table's cell that speaks of the row's subject."""

    evidence: Evidence
    text: str
    """The part of the quote that may hold a value."""
    language: str = "en"
    """Of its page, since a foreign name in a short sentence would mislead."""
    label: str = ""
    """For a cell, or a line such as "Founded: 2009", what it is the value of."""
    unit: str = ""
    """Which its table states apart from the cell."""
    is_own: bool = False
    """Its page, section or row is the subject's, as against one that only mentions it."""
    opens_with_a_name: bool = False
    """Its first word has a capital elsewhere on its page too."""


class Proposal(Record):
    """What the language model read in one of a row's clues. Without a clue, it says that none has the value."""

    column: str
    value: str = ""
    clue: int | None = None


class CellValue(Record):
    text: str
    number: float | None = None
    unit: str = ""
    evidence: list[Evidence]
    support: Check
    is_earlier: bool = False
    """A later document gives another."""


class Cell(Record):
    state: CellState
    values: list[CellValue] = []
    """The best supported first."""
    reason: str = ""
    """Why it has no value."""


class MatrixRow(Record):
    """Its queries and sources are numbered from 1 within the row."""

    name: str
    stage: RowStage = "row_search"
    queries: list[Query] = []
    searches: list[SearchResult] = []
    sources: list[Source] = []
    clues: list[Clue] = []
    proposals: list[Proposal] = []
    trouble: str = ""
    """What went wrong that another try may mend, so that an empty cell is not known to have no value."""
    cells: dict[str, Cell] = {}
    """By column, as far as they are known."""
    kept: list[str] = []
    """The columns that an earlier sitting settled."""

    @property
    def cited_sources(self) -> list[Source]:
        cited = {each.source for cell in self.cells.values() for value in cell.values for each in value.evidence}
        return [source for source in self.sources if source.id in cited]


class Matrix(Record):
    """What the dossier holds of it."""

    sources_read: int = 0
    cells_filled: int = 0
    """These two are counted as the run goes."""
    table: ReportTable | None = None
    """Once the rows have ended."""
    brought: list[MatrixRow] = []
    """Only in a checkpoint file: the rows that had ended."""

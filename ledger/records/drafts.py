"""A report before it is laid out, and what its review found."""

from typing import Literal

from pydantic import Field

from ledger.records.answers import Part
from ledger.records.base import Record
from ledger.records.calculations import Calculation, Operation
from ledger.records.findings import Finding

Basis = Literal["quote", "fact", "calculation", "inference", "not_found"]
"""The check that a statement has met."""
Form = Literal["paragraph", "item", "step", "quote", "code", "caveat", "cell"]


class Working(Record):
    """A step of a calculation that a model asks for. The operand "#1" is the result of the first."""

    operation: Operation
    operands: list[str]
    unit: str = ""


class Statement(Record):
    text: str
    findings: list[int]
    """The ids of the findings that it cites."""
    kind: Literal["observation", "inference"] = "observation"
    author: Literal["source", "model", "code"] = "source"
    basis: Basis = Field(default_factory=lambda given: "quote" if given["author"] == "source" else "fact")
    form: Form = "paragraph"
    note: Literal["", "earlier", "disowned", "nearest", "correction", "unconfirmed"] = ""
    part: int | None = None
    dated: str = ""
    left_out: int = 0
    """Items of its list that follow it in the source, and are not quoted."""
    calculation: Calculation | None = None
    working: list[Working] = []
    opens_block: bool = False
    row: str = ""
    column: str = ""
    given: str = ""
    """The words of the plan that it takes as a premise."""

    @property
    def wording(self) -> str:
        return f"{self.row} | {self.column} | {self.text}" if self.row else self.text

    @classmethod
    def of(cls, finding: Finding) -> "Statement":
        return cls(text=finding.claim, findings=[finding.id], kind=finding.kind, author=finding.author)


class Section(Record):
    heading: str
    statements: list[Statement] = []


class Draft(Record):
    summary: list[Statement] = []
    sections: list[Section] = []
    gaps: list[str] = []
    parts: list[Part] = []
    """The language model's verdicts, if it wrote the opening."""
    tokens_left: int = 0
    """For its review."""

    @property
    def pieces(self) -> list[list[Statement]]:
        return [self.summary, *(section.statements for section in self.sections)]

    @property
    def statements(self) -> list[Statement]:
        return [each for piece in self.pieces for each in piece]


class Fault(Record):
    severity: Literal["FATAL", "MAJOR", "MINOR"]
    place: str
    text: str
    reason: str
    action: Literal["repaired", "removed", "kept"]


class ExaminedStatement(Record):
    piece: int
    """0 is the opening; the sections follow."""
    written: Statement
    kept: Statement | None = None
    problem: str = ""
    """Why it cannot stand as it was written and cited."""
    grounds: str = ""
    """What a language model is to judge it by; empty if it needs no verdict."""
    refusal: Fault | None = None
    """Of an earlier wording, which went back to the model."""
    is_misplaced: bool = False
    """A cell that cites what is about another row or column, so that not even its quote may stand there."""
    is_checked: bool = True


class Examination(Record):
    """A draft after the checks that need no language model."""

    statements: list[ExaminedStatement] = []
    judges: list[str] = []
    unjudged: str = ""
    """Why the entailment model could not rule, if it could not."""
    is_heard: bool = False
    """The language model has given its verdicts, and has rewritten what was refused."""

    @property
    def is_complete(self) -> bool:
        return all(line.is_checked for line in self.statements)


class Review(Record):
    draft: Draft
    """What survived."""
    faults: list[Fault] = []
    judge: str = "rules"

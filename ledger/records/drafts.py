"""A report before it is laid out, and what its review found."""

from typing import Literal

from ledger.records.base import Record
from ledger.records.findings import Finding


class Statement(Record):
    text: str
    findings: list[int]
    """The ids of the findings that it cites."""
    kind: Literal["observation", "inference"] = "observation"
    author: Literal["source", "model"] = "source"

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


class Fault(Record):
    severity: Literal["FATAL", "MAJOR", "MINOR"]
    place: str
    text: str
    reason: str
    action: Literal["repaired", "removed", "kept"]


class Review(Record):
    draft: Draft
    """What survived."""
    faults: list[Fault] = []
    judge: str = "rules"

"""A report before it is laid out, and what its review found."""

from typing import Literal

from ledger.records.base import Record


class Statement(Record):
    text: str
    findings: list[int]
    """The ids of the findings that it cites."""
    kind: Literal["observation", "inference"] = "observation"
    author: Literal["source", "model"] = "source"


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

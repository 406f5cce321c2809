"""What the findings answer, part by part. Findings are named by id."""

from typing import Literal

from ledger.records.base import Record
from ledger.records.calculations import Calculation

State = Literal["answered", "partly", "disputed", "not_found"]
Role = Literal["answer", "earlier", "disowned", "nearest", "correction"]
"""An `earlier` value was replaced; a `correction` contradicts what the question takes for granted."""


class Value(Record):
    text: str
    findings: list[int]


class Series(Record):
    """Quotes that are shown together: one passage, or a lead-in with its items."""

    findings: list[int]
    role: Role = "answer"
    left_out: int = 0
    dated: str = ""
    calculation: Calculation | None = None
    wording: str = ""


class Reply(Record):
    """To one part of the question, or about one of the things that it compares."""

    subject: str = ""
    state: State
    values: list[Value] = []
    series: list[Series] = []
    has_a_majority: bool = False
    unnamed: list[str] = []
    """Names of the question that no source has."""

    @property
    def findings(self) -> list[int]:
        return list(dict.fromkeys(number for each in self.series for number in each.findings))


class Part(Reply):
    question: str
    compared: list[Reply] = []

    @property
    def replies(self) -> list[Reply]:
        """Its own, and one for each thing that it compares."""
        return [self, *self.compared]


def overall(states: list[State]) -> State:
    if set(states) <= {"not_found"}:
        return "not_found"
    if "not_found" in states or "partly" in states:
        return "partly"
    return "disputed" if "disputed" in states else "answered"

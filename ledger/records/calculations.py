"""A figure that code worked out from cited ones. It is published whole, so that an audit can work it out again."""

from typing import Literal

from ledger.records.base import Record

Operation = Literal[
    "difference", "ratio", "change", "sum", "product", "average", "count", "largest", "smallest", "conversion"
]


class Operand(Record):
    written: str
    """The text from `start` to `end`, in the snapshot of the finding's first quote."""
    value: float
    unit: str = ""
    label: str = ""
    """The name of its row, for a table's cell."""
    finding: int
    """0 for a figure of the question, into which `start` and `end` then lead."""
    start: int
    end: int
    """With no span, the operand is the result of a `step`, or a constant of the calendar, such as 12 months."""
    step: int = 0
    """Counted from 1."""


class Step(Record):
    operation: Operation
    """`difference` and `ratio` take the second operand from the first; `change` is in percent, from first to second."""
    operands: list[Operand]
    result: float
    unit: str = ""


class Calculation(Step):
    steps: list[Step] = []
    """What was worked out first, in order."""

    @property
    def all_steps(self) -> list[Step]:
        return [*self.steps, self]

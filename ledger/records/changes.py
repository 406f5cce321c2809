"""What a standing question keeps from one run to the next."""

from ledger.records.base import Record
from ledger.records.report import DatedQuote
from ledger.records.sources import Source


class Watch(Record):
    """What earlier runs found and this one may not have come upon again. The next run takes it over."""

    quotes: list[DatedQuote] = []
    """Cited by an earlier run only, each in the latest text that was seen to hold it."""
    pages: dict[str, str] = {}
    """For each address that an earlier run researched, its snapshot then; the latest first."""


class Recheck(Record):
    baseline: str
    """The id of the run that this one is compared with."""
    revisited: list[Source] = []
    """The baseline's cited sources as they are now. They are no part of the research, and take none of its places."""
    watch: Watch = Watch()


class ChangeTally(Record):
    """As much of a run's changes as a digest shows."""

    baseline: str | None = None
    answers: int = 0
    cells: int = 0
    """Those of the answers that are a matrix's."""
    changed: int = 0
    withdrawn: int = 0
    gone: int = 0
    new: int = 0
    contradictions: int = 0
    unchecked: int = 0
    unchanged: int = 0
    highlights: list[str] = []

    @property
    def total(self) -> int:
        return self.answers + self.changed + self.withdrawn + self.gone + self.new + self.contradictions

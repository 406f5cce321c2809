"""A claim, the words that bear it out, and the checks that it went through."""

from typing import Literal

from ledger.records.base import Record
from ledger.records.briefs import Bearing, Passage, QuoteForm
from ledger.records.sources import RefetchResult

CheckName = Literal["quote", "numbers", "support", "refetch"]
Verdict = Literal["supported", "contradicted", "unsupported"]


class Evidence(Record):
    source: int
    snapshot: str
    start: int
    end: int
    quote: str
    heading: str = ""
    page: int | None = None
    ocr: bool = False
    context: list[str] = []
    """What gives the quote its meaning: its file's path, its document's title, its headings, its table's caption."""
    form: QuoteForm = "prose"
    dated: str = ""
    """The date that its document states, if the language model picked it."""

    @classmethod
    def of(cls, passage: Passage) -> "Evidence":
        return cls(quote=passage.text, **passage.model_dump(include=set(cls.model_fields)))

    def holds(self, other: "Evidence") -> bool:
        return self.snapshot == other.snapshot and self.start <= other.start and other.end <= self.end


class Check(Record):
    result: Literal["passed", "failed", "skipped"]
    reason: str
    judge: str = ""


class Judgement(Record):
    verdict: Verdict
    reason: str
    judge: str = "rules"


class Finding(Record):
    id: int = 0
    """From 1, most useful first; given by each analysis."""
    claim: str
    kind: Literal["observation", "inference"] = "observation"
    author: Literal["source", "model"] = "source"
    """With `source`, the claim is the quote itself."""
    dimension: str = ""
    cycle: int = 1
    relevance: float = 0
    evidence: list[Evidence]
    bearings: list[Bearing] = []
    picked_for: list[int] = []
    """The parts of the question, from 0, for which the language model picked it."""
    checks: dict[CheckName, Check] = {}
    refetch_result: RefetchResult | None = None
    """The worst that became of its quotes; None if no page of theirs was fetched again."""
    confidence: float = 0
    independent_sources: int = 1

    @property
    def texts(self) -> list[str]:
        """Its quotes, and what stands above them."""
        return [text for each in self.evidence for text in (each.quote, *each.context)]

    @property
    def passed(self) -> bool:
        """A failed re-fetch lowers confidence but keeps the finding: its snapshot still holds the quote."""
        return "quote" in self.checks and all(
            check.result != "failed" for name, check in self.checks.items() if name != "refetch"
        )


class CheckedClaim(Record):
    """A verdict on one claim of a text, with the passage that came nearest to it, if any did."""

    claim: str
    verdict: Verdict
    reason: str
    judge: str = "rules"
    source: str | None = None
    quote: str = ""
    snapshot: str | None = None
    start: int | None = None
    end: int | None = None
    page: int | None = None
    sources: list[str] = []
    """Every source that speaks of the claim, the nearest first."""

"""What the stages take and give when used alone. These are kept for good; the records behind them may change."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from ledger.records import briefs
from ledger.records.dossier import Dossier
from ledger.records.report import ReportContradiction, ReportFinding, ReportStatistic
from ledger.records.snapshots import Snapshot


@dataclass(frozen=True)
class Query:
    text: str
    dimension: str
    private: bool = False
    """It holds words from a page that has no web address. Keep it from web search if that page is confidential."""


@dataclass(frozen=True)
class Page:
    """A text to research: from `read`, or made from your own."""

    text: str = field(repr=False)
    url: str = ""
    """A web address, a path, or any name by which to cite it."""
    title: str = ""
    published: date | None = None
    _layout: Snapshot | None = field(default=None, repr=False, compare=False, kw_only=True)


@dataclass(frozen=True)
class Passage:
    """A span of a page's text, in code points, without its end."""

    page: Page
    start: int
    end: int
    score: float = 0.5
    """Its relevance, from 0 to 1."""
    dimension: str = ""
    _scored: briefs.Passage | None = field(default=None, repr=False, compare=False, kw_only=True)

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


@dataclass(frozen=True)
class Analysis:
    """Findings that passed their checks, most useful first. They are named elsewhere by `id`."""

    findings: list[ReportFinding]
    themes: dict[str, list[int]]
    contradictions: list[ReportContradiction]
    statistics: list[ReportStatistic]
    _dossier: Dossier = field(repr=False, compare=False, kw_only=True)
    _snapshots: dict[str, Snapshot] = field(repr=False, compare=False, kw_only=True)


@dataclass(frozen=True)
class Reflection:
    coverage: float
    """From 0 to 1."""
    coverage_by_dimension: dict[str, float]
    gaps: list[str]
    decision: Literal["continue", "stop"]
    reason: str
    queries: list[Query]
    """For a further cycle."""


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["supported", "contradicted", "unsupported"]
    reason: str
    judge: str

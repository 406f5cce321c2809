"""What each researcher is asked, and what the run makes of each cycle."""

from typing import Literal

from ledger.records.base import Record
from ledger.records.calculations import Calculation
from queue_specs.plan import Scope

QuoteForm = Literal["prose", "list", "steps", "code", "table"]


class Lead(Record):
    """A name learned from a passage, on which the rest of the question may depend."""

    name: str
    unanswered: list[str] = []
    """The question's words that the passages leading here did not hold."""
    strength: float = 0
    """The score of the passage that gave the name."""
    promise: float = 0
    """Orders leads: it is higher for a rare name from a strong passage."""
    hops: int = 1
    origin: tuple[int, int] = (0, 0)
    """The source and the offset of the sentence that gave the name."""


class Query(Record):
    id: int = 0
    """From 1 within a run; given when the query joins the dossier."""
    text: str
    dimension: str
    cycle: int = 1
    purpose: str = "question"
    """Why it is asked: the question itself, an angle, a gap, a lead, a contradiction or a second source."""
    scholarly: bool = False
    private: bool = False
    """It holds words from local documents, so no web provider may see it."""
    lead: Lead | None = None


class Brief(Record):
    """All that one dimension's researcher sees."""

    question: str
    dimension: str
    specific_questions: list[str] = []
    max_sources: int = 10
    context_limit: int | None = None
    """Tokens of its pages that the model may read in a cycle, if the plan sets that."""
    language: str = "en"
    scope: Scope = "comprehensive"
    keywords: list[str] = []
    first: bool = True
    """The first dimension also takes passages that answer the question but belong to no dimension."""
    statistics: int = 0
    """How many more passages with figures are wanted."""
    leads: list[Lead] = []
    """Those that this cycle follows."""
    quoted: list[tuple[int, int, int, float]] = []
    """The source, start, end and relevance of what earlier cycles quoted."""
    best_so_far: float = 0
    """The highest relevance in earlier cycles, against which new passages are judged."""


class Framing(Record):
    """How a language model understood the question."""

    parts: list[str] = []
    premises: list[str] = []
    """What the plan states of the asker's own case, in its exact words."""
    as_of: str = ""
    """The run's day, if the answer depends on it."""


class Outline(Record):
    """What a run asks: its dimensions, and its queries so far."""

    language: str = "en"
    """The question's language."""
    briefs: list[Brief] = []
    queries: list[Query] = []
    framing: Framing = Framing()


class Excerpt(Record):
    """A section of a page, or a piece of a long one, that the language model is given to read."""

    source: int
    snapshot: str
    blocks: list[tuple[int, int, QuoteForm]]
    dimension: str
    tokens: int = 0
    cycle: int = 1
    sheaf: int = 0
    """Those with one number are read in one call."""


class Gap(Record):
    dimension: str
    text: str
    severity: Literal["major", "minor"] = "major"
    is_told: bool = True
    """False if it only steers the run, or if the report's verdict tells it."""


class Reflection(Record):
    cycle: int
    coverage: float
    coverage_by_dimension: dict[str, float] = {}
    gaps: list[Gap] = []
    contradictions: int = 0
    leads: list[str] = []
    new_findings: int = 0
    decision: Literal["continue", "stop"]
    reason: str
    queries: list[Query] = []
    """For the next cycle."""


class Bearing(Record):
    """How a quote bears on one part of the question."""

    part: int
    subject: str = ""
    """Of the things that the part compares, the one that it speaks of."""
    source: int
    series: int = 0
    """The offset of the first of the quotes that are shown together, as the items of a list are."""
    left_out: int = 0
    """Items of its list that were not quoted."""
    fit: float
    """A logit of its holding the answer."""
    rank: float
    held: float = 1
    """The share of the question's terms that its block and headings hold."""
    value: str = ""
    margin: float = 0
    """A logit of `value` being the answer, if the quote has one."""
    dated: str = ""
    version: str = ""
    later_editions: list[int] = []
    """The sources that are its document in a later edition, and answer in the same section."""
    is_on_subject: bool = True
    is_disowned: bool = False
    """Its page quotes it in order to refute it."""
    unnamed: list[str] = []
    """Names of the question that none of the pages read with it has."""
    calculation: Calculation | None = None
    wording: str = ""
    values: list[str] = []
    """These three are of a result that was worked out from all rows of the quote's table."""


class Passage(Record):
    """A span of a snapshot, scored against a brief."""

    source: int
    snapshot: str
    start: int
    end: int
    text: str
    heading: str = ""
    page: int | None = None
    ocr: bool = False
    context: list[str] = []
    form: QuoteForm = "prose"
    score: float = 0
    """From 0 to 1; comparable across the dimensions and cycles of a run."""
    leads: list[Lead] = []
    bearings: list[Bearing] = []

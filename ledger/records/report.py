"""`final.json`. It is kept for good, so it shares no class with the records that stages may change.

Fields may be added within a format; none is removed or given another meaning.
"""

from datetime import date, datetime
from typing import Literal

from pydantic import ConfigDict, Field

from ledger.records.base import Record

CheckResult = Literal["passed", "failed", "skipped"]
Kind = Literal["observation", "inference"]
Author = Literal["source", "model"]
AnswerState = Literal["answered", "partly", "disputed", "not_found"]


class Published(Record):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class ReportEvidence(Published):
    """An exact span of a stored text."""

    url: str
    """Without a fragment. For a local document, its relative path."""
    quote: str
    snapshot: str
    """The SHA-256 of the stored text, encoded as UTF-8."""
    start: int = Field(ge=0)
    """In code points."""
    end: int = Field(ge=0)
    """In code points, exclusive."""
    heading: str = ""
    page: int | None = None
    """Of a PDF, from 1."""
    ocr: bool = False
    """The quote was recognised in a picture of the page, so it may hold wrong letters or digits."""
    context: list[str] = []
    """What the judge saw with it: its file's path, its document's title, its headings and its table's caption."""
    form: Literal["prose", "list", "steps", "code", "table"] = "prose"
    link: str | None = None
    """Leads to the quote by text fragment, or to the PDF's page. A local document has none."""


class ReportFinding(Published):
    """A claim that passed its checks. Only `refetch` may have failed, which lowers the confidence."""

    id: int
    claim: str
    kind: Kind = "observation"
    author: Author = "source"
    """With `source`, the claim is the quote itself."""
    confidence: float = Field(ge=0, le=1)
    independent_sources: int = 1
    checks: dict[str, CheckResult]
    """For `quote`, `numbers`, `support` and `refetch`."""
    reasons: dict[str, str] = {}
    """For each check, why it ended so."""
    judges: dict[str, str] = {}
    """For each check that names one, what judged it."""
    refetch: Literal["unchanged", "changed but quote present", "quote gone", "unreachable"] | None = None
    """The worst that became of its quotes when their pages were fetched again."""
    evidence: list[ReportEvidence]


class ReportOperand(Published):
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


class ReportStep(Published):
    operation: Literal[
        "difference", "ratio", "change", "sum", "product", "average", "count", "largest", "smallest", "conversion"
    ]
    """`difference` and `ratio` take the second operand from the first; `change` is in percent, from first to second."""
    operands: list[ReportOperand]
    result: float
    unit: str = ""


class ReportCalculation(ReportStep):
    steps: list[ReportStep] = []
    """What was worked out first, in order."""


class ReportStatement(Published):
    """A statement of the report that passed review."""

    text: str
    findings: list[int]
    """The ids of the findings that it cites."""
    kind: Kind = "observation"
    author: Literal["source", "model", "code"] = "source"
    """`code` wrote the text of a calculation, or of what was not found."""
    basis: Literal["quote", "fact", "calculation", "inference", "not_found"] | None = None
    """The check that it met. Null in a report of release 0.1.0."""
    form: Literal["paragraph", "item", "step", "quote", "code", "caveat", "cell"] = "paragraph"
    opens_block: bool = False
    """It begins a new paragraph, list or table."""
    row: str = ""
    column: str = ""
    """These two are of a cell."""
    given: str = ""
    """The words of the plan that it takes as a premise. No source vouches for them."""
    part: int | None = None
    """In the opening, the place in `answer.parts` of the part that it answers, from 0."""
    note: Literal["", "earlier", "disowned", "nearest", "correction", "unconfirmed"] = ""
    """It gives a value that was replaced, is called false by its own page, only comes near an answer, corrects the
    question, or stands for a cell whose text was refused."""
    dated: str = ""
    """Of an earlier value, its document's date."""
    left_out: int = 0
    """Items of its list that follow it in the source, and are not quoted."""
    calculation: ReportCalculation | None = None


class ReportSection(Published):
    heading: str
    statements: list[ReportStatement]


class ReportValue(Published):
    text: str
    """Words of a cited quote, a cell with its unit, or the result of a calculation."""
    findings: list[int]


class ReportPart(Published):
    question: str
    state: AnswerState
    values: list[ReportValue] = []
    findings: list[int] = []


class ReportAnswer(Published):
    state: AnswerState
    values: list[ReportValue] = []
    """Short answers, best first; empty unless there is good ground for one."""
    parts: list[ReportPart] = []


class ReportOtherValue(Published):
    value: str
    findings: list[int]


class ReportCell(Published):
    state: Literal["found", "disputed", "not_found", "failed"]
    value: str | None
    findings: list[int] = []
    others: list[ReportOtherValue] = []
    earlier: list[ReportOtherValue] = []
    """Values that a later document has replaced."""
    number: float | None = None
    """In a matrix's column of numbers, `value` in `unit`. Null for a mere bound, such as "over 40"."""
    unit: str = ""
    reason: str = ""
    """Why a matrix's cell has no value."""

    @property
    def values(self) -> list[str]:
        """Those that stand."""
        return [self.value, *(each.value for each in self.others)] if self.value else []

    @property
    def all_values(self) -> list[ReportOtherValue]:
        """Each with its findings, the earlier ones too."""
        own = [ReportOtherValue(value=self.value, findings=self.findings)] if self.value else []
        return [*own, *self.others, *self.earlier]

    @property
    def cited(self) -> list[int]:
        return [number for each in self.all_values for number in each.findings]


class ReportRow(Published):
    name: str
    cells: list[ReportCell]


class ReportTable(Published):
    title: str
    part: int | None = None
    """The place in `answer.parts` of the part that it answers, from 0. Null for a table that a language model wrote,
    whose cells are also among the statements."""
    columns: list[str]
    types: list[Literal["text", "number", "date", "yes_no", "choice"]] = []
    """Of a matrix, each column's. A date is 2024-03-05, 2024-03 or 2024; a `yes_no` is `yes` or `no`."""
    rows: list[ReportRow]


class ReportContradiction(Published):
    findings: tuple[int, int]
    kind: Literal["stated", "implied"]
    severity: Literal["major", "minor"]
    reason: str


class ReportStatistic(Published):
    """A verified statistic. Rejected candidates are listed in `review.md`."""

    name: str
    value: float
    written: str
    """The value as the source writes it."""
    unit: str = ""
    period: str = ""
    verdict: Literal["verified"] = "verified"
    finding: int | None = None
    evidence: ReportEvidence


class ReferenceAuthor(Published):
    name: str
    is_person: bool = False
    """False for an organisation, and where the source does not say which it is."""


class Reference(Published):
    """For a bibliography. What neither the source nor an index of papers states is empty."""

    title: str = ""
    authors: list[ReferenceAuthor] = []
    year: int | None = None
    doi: str = ""
    """Bare, as in `10.1000/182`."""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""

    def completed_by(self, other: "Reference | None") -> "Reference":
        return Reference(**{name: value or getattr(other or self, name) for name, value in self})


class ReportSource(Published):
    """A page or a local document that the run tried to read."""

    url: str
    read: bool
    cited: bool
    number: int | None = None
    """Its number in the report's citations."""
    title: str = ""
    site: str = ""
    type: str = "web_page"
    local: bool = False
    reliability: float = 0.5
    retracted: bool = False
    published: date | None = None
    fetched_at: datetime | None = None
    snapshot: str | None = None
    reason: str = ""
    """Why it was not read."""
    reference: Reference | None = None
    """Null for a source that is not cited, and in a report of release 0.1.0."""


class ReportUnreadCounts(Published):
    not_read: int = 0
    read_in_part: int = 0
    encoding_guessed: int = 0


class ReportUnreadGroup(Published):
    """Files or pages with one kind of cause and one remedy."""

    local: bool
    """Files, as against pages."""
    extent: Literal["not_read", "read_in_part", "encoding_guessed"]
    kind: str
    """Such as `encrypted`, `needs_ocr`, `other_kind`, `unavailable` or `left_behind`. Kinds may be added."""
    cause: str
    remedy: str
    count: int
    names: list[str] = []
    """Paths or URLs: the first 200 at most."""


class ReportUnread(Published):
    """What was not read, or not for sure. What the plan itself rules out is not counted."""

    files: ReportUnreadCounts = ReportUnreadCounts()
    pages: ReportUnreadCounts = ReportUnreadCounts()
    groups: list[ReportUnreadGroup] = []
    """Those most likely to matter come first."""


class ReportUsage(Published):
    model_calls: int = 0
    cached_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0
    """US dollars paid; a reply from the cache adds tokens but no cost."""
    uncertain_cost: float = 0
    """The most US dollars that may have been billed besides, for calls whose reply never came."""
    batched_calls: int = 0
    saving: float = 0
    """US dollars that the Batch API took off the list price."""


class ReportSetup(Published):
    engine: Literal["local", "model"] = "local"
    model: str | None = None
    endpoint: str | None = None
    providers: list[str] = []


class DatedQuote(ReportEvidence):
    """A quote, with its source as one run saw it."""

    title: str = ""
    local: bool = False
    fetched_at: datetime | None = None
    """For a local document, when the run began."""
    finding: int | None = None
    """The id of the finding that cites it: for an `old` quote in the baseline, else in the later run."""


class Difference(Published):
    kind: Literal["figure", "date", "name", "negation", "meaning"]
    """A unit counts with its figure. `meaning` is any other change, such as an opposite word or another heading.
    Only release 0.1.0 wrote `negation`."""
    old: str
    new: str
    """Either may be empty, if the other has no counterpart."""


class ChangedQuote(Published):
    old: DatedQuote
    new: DatedQuote
    differences: list[Difference] = []


class MissingQuote(Published):
    old: DatedQuote
    reason: str
    checked_at: datetime | None = None
    snapshot: str | None = None
    """For a withdrawn quote, the stored text that no longer says so."""


class NewFinding(Published):
    finding: int
    claim: str
    evidence: list[DatedQuote]


class NewContradiction(Published):
    sides: tuple[DatedQuote, DatedQuote]
    severity: Literal["major", "minor"]
    reason: str


class ChangedAnswer(Published):
    """To one part of the question, or about one of the things that it compares."""

    question: str
    subject: str = ""
    row: str = ""
    """Of a matrix's cell, whose column is `question`."""
    old_state: AnswerState
    new_state: AnswerState
    old: list[str]
    new: list[str]
    """The short answers, if there are any."""
    evidence: list[DatedQuote]
    """What the later answer rests on."""


class ComparedRun(Published):
    run_id: str
    slug: str
    question: str
    status: Literal["complete", "partial", "no_evidence", "cancelled", "failed"]
    started_at: datetime | None = None
    mock: bool = False


class Changes(Published):
    """What differs between two runs. All of its lists are changes, except `unchecked` and `reworded`."""

    baseline: ComparedRun | None
    """Null for the first run of a standing question, which has nothing to be compared with."""
    run: ComparedRun
    answers: list[ChangedAnswer] = []
    """The verdict or the short answer is another, whatever became of the quotes."""
    changed: list[ChangedQuote] = []
    """The source now gives another figure, date or name, or says the opposite."""
    withdrawn: list[MissingQuote] = []
    """The source was read, and no longer says so."""
    gone: list[MissingQuote] = []
    """The source answers 404 or 410, or the file is no longer there."""
    new: list[NewFinding] = []
    contradictions: list[NewContradiction] = []
    unchecked: list[MissingQuote] = []
    """The source could not be read, so nothing is known of these."""
    reworded: list[ChangedQuote] = []
    """The source says the same in other words."""
    unchanged: int = 0
    """How many of the baseline's quotes still stand, the reworded ones included."""

    @property
    def total(self) -> int:
        """How many changes there are."""
        return len([*self.answers, *self.changed, *self.withdrawn, *self.gone, *self.new, *self.contradictions])

    def quotes(self) -> list[DatedQuote]:
        """Every quote that it holds."""
        return [
            *(quote for pair in (*self.changed, *self.reworded) for quote in (pair.old, pair.new)),
            *(each.old for each in (*self.withdrawn, *self.gone, *self.unchecked)),
            *(quote for finding in self.new for quote in finding.evidence),
            *(quote for answer in self.answers for quote in answer.evidence),
            *(quote for pair in self.contradictions for quote in pair.sides),
        ]

    def snapshots(self) -> set[str]:
        """The stored texts that bear it out."""
        lacking = {each.snapshot for each in self.withdrawn if each.snapshot}
        return {quote.snapshot for quote in self.quotes()} | lacking


class EarlierRun(Published):
    run_id: str
    slug: str
    question: str


class FinalReport(Published):
    """The result of one Nightdesk run."""

    format: Literal[1] = 1
    run_id: str
    slug: str
    question: str
    status: Literal["complete", "partial", "no_evidence", "cancelled", "failed"]
    mock: bool = False
    """The run read built-in sample documents: it is no real research."""
    warnings: list[str] = []
    """All that a reader should know first, the cause of any status but `complete` included."""
    cause: str = ""
    """Why the status is not `complete`."""
    error: str = ""
    """Why the run failed."""
    stop_reason: str | None = None
    """The limit that cut the run short, or `cancelled`."""
    language: str = "en"
    instructions: str = ""
    """The plan's, for the writer."""
    after: EarlierRun | None = None
    """Of a follow-up, the run that it started from."""
    asked: str = ""
    """A follow-up's question in the asker's words, if a language model reworded it as `question`."""
    written_by: Literal["local", "model"] = "local"
    """Which engine's opening and verdict stand."""

    answer: ReportAnswer | None = None
    """Null for a run that failed or ended before it had read anything, and in a report of release 0.1.0."""
    tables: list[ReportTable] = []
    summary: str = ""
    """The report's opening as plain text, with any list or table in it."""
    summary_statements: list[ReportStatement] = []
    """The summary again, with what each statement cites."""
    sections: list[ReportSection] = []
    findings: list[ReportFinding] = []
    """Most useful first."""
    contradictions: list[ReportContradiction] = []
    statistics: list[ReportStatistic] = []
    rejected_statistics: int = 0
    gaps: list[str] = []
    sources: list[ReportSource] = []
    """Cited ones first."""
    unread: ReportUnread | None = None
    """Null in a report of release 0.1.0."""
    changes: Changes | None = None
    """Since the baseline. Null unless the plan has a `schedule`, and for a run that failed."""

    cycles_completed: int = 0
    final_coverage: float | None = None
    """From 0 to 1: how far the last cycle's quotes held the question's words. It steers the run, and is no verdict."""
    reviewed_by: str | None = None
    """The judge of the summary and the sections; null if nothing was written."""
    usage: ReportUsage = ReportUsage()
    setup: ReportSetup = ReportSetup()
    started_at: datetime | None = None
    finished_at: datetime | None = None
    worked_seconds: float = 0

    @property
    def statements(self) -> list[ReportStatement]:
        """Those of the opening, then those of each section."""
        return [*self.summary_statements, *(each for section in self.sections for each in section.statements)]

    @property
    def matrix(self) -> ReportTable | None:
        """The plan's own table."""
        return next((table for table in self.tables[:1] if table.types), None)

    @property
    def answer_source(self) -> str:
        """The address or path of the source that the answer cites first."""
        first = next((n for part in self.answer.parts for n in part.findings), None) if self.answer else None
        return next((each.evidence[0].url for each in self.findings if each.id == first and each.evidence), "")

"""What a user asks for. `reader.make_plan` takes the looser forms that people write."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from queue_specs.credentials import as_published, without_login
from queue_specs.matrix import MAX_COLUMNS, MAX_ROWS, Column, RowName, usual_limits

Scope = Literal["quick", "comprehensive", "deep"]
OutputFormat = Literal["report", "summary", "brief", "json"]
EngineName = Literal["auto", "local", "model"]
SourceType = Literal["web_page", "pdf", "paper", "news", "documentation", "social_media", "database"]
Phrase = Annotated[str, Field(min_length=1, max_length=2000)]

YEAR = 366 * 86_400
DEEP_LIMITS = {"time_limit": 1800.0, "token_limit": 150_000}
FILES_A_CYCLE = 20
_STRICT = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)
_PROVIDERS_IN_0_1 = {"ddgs": "duckduckgo", "ddg": "duckduckgo", "searx": "searxng"}


class Dimension(BaseModel):
    """One side of the question, researched on its own."""

    model_config = _STRICT

    dimension: str = Field(min_length=1, max_length=500, description="Its name.")
    specific_questions: list[Phrase] = Field([], max_length=20, description="What it must answer.")
    max_sources: int | None = Field(None, ge=1, le=100, description="Pages to read in each cycle.")
    context_limit: int | None = Field(
        None, ge=100, le=10**9, description="Tokens of its sources that the model may read in each cycle."
    )


class Plan(BaseModel):
    """A research plan. Only `question` is required."""

    model_config = _STRICT

    question: str = Field(min_length=1, max_length=20_000, description="What to find out.")
    instructions: str = Field(
        "", max_length=4000, description="For the language model that writes: audience, length, outline."
    )
    after: str | None = Field(
        None, max_length=200, description="An earlier run, whose sources and findings this one starts from."
    )
    dimensions: list[Dimension] = Field(
        [], max_length=20, description="Sides of the question to research separately; by default Nightdesk plans them."
    )
    rows: Annotated[list[RowName], Field(max_length=MAX_ROWS)] | Phrase = Field(
        [], description="For a matrix: names, or a CSV file or workbook whose first column has them."
    )
    columns: list[Column] = Field([], max_length=MAX_COLUMNS, description="For a matrix: what to find for each row.")
    scope: Scope = Field("comprehensive", description="How widely to search, and when to stop.")
    max_cycles: int = Field(3, ge=1, le=8, description="Rounds of searching, reading and deciding what is missing.")
    time_limit: float = Field(900, gt=0, le=YEAR, description="Working seconds; time queued or down does not count.")
    token_limit: int = Field(60_000, ge=1, le=10**9, description="Model tokens, prompts and replies together.")
    cost_limit: float | None = Field(None, ge=0, le=10**6, description="US dollars that the model may cost.")
    output_format: OutputFormat = Field("report", description="The form of the result.")
    output_path: str | None = Field(None, max_length=2000, description="Where a further copy of the result goes.")
    language: str | None = Field(
        None, max_length=60, description="The report's language, as a name or a code; by default the question's."
    )
    keywords: list[Phrase] = Field([], max_length=100, description="Further words to search for.")
    max_sources: int = Field(10, ge=1, le=100, description="Pages to read for each dimension and cycle.")
    required_source_types: list[SourceType] = Field([], description="Kinds of source that must be among those read.")
    include_domains: list[Phrase] = Field([], max_length=1000, description="Read only these domains.")
    exclude_domains: list[Phrase] = Field([], max_length=1000, description="Never read these domains.")
    since: date | None = Field(None, description="Pass over sources dated before this day.")
    until: date | None = Field(None, description="Pass over sources dated after this day.")
    providers: list[Phrase] | None = Field(
        None, description="The search providers; by default the configured ones, or none with `documents`."
    )
    documents: list[Phrase] = Field([], max_length=1000, description="Local files and folders to research.")
    exclude_documents: list[Phrase] = Field(
        [], max_length=200, description="Patterns of paths to leave out of `documents`, as in .gitignore."
    )
    documents_in_queries: bool = Field(False, description="Let words from local documents form web queries.")
    documentation_sites: list[Phrase] = Field(
        [], max_length=100, description="Sites that the docs provider searches by sitemap."
    )
    urls: list[Phrase] = Field([], max_length=500, description="Pages that must be read.")
    min_statistics: int | None = Field(None, ge=1, le=100, description="How many verified statistics to find.")
    engine: EngineName = Field("auto", description="`auto` uses a model if one is configured.")
    max_age: int = Field(
        86_400, ge=0, le=50 * YEAR, description="Seconds for which searches, pages and replies are reused."
    )
    created_at: datetime | None = Field(
        None, description="Order within a priority; by default the time of intake. Without a zone it is UTC."
    )
    parallel: bool = Field(True, description="Research the dimensions at once.")
    refetch: bool = Field(True, description="Fetch cited pages again in review.")
    priority: int = Field(0, ge=-1_000_000, le=1_000_000, description="Higher starts first.")
    schedule: str | None = Field(
        None, max_length=200, description="A cron line on which a queued plan runs again, in the operator's time zone."
    )
    batch_api: bool = Field(False, description="Make model calls through the provider's Batch API, at half price.")

    @field_validator("dimensions", mode="before")
    @classmethod
    def _names_are_dimensions(cls, value: object) -> object:
        if isinstance(value, list):
            return [{"dimension": item} if isinstance(item, str) else item for item in value]
        return value

    @field_validator("dimensions")
    @classmethod
    def _names_differ(cls, dimensions: list[Dimension]) -> list[Dimension]:
        names = [each.dimension.casefold() for each in dimensions]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"{twice!r} is named twice. Merge the two, or rename one")
        return dimensions

    @field_validator("columns", mode="before")
    @classmethod
    def _names_are_columns(cls, value: object) -> object:
        return [{"name": x} if isinstance(x, str) else x for x in value] if isinstance(value, list) else value

    @field_validator("columns")
    @classmethod
    def _columns_differ(cls, columns: list[Column]) -> list[Column]:
        names = [each.name.casefold() for each in columns]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"the column {twice!r} is named twice. Rename one")
        return columns

    @field_validator("providers")
    @classmethod
    def _stored_names_are_upgraded(cls, names: list[str] | None) -> list[str] | None:
        """Release 0.1.0 took these spellings, and kept them in standing plans, runs and checkpoints."""
        return names and [_PROVIDERS_IN_0_1.get(name.lower(), name) for name in names]

    @field_validator("urls", "documentation_sites")
    @classmethod
    def _without_logins(cls, urls: list[str]) -> list[str]:
        return list(map(without_login, urls))

    @field_validator("created_at")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        if moment and not 1900 <= moment.year <= 9000:
            raise ValueError(f"the year {moment.year} is out of range. Write a time such as 2026-04-25T06:00:00Z")
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))

    @field_validator("schedule")
    @classmethod
    def _is_cron(cls, line: str | None) -> str | None:
        if line is None:
            return None
        from cronsim import CronSim, CronSimError

        remedy = "Write minute, hour, day, month and weekday, such as '0 2 * * 1', or @daily, @weekly or @monthly"
        if len(line.split()) != 5:
            raise ValueError(f"{line!r} does not have a cron line's five fields. {remedy}")
        never = f"{line!r} is never due, since no date fits it. Correct its day, month or weekday"
        try:
            next(CronSim(line, datetime(2000, 1, 1, tzinfo=UTC)))
        except StopIteration:
            raise ValueError(never) from None
        except CronSimError as error:
            if line.split()[2] in ("30", "31") and "day-of-month" in str(error):
                raise ValueError(never) from None
            raise ValueError(f"{line!r} is not a cron line ({str(error).lower()}). {remedy}") from None
        return line

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"'since' ({self.since}) is after 'until' ({self.until}). Swap them")
        return self

    @model_validator(mode="after")
    def _follow_ups_run_once(self) -> Self:
        if self.after and self.schedule:
            raise ValueError("'after' starts from stored sources, but a 'schedule' reads them afresh. Leave out one")
        return self

    @model_validator(mode="after")
    def _matrix_is_whole(self) -> Self:
        if bool(self.rows) != bool(self.columns):
            raise ValueError(f"a matrix needs both 'rows' and 'columns'. Add '{'columns' if self.rows else 'rows'}'")
        other = next((name for name in ("dimensions", "min_statistics", "after") if getattr(self, name)), "")
        if blank := next((name for name in self.row_names if not any(map(str.isalnum, name))), ""):
            raise ValueError(f"the row {blank!r} has no letter or digit to search for. Name it, or remove it")
        if self.rows and other:
            raise ValueError(f"a matrix is researched by its columns, and takes no '{other}'. Leave that out")
        return self

    @model_validator(mode="after")
    def _limits_suit_the_work(self) -> Self:
        usual: dict[str, float] = dict(DEEP_LIMITS) if self.scope == "deep" else {}
        if self.row_names:
            usual = usual_limits(len(self.rows), len(self.columns))
        if self.documents and not self.providers and self.scope != "quick":
            usual["max_sources"] = FILES_A_CYCLE
        for field, value in usual.items():
            if field not in self.model_fields_set:
                self.__dict__[field] = value  # assigning would mark it as given
        return self

    @property
    def row_names(self) -> list[str]:
        """Empty while `rows` is a path. A run's plan always has the names."""
        return [] if isinstance(self.rows, str) else self.rows

    def published(self) -> Self:
        """As reports show it, and as a run names its sources."""
        addresses = {field: as_published(getattr(self, field)) for field in ("urls", "documentation_sites")}
        return self.model_copy(update=addresses)

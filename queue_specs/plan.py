"""What a user asks for."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Scope = Literal["quick", "comprehensive", "deep"]
OutputFormat = Literal["report", "summary", "brief", "json"]
SourceType = Literal["web_page", "pdf", "paper", "news", "documentation", "social_media", "database"]


class Dimension(BaseModel):
    """One side of the question, researched on its own."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    dimension: str = Field(min_length=1)
    specific_questions: list[str] = []
    max_sources: int | None = Field(None, ge=1, le=100)
    context_limit: int | None = Field(None, ge=100, description="Tokens of source text that the model may see.")


class Plan(BaseModel):
    """A research plan. Only `question` is required."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    question: str = Field(min_length=1)
    dimensions: list[Dimension] = []
    scope: Scope = "comprehensive"
    max_cycles: int = Field(3, ge=1, le=8)
    time_limit: float = Field(900, gt=0, description="Working seconds; time queued or down does not count.")
    token_limit: int = Field(60_000, ge=1)
    cost_limit: float | None = Field(None, ge=0, description="US dollars.")
    output_format: OutputFormat = "report"
    output_path: str | None = Field(None, description="Where a further copy of the result goes.")
    language: str | None = Field(None, description="The report's language; by default the question's.")
    keywords: list[str] = []
    max_sources: int = Field(10, ge=1, le=100, description="Pages to read for each dimension and cycle.")
    required_source_types: list[SourceType] = []
    include_domains: list[str] = []
    exclude_domains: list[str] = []
    since: date | None = None
    until: date | None = None
    providers: list[str] | None = Field(None, description="By default the configured ones, or none with documents.")
    documents: list[str] = Field([], description="Local files and folders.")
    documents_in_queries: bool = Field(False, description="Let words from local documents form web queries.")
    documentation_sites: list[str] = Field([], description="Sites that the docs provider searches by sitemap.")
    urls: list[str] = Field([], description="Pages that must be read.")
    min_statistics: int | None = Field(None, ge=1, le=100)
    engine: Literal["auto", "local", "model"] = "auto"
    max_age: int = Field(86_400, ge=0, description="Seconds for which searches, pages and replies are reused.")
    created_at: datetime | None = Field(None, description="Order within a priority; by default the time of intake.")
    parallel: bool = Field(True, description="Research the dimensions at once.")
    refetch: bool = Field(True, description="Fetch cited pages again in review.")
    priority: int = Field(0, ge=-1_000_000, le=1_000_000, description="Higher starts first.")
    schedule: str | None = Field(None, description="A cron line on which the plan runs again.")
    batch_api: bool = Field(False, description="Send model calls through the provider's Batch API.")

    @field_validator("dimensions", mode="before")
    @classmethod
    def _names_are_dimensions(cls, value: object) -> object:
        if isinstance(value, list):
            return [{"dimension": item} if isinstance(item, str) else item for item in value]
        return value

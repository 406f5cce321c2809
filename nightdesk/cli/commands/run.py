"""`nightdesk run`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from nightdesk.cli.app import RESEARCH, app

Words = Annotated[list[str] | None, Parameter(consume_multiple=True)]


@app.command(group=RESEARCH)
def run(
    *plans: str,
    after: str | None = None,
    instructions: str | None = None,
    max_cycles: int | None = None,
    dimensions: Words = None,
    rows: Words = None,
    columns: Words = None,
    scope: Literal["quick", "comprehensive", "deep"] | None = None,
    output_format: Annotated[
        Literal["report", "summary", "brief", "json"] | None, Parameter(name=["--format", "--output-format"])
    ] = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o", "--output-path"])] = None,
    time_limit: float | None = None,
    token_limit: int | None = None,
    cost_limit: float | None = None,
    language: str | None = None,
    keywords: Words = None,
    max_sources: int | None = None,
    required_source_types: Words = None,
    include_domains: Words = None,
    exclude_domains: Words = None,
    since: str | None = None,
    until: str | None = None,
    providers: Words = None,
    documents: Words = None,
    exclude_documents: Words = None,
    documents_in_queries: bool | None = None,
    documentation_sites: Words = None,
    urls: Words = None,
    min_statistics: int | None = None,
    engine: Literal["auto", "local", "model"] | None = None,
    max_age: int | None = None,
    parallel: Annotated[bool | None, Parameter(negative="--no-parallel")] = None,
    refetch: Annotated[bool | None, Parameter(negative="--no-refetch")] = None,
    priority: int | None = None,
    batch_api: bool | None = None,
    checkpoint: Path | None = None,
    resume: Path | None = None,
    mock: bool = False,
) -> int:
    """Research a question, or run plan files, now.

    Starts whatever is not running. A flag sets the plan field of the same name, over what a plan file says.
    A plan's schedule is not set up; `nightdesk submit` does that.

    Parameters
    ----------
    plans
        A question in quotes, or plan files. An argument that ends in .json is always a file.
    after
        An earlier run, whose sources and findings this one starts from.
    instructions
        For the language model that writes the report: audience, length, outline.
    max_cycles
        Rounds of searching, from 1 to 8.
    dimensions
        The sides of the question, each researched on its own.
    rows
        For a matrix: names, or a CSV file or workbook whose first column has them.
    columns
        For a matrix: what to find for each row.
    scope
        How widely to search, and when to stop.
    output_format
        The form of the result.
    output
        Write the result to this file. Without it, a question's report goes to stdout.
    time_limit
        Working seconds.
    token_limit
        Model tokens, prompts and replies together.
    cost_limit
        US dollars.
    language
        The report's language, as a name or a code.
    keywords
        Further words to search for.
    max_sources
        Pages to read for each dimension and cycle.
    required_source_types
        Kinds of source that must be among those read.
    include_domains
        Read only these domains.
    exclude_domains
        Never read these domains.
    since
        Pass over sources dated before this day.
    until
        Pass over sources dated after this day.
    providers
        The search providers to ask.
    documents
        Local files and folders to research.
    exclude_documents
        Patterns of paths to leave out of those, as in .gitignore. Put them in quotes.
    documents_in_queries
        Let words from local documents form web queries.
    documentation_sites
        Sites to search by their sitemaps.
    urls
        Pages that must be read.
    min_statistics
        How many verified statistics to find.
    engine
        With auto, a language model is used if one is configured.
    max_age
        Seconds for which searches, pages and replies are reused.
    parallel
        Research the dimensions at once.
    refetch
        Fetch cited pages again in review.
    priority
        Higher starts first.
    batch_api
        Make model calls through the provider's Batch API: half the price, and slower.
    checkpoint
        Keep this file up to date as the run goes, for --resume.
    resume
        Go on from a checkpoint file, in any workspace.
    mock
        Research built-in sample documents, with no network.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    from nightdesk.cli import running
    from queue_specs.plan import Plan

    fields = {name: value for name, value in given.items() if name in Plan.model_fields}
    return running.run(plans, fields, output=output, checkpoint=checkpoint, resume=resume, mock=mock)

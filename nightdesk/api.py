"""`research`, `ask`, `submit`, `history` and `diff`. They use the workspace and the settings that the command would."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, get_origin
from uuid import UUID

from ledger.records.lifecycle import Status
from ledger.records.report import AnswerState, Changes
from nightdesk.service import plans
from nightdesk.service import research as researching
from nightdesk.service.results import PastRun, Result
from queue_specs.errors import InputError
from queue_specs.plan import EngineName, OutputFormat, Plan, Scope, SourceType

FilePath = str | os.PathLike[str]
RunName = str | PastRun | Result
_LISTS = {
    "providers",
    "rows",
    *(name for name, field in Plan.model_fields.items() if get_origin(field.annotation) is list),
}


def research(
    question: str | None = None,
    *,
    after: RunName | None = None,
    dimensions: Sequence[str | Mapping[str, Any]] | None = None,
    rows: FilePath | Sequence[str] | None = None,
    columns: Sequence[str | Mapping[str, Any]] | None = None,
    scope: Scope | None = None,
    max_cycles: int | None = None,
    time_limit: float | None = None,
    token_limit: int | None = None,
    cost_limit: float | None = None,
    output_format: OutputFormat | None = None,
    output_path: FilePath | None = None,
    instructions: str | None = None,
    language: str | None = None,
    keywords: Sequence[str] | None = None,
    max_sources: int | None = None,
    required_source_types: Sequence[SourceType] | None = None,
    include_domains: Sequence[str] | None = None,
    exclude_domains: Sequence[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    providers: Sequence[str] | None = None,
    documents: FilePath | Sequence[FilePath] | None = None,
    exclude_documents: FilePath | Sequence[FilePath] | None = None,
    documents_in_queries: bool | None = None,
    documentation_sites: Sequence[str] | None = None,
    urls: Sequence[str] | None = None,
    min_statistics: int | None = None,
    engine: EngineName | None = None,
    max_age: int | None = None,
    created_at: datetime | str | None = None,
    parallel: bool | None = None,
    refetch: bool | None = None,
    priority: int | None = None,
    batch_api: bool | None = None,
    mock: bool = False,
    checkpoint: FilePath | None = None,
    resume: FilePath | None = None,
) -> Result:
    """Research a question now, and return when its report is in `memory/research/`.

    It starts whatever is not running, and stops that again. It blocks, but uses no event loop, so it works in a
    notebook and in any thread. A run that fails or is cut short still returns: see the result's `status`.

    Args:
        question: What to find out. Not needed with `resume`.
        mock: Research built-in sample documents, with no network and no model.
        checkpoint: Keep this file up to date as the run goes.
        resume: Go on from such a file. Other arguments change its plan.

    All other arguments are the plan's fields, and None leaves a field at its default. Paths are relative to the
    current folder.

    Raises:
        InputError: An argument or a setting is wrong. Nothing has been started.
        NightdeskError: The servers could not be started or reached.
    """
    fields = _plan_fields(locals())
    kept_at = None if checkpoint is None else _path("checkpoint", checkpoint)
    if resume is None:
        plan = researching.from_fields(fields, "research()", mock=mock)
    else:
        plan = researching.from_checkpoint(_path("resume", resume), fields)
    print(*researching.announcements([plan]), sep="\n", file=sys.stderr)
    return researching.run([plan], checkpoint=kept_at)[0].result


def ask(run: RunName, question: str, /, **arguments: Any) -> Result:
    """Ask a further question of an earlier run: `research`, with `after` set.

    It starts from that run's stored sources, even if its files or pages have gone, and searches for what they lack.

    Args:
        run: A run, or its slug or id, or the start of either.
        question: With a language model it may refer to that run's report, as "And the second one?" does.
        arguments: As for `research`.
    """
    return research(question, after=_run_name(run), **arguments)


def submit(
    question: str,
    *,
    after: RunName | None = None,
    dimensions: Sequence[str | Mapping[str, Any]] | None = None,
    rows: FilePath | Sequence[str] | None = None,
    columns: Sequence[str | Mapping[str, Any]] | None = None,
    scope: Scope | None = None,
    max_cycles: int | None = None,
    time_limit: float | None = None,
    token_limit: int | None = None,
    cost_limit: float | None = None,
    output_format: OutputFormat | None = None,
    output_path: FilePath | None = None,
    instructions: str | None = None,
    language: str | None = None,
    keywords: Sequence[str] | None = None,
    max_sources: int | None = None,
    required_source_types: Sequence[SourceType] | None = None,
    include_domains: Sequence[str] | None = None,
    exclude_domains: Sequence[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    providers: Sequence[str] | None = None,
    documents: FilePath | Sequence[FilePath] | None = None,
    exclude_documents: FilePath | Sequence[FilePath] | None = None,
    documents_in_queries: bool | None = None,
    documentation_sites: Sequence[str] | None = None,
    urls: Sequence[str] | None = None,
    min_statistics: int | None = None,
    engine: EngineName | None = None,
    max_age: int | None = None,
    created_at: datetime | str | None = None,
    parallel: bool | None = None,
    refetch: bool | None = None,
    priority: int | None = None,
    batch_api: bool | None = None,
    schedule: str | None = None,
    name: str | None = None,
) -> Path:
    """Check a plan and put it in the queue folder, for `nightdesk serve`. Returns its file. It starts nothing.

    Args:
        question: What to find out.
        name: What the file and the report's folder are named after; by default the question.
        schedule: A cron line on which it runs again. The same name, submitted again, replaces that standing plan.

    All other arguments are the plan's fields, as for `research`. A queued plan's paths must stay in the workspace.

    Raises:
        InputError: An argument or a setting is wrong.
    """
    submitted = plans.submit(_plan_fields(locals()), "submit()", name)
    if submitted.replacement:
        warnings.warn(f"{submitted.shown}: {submitted.replacement}", stacklevel=2)
    for note in submitted.unread:
        warnings.warn(f"{submitted.shown}: {note}", stacklevel=2)
    return submitted.path


def history(
    text: str = "",
    *,
    status: Status | Sequence[Status] | None = None,
    verdict: AnswerState | Sequence[AnswerState] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    limit: int | None = None,
) -> list[PastRun]:
    """The workspace's runs, newest first; none if nothing has been run. It starts the database if need be.

    Args:
        text: Only runs with all of these words in their question or slug.
        status: Only runs with this status, or one of these.
        verdict: Only runs with this verdict, or one of these.
        since: A day, a moment, or text such as "2026-04-25", "yesterday" or "7d". It is compared with `received_at`.
        until: Likewise. A day counts whole.
        limit: At most this many.
    """
    from nightdesk.service import history as past  # late: a run starts without SQLAlchemy

    if not past.has_ledger():
        return []
    statuses, verdicts = ([each] if isinstance(each, str) else list(each or ()) for each in (status, verdict))
    rows = past.runs(text, statuses=statuses, verdicts=verdicts, since=since, until=until, limit=limit)
    return [PastRun.model_validate(dict(row) | {"id": str(row.id), "after": row.plan.get("after")}) for row in rows]


def diff(first: str | PastRun | Result, second: str | PastRun | Result | None = None, /) -> Changes:
    """What changed from the first run to the second, by their stored texts. It starts the database if need be.

    Args:
        first: A run, its id, a slug (which means the slug's latest run), or the start of an id or a slug.
        second: Likewise. Without it, `first` is compared with the run of its slug that came before it.

    Raises:
        InputError: There is no such run, it has not ended, or none came before it.
    """
    from nightdesk.service import comparing  # late, as above

    return comparing.diff(_run_name(first), None if second is None else _run_name(second))


def _run_name(run: object) -> str:
    name = run.id if isinstance(run, PastRun) else run.run_id if isinstance(run, Result) else run
    if not isinstance(name, str | UUID) or not str(name).strip():
        raise InputError(f"{run!r} is not a run. Give a slug, a run's id, or what `research` or `history` returned.")
    return str(name)


def _plan_fields(arguments: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: value for name, value in arguments.items() if name in Plan.model_fields and value is not None}
    for name in _LISTS & fields.keys():
        value = fields[name]
        fields[name] = list(value) if hasattr(value, "__iter__") and not isinstance(value, str | Mapping) else [value]
    if "after" in fields:
        fields["after"] = _run_name(fields["after"])
    if "documents" in fields:
        fields["documents"] = [plans.path_in_plan(_path("documents", path)) for path in fields["documents"]]
    if "rows" in fields:
        fields["rows"] = plans.rows_in_plan(fields["rows"])
    if "output_path" in fields:
        fields["output_path"] = plans.path_in_plan(_path("output_path", fields["output_path"]))
    return fields


def _path(argument: str, given: FilePath) -> Path:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given).strip() or "\0" in os.fspath(given):
        raise InputError(f"'{argument}': {given!r} is not a path. Name a file.")
    return Path(given).expanduser().resolve()

"""What the commands about past runs print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from ledger.history.filters import row_limit
from ledger.history.results import FailingHost, PastSource, RunStory, RunSummary, ScoredFinding
from nightdesk.cli.output import print_json, print_rows, say, show, sign_if_saved
from nightdesk.service import history
from queue_specs.errors import InputError
from worker.render.outcome import perhaps_more

Row = dict[str, Any]
Item = TypeVar("Item", bound=BaseModel | Row)
TABLE_ROWS = 50
BEST_FINDINGS = 20


@dataclass(frozen=True)
class Form:
    as_json: bool
    as_csv: bool

    def __post_init__(self) -> None:
        if self.as_json and self.as_csv:
            raise InputError("--json and --csv are two forms of the same rows. Choose one.")

    @property
    def is_table(self) -> bool:
        return not (self.as_json or self.as_csv)

    def rows_to_fetch(self, limit: int | None) -> int | None:
        """A table that nobody limited is cut short, and needs one more row to know that it was."""
        return TABLE_ROWS + 1 if limit is None and self.is_table else row_limit(limit)

    def print(self, rows: Sequence[Item], limit: int | None, in_table: Callable[[Item], Row], *, if_empty: str) -> None:
        if not self.is_table:
            print_rows(
                [row.model_dump() if isinstance(row, BaseModel) else row for row in rows],
                as_json=self.as_json,
                as_csv=self.as_csv,
            )
            return
        shown = rows[:TABLE_ROWS] if limit is None else rows
        print_rows([in_table(row) for row in shown])
        if not rows:
            say(if_empty)
        elif len(shown) < len(rows):
            say(f"These are the first {len(shown)}. For all: --limit 0")


def split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or [] for part in value.split(",")]


def runs(
    text: str,
    statuses: list[str],
    verdicts: list[str],
    since: str | None,
    until: str | None,
    limit: int | None,
    form: Form,
) -> None:
    def in_table(run: RunSummary) -> Row:
        return {"id": _short(run.id), "received": run.received_at} | {
            "status": run.status,
            "verdict": run.verdict or "",
            "findings": run.findings,
            "cost": _dollars(run.cost),
            "slug": run.slug,
            "question": run.question,
        }

    rows = history.runs(
        text, statuses=statuses, verdicts=verdicts, since=since, until=until, limit=form.rows_to_fetch(limit)
    )
    form.print(rows, limit, in_table, if_empty="No run matches.")


def story(name: str, form: Form) -> None:
    run = history.story(name)
    if form.as_json:
        print_json(run.model_dump())
    elif form.as_csv:
        print_rows([dict(event) for event in run.timeline], as_csv=True)
    else:
        _print_story(run)
        sign_if_saved()


def _print_story(run: RunStory) -> None:
    detail = (run.stop_reason or "").replace("_", " ") if run.finished_at else run.stage
    confidence = "" if run.confidence is None else f", confidence {run.confidence:.2f}"
    linked = [("After", run.after), *(("Follow-up", each) for each in run.follow_ups)]
    facts = [
        ("Run", f"{run.slug} ({run.id})"),
        ("Read as", run.plan["question"] if run.after and run.plan["question"] != run.question else ""),
        *((label, f"{it.slug} ({_short(it.id)}, {it.status}): {it.question}") for label, it in linked if it),
        ("Status", f"{run.status} ({detail})" if detail else run.status),
        ("Verdict", (run.verdict or "").replace("_", " ")),
        ("Engine", run.model or ("mock" if run.mock else run.engine)),
        ("Work", f"{run.worked_seconds:.1f} s; cycles: {run.cycles}; sources read: {run.sources_read}"),
        ("Findings", f"{run.findings}{confidence}; contradictions: {run.contradictions}"),
        ("Cost", f"{_dollars(run.cost)} for {run.tokens:,} tokens{perhaps_more(run.uncertain_cost)}"),
        ("Answer", run.summary),
        *(("Warning", warning) for warning in run.warnings),
    ]
    show(f"{run.question}\n")
    for label, value in facts:
        if value:
            show(f"{label:<9} {value}")
    timeline = [
        dict(event) | {"at": f"{event.at.astimezone():%Y-%m-%d %H:%M:%S}", "seconds": round(event.seconds or 0.0, 1)}
        for event in run.timeline
    ]
    spending = [dict(row) | {"cost": _dollars(row.cost), "saving": _dollars(row.saving)} for row in run.spending]
    errors = [dict(error) for error in run.errors]
    for heading, rows in {"Timeline": timeline, "Model calls": spending, "Errors": errors}.items():
        if rows:
            show(f"\n{heading}")
            print_rows(rows)


def findings(
    text: str,
    run: str | None,
    domain: str | None,
    since: str | None,
    until: str | None,
    min_confidence: float | None,
    checks: list[str],
    limit: int | None,
    exhaustive: bool,
    form: Form,
) -> None:
    def in_table(finding: ScoredFinding) -> Row:
        remark = "[not in the report] " if finding.cut else "" if finding.passed else "[failed a check] "
        return {
            "run": f"{_short(finding.run_id)}\n{finding.received_at.astimezone():%Y-%m-%d}",
            "id": finding.id,
            "confidence": f"{finding.confidence:.2f}",
            "claim": f"{remark}{finding.claim}\n{finding.url}",
        }

    limit = (0 if run and not text else BEST_FINDINGS) if limit is None else limit
    found = history.findings(
        text,
        run=run,
        domain=domain,
        since=since,
        until=until,
        min_confidence=min_confidence,
        checks=checks,
        limit=limit,
        exhaustive=exhaustive,
    )
    form.print(found.rows, limit, in_table, if_empty="No finding matches. Try fewer words or filters, or --check any.")
    if form.is_table:
        sign_if_saved()
    if found.capped and text:
        say(f"Only the newest {found.matches:,} matches were ranked. Add words or filters, or --exhaustive.")
    elif found.matches > len(found.rows):
        say(f"{len(found.rows)} of {'over ' if found.capped else ''}{found.matches:,}. For all: --limit 0")


def sources(
    text: str,
    run: str | None,
    domain: str | None,
    since: str | None,
    until: str | None,
    cited: bool,
    limit: int | None,
    form: Form,
) -> None:
    def in_table(source: PastSource) -> Row:
        slugs = source.cited_by
        return {
            "source": "\n".join(dict.fromkeys([source.title, source.url])).strip(),
            "last read": source.last_read_at,
            "runs": source.runs,
            "cited by": ", ".join(slugs[:3]) + (f" and {len(slugs) - 3} more" if slugs[3:] else ""),
        }

    read = history.sources(
        text, run=run, domain=domain, since=since, until=until, cited=cited, limit=form.rows_to_fetch(limit)
    )
    form.print(read.sources, limit, in_table, if_empty="No source matches.")
    if form.is_table and read.failing_hosts:
        say(f"Hosts that keep failing: {', '.join(read.failing_hosts)}. See: nightdesk sources --failing")


def failing_hosts(domain: str | None, since: str | None, until: str | None, limit: int | None, form: Form) -> None:
    def in_table(host: FailingHost) -> Row:
        return {
            "host": host.host,
            "failed": f"{host.failures} of {host.requests}",
            "in a row": host.failures_in_a_row,
            "last failure": host.last_failure_at,
            "error": host.last_error,
        }

    rows = history.failing_hosts(domain=domain, since=since, until=until, limit=form.rows_to_fetch(limit))
    form.print(rows, limit, in_table, if_empty="No request has failed.")


def _short(run_id: object) -> str:
    return str(run_id)[:8]


def _dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:.2f}"

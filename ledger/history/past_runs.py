"""The list of runs, and the story of one."""

from collections.abc import Collection
from typing import get_args
from uuid import UUID

from ledger.database import Sql
from ledger.history import words
from ledger.history.filters import ALWAYS, Period, Row, Where, row_limit, select
from ledger.records.lifecycle import EndStatus
from queue_specs.errors import InputError

STATUSES = ("queued", "running", *get_args(EndStatus))


def listed(
    db: Sql, text: str = "", *, statuses: Collection[str] = (), period: Period = ALWAYS, limit: int | None = None
) -> list[Row]:
    """Rows of the view `runs`, newest first. Each word of `text` must be in the question or the slug."""
    if unknown := [status for status in statuses if status not in STATUSES]:
        raise InputError(f"'status': there is no {unknown[0]!r}. Choose among {', '.join(STATUSES)}.")
    where = Where()
    where.add("status = ANY(:statuses)", statuses=list(statuses) or None)
    where.within("received_at", period)
    for number, pattern in enumerate(words.patterns(text)):
        where.add(f"(question || ' ' || slug) ~ :word{number}", **{f"word{number}": pattern})
    return select(
        db,
        f"SELECT * FROM runs WHERE {where} ORDER BY received_at DESC, id LIMIT :limit",
        limit=row_limit(limit),
        **where.values,
    )


def story(db: Sql, run_id: UUID) -> Row:
    """Its row of `runs`, with its `timeline`, its `spending` by purpose, and its `errors`."""
    run = select(db, "SELECT * FROM runs WHERE id = :run", run=run_id)[0]
    timeline = """SELECT at, extract(epoch FROM lead(at) OVER (ORDER BY id) - at)::float AS seconds, kind, detail
                  FROM events WHERE run_id = :run ORDER BY id"""
    spending = """SELECT purpose, model, count(*) AS calls, count(*) FILTER (WHERE cached) AS cached,
                         sum(prompt_tokens) AS prompt_tokens, sum(completion_tokens) AS completion_tokens,
                         sum(cost) AS cost, sum(saving) AS saving
                  FROM model_calls WHERE run_id = :run GROUP BY purpose, model ORDER BY min(made_at)"""
    errors = "SELECT stage, subject, error FROM errors WHERE run_id = :run ORDER BY stage, subject"
    parts = {"timeline": timeline, "spending": spending, "errors": errors}
    return run | {name: select(db, statement, run=run_id) for name, statement in parts.items()}

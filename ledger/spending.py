"""What each run has reserved and spent on model calls."""

from uuid import UUID

from ledger.database import Sql
from ledger.records.usage import Usage


def usage(db: Sql, run_id: UUID) -> Usage:
    row = db.rows(
        """SELECT count(*) AS model_calls, count(*) FILTER (WHERE cached) AS cached_calls,
                  coalesce(sum(prompt_tokens), 0) AS prompt_tokens,
                  coalesce(sum(completion_tokens), 0) AS completion_tokens, coalesce(sum(cost), 0) AS cost
           FROM model_call WHERE run_id = :run AND status <> 'reserved'""",
        run=run_id,
    )[0]
    return Usage.model_validate(dict(row._mapping))

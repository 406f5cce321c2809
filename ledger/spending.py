"""What each run has reserved and spent on model calls, and what workers know of the servers that answer them."""

import json
from collections.abc import Collection
from typing import Any
from uuid import UUID

from ledger.database import Sql, Transaction
from ledger.records.lifecycle import StopReason
from ledger.records.usage import LATE, ModelCall, Usage

UNDER_WAY = """CASE WHEN call.batched THEN EXISTS (
                       SELECT FROM batch_request AS request WHERE request.status IN ('waiting', 'sent')
                       AND (request.run_id, request.sitting, request.key) = (call.run_id, call.sitting, call.key))
                   ELSE EXISTS (
                       SELECT FROM shared_call WHERE key = split_part(call.key, ':', 1) AND lease_until > now()) END"""
"""A reservation stands only while someone holds its shared call or its batch is out, so a dead one lapses by itself."""


def usage(db: Sql, run_id: UUID) -> Usage:
    """For a run that makes no more calls: what is still reserved then got no reply."""
    row = db.rows(
        """SELECT count(*) AS model_calls, count(*) FILTER (WHERE cached) AS cached_calls,
                  coalesce(sum(prompt_tokens), 0) AS prompt_tokens,
                  coalesce(sum(completion_tokens), 0) AS completion_tokens, coalesce(sum(cost), 0) AS cost,
                  count(*) FILTER (WHERE batched) AS batched_calls, coalesce(sum(saving), 0) AS saving,
                  (SELECT coalesce(sum(most_cost), 0) FROM model_call
                   WHERE run_id = :run AND status = 'reserved' AND NOT cached) AS uncertain_cost
           FROM model_call WHERE run_id = :run AND status <> 'reserved'""",
        run=run_id,
    )[0]
    return Usage.model_validate(row._asdict())


def lock_account(tx: Transaction, run_id: UUID, sitting: int) -> list[ModelCall]:
    """The sitting's calls, without their texts. Nobody else reserves for the run until the transaction ends."""
    tx.lock(f"spending {run_id}")
    rows = tx.rows(
        f"""SELECT key, status, purpose, model, prompt_tokens, completion_tokens, cost, cached, batched
            FROM model_call AS call
            WHERE run_id = :run AND sitting = :sitting AND (status <> 'reserved' OR {UNDER_WAY})""",
        run=run_id,
        sitting=sitting,
    )
    return [ModelCall.model_validate(row._asdict()) for row in rows]


def lost_cost(db: Sql, run_id: UUID, sitting: int) -> float:
    """The most that the sitting's calls which were written off can have cost."""
    query = """SELECT coalesce(sum(most_cost), 0) FROM model_call
               WHERE run_id = :run AND sitting = :sitting AND starts_with(key, 'lost ')"""
    return float(db.value(query, run=run_id, sitting=sitting))


def open_calls(db: Sql, process: str) -> int:
    """How many model calls are being made by holders whose names start with `process`."""
    query = "SELECT count(*) FROM shared_call WHERE lease_until > now() AND kind = 'model' AND starts_with(holder, :it)"
    return int(db.value(query, it=process))


def stop_reason(db: Sql, run_id: UUID) -> StopReason | None:
    reason: StopReason | None = db.value("SELECT stop_reason FROM run WHERE id = :run", run=run_id)
    return reason


def call(db: Sql, run_id: UUID, sitting: int, key: str) -> ModelCall:
    query = "SELECT * FROM model_call WHERE run_id = :run AND sitting = :sitting AND key = :key"
    return ModelCall.model_validate(db.rows(query, run=run_id, sitting=sitting, key=key)[0]._asdict())


def record(db: Sql, run_id: UUID, sitting: int, made: ModelCall) -> None:
    """Replaces the call's reservation. A call that has ended stays as it is, so it never counts twice."""
    db.execute(
        """INSERT INTO model_call AS call (run_id, sitting, key, status, purpose, model, prompt, reply, error,
                   final_cause, prompt_tokens, completion_tokens, cost, most_tokens, most_cost, saving, cached, batched)
           VALUES (:run, :sitting, :key, :status, :purpose, :model, :prompt, :reply, :error, :final_cause,
                   :prompt_tokens, :completion_tokens, :cost, :most_tokens, :most_cost, :saving, :cached, :batched)
           ON CONFLICT (run_id, sitting, key) DO UPDATE SET status = :status, prompt = :prompt, reply = :reply,
               error = :error, prompt_tokens = :prompt_tokens, completion_tokens = :completion_tokens, cost = :cost,
               most_tokens = :most_tokens, most_cost = :most_cost, saving = :saving, cached = :cached,
               batched = :batched, final_cause = :final_cause,
               made_at = CASE WHEN starts_with(:key, :late) THEN call.made_at ELSE now() END
           WHERE call.status = 'reserved'""",
        run=run_id,
        sitting=sitting,
        late=LATE,  # the night in which it was given up has counted it already
        **made.model_dump(),
    )


def mark_failed(db: Sql, run_id: UUID, sitting: int, key: str, error: str, final_cause: str) -> None:
    db.execute(
        """UPDATE model_call SET status = 'failed', error = :error, final_cause = :final_cause
           WHERE run_id = :run AND sitting = :sitting AND key = :key AND status = 'done'""",
        run=run_id,
        sitting=sitting,
        key=key,
        error=error,
        final_cause=final_cause,
    )


def release(db: Sql, run_id: UUID, sitting: int, key: str) -> None:
    db.execute(
        "DELETE FROM model_call WHERE run_id = :run AND sitting = :sitting AND key = :key AND status = 'reserved'",
        run=run_id,
        sitting=sitting,
        key=key,
    )


def write_off(db: Sql, run_id: UUID, sitting: int, key: str) -> None:
    """A call may have been billed, though no reply came. Its reservation is kept aside, where the night counts it."""
    db.execute(
        """UPDATE model_call SET key = 'lost ' || key || ' ' || gen_random_uuid()
           WHERE run_id = :run AND sitting = :sitting AND key = :key AND status = 'reserved' AND NOT cached""",
        run=run_id,
        sitting=sitting,
        key=key,
    )


def narrow_lost(db: Sql, run_id: UUID, answered: ModelCall) -> None:
    """An answer shows how many tokens its prompt has, so earlier tries of it that were lost cannot have taken more."""
    db.execute(
        """UPDATE model_call SET most_tokens = least(most_tokens, :tokens), most_cost = least(most_cost, :cost)
           WHERE run_id = :run AND starts_with(key, :lost)""",
        run=run_id,
        lost=f"lost {answered.key} ",
        tokens=answered.most_tokens,
        cost=answered.most_cost,
    )


def notes(db: Sql, keys: Collection[str]) -> dict[str, Any]:
    """What workers have learned about a model server and has not run out. Notes live among the shared calls."""
    rows = db.rows(
        """SELECT key, reply -> 'value' AS value FROM shared_call
           WHERE key = ANY(:keys) AND made_at + (reply ->> 'seconds')::float * interval '1 second' > now()""",
        keys=list(keys),
    )
    return {row.key: row.value for row in rows}


def note(db: Sql, key: str, value: Any, seconds: float) -> None:
    db.execute(
        """INSERT INTO shared_call (key, kind, holder, reply) VALUES (:key, 'model note', '', :reply)
           ON CONFLICT (key) DO UPDATE SET reply = excluded.reply, made_at = now()""",
        key=key,
        reply=json.dumps({"value": value, "seconds": seconds}),
    )

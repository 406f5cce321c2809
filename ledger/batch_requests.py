"""A run's calls for the Batch API: waiting, then sent, then answered or handed back to be made directly."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from ledger.database import Row, Sql, Transaction
from ledger.records.lifecycle import HALTS
from ledger.records.usage import BATCH_API, LATE
from ledger.runs import Run

LOCK = "batches"
"""Held for every change to a request's status."""
OPEN = "request.status IN ('waiting', 'sent')"
WANTED = f"""EXISTS (SELECT FROM run WHERE (run.id, run.sitting, run.status) = (run_id, request.sitting, 'running')
                     AND coalesce(stop_reason, '') NOT IN {HALTS})"""
OVERDUE = "The time to wait for the Batch API ran out"
GIVEN_UP = "A batch could not be stopped in time and may yet be billed"
_THIS = "(run_id, sitting, key) = (:run, :sitting, :key)"
_RESERVATION = "(call.run_id, call.sitting, call.key, call.status) = (gone.run_id, gone.sitting, gone.key, 'reserved')"


def get(db: Sql, run: Run, key: str) -> Row | None:
    return db.row(f"SELECT status, answer FROM batch_request WHERE {_THIS}", run=run.id, sitting=run.sitting, key=key)


def first_queued(db: Sql, run: Run) -> datetime | None:
    moment: datetime | None = db.value(
        "SELECT min(queued_at) FROM batch_request WHERE run_id = :run AND sitting = :sitting",
        run=run.id,
        sitting=run.sitting,
    )
    return moment


def twin(db: Sql, run: Run, key: str) -> Row | None:
    """The same call of another run or sitting, if it is out now, or its answer is usable and fresh for this run."""
    return db.row(
        """SELECT status, batch_id, answer, answered_at FROM batch_request AS request
           WHERE key = :key AND (status = 'sent' OR answered_at >= least(now() - :max_age, :since) AND NOT EXISTS (
               SELECT FROM model_call AS call WHERE (call.run_id, call.sitting, call.key, call.status)
                                                    = (request.run_id, request.sitting, :key, 'failed')))
           ORDER BY status = 'sent' LIMIT 1""",
        key=key,
        max_age=timedelta(seconds=run.plan.max_age),
        since=run.started_at,
    )


def add(tx: Transaction, run: Run, key: str, **columns: Any) -> None:
    whose = {"run_id": run.id, "sitting": run.sitting, "endpoint": run.setup.endpoint, "model": run.setup.model}
    tx.insert("batch_request", [{**whose, "key": key, **columns}], keep_existing=True)


def of_batch(db: Sql, batch_id: UUID) -> Sequence[Row]:
    """Of those that share a line, the first pays."""
    return db.rows(
        f"""SELECT run_id, sitting, key, status, most_lines FROM batch_request AS request WHERE batch_id = :batch
            ORDER BY status <> 'sent', NOT {WANTED}, queued_at""",
        batch=batch_id,
    )


def lines(db: Sql, batch_id: UUID) -> dict[str, str]:
    """Each line's key, with its body."""
    rows = db.rows("SELECT key, body FROM batch_request WHERE batch_id = :batch ORDER BY queued_at", batch=batch_id)
    return {row.key: row.body for row in rows}


def answer(tx: Transaction, request: Row, completion: Mapping[str, Any]) -> None:
    _move(
        tx, request, "status = 'answered', body = '', answer = :json, answered_at = now()", json=json.dumps(completion)
    )


def hand_back(tx: Transaction, request: Row, cause: str) -> None:
    _move(tx, request, "status = 'direct', body = '', cause = :cause", cause=cause)


def queue_again(tx: Transaction, request: Row, most_lines: int | None) -> None:
    _move(tx, request, "status = 'waiting', batch_id = NULL, most_lines = :most", most=most_lines)


def _move(tx: Transaction, request: Row, changes: str, **values: Any) -> None:
    tx.execute(
        f"UPDATE batch_request SET {changes} WHERE {_THIS} AND status = 'sent'",
        run=request.run_id,
        sitting=request.sitting,
        key=request.key,
        **values,
    )


def expire(tx: Transaction) -> None:
    """Hand back the unsent requests whose time is up, and drop those that no run wants any more."""
    tx.execute(
        f"""WITH gone AS (DELETE FROM batch_request AS request WHERE status = 'waiting' AND NOT {WANTED} RETURNING *)
            DELETE FROM model_call AS call USING gone WHERE {_RESERVATION}"""
    )
    tx.execute(
        f"""WITH gone AS (UPDATE batch_request SET status = 'direct', body = '', cause = :cause
                          WHERE status = 'waiting' AND cancel_at < now() RETURNING *)
            DELETE FROM model_call AS call USING gone WHERE {_RESERVATION}""",
        cause=OVERDUE,
    )


def give_up(tx: Transaction, batch_id: UUID) -> None:
    """Hand back the requests that can wait no longer for the batch to stop."""
    tx.execute(  # after downtime, the provider still gets its full time to stop
        f"""WITH gone AS (UPDATE batch_request AS request SET status = 'direct', body = '', cause = :cause
                          WHERE batch_id = :batch AND status = 'sent' AND give_up_at < now() AND EXISTS (
                              SELECT FROM batch WHERE id = batch_id
                              AND cancel_tried_at < now() - (give_up_at - cancel_at))
                          RETURNING *)
            UPDATE model_call AS call SET key = :late || call.key FROM gone WHERE {_RESERVATION}""",
        batch=batch_id,
        cause=GIVEN_UP,
        late=LATE,
    )


def wake(db: Sql) -> None:
    """Make due the units that are parked for the Batch API though their run has nothing open there."""
    db.execute(
        f"""UPDATE unit SET not_before = now() FROM run
            WHERE run.status = 'running' AND (unit.run_id, unit.step) = (run.id, run.step) AND unit.status = 'pending'
              AND waiting_for = :reason AND not_before > now() AND NOT EXISTS (
                  SELECT FROM batch_request AS request WHERE (run_id, sitting) = (run.id, run.sitting) AND {OPEN})""",
        reason=BATCH_API,
    )


def awaited(db: Sql) -> dict[UUID, Row]:
    """For each run with open requests: in which of the provider's batches, and when the wait ends."""
    rows = db.rows(
        f"""SELECT run_id, min(provider_id) AS batch, min(cancel_at) AS until
            FROM batch_request AS request LEFT JOIN batch ON batch.id = batch_id WHERE {OPEN} GROUP BY run_id"""
    )
    return {row.run_id: row for row in rows}


def warnings(db: Sql, run: Run) -> list[str]:
    """What the report must say of this sitting's batches: each cause once."""
    rows = db.rows(
        """SELECT cause FROM batch_request WHERE run_id = :run AND sitting = :sitting AND status IN ('sent', 'direct')
           GROUP BY cause ORDER BY min(queued_at)""",
        run=run.id,
        sitting=run.sitting,
    )
    still_out = "Some calls were still with the Batch API at the end. `nightdesk runs` will show what they cost."
    return [
        f"{row.cause}, so model calls were made directly, at full price." if row.cause else still_out for row in rows
    ]

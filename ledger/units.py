"""Units of work: claimed under a lease by the database's clock, and ended exactly once."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from ledger.database import Row, Sql, Transaction
from ledger.runs import Run
from ledger.workers import LEASE

MAX_FAILURES = 4
"""Errors, and deaths that can be laid at the unit's own door."""
MAX_ATTEMPTS = 10
"""Claims. Far more than failures, since a crash takes every unit in the process with it."""
OPEN = "('pending', 'queued', 'running')"


@dataclass(frozen=True)
class NewUnit:
    key: str
    label: str = ""
    """What Flower and `status` show: the query, the URL or the dimension."""
    input: dict[str, Any] = field(default_factory=dict)
    lane: str = ""
    """The dimension, for plans that research them one at a time."""
    required: bool = False
    """Never left behind as a straggler."""
    one_try: bool = False
    """For a batch whose stage, if it fails, tries the members one by one."""


@dataclass(frozen=True)
class Claim:
    id: int
    holder: str
    input: dict[str, Any]
    attempts: int
    waits: int
    run: Run
    awaited: Collection[str] = ()


def add(tx: Transaction, run: Run, queue: str, new: Sequence[NewUnit]) -> None:
    tx.execute(
        """INSERT INTO unit (run_id, step, stage, queue, key, label, lane, required, failures, input)
           SELECT :run, :step, :stage, :queue, key, label, lane, required, failures, input::json
           FROM unnest(CAST(:keys AS text[]), CAST(:labels AS text[]), CAST(:lanes AS text[]),
                       CAST(:required AS boolean[]), CAST(:failures AS integer[]), CAST(:inputs AS text[]))
                AS new(key, label, lane, required, failures, input)""",
        run=run.id,
        step=run.step,
        stage=run.stage,
        queue=queue,
        keys=[unit.key for unit in new],
        labels=[unit.label[:300] for unit in new],
        lanes=[unit.lane for unit in new],
        required=[unit.required for unit in new],
        failures=[MAX_FAILURES - 1 if unit.one_try else 0 for unit in new],
        inputs=[json.dumps(unit.input) for unit in new],
    )


def queue_due(tx: Transaction, run: Run) -> Sequence[Row]:
    """Mark as queued, and return, the step's units that nobody holds and nothing delays."""
    return tx.rows(
        f"""WITH queued AS (
               UPDATE unit SET status = 'queued', lease_until = NULL, not_before = NULL, waiting_for = ''
               WHERE run_id = :run AND step = :step
                 AND (status IN ('pending', 'queued') AND coalesce(not_before <= now(), true) OR lease_until < now())
                 AND (:parallel OR lane = (SELECT lane FROM unit WHERE run_id = :run AND step = :step
                                           AND status IN {OPEN} ORDER BY id LIMIT 1))
               RETURNING id, label)
            SELECT * FROM queued ORDER BY id""",
        run=run.id,
        step=run.step,
        parallel=run.plan.parallel,
    )


def any_open(db: Sql, run: Run) -> bool:
    found = db.row(
        f"SELECT FROM unit WHERE run_id = :run AND step = :step AND status IN {OPEN} LIMIT 1", run=run.id, step=run.step
    )
    return found is not None


def seconds_in_step(db: Sql, run: Run) -> float:
    query = "SELECT extract(epoch FROM now() - min(started_at)) FROM unit WHERE run_id = :run AND step = :step"
    return float(db.value(query, run=run.id, step=run.step) or 0)


def of_step(db: Sql, run: Run) -> Sequence[Row]:
    return db.rows(
        """SELECT key, label, status, result, error, started_at, touched_at FROM unit
           WHERE run_id = :run AND step = :step ORDER BY id""",
        run=run.id,
        step=run.step,
    )


def given_up(db: Sql, run_id: UUID, stage: str) -> dict[str, str]:
    """A stage's units that were given up: each key with its cause."""
    rows = db.rows(
        "SELECT key, error FROM unit WHERE run_id = :run AND stage = :stage AND status = 'failed' ORDER BY id",
        run=run_id,
        stage=stage,
    )
    return {row.key: row.error for row in rows}


def claim(db: Sql, unit_id: int, epoch: int, holder: str) -> Claim | None:
    """None if the epoch is stale, or the unit has ended or is held elsewhere."""
    row = db.row(
        """UPDATE unit SET status = 'running', holder = :holder, lease_until = now() + :lease,
               attempts = attempts + (holder IS DISTINCT FROM :holder)::int, started_at = now(), touched_at = now()
           FROM run
           WHERE unit.id = :id AND run.id = unit.run_id AND run.epoch = :epoch AND run.step = unit.step
             AND (unit.status = 'queued' OR unit.status = 'running' AND holder = :holder)
           RETURNING unit.input, unit.attempts, unit.waits, unit.awaits, run.*""",
        id=unit_id,
        epoch=epoch,
        holder=holder,
        lease=LEASE,
    )
    return Claim(unit_id, holder, row.input, row.attempts, row.waits, Run.of(row), row.awaits) if row else None


def renew(db: Sql, claims: Collection[Claim]) -> None:
    db.execute(
        """UPDATE unit SET lease_until = now() + :lease WHERE id IN (
               SELECT id FROM unit WHERE id = ANY(:ids) AND holder = ANY(:holders) AND status = 'running'
               FOR UPDATE SKIP LOCKED)""",
        ids=[held.id for held in claims],
        holders=[held.holder for held in claims],
        lease=LEASE,
    )


def finish(db: Sql, held: Claim, result: str) -> int:
    """Keep the first result to arrive, whoever holds the unit by now. Returns the run's epoch."""
    epoch: int = db.value(
        f"""WITH finished AS (
                UPDATE unit SET status = 'done', result = :result, lease_until = NULL, touched_at = now(), error = ''
                WHERE id = :id AND status IN {OPEN})
            SELECT epoch FROM run WHERE id = :run""",
        id=held.id,
        run=held.run.id,
        result=result,
    )
    return epoch


def park(db: Sql, held: Claim, seconds: float, reason: str, awaits: Collection[str] = ()) -> None:
    """Give the unit back, with its attempt."""
    db.execute(
        """UPDATE unit SET status = 'pending', lease_until = NULL, attempts = attempts - 1, touched_at = now(),
               waits = waits + 1, not_before = now() + :wait, waiting_for = :reason, awaits = :awaits
           WHERE id = :id AND holder = :holder AND status = 'running'""",
        id=held.id,
        holder=held.holder,
        wait=timedelta(seconds=seconds),
        reason=reason,
        awaits=list(awaits),
    )


def fail(db: Sql, unit_id: int, holder: str, error: str, *, weight: int = 1) -> bool:
    """Count a failure of the holders whose names start with `holder`. True if the unit will not be tried again."""
    status = db.value(
        """UPDATE unit SET status = CASE WHEN failures + :weight >= :most THEN 'failed' ELSE 'pending' END,
               failures = failures + :weight, error = :error, lease_until = NULL, touched_at = now(),
               not_before = now() + failures * interval '1 second', waiting_for = 'another try', awaits = '{}'
           WHERE id = :id AND starts_with(holder, :holder) AND status = 'running' RETURNING status""",
        id=unit_id,
        holder=holder,
        error=error[:1000],
        weight=weight,
        most=MAX_FAILURES,
    )
    return bool(status == "failed")


def abandon_open(tx: Transaction, run: Run, reason: str) -> None:
    tx.execute(
        f"""UPDATE unit SET status = 'abandoned', error = :reason, lease_until = NULL, touched_at = now()
            WHERE run_id = :run AND step = :step AND status IN {OPEN}""",
        run=run.id,
        step=run.step,
        reason=reason,
    )


def take_back_open(tx: Transaction, run: Run) -> None:
    """Let the step's units start afresh at once, whoever holds them and whatever they wait for."""
    tx.execute(
        f"""UPDATE unit SET status = 'pending', lease_until = NULL, not_before = now()
            WHERE run_id = :run AND step = :step AND status IN {OPEN}""",
        run=run.id,
        step=run.step,
    )


def tidy(tx: Transaction, run_id: UUID) -> None:
    """Once a run has ended its dossier holds all of this, so only the units that went wrong are worth keeping."""
    tx.execute("DELETE FROM unit WHERE run_id = :run AND status = 'done' AND attempts = 1", run=run_id)
    tx.execute("UPDATE unit SET input = NULL, result = NULL WHERE run_id = :run", run=run_id)

"""What the scheduler asks on each round: which runs may start, and which need a push."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from ledger.database import Row, Sql
from ledger.records.usage import MODEL_SLOT
from ledger.runs import AMONG, EARLIER, Only, among
from ledger.units import OPEN

PARKED = f"""(EXISTS (SELECT FROM unit WHERE run_id = run.id AND step = run.step AND status = 'pending'
                     AND not_before > now() + interval '10 seconds' AND waiting_for <> '{MODEL_SLOT}')
             AND NOT EXISTS (SELECT FROM unit WHERE run_id = run.id AND step = run.step
                             AND status IN ('queued', 'running')))"""
"""A run with nothing to do for a good while. It holds no admission slot."""
HELD = "coalesce({0}.held_until > now(), false)"
"""A queued run that waits for the next night."""


def admissible(db: Sql, only: Only, limit: int, *, local: bool = False) -> list[UUID]:
    """Queued runs by priority and then age, as many as there are free slots. A slug has one run at a time.

    A follow-up waits until its earlier run has ended. With `local`, only those that use no model.
    """
    rows = db.rows(
        f"""SELECT id FROM run
            WHERE status = 'queued' AND {AMONG} AND NOT {HELD.format("run")} AND NOT EXISTS (
                SELECT FROM run AS other WHERE other.slug = run.slug AND other.exported_at IS NULL
                AND (other.status <> 'queued' OR other.received_at < run.received_at AND NOT {HELD.format("other")}))
              AND (stop_reason IS NOT NULL OR NOT EXISTS (
                SELECT FROM run AS earlier WHERE earlier.id = {EARLIER} AND earlier.finished_at IS NULL))
              AND NOT (:local AND setup ->> 'engine' = 'model')
            ORDER BY priority DESC, created_at, received_at
            LIMIT greatest(0, :limit - (SELECT count(*) FROM run
                                        WHERE status = 'running' AND {AMONG} AND NOT {PARKED}))""",
        only=among(only),
        limit=limit,
        local=local,
    )
    return [row.id for row in rows]


def needing_a_push(db: Sql, only: Only, drained: datetime | None, straggler_wait: float) -> Sequence[Row]:
    """Running runs (id, slug, stage, epoch, need), where the need is `stragglers`, `due` or `lost`.

    Whatever was sent before `drained` has come through every queue. So a run is lost when it has no live lease, is
    not parked, and has not stirred since then. The margin covers a message that is sent just after its commit.
    """
    return db.rows(
        f"""WITH judged AS (
                SELECT run.id, run.slug, run.stage, run.epoch, CASE
                    WHEN open > 0 AND queued = 0 AND expired = 0 AND required = 0 AND ended >= run.quorum
                         AND greatest(last_start, last_end, '-infinity') < now() - :straggler_wait THEN 'stragglers'
                    WHEN due > 0 AND queued = 0 THEN 'due'
                    WHEN live = 0 AND (parked = 0 OR queued + expired > 0)
                         AND greatest(run.issued_at, touched) + interval '1 second' < :drained THEN 'lost'
                    END AS need
                FROM run, LATERAL (
                    SELECT count(*) FILTER (WHERE status IN {OPEN}) AS open,
                           count(*) FILTER (WHERE status IN {OPEN} AND (required OR started_at IS NULL
                                                                          OR awaits <> '{{}}')) AS required,
                           count(*) FILTER (WHERE status NOT IN {OPEN}) AS ended,
                           count(*) FILTER (WHERE status = 'queued') AS queued,
                           count(*) FILTER (WHERE lease_until >= now()) AS live,
                           count(*) FILTER (WHERE lease_until < now()) AS expired,
                           count(*) FILTER (WHERE status = 'pending' AND not_before <= now()) AS due,
                           count(*) FILTER (WHERE status = 'pending' AND not_before > now()) AS parked,
                           max(touched_at) AS touched,
                           -- one that keeps parking and starting again is as slow as one that hangs
                           max(started_at) FILTER (WHERE waits < 2) AS last_start,
                           max(touched_at) FILTER (WHERE status NOT IN {OPEN}) AS last_end
                    FROM unit WHERE run_id = run.id AND step = run.step) AS units
                WHERE run.status = 'running' AND {AMONG})
            SELECT * FROM judged WHERE need IS NOT NULL""",
        only=among(only),
        drained=drained,
        straggler_wait=timedelta(seconds=straggler_wait),
    )


def open_runs(db: Sql) -> Sequence[Row]:
    """Each run that is not yet exported, with what its current step is doing."""
    return db.rows(
        f"""SELECT run.id, slug, question, run.status, stage, cycle, sources_read, findings, stop_reason, export_note,
                   finished_at, held_for, CASE WHEN {HELD.format("run")} THEN held_until END AS held_until, units.*,
                   setup ->> 'engine' = 'model' AND NOT at_once AND EXISTS (
                       SELECT FROM run WHERE status = 'running' AND setup ->> 'engine' = 'model'
                       AND coalesce(night ->> 'token_limit', night ->> 'cost_limit') IS NOT NULL) AS shares_cap
            FROM run, LATERAL (
                SELECT count(*) AS units, count(*) FILTER (WHERE status NOT IN {OPEN}) AS ended,
                       min(label) FILTER (WHERE lease_until >= now()) AS working_on,
                       min(queue) FILTER (WHERE status = 'queued') AS queued_on,
                       min(waiting_for) FILTER (WHERE status = 'pending' AND not_before > now()) AS parked_for,
                       min(not_before) FILTER (WHERE status = 'pending' AND not_before > now()) AS parked_until
                FROM unit WHERE run_id = run.id AND step = run.step) AS units
            WHERE exported_at IS NULL ORDER BY run.status = 'queued', priority DESC, created_at, received_at"""
    )


def unfinished(db: Sql, only: Only) -> int:
    """Runs that are queued for tonight, running or not yet exported."""
    count: int = db.value(
        f"SELECT count(*) FROM run WHERE exported_at IS NULL AND NOT {HELD.format('run')} AND {AMONG}", only=among(only)
    )
    return count


def wanted_at_once(db: Sql) -> list[UUID]:
    """Runs that are not yet exported, and that someone who is not at a terminal has asked for at once."""
    rows = db.rows("SELECT id FROM run WHERE exported_at IS NULL AND at_once AND origin = 'queue' ORDER BY received_at")
    return [row.id for row in rows]


def clock(db: Sql) -> datetime:
    now: datetime = db.value("SELECT clock_timestamp()")
    return now

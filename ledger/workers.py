"""Which workers are alive, and whether each queue is being consumed."""

import socket
from collections.abc import Sequence
from datetime import datetime, timedelta

from ledger.database import Row, Sql

LEASE = timedelta(seconds=12)
"""For how long a worker's word that it is alive, or is at work on a unit or a call, holds."""
STALL = timedelta(seconds=15)


def name_of(queue: str, pid: int) -> str:
    return f"{queue}-{pid}@{socket.gethostname()}"


def process_name(pid: int) -> str:
    """How the name of every holder in that process starts."""
    return f"{socket.gethostname()}:{pid}:"


def report_alive(db: Sql, name: str, queue: str, *, temporary: bool) -> None:
    db.execute(
        """WITH forgotten AS (DELETE FROM worker WHERE seen_at < now() - interval '1 day' AND name <> :name)
           INSERT INTO worker (name, queue, temporary) VALUES (:name, :queue, :temporary)
           ON CONFLICT (name) DO UPDATE SET seen_at = now()""",
        name=name,
        queue=queue,
        temporary=temporary,
    )


def report_gone(db: Sql, name: str) -> None:
    if db.value("SELECT to_regclass('worker')"):  # it may be stopped before the first migration
        db.execute("DELETE FROM worker WHERE name = :name", name=name)


def alive(db: Sql) -> Sequence[Row]:
    return db.rows("SELECT * FROM worker WHERE seen_at > now() - :lease ORDER BY name", lease=LEASE)


def alive_here(db: Sql) -> set[str]:
    """The roles that this host has running."""
    return {row.queue for row in alive(db) if row.name.endswith(f"@{socket.gethostname()}")}


def answer_probe(db: Sql, queue: str, sent_at: datetime) -> None:
    db.execute(
        """INSERT INTO probe (queue, sent_at) VALUES (:queue, :sent_at)
           ON CONFLICT (queue) DO UPDATE SET sent_at = excluded.sent_at, answered_at = now()
           WHERE probe.sent_at < excluded.sent_at""",
        queue=queue,
        sent_at=sent_at,
    )


def probes(db: Sql) -> dict[str, Row]:
    return {row.queue: row for row in db.rows("SELECT * FROM probe")}


def is_stalled(db: Sql, queue: str) -> bool:
    """Whether runs have been waiting while nothing at all came through this queue: its consumers only seem alive."""
    return bool(
        db.value(
            """SELECT EXISTS (SELECT FROM run WHERE status = 'running' AND started_at < now() - :quiet)
                  AND NOT EXISTS (SELECT FROM probe WHERE queue = :queue AND answered_at > now() - :quiet)
                  AND NOT EXISTS (SELECT FROM run JOIN unit ON run_id = run.id AND unit.step = run.step
                                  WHERE run.status = 'running' AND queue = :queue AND unit.started_at IS NOT NULL
                                    AND (lease_until > now() OR touched_at > now() - :quiet))""",
            queue=queue,
            quiet=STALL,
        )
    )

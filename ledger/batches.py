"""Batches, from gathered to ended. Every step is conditional on the one before, so any may be tried twice."""

from datetime import timedelta
from uuid import UUID, uuid4

from ledger.batch_requests import OPEN, WANTED
from ledger.database import Row, Sql, Transaction
from ledger.runs import Only, among
from ledger.watch import PARKED

QUIET = timedelta(seconds=1.5)
LONGEST_GATHERING = timedelta(seconds=60)
MOST_LINES, MOST_BYTES = 2000, 50_000_000
"""Far below the provider's limits, so that an upload and its results take seconds."""
_NEEDS_CANCELLING = f"""coalesce((SELECT min(cancel_at) < now() FROM batch_request AS request
                                  WHERE batch_id = batch.id AND status = 'sent' AND {WANTED}), true)"""
"""One run can wait no longer, or none waits at all."""


def in_use(db: Sql) -> bool:
    found: bool = db.value(
        f"""SELECT EXISTS (SELECT FROM run WHERE status = 'running' AND plan -> 'batch_api' = 'true')
                OR EXISTS (SELECT FROM batch WHERE ended_at IS NULL)
                OR EXISTS (SELECT FROM batch_request AS request WHERE {OPEN})"""
    )
    return found


def gather(tx: Transaction) -> None:
    """Put the waiting requests for each model into a batch, once no run is about to add more."""
    ready = tx.rows(
        f"""SELECT endpoint, model, min(most_lines) AS most_lines FROM batch_request AS request
            WHERE status = 'waiting' GROUP BY endpoint, model
            HAVING (min(queued_at) < now() - :longest OR max(queued_at) < now() - :quiet AND NOT EXISTS (
                       SELECT FROM run WHERE status = 'running' AND plan -> 'batch_api' = 'true'
                       AND setup ->> 'endpoint' = request.endpoint AND NOT {PARKED}))
               AND (min(most_lines) IS NULL OR NOT EXISTS (
                       SELECT FROM batch WHERE (endpoint, model) = (request.endpoint, request.model)
                       AND ended_at IS NULL))""",
        longest=LONGEST_GATHERING,
        quiet=QUIET,
    )
    for group in ready:
        tx.execute(
            """WITH made AS (INSERT INTO batch (id, endpoint, model) VALUES (:id, :endpoint, :model)),
                    lines AS (SELECT key, row_number() OVER oldest AS number,
                                     sum(max(octet_length(body))) OVER oldest AS bytes
                              FROM batch_request WHERE (status, endpoint, model) = ('waiting', :endpoint, :model)
                              GROUP BY key WINDOW oldest AS (ORDER BY min(queued_at), key))
               UPDATE batch_request SET status = 'sent', batch_id = :id WHERE status = 'waiting'
               AND key IN (SELECT key FROM lines WHERE number = 1 OR number <= :lines AND bytes <= :bytes)""",
            id=uuid4(),
            endpoint=group.endpoint,
            model=group.model,
            lines=group.most_lines or MOST_LINES,
            bytes=MOST_BYTES,
        )


def mark_for_cancelling(tx: Transaction) -> None:
    tx.execute(
        f"""UPDATE batch SET cancelling = true, look_at = now()
            WHERE ended_at IS NULL AND NOT cancelling AND {_NEEDS_CANCELLING}"""
    )


def to_cancel(db: Sql, only: Only) -> int:
    """Batches of these runs that the provider has yet to be told to stop."""
    count: int = db.value(
        f"""SELECT count(*) FROM batch WHERE ended_at IS NULL AND cancel_tried_at IS NULL AND {_NEEDS_CANCELLING}
            AND (CAST(:only AS uuid[]) IS NULL
                 OR EXISTS (SELECT FROM batch_request WHERE batch_id = batch.id AND run_id = ANY(:only)))""",
        only=among(only),
    )
    return count


def take_due(db: Sql, again_after: float) -> list[UUID]:
    """The batches to look at now. Should a look be lost, they are due again."""
    rows = db.rows(
        "UPDATE batch SET look_at = now() + :wait WHERE ended_at IS NULL AND look_at <= now() RETURNING id",
        wait=timedelta(seconds=again_after),
    )
    return [row.id for row in rows]


def get_open(db: Sql, batch_id: UUID) -> Row | None:
    return db.row(
        """SELECT *, now() - created_at AS age, now() - asked_at AS since_asked,
                  now() - cancel_tried_at AS since_cancelled
           FROM batch WHERE id = :id AND ended_at IS NULL""",
        id=batch_id,
    )


def look_again(db: Sql, batch: Row, seconds: float) -> None:
    """Not later than a cancelling that was decided on during this look needs."""
    db.execute(
        """UPDATE batch SET look_at = now() + :wait WHERE id = :id AND cancelling = :cancelling""",
        id=batch.id,
        wait=timedelta(seconds=seconds),
        cancelling=batch.cancelling,
    )


def note_cancel_tried(db: Sql, batch_id: UUID) -> None:
    db.execute("UPDATE batch SET cancel_tried_at = coalesce(cancel_tried_at, now()) WHERE id = :id", id=batch_id)


def count_failure(db: Sql, batch_id: UUID) -> int:
    count: int = db.value("UPDATE batch SET failures = failures + 1 WHERE id = :id RETURNING failures", id=batch_id)
    return count


def set_file(db: Sql, batch_id: UUID, file_id: str) -> str:
    """Returns the file that counts: the first to be stored."""
    stored: str = db.value(
        "UPDATE batch SET input_file_id = coalesce(input_file_id, :file) WHERE id = :id RETURNING input_file_id",
        id=batch_id,
        file=file_id,
    )
    return stored


def begin_asking(db: Sql, batch: Row) -> bool:
    """True for the one caller that may now ask the provider to create it."""
    return bool(
        db.execute(
            """UPDATE batch SET asked_at = clock_timestamp() WHERE id = :id AND ended_at IS NULL AND NOT cancelling
               AND provider_id IS NULL AND asked_at IS NULL""",
            id=batch.id,
        )
    )


def forget_asking(db: Sql, batch: Row) -> None:
    """It is certain that the asking which `batch` shows created nothing."""
    db.execute(
        "UPDATE batch SET asked_at = NULL WHERE id = :id AND provider_id IS NULL AND asked_at = :asked",
        id=batch.id,
        asked=batch.asked_at,
    )


def set_provider_id(db: Sql, batch_id: UUID, provider_id: str) -> None:
    db.execute(
        """WITH stored AS (UPDATE batch SET provider_id = :provider, failures = 0
                           WHERE id = :id AND provider_id IS NULL RETURNING id)
           INSERT INTO event (run_id, kind, detail)
           SELECT DISTINCT run_id, 'batched', :provider FROM batch_request JOIN stored ON batch_id = id""",
        id=batch_id,
        provider=provider_id,
    )


def set_status(db: Sql, batch_id: UUID, status: str) -> None:
    db.execute("UPDATE batch SET status = :status, failures = 0 WHERE id = :id", id=batch_id, status=status)


def end(tx: Transaction, batch: Row, status: str) -> bool:
    """False if it has ended already, or has come further at the provider than `batch` shows."""
    return bool(
        tx.execute(
            """UPDATE batch SET ended_at = now(), status = :status WHERE id = :id AND ended_at IS NULL
               AND (asked_at, provider_id) IS NOT DISTINCT FROM (:asked, :provider)""",
            id=batch.id,
            status=status,
            asked=batch.asked_at,
            provider=batch.provider_id,
        )
    )

"""What the webhook has been told, and what it is still to be told."""

from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from ledger.database import Row, Sql, Transaction
from ledger.reports import EXPORT_FAILED

KEPT = timedelta(days=30)
_DUE_AT = "greatest(retry_at, not_before)"


def switch_on(db: Sql) -> None:
    """News counts from the first time. What is waiting gets a try now, since the address may have been mended."""
    db.execute("INSERT INTO notice_mark DEFAULT VALUES ON CONFLICT DO NOTHING")
    db.execute("UPDATE notice SET retry_at = now() WHERE status = 'pending'")


def switch_off(db: Sql) -> None:
    db.execute("DELETE FROM notice_mark")


def news(db: Sql) -> tuple[datetime, datetime] | None:
    """When the first thing not yet told happened, and when the last was recorded."""
    found = db.rows(
        """WITH mark AS (SELECT told_until FROM notice_mark)
           SELECT min(happened) AS since, max(recorded) AS until FROM (
               SELECT finished_at, exported_at FROM run
               WHERE exported_at > (TABLE mark) AND setup -> 'mock' IS DISTINCT FROM 'true'
               UNION ALL SELECT finished_at, event.at FROM run JOIN event ON run_id = run.id
               WHERE exported_at IS NULL AND finished_at IS NOT NULL AND kind = :failed AND event.at > (TABLE mark)
               UNION ALL SELECT received_at, received_at FROM intake
               WHERE received_at > (TABLE mark) AND rejection IS NOT NULL
               UNION ALL SELECT failed_at, failed_at FROM standing_plan WHERE failed_at > (TABLE mark)
           ) AS news (happened, recorded)""",
        failed=EXPORT_FAILED,
    )[0]
    return (found.since, found.until) if found.until else None


def add(tx: Transaction, notice_id: UUID, body: str, told_until: datetime) -> None:
    tx.execute("INSERT INTO notice (id, body) VALUES (:id, :body)", id=notice_id, body=body)
    tx.execute("UPDATE notice_mark SET told_until = :until", until=told_until)
    tx.execute("DELETE FROM notice WHERE status <> 'pending' AND created_at < now() - :kept", kept=KEPT)


def any_pending(db: Sql) -> bool:
    return db.row("SELECT FROM notice WHERE status = 'pending' LIMIT 1") is not None


def any_due(db: Sql, within: float = 0) -> bool:
    statement = f"SELECT FROM notice WHERE status = 'pending' AND {_DUE_AT} <= now() + :within LIMIT 1"
    return db.row(statement, within=timedelta(seconds=within)) is not None


def claim(db: Sql, lease: float) -> Row | None:
    """The oldest that is due. No other sender takes it for `lease` seconds."""
    return db.row(
        f"""UPDATE notice SET attempts = attempts + 1, not_before = now() + :lease
            WHERE id = (SELECT id FROM notice WHERE status = 'pending' AND {_DUE_AT} <= now()
                        ORDER BY created_at LIMIT 1 FOR UPDATE SKIP LOCKED)
            RETURNING id, body, attempts""",
        lease=timedelta(seconds=lease),
    )


def end(db: Sql, notice_id: UUID, status: Literal["sent", "failed"], error: str = "") -> None:
    db.execute(
        "UPDATE notice SET status = :status, error = :error WHERE id = :id AND status <> 'sent'",
        id=notice_id,
        status=status,
        error=error,
    )


def put_off(db: Sql, notice_id: UUID, error: str, *, backoff: float, asked: float) -> None:
    db.execute(
        """UPDATE notice SET error = :error, retry_at = now() + :backoff, not_before = now() + :asked
           WHERE id = :id AND status = 'pending'""",
        id=notice_id,
        error=error,
        backoff=timedelta(seconds=backoff),
        asked=timedelta(seconds=asked),
    )

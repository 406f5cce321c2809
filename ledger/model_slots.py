"""The calls that are open at each model, and the units that wait to make one. A slot is a shared call's lease."""

from ledger.database import Sql, Transaction
from ledger.records.usage import MODEL_SLOT
from ledger.runs import AMONG, Only, among
from ledger.workers import LEASE

_WAITERS = f"""run JOIN unit ON (unit.run_id, unit.step) = (run.id, run.step) AND run.status = 'running' AND {AMONG}"""


def key_of(pool: str, holder: str) -> str:
    return f"{pool} {holder}"


def taken(db: Sql, pool: str) -> int:
    return int(db.value("SELECT count(*) FROM shared_call WHERE kind = :pool AND lease_until > now()", pool=pool))


def take(tx: Transaction, pool: str, holder: str, limit: int) -> int:
    """How many are open with this one, or 0 if none is free."""
    tx.lock(pool)
    tx.execute(
        """DELETE FROM shared_call
           WHERE kind = :pool AND lease_until IS NOT NULL AND (lease_until <= now() OR holder = :holder)""",
        pool=pool,
        holder=holder,
    )
    if (others := taken(tx, pool)) >= limit:
        return 0
    tx.execute(
        "INSERT INTO shared_call (key, kind, holder, lease_until) VALUES (:key, :pool, :holder, now() + :lease)",
        key=key_of(pool, holder),
        pool=pool,
        holder=holder,
        lease=LEASE,
    )
    return others + 1


def awaited(db: Sql, only: Only) -> list[str]:
    rows = db.rows(
        f"SELECT DISTINCT awaits[1] AS pool FROM {_WAITERS} WHERE unit.status = 'pending' AND waiting_for = :slot",
        only=among(only),
        slot=MODEL_SLOT,
    )
    return [row.pool for row in rows]


def wake(db: Sql, only: Only, pool: str, count: int) -> None:
    """So many, with those that are already on their way. Older runs go first, so that reports get finished."""
    db.execute(
        f"""UPDATE unit SET not_before = now() WHERE status = 'pending' AND not_before > now() AND id IN (
                SELECT unit.id FROM {_WAITERS} WHERE unit.status IN ('pending', 'queued') AND :pool = ANY(awaits)
                ORDER BY coalesce(not_before > now(), false), NOT at_once, priority DESC, run.started_at, unit.id
                LIMIT :count)""",
        only=among(only),
        pool=pool,
        count=max(0, count),
    )

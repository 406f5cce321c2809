"""The keys that clients give their requests, each with the run that it led to."""

from uuid import UUID

from ledger.database import Row, Sql


def find(db: Sql, key: str) -> Row | None:
    return db.row("SELECT request_hash, run_id FROM idempotency_key WHERE key = :key", key=key)


def record(db: Sql, key: str, request_hash: str, run_id: UUID) -> None:
    db.insert("idempotency_key", [{"key": key, "request_hash": request_hash, "run_id": run_id}])

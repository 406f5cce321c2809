"""Files taken from the queue folder."""

from uuid import UUID

from ledger.database import Sql, Transaction
from ledger.records.base import sha256


def is_recorded(db: Sql, claim: UUID) -> bool:
    return db.row("SELECT FROM intake WHERE id = :id", id=claim) is not None


def rejection(db: Sql, claim: UUID) -> str | None:
    reason: str | None = db.value("SELECT rejection FROM intake WHERE id = :id", id=claim)
    return reason


def record(tx: Transaction, claim: UUID, file_name: str, content: bytes, rejection: str | None) -> None:
    row = {"id": claim, "file_name": file_name, "sha256": sha256(content), "content": content, "rejection": rejection}
    tx.insert("intake", [row])

"""Slots for model calls, as a unit of work takes them: in the ledger, under its lease."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ledger import model_slots, shared_calls
from ledger.database import Database
from worker.models.chat.concurrency import wait_for_slot
from worker.tasks.leases import Holding


@dataclass(frozen=True)
class LedgerSlots:
    db: Database
    holding: Holding

    @contextmanager
    def hold(self, pool: str, limit: int) -> Iterator[int]:
        holder = self.holding.claim.holder
        if not (taken := self.db.transact(lambda tx: model_slots.take(tx, pool, holder, limit))):
            raise wait_for_slot(pool)
        self.holding.calls.add(key := model_slots.key_of(pool, holder))
        try:
            yield taken
        finally:
            self.holding.calls.discard(key)
            shared_calls.release(self.db, key, holder)

    def taken(self, pool: str) -> int:
        return model_slots.taken(self.db, pool)

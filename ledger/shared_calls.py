"""Calls that no run owns: one holder makes each, and all who want it share the reply."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from ledger.database import Sql
from ledger.workers import LEASE

_STALE = "made_at < least(now() - :max_age, coalesce(:since, now()))"


def claim(db: Sql, key: str, kind: str, holder: str, max_age: float, since: datetime | None) -> dict[str, Any] | bool:
    """A fresh reply; else True if `holder` must now make the call, or False if another is making it.

    A reply is fresh if it is younger than `max_age`, or was made after `since`.
    """
    row = db.rows(
        f"""WITH fresh AS (SELECT reply FROM shared_call WHERE key = :key AND reply IS NOT NULL AND NOT {_STALE}),
            taken AS (
                INSERT INTO shared_call AS call (key, kind, holder, lease_until)
                SELECT :key, :kind, :holder, now() + :lease WHERE NOT EXISTS (SELECT FROM fresh)
                ON CONFLICT (key) DO UPDATE SET holder = :holder, lease_until = now() + :lease, reply = NULL
                WHERE CASE WHEN call.reply IS NULL THEN call.lease_until < now() OR call.holder = :holder
                           ELSE call.{_STALE} END
                RETURNING key)
            SELECT (SELECT reply FROM fresh) AS reply, EXISTS (SELECT FROM taken) AS taken""",
        key=key,
        kind=kind,
        holder=holder,
        lease=LEASE,
        max_age=timedelta(seconds=min(max_age, 1e10)),
        since=since,
    )[0]
    found: dict[str, Any] | bool = row.taken if row.reply is None else row.reply
    return found


def renew(db: Sql, keys: Collection[str], holders: Collection[str]) -> None:
    db.execute(
        """UPDATE shared_call SET lease_until = now() + :lease WHERE key IN (
               SELECT key FROM shared_call WHERE key = ANY(:keys) AND holder = ANY(:holders) AND reply IS NULL
               FOR UPDATE SKIP LOCKED)""",
        keys=list(keys),
        holders=list(holders),
        lease=LEASE,
    )


def finish(db: Sql, key: str, kind: str, holder: str, reply: dict[str, Any]) -> None:
    """A late reply is kept too, unless another came first: it was paid for."""
    db.execute(
        """INSERT INTO shared_call AS call (key, kind, holder, reply) VALUES (:key, :kind, :holder, :reply)
           ON CONFLICT (key) DO UPDATE SET reply = excluded.reply, holder = :holder, lease_until = NULL, made_at = now()
           WHERE call.reply IS NULL""",
        key=key,
        kind=kind,
        holder=holder,
        reply=json.dumps(reply),
    )


def release(db: Sql, key: str, holder: str) -> None:
    db.execute(
        "DELETE FROM shared_call WHERE key = :key AND holder = :holder AND reply IS NULL", key=key, holder=holder
    )

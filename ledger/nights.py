"""The night as a whole: what it has spent, what its runs may yet spend, and which of them wait for the next."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from ledger.database import Row, Sql
from ledger.records.night import Account, NightTerms, Spend
from ledger.runs import AMONG, Only, among
from ledger.spending import UNDER_WAY, note, notes

Hold = Literal["night_window", "night_cap"]
USUAL_OF = 20
PUBLISH_EVERY = 10
_PUBLISHED = "the terms of the night"


def account(db: Sql, since: datetime) -> Account:
    rows = db.rows(
        f"""SELECT CASE WHEN NOT under_way THEN 'spent' WHEN batched THEN 'batched' ELSE 'direct' END AS part,
                   sum(CASE WHEN reserved THEN most_tokens ELSE prompt_tokens + completion_tokens END) AS tokens,
                   sum(CASE WHEN reserved THEN most_cost ELSE cost END) AS cost
            FROM model_call AS call, LATERAL (
                SELECT status = 'reserved' AS reserved, status = 'reserved' AND {UNDER_WAY} AS under_way) AS judged
            WHERE NOT cached AND (made_at >= :since OR status = 'reserved') AND (made_at >= :since OR under_way)
            GROUP BY 1""",
        since=since,
    )
    parts = {row.part: Spend(row.tokens, row.cost) for row in rows}
    return Account(*(parts.get(part, Spend()) for part in ("spent", "direct", "batched")))


def usual_tokens(db: Sql, scope: str) -> Row | None:
    """The mean prompt and completion tokens of the latest model runs of this scope that went to their end."""
    return db.row(
        """WITH latest AS (SELECT id FROM run WHERE status = 'complete' AND tokens > 0 AND plan ->> 'scope' = :scope
                             AND NOT EXISTS (SELECT FROM matrix_row WHERE run_id = run.id)
                           ORDER BY received_at DESC LIMIT :runs)
           SELECT sum(prompt_tokens)::float / count(DISTINCT run_id) AS prompt_tokens,
                  sum(completion_tokens)::float / count(DISTINCT run_id) AS completion_tokens
           FROM model_call WHERE run_id IN (SELECT id FROM latest) AND status <> 'reserved' HAVING count(*) > 0""",
        scope=scope,
        runs=USUAL_OF,
    )


def spenders(db: Sql) -> Sequence[Row]:
    """The running runs that use a model, each with what its sitting has taken so far."""
    return db.rows(
        """SELECT run.*, used.* FROM run, LATERAL (
               SELECT coalesce(sum(prompt_tokens + completion_tokens), 0) AS used_tokens,
                      coalesce(sum(cost), 0) AS used_cost
               FROM model_call WHERE run_id = run.id AND sitting = run.sitting AND status <> 'reserved') AS used
           WHERE run.status = 'running' AND setup ->> 'engine' = 'model'"""
    )


def cap_was_reached(db: Sql, terms: NightTerms, since: datetime) -> bool:
    """Whether this very cap has stopped a run tonight. One that was raised since then has not."""
    found = db.row(
        """SELECT FROM run WHERE stop_reason = 'night_cap' AND night = CAST(:terms AS jsonb)
           AND started_at >= :since LIMIT 1""",
        terms=terms.model_dump_json(),
        since=since,
    )
    return found is not None


def hold(db: Sql, only: Only, reason: Hold | None, until: datetime | None) -> int:
    """Say which queued runs wait for the next night, and free the others. Returns how many that changed.

    The cap holds only those that would spend, and those that must follow them in the same report folder.
    It stays their reason when the window closes, since the digest is read in the morning.
    """
    return db.execute(
        f"""WITH judged AS (
                SELECT id, CASE WHEN held_for = 'night_cap' AND held_until = :until THEN held_for
                                ELSE CAST(:reason AS text) END AS why,
                    NOT at_once AND coalesce(CAST(:reason AS text) = 'night_window' OR :reason = 'night_cap'
                    AND bool_or(setup ->> 'engine' = 'model' AND NOT at_once)
                        OVER (PARTITION BY slug ORDER BY received_at), false) AS held
                FROM run WHERE status = 'queued' AND {AMONG}),
            wanted AS (SELECT id, CASE WHEN held THEN why END AS reason,
                              CASE WHEN held THEN CAST(:until AS timestamptz) END AS until FROM judged)
            UPDATE run SET held_for = reason, held_until = until FROM wanted
            WHERE run.id = wanted.id AND status = 'queued' AND (reason IS NULL OR NOT at_once)
              AND (held_for, held_until) IS DISTINCT FROM (reason, until)""",
        only=among(only),
        reason=reason,
        until=until,
    )


def publish(db: Sql, terms: NightTerms) -> None:
    """The service says this again and again while it lives, for commands that were started without the settings."""
    note(db, _PUBLISHED, terms.model_dump(mode="json"), 3 * PUBLISH_EVERY)


def published(db: Sql) -> NightTerms | None:
    found = notes(db, [_PUBLISHED]).get(_PUBLISHED)
    return NightTerms.model_validate(found) if found else None


def set_terms(db: Sql, run_id: UUID | None, terms: NightTerms | None) -> None:
    """Of one run, or of all that are running unattended. Workers go by these, so they need no settings for it."""
    db.execute(
        """UPDATE run SET night = CAST(:terms AS jsonb)
           WHERE status = 'running' AND coalesce(id = CAST(:id AS uuid), NOT at_once)
             AND night IS DISTINCT FROM CAST(:terms AS jsonb)""",
        id=run_id,
        terms=terms and terms.model_dump_json(),
    )


def unattended(db: Sql) -> Sequence[Row]:
    """The running runs that the window applies to and that nothing has halted."""
    return db.rows(
        """SELECT id, stage, cycle, sources_read FROM run
           WHERE status = 'running' AND NOT at_once AND stop_reason IS NULL"""
    )

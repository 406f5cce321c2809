"""Standing plans: one for a slug, with the time of its next run."""

from datetime import datetime
from uuid import UUID

from ledger.database import Row, Sql, Transaction
from queue_specs.plan import Plan


def exists(db: Sql, slug: str) -> bool:
    return db.row("SELECT FROM standing_plan WHERE slug = :slug", slug=slug) is not None


def add(tx: Transaction, slug: str, name: str, plan: Plan, intake_id: UUID, zone: str, next_at: datetime) -> None:
    tx.execute(
        """INSERT INTO standing_plan (slug, name, plan, intake_id, timezone, next_at)
           VALUES (:slug, :name, :plan, :intake, :zone, :next_at)""",
        slug=slug,
        name=name,
        plan=plan.model_dump_json(exclude_unset=isinstance(plan.rows, str)),  # its limits follow the file as it grows
        intake=intake_id,
        zone=zone,
        next_at=next_at,
    )


def remove(db: Sql, slug: str) -> str | None:
    """Returns its question, if there was one."""
    question: str | None = db.value(
        "DELETE FROM standing_plan WHERE slug = :slug RETURNING plan ->> 'question'", slug=slug
    )
    return question


def set_paused(db: Sql, slug: str, paused: bool) -> bool:
    """Returns whether there is such a plan."""
    return bool(db.execute("UPDATE standing_plan SET paused = :paused WHERE slug = :slug", slug=slug, paused=paused))


def any_exist(db: Sql) -> bool:
    return db.row("SELECT FROM standing_plan LIMIT 1") is not None


def to_look_at(db: Sql, now: datetime, zone: str | None) -> list[str]:
    """Those that are due, or were timed in another zone."""
    rows = db.rows(
        "SELECT slug FROM standing_plan WHERE next_at <= :now OR timezone <> :zone ORDER BY next_at, slug",
        now=now,
        zone=zone,
    )
    return [row.slug for row in rows]


def lock(tx: Transaction, slug: str) -> Row | None:
    tx.lock("slugs")  # first, as at intake, or the two could deadlock
    return tx.row("SELECT * FROM standing_plan WHERE slug = :slug FOR UPDATE", slug=slug)


def move(tx: Transaction, slug: str, zone: str, next_at: datetime) -> None:
    tx.execute(
        "UPDATE standing_plan SET timezone = :zone, next_at = :at WHERE slug = :slug", slug=slug, zone=zone, at=next_at
    )


def set_error(tx: Transaction, slug: str, error: str) -> None:
    tx.execute(
        """UPDATE standing_plan SET error = :error, failed_at = CASE WHEN :failed THEN clock_timestamp() END
           WHERE slug = :slug""",
        slug=slug,
        error=error,
        failed=bool(error),
    )


def left_behind(db: Sql, file_name: str, intake_id: UUID) -> list[str]:
    """Those from an earlier file of this name that this one did not replace."""
    rows = db.rows(
        """SELECT slug FROM standing_plan JOIN intake ON intake.id = intake_id
           WHERE file_name = :name AND intake_id <> :id ORDER BY slug""",
        name=file_name,
        id=intake_id,
    )
    return [row.slug for row in rows]


def open_run(db: Sql, slug: str) -> UUID | None:
    run_id: UUID | None = db.value(
        "SELECT id FROM run WHERE slug = :slug AND exported_at IS NULL AND setup -> 'mock' IS DISTINCT FROM 'true'",
        slug=slug,
    )
    return run_id


def last_engine(db: Sql, slug: str, intake_id: UUID) -> str | None:
    """That of the latest run of this very plan."""
    engine: str | None = db.value(
        """SELECT setup ->> 'engine' FROM run WHERE slug = :slug AND intake_id = :intake
           ORDER BY received_at DESC LIMIT 1""",
        slug=slug,
        intake=intake_id,
    )
    return engine

"""Which run a run is compared with, and the brief record of what changed."""

from collections.abc import Collection
from uuid import UUID

from ledger.database import Sql
from ledger.records.changes import ChangeTally

LOOK_BACK = 3
"""A plan that is cut short every time must not be compared with the same old run for ever."""
COMPARABLE = """run.status IN ('complete', 'no_evidence', 'partial')
                AND (run.findings > 0 OR EXISTS (
                    SELECT FROM comparison WHERE run_id = run.id
                    AND (run.status <> 'partial' OR tally ->> 'baseline' IS NOT NULL)))"""


def baseline(db: Sql, run_id: UUID) -> UUID | None:
    """The slug's latest earlier run that has something to compare with.

    One that was cut short, or that told nobody of the changes it met, gives way to a recent one that is better.
    """
    found: UUID | None = db.value(
        f"""SELECT id FROM (
                SELECT run.id, run.status, run.received_at FROM run JOIN run AS later USING (slug)
                WHERE later.id = :id AND run.received_at < later.received_at
                  AND run.setup -> 'mock' = later.setup -> 'mock' AND {COMPARABLE}
                ORDER BY run.received_at DESC LIMIT :most) AS recent
            ORDER BY status = 'partial', NOT EXISTS (SELECT FROM comparison WHERE run_id = id), received_at DESC
            LIMIT 1""",
        id=run_id,
        most=LOOK_BACK,
    )
    return found


def has_ended(db: Sql, run_id: UUID) -> bool:
    return db.row("SELECT FROM run WHERE id = :id AND finished_at IS NOT NULL", id=run_id) is not None


def store(db: Sql, run_id: UUID, tally: ChangeTally, snapshots: Collection[str]) -> None:
    db.insert("comparison", [{"run_id": run_id, "tally": tally.model_dump(), "snapshots": sorted(snapshots)}])


def forget(db: Sql, run_id: UUID) -> None:
    """For a resumed run, which is compared anew."""
    db.execute("DELETE FROM comparison WHERE run_id = :id", id=run_id)

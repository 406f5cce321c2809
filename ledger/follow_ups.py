"""What ties a follow-up to its earlier run. A stored plan's `after` is that run's whole id."""

from collections.abc import Sequence
from uuid import UUID

from ledger.database import Row, Sql
from queue_specs.plan import Plan


def of(db: Sql, run_id: UUID) -> Sequence[Row]:
    """The runs (id, slug, question, status) that follow this one, oldest first."""
    return db.rows(
        "SELECT id, slug, question, status FROM run WHERE plan ->> 'after' = :id ORDER BY received_at", id=str(run_id)
    )


def earlier_run(db: Sql, after: str | None) -> Row | None:
    """Its id, slug, question and status. A checkpoint may come from another workspace, without it."""
    query = "SELECT id, slug, question, status FROM run WHERE id = :id"
    return db.row(query, id=UUID(after)) if after else None


def copy_documents(db: Sql, earlier: UUID, later: UUID, paths: list[str]) -> None:
    """A path that the later run has already stays as it is."""
    db.execute(
        """INSERT INTO document (run_id, path, blob, reader)
           SELECT :later, path, blob, reader FROM document WHERE run_id = :earlier AND path = ANY(:paths)
           ON CONFLICT DO NOTHING""",
        earlier=earlier,
        later=later,
        paths=paths,
    )


def set_plan(db: Sql, run_id: UUID, plan: Plan) -> None:
    """The column `question` keeps the asker's words: the webhook sends it, and the plan's may quote a document."""
    db.execute("UPDATE run SET plan = :plan WHERE id = :id", id=run_id, plan=plan.model_dump_json())

"""The rows from which a digest is made."""

from collections.abc import Sequence
from datetime import datetime

from ledger.database import Row, Sql

_COLUMNS = """id, slug, question, status, stop_reason, finished_at, exported_at, export_note, summary, confidence,
              findings, sources_read, contradictions, cost, warnings, error, setup -> 'mock' AS mock,
              held_for, CASE WHEN held_until > now() THEN held_until END AS held_until,
              CASE WHEN plan -> 'batch_api' = 'true'
                   THEN (SELECT sum(saving) FROM model_call WHERE run_id = run.id) END AS saving,
              (SELECT tally FROM comparison WHERE run_id = run.id AND run.finished_at IS NOT NULL) AS changes"""


def latest_result(db: Sql) -> datetime | None:
    """When a run last ended, or a plan was last rejected."""
    moment: datetime | None = db.value(
        """SELECT greatest((SELECT max(finished_at) FROM run),
                           (SELECT max(received_at) FROM intake WHERE rejection IS NOT NULL))"""
    )
    return moment


def ended(db: Sql, since: datetime, *, earlier: int = 0) -> Sequence[Row]:
    """The latest run of each slug, newest first: all that ended from `since` on, and so many `earlier` ones."""
    return db.rows(
        f"""WITH latest AS (SELECT DISTINCT ON (slug COLLATE "C") id, finished_at AS at FROM run
                            WHERE finished_at IS NOT NULL ORDER BY slug COLLATE "C", finished_at DESC)
            SELECT {_COLUMNS} FROM run WHERE id = ANY(ARRAY(
                SELECT id FROM latest WHERE at >= :since
                UNION ALL (SELECT id FROM latest WHERE at < :since ORDER BY at DESC LIMIT :earlier)))
            ORDER BY finished_at DESC, slug""",
        since=since,
        earlier=earlier,
    )


def replaced_with_changes(db: Sql, since: datetime) -> Sequence[Row]:
    """Runs that found changes and were followed by another run, whose "no change" must not hide them. Newest first."""
    return db.rows(
        f"""SELECT {_COLUMNS}, sitting FROM run JOIN comparison ON run_id = id
            WHERE finished_at >= :since AND json_array_length(tally -> 'highlights') > 0 AND EXISTS (
                SELECT FROM run AS later WHERE later.slug = run.slug AND later.finished_at > run.finished_at)
            ORDER BY finished_at DESC""",
        since=since,
    )


def still_open(db: Sql) -> Sequence[Row]:
    return db.rows(f"SELECT {_COLUMNS} FROM run WHERE finished_at IS NULL ORDER BY status DESC, created_at, slug")


def rejections(db: Sql, since: datetime) -> Sequence[Row]:
    """Newest first. A file that has been dropped again since then is judged by that later try."""
    return db.rows(
        """SELECT * FROM (SELECT DISTINCT ON (file_name) file_name, received_at, rejection FROM intake
                          WHERE received_at >= :since ORDER BY file_name, received_at DESC) AS latest
           WHERE rejection IS NOT NULL ORDER BY received_at DESC, file_name""",
        since=since,
    )


def cost(db: Sql, since: datetime) -> float:
    """Of every run that ended from `since` on, those that a later run of their slug replaced included."""
    return float(db.value("SELECT coalesce(sum(cost), 0) FROM run WHERE finished_at >= :since", since=since))


def saving(db: Sql, since: datetime) -> float:
    """What the Batch API took off the price of those runs."""
    query = """SELECT coalesce(sum(saving), 0) FROM run JOIN model_call ON run_id = id
               WHERE finished_at >= :since AND plan -> 'batch_api' = 'true'"""
    return float(db.value(query, since=since))

"""Report files: workers store them here, and the scheduler writes them to the user's folders."""

from collections.abc import Mapping
from uuid import UUID

from ledger.database import Sql, Transaction
from ledger.records.base import sha256
from ledger.runs import AMONG, Only, Run, among, note
from ledger.watch import HELD

EXPORT_FAILED = "export failed"


def store(tx: Transaction, run: Run, files: Mapping[str, str]) -> None:
    tx.execute("DELETE FROM report_file WHERE run_id = :run AND sitting = :sitting", run=run.id, sitting=run.sitting)
    owner = {"run_id": run.id, "sitting": run.sitting}
    rows = [{**owner, "name": name, "content": text, "sha256": sha256(text)} for name, text in files.items()]
    tx.insert("report_file", rows)


def files(db: Sql, run_id: UUID) -> dict[str, str]:
    """The run's latest delivery."""
    rows = db.rows(
        """SELECT name, content FROM report_file
           WHERE run_id = :run AND sitting = (SELECT max(sitting) FROM report_file WHERE run_id = :run)
           ORDER BY name""",
        run=run_id,
    )
    return {row.name: row.content for row in rows}


def hashes(db: Sql, run_id: UUID) -> dict[str, str]:
    """By name, of the files of the run's latest delivery."""
    rows = db.rows(
        """SELECT name, sha256 FROM report_file
           WHERE run_id = :run AND sitting = (SELECT max(sitting) FROM report_file WHERE run_id = :run)""",
        run=run_id,
    )
    return {row.name: row.sha256 for row in rows}


def file(db: Sql, digest: str) -> str:
    content: str = db.value("SELECT content FROM report_file WHERE sha256 = :sha LIMIT 1", sha=digest)
    return content


def last_with_findings(db: Sql, slug: str, name: str) -> str | None:
    """That file of the slug's latest run that found something and did not fail."""
    content: str | None = db.value(
        """SELECT content FROM report_file AS file JOIN run ON (run.id, run.sitting) = (run_id, file.sitting)
           WHERE slug = :slug AND file.name = :name AND status <> 'failed' AND findings > 0
           ORDER BY finished_at DESC LIMIT 1""",
        slug=slug,
        name=name,
    )
    return content


def is_ours(db: Sql, content: bytes) -> bool:
    return db.row("SELECT FROM report_file WHERE sha256 = :sha LIMIT 1", sha=sha256(content)) is not None


def to_export(db: Sql, only: Only) -> list[UUID]:
    """Oldest first. One that could not be written rests a few seconds."""
    rows = db.rows(
        f"""SELECT id FROM run WHERE exported_at IS NULL AND finished_at IS NOT NULL AND {AMONG}
              AND coalesce(export_tried_at < now() - interval '5 seconds', true)
            ORDER BY finished_at""",
        only=among(only),
    )
    return [row.id for row in rows]


def mark_exported(tx: Transaction, run_id: UUID, remark: str) -> None:
    tx.execute("UPDATE run SET exported_at = now(), export_note = :remark WHERE id = :id", id=run_id, remark=remark)
    note(tx, run_id, "exported", remark)


def mark_export_failed(tx: Transaction, run: Run, cause: str) -> None:
    tx.execute("UPDATE run SET export_tried_at = now(), export_note = :cause WHERE id = :id", id=run.id, cause=cause)
    if not run.export_note:
        note(tx, run.id, EXPORT_FAILED, cause)


def held_up(db: Sql) -> int:
    """Runs whose folder cannot be written, and those that wait tonight to follow them there."""
    count: int = db.value(
        f"""SELECT count(*) FROM run WHERE exported_at IS NULL AND NOT {HELD.format("run")}
            AND slug IN (SELECT slug FROM run WHERE exported_at IS NULL AND export_tried_at IS NOT NULL)"""
    )
    return count

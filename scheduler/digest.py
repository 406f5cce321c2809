"""What came back: gathered into a plain record, and kept as `index.md` and `index.html`."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from uuid import UUID

from ledger import digest as queries
from ledger import outages
from ledger.database import Database, Sql, Transaction
from scheduler.export import delivery_name, write_missing_files
from scheduler.files import write_whole
from scheduler.intake import ignored_files
from scheduler.workspace import Workspace
from worker.render import digest as layout
from worker.render.digest import Digest, Entry
from worker.render.escaping import one_line, shorten
from worker.render.outcome import OUTAGE, STOPS, count
from worker.render.signature import signed

log = logging.getLogger(__name__)
PERIOD = timedelta(hours=24)
"""Counted back from the latest result, not from now, so that Friday's night is still there on Monday."""
EARLIER = 100
ANSWER = 280
ATTENTION = ("failed", "rejected", "partial", "no_evidence", "cancelled", "complete")


def gather(db: Sql, since: datetime | None = None, *, earlier: int = 0, hide_documents: bool = False) -> Digest:
    """With `hide_documents`, of a run on local documents it tells only the outcome and where the report is."""

    def entry(row: queries.DigestRun) -> Entry:
        return _entry(_without_text(row) if hide_documents and row.has_documents else row)

    since = since or (queries.latest_result(db) or datetime.now(UTC)) - PERIOD
    ended = queries.ended(db, since, earlier=earlier)
    recent = [entry(row) for row in ended if row.finished_at >= since]
    recent += [
        Entry(status="rejected", file=row.file_name, at=row.received_at, attention=True, cause=row.rejection)
        for row in queries.rejections(db, since)
    ]
    recent += [
        Entry(status="rejected", slug=it.slug, question=it.question, at=it.failed_at, attention=True, cause=it.error)
        for it in queries.failing_plans(db)
    ]
    changed, rest = [each for each in recent if each.has_changed], [each for each in recent if not each.has_changed]
    for row in queries.replaced_with_changes(db, since):
        folder = f"history/{delivery_name(row.id, row.finished_at, row.sitting)}/"
        changed.append(entry(row).model_copy(update={"folder": folder}))
    awaited = [outage for outage in outages.current(db) if outage.runs]
    away = {run: {"waiting_for": each.name, "waiting_since": each.since} for each in awaited for run in each.runs}
    still_open = [entry(row).model_copy(update=away.get(row.id)) for row in queries.still_open(db)]
    return Digest(
        since=since,
        cost=queries.cost(db, since),
        uncertain_cost=queries.uncertain_cost(db, since),
        saving=queries.saving(db, since),
        awaited=[outage.sentence for outage in awaited],
        changed=changed,
        attention=sorted((each for each in rest if each.attention), key=lambda each: ATTENTION.index(each.status)),
        answered=[each for each in rest if not (each.attention or each.is_quiet)],
        unchanged=[each for each in rest if each.is_quiet and not each.attention],
        open=[each for each in still_open if not each.held_until],
        held=[each for each in still_open if each.held_until],
        earlier=[entry(row) for row in ended if row.finished_at < since],
    )


def reconcile(db: Sql, workspace: Workspace, digest: Digest) -> Digest:
    """Make the digest true of the folders: it names what the queue ignores, and links only to what is there.

    A report of the digest's own period is written again if it was deleted. An earlier one is left deleted.
    """
    digest.attention += ignored(workspace)
    for entry in (entry for _, entries in digest.groups for entry in entries):
        if entry.id and entry.exported and not _has_files(workspace, entry):
            if entry.at and entry.at >= digest.since and not entry.folder:
                with suppress(OSError):
                    write_missing_files(db, workspace, UUID(entry.id))
            entry.exported = _has_files(workspace, entry)
    return digest


def ignored(workspace: Workspace) -> list[Entry]:
    return [Entry(status="ignored", file=x, attention=True, cause=y) for x, y in ignored_files(workspace).items()]


def _has_files(workspace: Workspace, entry: Entry) -> bool:
    linked = ["final.md", "final.html", *(["changes.md"] if entry.changes else [])]
    return all((workspace.research / str(entry.path(name))).exists() for name in linked)


def write_index(db: Database, workspace: Workspace) -> None:
    """A folder that cannot be written is logged, not raised: the index is never worth a night."""

    def under_lock(tx: Transaction) -> None:
        # Without the lock, the slower of two schedulers could put an older digest over a newer one.
        tx.allow_pause(120)
        tx.lock("index")
        digest = reconcile(tx, workspace, gather(tx, earlier=EARLIER))
        for name, content in (("index.md", layout.markdown(digest)), ("index.html", layout.html(digest))):
            try:
                _replace_ours(workspace.research / name, signed(content))
            except OSError as error:
                _warn_once(f"Cannot write {name}: {error.strerror}. `nightdesk digest` prints the same.")

    db.transact(under_lock)


def _replace_ours(path: Path, content: str) -> None:
    present = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    if present.strip() and layout.SIGNATURE not in present:
        _warn_once(f"{path} is not Nightdesk's to overwrite. Move it away to have the digest kept there.")
    elif present != content:
        write_whole(path, content)


@cache
def _warn_once(warning: str) -> None:
    log.warning(warning)


def _without_text(row: queries.DigestRun) -> queries.DigestRun:
    """Warnings and errors can quote a document too."""
    changes = row.changes and row.changes | {"highlights": []}
    error = row.error and "Its report says why."
    unread = row.unread and row.unread | {"groups": []}
    return row.model_copy(
        update={
            "summary": "",
            "answer_source": "",
            "warnings": [],
            "error": error,
            "changes": changes,
            "unread": unread,
        }
    )


def _entry(row: queries.DigestRun) -> Entry:
    unwritten = row.export_note if row.finished_at and not row.exported_at else ""
    cause = " ".join(filter(None, [_cause(row), unwritten]))
    return Entry(
        status=row.status,
        id=str(row.id),
        slug=row.slug,
        question=row.question,
        at=row.finished_at,
        attention=bool(cause),
        cause=cause,
        verdict=row.verdict if row.finished_at else None,
        answer=_in_a_line(row.summary) if row.finished_at and row.verdict != "not_found" else "",
        source=row.answer_source if row.finished_at else "",
        confidence=None if row.confidence is None else round(row.confidence, 2),
        findings=row.findings,
        contradictions=row.contradictions,
        cost=row.cost,
        uncertain_cost=row.uncertain_cost or 0,
        saving=row.saving or 0,
        held_for=row.held_for if row.still_held_until else None,
        held_until=row.still_held_until,
        warnings=[*row.warnings, *filter(None, [row.exported_at and row.export_note])],
        mock=bool(row.mock),
        exported=bool(row.exported_at),
        changes=row.changes,
        unread=row.unread if row.finished_at else None,
    )


def _cause(row: queries.DigestRun) -> str:
    if row.status == "failed":
        return row.error or "No cause was recorded."
    if row.status == "no_evidence":
        return f"No finding came of {count(row.sources_read, 'source')} read; provenance.md lists what was tried."
    if row.status in ("partial", "cancelled"):
        reason = "cancelled" if row.status == "cancelled" else row.stop_reason
        return STOPS[reason][0] if reason in STOPS else OUTAGE
    if row.status == "complete" and row.verdict == "not_found":
        return row.summary.partition("\n")[0] or "The sources that were read do not answer it."
    return ""


def _in_a_line(summary: str) -> str:
    """Whole sentences if any fit, since half of one can say the opposite."""
    summary = one_line(re.sub(r"(?<![.:!?。])\n(?:- )?", " · ", summary).replace("\n- ", " "))
    if len(summary) <= ANSWER:
        return summary
    ends = [end.end() for end in re.finditer(r"\w{2}\)?[.!?](?= [^a-z\d])|[。！？]", summary[: ANSWER + 2])]
    return summary[: ends[-1]] if ends and ends[-1] > 40 else shorten(summary, ANSWER)

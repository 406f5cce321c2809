"""Write an ended run's files to its report folder. It may be interrupted and repeated at any point."""

import json
import logging
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from uuid import UUID

from ledger import follow_ups, reports, runs
from ledger.database import Database, Sql, Transaction
from ledger.runs import Run
from queue_specs.errors import PlanError
from scheduler.files import free_path, write_whole
from scheduler.permissions import OWNER_ONLY, mode_of
from scheduler.workspace import RESULT_SUFFIXES, Workspace
from worker.render.follow_ups import FollowUp, listing
from worker.render.signature import is_signed
from worker.tasks.logs import log_context

log = logging.getLogger(__name__)
LAST = "final.json"
"""Its presence says that the folder is whole."""
CHECKPOINT = "checkpoint.json"
LINKS = "follow-ups.md"
MANIFEST = ".delivery.json"
"""Which delivery the folder holds, and which of its files are ours."""


def export(db: Database, workspace: Workspace, run_id: UUID) -> None:
    def under_lock(tx: Transaction) -> None:
        # Slow disks are no reason to lose the lock; a second scheduler waits here and then finds the work done.
        tx.allow_pause(120)
        run = runs.lock(tx, run_id)
        if run.exported_at or not run.finished_at:
            return
        with log_context(run=str(run.id), slug=run.slug, stage="export"):
            try:
                remark = _write(tx, workspace, run)
            except OSError as error:
                cause = f"Cannot write the report of {run.slug}: {error}. Free space there, or make it writable."
                if not run.export_note:
                    log.error(cause)
                reports.mark_export_failed(tx, run, cause)
            else:
                reports.mark_exported(tx, run.id, remark)
                log.info(
                    "%s: %s%s", run.status, workspace.shown(workspace.research / run.slug), remark and f" ({remark})"
                )

    db.transact(under_lock)


def write_missing_files(db: Sql, workspace: Workspace, run_id: UUID) -> None:
    """Of an exported run, unless a later delivery has taken its folder. Raises `OSError`."""
    run = runs.get(db, run_id)
    folder, delivery = workspace.research / run.slug, delivery_name(run.id, run.finished_at, run.sitting)
    files, (label, _) = reports.files(db, run.id), _earlier_delivery(folder)
    if not files or label not in (None, delivery):
        return
    write_whole(folder / MANIFEST, json.dumps({"delivery": delivery, "files": list(files)}))
    for name in sorted(files, key=LAST.__eq__):
        if not (folder / name).exists():
            write_whole(folder / name, files[name], mode=mode_of(name, has_documents=bool(run.plan.documents)))


def protect_earlier_deliveries(workspace: Workspace) -> None:
    """Release 0.1.0 left all of their files readable by everyone. An open checkpoint tells such a folder."""
    for pattern in (f"*/{CHECKPOINT}", f"*/history/*/{CHECKPOINT}"):
        for checkpoint in workspace.research.glob(pattern):
            with suppress(OSError):
                if checkpoint.lstat().st_mode & 0o077:
                    _protect(checkpoint.parent)


def _protect(folder: Path) -> None:
    """A folder in `history/` has no manifest, and holds only our files."""
    names = _earlier_delivery(folder)[1] or [path.name for path in folder.iterdir() if folder.parent.name == "history"]
    has_documents = True
    with suppress(OSError, ValueError, KeyError, TypeError):
        has_documents = bool(json.loads((folder / "plan.json").read_bytes())["documents"])
    for name in (*names, CHECKPOINT):
        path = folder / name
        if mode_of(name, has_documents=has_documents) == OWNER_ONLY and path.is_file() and not path.is_symlink():
            path.chmod(OWNER_ONLY)


def has_result(run: Run) -> bool:
    """If not, its report is only a notice, which must not replace an earlier report. A share may have been away."""
    return run.status != "failed" and run.findings > 0


def left_alone(path: str) -> str:
    return f"{path} was left as it was, since this run has no result"


def delivery_name(run_id: UUID, finished_at: datetime | None, sitting: int) -> str:
    """Its folder in `history/`, once another delivery has taken its place."""
    return f"{finished_at:%Y-%m-%dT%H%M%SZ}-{str(run_id)[:8]}-{sitting}"


def _write(db: Sql, workspace: Workspace, run: Run) -> str:
    files, folder = reports.files(db, run.id), workspace.research / run.slug
    delivery = delivery_name(run.id, run.finished_at, run.sitting)
    folder.mkdir(parents=True, exist_ok=True)
    _make_room(folder, delivery, list(files))
    kept = _last_good_file(db, run, files)
    files |= kept
    for name in sorted(set(files) - {LAST}):
        write_whole(folder / name, files[name], mode=mode_of(name, has_documents=bool(run.plan.documents)))
    try:
        remark = _copy_result(db, workspace, run, files)
    except (PlanError, OSError) as error:  # a further copy must not hold up the report, or the night
        remark = f"no copy was made at {run.plan.output_path}: {getattr(error, 'strerror', error)}"
    with suppress(OSError):  # nor must the earlier run's folder
        _link_from_earlier_run(db, workspace, run)
    write_whole(folder / LAST, files[LAST])
    return left_alone(str(run.plan.output_path)) if kept else remark


def _link_from_earlier_run(db: Sql, workspace: Workspace, run: Run) -> None:
    """In a file of its own, since a delivered report never changes."""
    row = follow_ups.earlier_run(db, run.plan.after)
    if not (row and (earlier := runs.get(db, row.id)).finished_at):
        return
    folder, delivery = workspace.research / earlier.slug, delivery_name(row.id, earlier.finished_at, earlier.sitting)
    label, names = _earlier_delivery(folder)
    if label != delivery:
        folder = folder / "history" / delivery
    if not folder.is_dir() or ((folder / LINKS).exists() and not is_signed((folder / LINKS).read_bytes())):
        return
    if label == delivery:
        write_whole(folder / MANIFEST, json.dumps({"delivery": label, "files": list(dict.fromkeys([*names, LINKS]))}))
    links = [
        FollowUp(each.question, str(each.id), os.path.relpath(workspace.research / each.slug, folder))
        for each in follow_ups.of(db, row.id)
    ]
    write_whole(folder / LINKS, listing(links), mode=mode_of(LINKS, has_documents=bool(earlier.plan.documents)))


def _last_good_file(db: Sql, run: Run, files: dict[str, str]) -> dict[str, str]:
    """For a run with no result whose `output_path` is one of its folder's own files."""
    asked = Path(run.plan.output_path or "")
    if has_result(run) or asked.name not in files or asked.parent.parts[-2:] != ("research", run.slug):
        return {}
    earlier = reports.last_with_findings(db, run.slug, asked.name)
    return {} if earlier is None else {asked.name: earlier}


def _earlier_delivery(folder: Path) -> tuple[str | None, list[str]]:
    """The name of the delivery that the folder holds, and its files."""
    try:
        earlier = json.loads((folder / MANIFEST).read_bytes())
        return Path(earlier["delivery"]).name, [Path(name).name for name in earlier["files"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None, []


def _make_room(folder: Path, delivery: str, names: list[str]) -> None:
    """Move the earlier delivery, and anything else in the way, to `history/`. Other files of the user's stay."""
    label, theirs = _earlier_delivery(folder)
    if label == delivery:
        return
    label = label or f"before-{delivery}"
    for name in dict.fromkeys([LAST, *theirs, *names]):
        if (folder / name).exists():
            (folder / "history" / label).mkdir(parents=True, exist_ok=True)
            (folder / name).rename(free_path(folder / "history" / label / name))
    write_whole(folder / MANIFEST, json.dumps({"delivery": delivery, "files": names}))


def _copy_result(db: Sql, workspace: Workspace, run: Run, files: dict[str, str]) -> str:
    """Returns a remark if the copy is not where the plan asked."""
    path = workspace.output_file(run.plan, confined=run.origin != "command")
    content = files.get("final.json" if run.plan.output_format == "json" else "final.md")
    if not path or content is None:
        return ""
    asked = workspace.resolve(str(run.plan.output_path), "output_path", confined=False)
    if asked.parent == (workspace.research / run.slug).resolve() and asked.name in files:
        return ""
    if path.exists() and not has_result(run):
        return left_alone(workspace.shown(path))
    remark = ""
    if path != asked:
        remark = f"a queued plan writes only {', '.join(RESULT_SUFFIXES)} files, so the copy is {workspace.shown(path)}"
    if _is_taken(db, path):
        asked, path = path, path.with_name(f"{path.stem}-{str(run.id)[:8]}{path.suffix}")
        path = free_path(path) if _is_taken(db, path) else path
        remark = f"{workspace.shown(asked)} is not Nightdesk's to overwrite, so the copy is {workspace.shown(path)}"
    write_whole(path, content)
    return remark


def _is_taken(db: Sql, path: Path) -> bool:
    """By anything but an unchanged file of a report."""
    return os.path.lexists(path) and not (path.is_file() and reports.is_ours(db, path.read_bytes()))

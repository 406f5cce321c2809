"""A plan's local documents. A run gets their bytes through the ledger, since workers share no disk with the user."""

import time
from collections.abc import Iterator
from functools import partial

from ledger import documents, reports
from ledger.documents import NewDocument
from ledger.records.unread import Omission, Unread
from queue_specs.errors import PlanError
from queue_specs.plan import Plan
from scheduler.follow_ups import take_over_documents
from scheduler.scan import Found, Scan
from scheduler.workspace import Workspace
from worker.pipeline.read import UnreadableError, reader_key
from worker.pipeline.read.samples import sample_documents
from worker.render import unread
from worker.render.outcome import count
from worker.tasks.stage import LockedRun

MAX_FILES = 20_000
MAX_TOTAL_BYTES = 1_000_000_000
BATCH_BYTES = 8_000_000
BATCH_SECONDS = 2
"""Postgres ends a transaction that stays idle, so a slow disk must not keep it waiting."""
PREVIEW_SECONDS = 10
"""For looking inside the files of one plan. Someone is waiting at a terminal."""


def load_documents(locked: LockedRun, workspace: Workspace) -> None:
    """Raises `PlanError` if a path that the plan names is no longer allowed, or if they hold no document."""
    _read_from_disk(locked, workspace)
    take_over_documents(locked, workspace)


def _read_from_disk(locked: LockedRun, workspace: Workspace) -> None:
    plan, dossier = locked.run.plan, locked.dossier
    plan = plan.model_copy(update={"documents": dossier.earlier.new_documents}) if dossier.earlier else plan
    if locked.run.setup.mock:
        samples = [NewDocument(path, content, reader_key("", path)) for path, content in sample_documents()]
        documents.attach_all(locked.tx, locked.run.id, samples)
        return
    if not plan.documents or locked.run.stage == "write":  # resumed with all that it needs
        return
    scan = _scan(plan, workspace, confined=locked.run.origin != "command")
    scan.is_ours = partial(reports.is_ours, locked.tx)
    batch: list[NewDocument] = []
    any_found, size, stored_at = False, 0, time.monotonic()
    for found in _within_limits(scan):
        if found:
            batch.append(NewDocument(found.name, found.content, reader_key("", found.path.name)))
            any_found, size = True, size + len(found.content)
        if size > BATCH_BYTES or time.monotonic() - stored_at > BATCH_SECONDS:
            documents.attach_all(locked.tx, locked.run.id, batch)
            batch, size, stored_at = [], 0, time.monotonic()
    documents.attach_all(locked.tx, locked.run.id, batch)
    dossier.unread_documents["scan"] = Unread.of(scan.omissions)
    dossier.skipped += [note for note in [*_excluded(scan), *_unused_patterns(scan)] if note not in dossier.skipped]
    if not any_found:
        cause = _nothing_found(scan)
        if not (locked.run.setup.providers or plan.urls or plan.after):
            raise PlanError(f"'documents': {cause}. Name documents, workbooks, slides, mails or web pages.")
        dossier.warn(f"In the plan's 'documents', {cause}.")
    else:
        for warning in _empty_folders(scan):
            dossier.warn(warning)


def foresee(plan: Plan, workspace: Workspace) -> list[str]:
    """What a queued run of the plan would not read if it started now. It needs no database."""
    from worker.pipeline.read.preview import preview

    scan = _scan(plan, workspace, confined=True)
    any_found, unseen, seconds = False, 0, 0.0
    try:
        for found in filter(None, _within_limits(scan)):
            any_found, start = True, time.monotonic()
            if seconds >= PREVIEW_SECONDS:
                unseen += 1
                continue
            try:
                notices = preview(found.content, found.path.name)
                scan.omissions += [Omission.of(found.name, notice, read=True) for notice in notices]
            except UnreadableError as error:
                scan.omissions.append(Omission.of(found.name, error.notice))
            seconds += time.monotonic() - start
    except PlanError as error:
        return [f"As things stand, the run will fail. {error}"]
    groups = unread.published(Unread.of(scan.omissions), Unread()).groups
    notes = [f"Expect {unread.line(group)}" for group in groups]
    if unseen:
        notes.append(f"There was no time to look inside {count(unseen, 'more file')}; the report will tell of those.")
    if not any_found:
        notes.append(f"In the plan's 'documents', {_nothing_found(scan)}.")
    return notes + (_empty_folders(scan) if any_found else []) + _unused_patterns(scan)


def _scan(plan: Plan, workspace: Workspace, *, confined: bool) -> Scan:
    tops = [workspace.resolve(written, "documents", confined=confined) for written in plan.documents]
    return Scan(workspace, tops, plan.exclude_documents, workspace.output_file(plan, confined=confined))


def _within_limits(scan: Scan) -> Iterator[Found | None]:
    files = size = 0
    for found in scan.documents():
        if found:
            files, size = files + 1, size + len(found.content)
        if files > MAX_FILES or size > MAX_TOTAL_BYTES:
            raise PlanError(
                f"'documents': more than {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**6:,} MB. "
                "Name smaller folders, or leave some out with 'exclude_documents'."
            )
        yield found


def _empty_folders(scan: Scan) -> list[str]:
    return [f"In the plan's 'documents', {name} is empty. If it is a share, mount it." for name in scan.empty_folders]


def _excluded(scan: Scan) -> list[str]:
    left_out = count(scan.excluded, "file or folder", "files or folders")
    return [f"'exclude_documents' leaves out {left_out}."] if scan.excluded else []


def _unused_patterns(scan: Scan) -> list[str]:
    """A mistyped one lets in what its author meant to keep out."""
    unused = ", ".join(f"“{pattern}”" for pattern in scan.exclusions.unused())
    return [f"In 'exclude_documents', these change nothing: {unused}."] if unused else []


def _nothing_found(scan: Scan) -> str:
    examples = [*_excluded(scan), *(f"{each.name}: {each.cause}" for each in scan.omissions[:1])]
    return f"no document was found ({examples[0].rstrip('.')})" if examples else "no document was found"

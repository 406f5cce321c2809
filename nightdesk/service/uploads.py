"""The documents that a plan from outside may name: uploads, and the folders that are in view."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path, PureWindowsPath
from stat import S_ISREG
from typing import IO

from ledger.records.base import sha256
from queue_specs.errors import InputError, NightdeskError, PlanError
from scheduler.files import write_whole
from scheduler.intake import waiting_files
from scheduler.permissions import OWNER_ONLY
from scheduler.scan import is_generated
from scheduler.submissions import readable_plans_in
from scheduler.workspace import Workspace
from worker.pipeline.read.parsing import MAX_BYTES

MAX_NAME_BYTES = 200
MOST_FOLDERS = 300
DEEPEST = 3
LEAST_AGE = timedelta(days=1)
"""Before an upload is pruned: the plan that will name it may still be being written."""


def store(name: str, file: IO[bytes]) -> str:
    """Returns the path to give in `documents` or `rows`. The same file under the same name gets the same path."""
    name, content = _plain_name(name), file.read(MAX_BYTES + 1)
    if not content:
        raise InputError(f"{name} is empty. Choose another file.")
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 1_000_000} MB, and would not be read. Split it.")
    workspace = Workspace.current()
    path = workspace.uploads / _folder_name(content) / name
    try:
        workspace.uploads.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, content, mode=OWNER_ONLY)
    except OSError as error:
        raise NightdeskError(f"Cannot write to {workspace.uploads}: {error.strerror}. Check the folder.") from None
    return workspace.shown(path)


def prune(older_than: timedelta, in_use: Iterable[str], *, dry_run: bool) -> list[int]:
    """Remove the old uploads that neither a path `in_use` nor a plan in the queue folder names. Returns their sizes."""
    workspace, sizes = Workspace.current(), []
    needed = set()
    for written in (*in_use, *_named_in_queue(workspace)):
        with suppress(PlanError):
            needed.add(workspace.resolve(written, "documents", confined=False))
    cutoff = time.time() - max(older_than, LEAST_AGE).total_seconds()
    for path in sorted(workspace.uploads.glob("*/*")):
        with suppress(OSError):
            status, real = path.lstat(), path.resolve()
            is_spare = S_ISREG(status.st_mode) and status.st_mtime < cutoff and needed.isdisjoint([real, *real.parents])
            # A file that someone has put there, or has changed since, is theirs.
            if is_spare and _folder_name(path.read_bytes()) == path.parent.name:
                if not dry_run:
                    path.unlink()
                    with suppress(OSError):  # it may hold the same bytes under another name
                        path.parent.rmdir()
                sizes.append(status.st_size)
    return sizes


def folders() -> list[str]:
    """As a plan names them, in order. Of a large tree, those nearest the top; a deeper one can still be named."""
    workspace = Workspace.current()
    found = [root for root in workspace.allowed_roots if root.is_dir()]
    pending = deque((root, 1) for root in (workspace.root, *found))
    while pending and len(found) < MOST_FOLDERS:
        parent, depth = pending.popleft()
        children = [child for child in _subfolders(parent) if _may_be_picked(child, workspace)]
        found += children
        pending += [(child, depth + 1) for child in children if depth < DEEPEST]
    return sorted({workspace.shown(path) for path in found[:MOST_FOLDERS]} - {"memory"})


def _folder_name(content: bytes) -> str:
    return sha256(content)[:16]


def _named_in_queue(workspace: Workspace) -> Iterator[str]:
    for name in waiting_files(workspace):
        for plan in readable_plans_in(workspace.queued / name):
            yield from plan.documents
            if isinstance(plan.rows, str):
                yield plan.rows


def _plain_name(sent: str) -> str:
    """The sender's name for the file, as one visible part of a path."""
    kept = "".join(char if char.isprintable() else " " for char in PureWindowsPath(sent).name)
    name = Path(" ".join(kept.split()).lstrip(".~$ ") or "upload")
    suffix = name.suffix[:10]
    return name.stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip() + suffix


def _subfolders(parent: Path) -> list[Path]:
    try:
        with os.scandir(parent) as entries:
            return sorted(Path(each) for each in entries if each.is_dir() and not each.name.startswith("."))
    except OSError:
        return []


def _may_be_picked(folder: Path, workspace: Workspace) -> bool:
    try:
        workspace.resolve(str(folder), "documents", confined=True)
        is_ours = folder in (workspace.research, workspace.uploads)
        return folder.name.isprintable() and not is_ours and not is_generated(folder)
    except (PlanError, OSError):
        return False

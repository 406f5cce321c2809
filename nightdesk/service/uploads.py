"""The documents that a plan from outside may name: uploads, and the folders that are in view."""

import os
from collections import deque
from pathlib import Path, PureWindowsPath
from typing import IO

from ledger.records.base import sha256
from queue_specs.errors import InputError, NightdeskError, PlanError
from scheduler.files import write_whole
from scheduler.permissions import OWNER_ONLY
from scheduler.scan import is_generated
from scheduler.workspace import Workspace
from worker.pipeline.read.parsing import MAX_BYTES

MAX_NAME_BYTES = 200
MOST_FOLDERS = 300
DEEPEST = 3


def store(name: str, file: IO[bytes]) -> str:
    """Returns the path to give in `documents` or `rows`. The same file under the same name gets the same path."""
    name, content = _plain_name(name), file.read(MAX_BYTES + 1)
    if not content:
        raise InputError(f"{name} is empty. Choose another file.")
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 1_000_000} MB, and would not be read. Split it.")
    workspace = Workspace.current()
    path = workspace.uploads / sha256(content)[:16] / name
    try:
        workspace.uploads.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(path, content, mode=OWNER_ONLY)
    except OSError as error:
        raise NightdeskError(f"Cannot write to {workspace.uploads}: {error.strerror}. Check the folder.") from None
    return workspace.shown(path)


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

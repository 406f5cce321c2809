"""Databases that lie outside their workspace, because the user that Postgres runs as under root cannot reach it.

Such a folder is named for the workspace's id, which a copy of the workspace has too. So it also notes whose it is.
"""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from nightdesk.servers import system
from queue_specs.errors import NightdeskError
from scheduler.files import write_whole

_OWNER = "workspace"


def folder_of(workspace_id: str) -> Path:
    return system.SHARED_FOLDER / "workspaces" / workspace_id


def id_owned_by(state_file: Path) -> str | None:
    """For a workspace whose state file no longer tells."""
    notes = [note for note in folder_of("").glob(f"*/{_OWNER}") if _owner(note.parent.name) == state_file]
    return max(notes, key=lambda note: note.stat().st_mtime).parent.name if notes else None


def own_id(workspace_id: str, state_file: Path) -> str:
    """The same id for the same workspace, moved or not. A copy gets a new one, with a copy of the data."""
    owner = _owner(workspace_id)
    if not owner or not _has_id(owner, workspace_id) or owner.samefile(state_file):
        return workspace_id
    new_id, original = secrets.token_hex(8), owner.parent
    with system.locked(original / "control.lock"):
        if system.anyone_joined(original / "users.lock"):
            raise NightdeskError(
                f"This workspace is a copy of {original.parent}, and needs its own copy of that one's database, which "
                "is in use. Stop Nightdesk there, and try again."
            )
        done = subprocess.run(["cp", "-a", folder_of(workspace_id), folder_of(new_id)], capture_output=True, text=True)
    if done.returncode:
        shutil.rmtree(folder_of(new_id), ignore_errors=True)
        raise NightdeskError(f"The database of {original.parent} could not be copied: {done.stderr.strip()}")
    return new_id


def note_owner(workspace_id: str, state_file: Path) -> None:
    if folder_of(workspace_id).is_dir() and _owner(workspace_id) != state_file:
        write_whole(folder_of(workspace_id) / _OWNER, os.fsencode(state_file))


def _owner(workspace_id: str) -> Path | None:
    with suppress(OSError):
        return Path(os.fsdecode((folder_of(workspace_id) / _OWNER).read_bytes()))
    return None


def _has_id(state_file: Path, workspace_id: str) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(state_file.read_bytes())["id"] == workspace_id)
    return False

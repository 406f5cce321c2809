"""Databases that lie outside their workspace, because the user that Postgres runs as under root cannot reach it.

Such a folder is named for the workspace's id, which a copy of the workspace has too. So it also notes whose it is.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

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
    owner, data = _owner(workspace_id), folder_of(workspace_id) / "data"
    if not data.exists() or (owner and (not _has_id(owner, workspace_id) or owner.samefile(state_file))):
        return workspace_id
    if not owner:  # release 0.1.0 noted none, so this may be the original or a copy, and neither may have it
        if pid := _running_server(data):
            raise NightdeskError(
                f"The database in {data} must be stopped to be taken over from an earlier release. Stop Nightdesk in "
                f"this workspace and in its copies; if none runs, stop Postgres with `kill -INT {pid}`."
            )
        new_id = _copied(workspace_id)
        print(f"The database is now in {folder_of(new_id)}. The earlier one stays in {data.parent}.", file=sys.stderr)
        return new_id
    with system.locked(owner.with_name("control.lock")):
        if system.anyone_joined(owner.with_name("users.lock")) or _running_server(data):
            raise NightdeskError(
                f"This workspace is a copy of {owner.parents[1]}, and needs its own copy of that one's database, which "
                "is in use. Stop Nightdesk there (after a crash, `nightdesk status` does), and try again."
            )
        return _copied(workspace_id)


def _running_server(data: Path) -> int | None:
    with suppress(OSError, ValueError, IndexError, psutil.Error):
        process = psutil.Process(int((data / "postmaster.pid").read_text().split()[0]))
        return process.pid if str(data) in process.cmdline() else None
    return None


def _copied(workspace_id: str) -> str:
    new_id = secrets.token_hex(8)
    done = subprocess.run(["cp", "-a", folder_of(workspace_id), folder_of(new_id)], capture_output=True, text=True)
    if done.returncode:
        shutil.rmtree(folder_of(new_id), ignore_errors=True)
        raise NightdeskError(f"The database in {folder_of(workspace_id)} could not be copied: {done.stderr.strip()}")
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

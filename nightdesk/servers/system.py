"""What the embedded servers need from the operating system: locks, ports, and a user other than root."""

import fcntl
import os
import pwd
import random
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil

from queue_specs.errors import NightdeskError
from scheduler.permissions import OWNER_ONLY

SHARED_FOLDER = Path("/var/lib/nightdesk")
"""For root only: what the user `nobody` could not reach where it would otherwise be."""
_PORTS = range(20_000, 32_000)
"""Below the range for outgoing connections, one of which could take a port while its server restarts."""


class OpenFolder:
    """A folder that is found again after it has been renamed or moved."""

    def __init__(self, path: Path) -> None:
        self._path, self._descriptor = path, os.open(path, os.O_RDONLY)

    def path(self) -> Path:
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(self._path.stat(), os.fstat(self._descriptor)):
                return self._path
        try:
            os.fchdir(self._descriptor)
            self._path = Path.cwd()
        except OSError:
            raise NightdeskError(
                f"{self._path} has been deleted, or moved to another disk. Start again there."
            ) from None
        return self._path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def private_log(path: Path) -> IO[bytes]:
    """Opened for appending. An error in it may quote a document."""
    path.touch(mode=OWNER_ONLY)
    path.chmod(OWNER_ONLY)
    return path.open("ab")


def join(path: Path) -> IO[str]:
    """Count as present until the returned file is closed or the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("a")
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


def anyone_joined(path: Path) -> bool:
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def wait_until_dead(process: psutil.Process, seconds: float) -> bool:
    """A zombie counts as dead: in a container, nobody may ever collect it."""
    give_up = time.monotonic() + seconds
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > give_up:
                return False
            time.sleep(0.01)
    return True


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def claim(port: int) -> bool:
    """For a server that is slow to listen. No other process can claim the port while this one lives."""
    token = socket.socket(type=socket.SOCK_DGRAM)  # the same number for UDP, which leaves TCP to the server
    try:
        token.bind(("127.0.0.1", port))
    except OSError:
        token.close()
        return False
    token.detach()
    return is_free(port)


def free_port() -> int:
    return next(port for port in random.SystemRandom().sample(_PORTS, 500) if is_free(port))


def unprivileged() -> dict[str, Any]:
    """Arguments for `subprocess`. Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def within_reach(path: Path) -> bool:
    """Whether the user that runs Postgres can enter `path`, or the nearest folder above it that exists."""
    if not (user := unprivileged()):
        return True
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    return subprocess.run(["test", "-x", existing], cwd="/", **user).returncode == 0


def make_open_folder(path: Path) -> None:
    """Create the missing folders so that others can enter them, whatever the umask. Existing ones are left alone."""
    for folder in reversed((path, *path.parents)):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)

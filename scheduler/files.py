"""Write a file so that nobody ever sees half of it."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from queue_specs.errors import NightdeskError
from scheduler.permissions import BY_UMASK

PARTIAL = ".nightdesk-partial-"


def write_whole(path: Path, content: str | bytes, *, mode: int = BY_UMASK) -> None:
    """A file that it replaces is never opened to more readers than it had."""
    with suppress(OSError):
        mode &= path.stat().st_mode
    with partial_in(path.parent, mode=mode) as (partial, descriptor):
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        os.fsync(descriptor)
        partial.replace(path)


@contextmanager
def partial_in(folder: Path, *, mode: int = BY_UMASK, is_folder: bool = False) -> Iterator[tuple[Path, int]]:
    """A hidden file or private folder to fill and rename, and its descriptor. It is locked while its writer lives."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_leftovers(folder)
    while True:
        partial = folder / f"{PARTIAL}{uuid4().hex}"
        if is_folder:
            partial.mkdir(mode=0o700)
            try:
                descriptor = os.open(partial, os.O_RDONLY)
            except FileNotFoundError:
                continue  # as below
        else:
            descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            with suppress(OSError):  # some shares have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if partial.exists():  # else it was taken for a leftover, just before the lock
                yield partial, descriptor
                return
        finally:
            _remove(partial)
            os.close(descriptor)


def remove_leftovers(folder: Path) -> None:
    """What a killed writer left. One that is still at work holds its lock."""
    with suppress(OSError):
        for partial in folder.glob(f"{PARTIAL}*"):
            with suppress(OSError):
                descriptor = os.open(partial, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    _remove(partial)
                finally:
                    os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def write_to(path: Path, content: bytes, *, mode: int = BY_UMASK) -> None:
    """For a path that the user typed. It may be a link, a pipe or a device, which must not be replaced by a file."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)
    else:
        write_whole(Path(os.path.realpath(path)), content, mode=mode)


def write_where_asked(path: Path, content: str, *, mode: int = BY_UMASK) -> None:
    """What a run writes besides its folder."""
    try:
        write_to(path, content.encode(), mode=mode)
    except OSError as error:
        raise NightdeskError(f"Cannot write {path}: {error.strerror}. The run itself is safe in the ledger.") from None


def free_path(wanted: Path) -> Path:
    """`wanted`, or `name-2.suffix` and so on."""
    path, number = wanted, 1
    while os.path.lexists(path):
        number += 1
        path = wanted.with_name(f"{wanted.stem}-{number}{wanted.suffix}")
    return path

"""Write a file so that nobody ever sees half of it."""

import os
from pathlib import Path
from uuid import uuid4

from queue_specs.errors import NightdeskError

PARTIAL = ".nightdesk-partial-"


def write_whole(path: Path, content: str | bytes, *, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{uuid4().hex}")
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_where_asked(path: Path, content: str) -> None:
    """For a path that the user typed. It may be a link, a pipe or a device, which must not be replaced by a file."""
    try:
        if path.exists() and not path.is_file():
            path.write_text(content, encoding="utf-8")
        else:
            write_whole(path.resolve(), content)
    except OSError as error:
        raise NightdeskError(f"Cannot write {path}: {error.strerror}. The run itself is safe in the ledger.") from None


def free_path(wanted: Path) -> Path:
    """`wanted`, or `name-2.suffix` and so on."""
    path, number = wanted, 1
    while os.path.lexists(path):
        number += 1
        path = wanted.with_name(f"{wanted.stem}-{number}{wanted.suffix}")
    return path

"""How much one file may hold, counted over all that is packed in it: members, attachments, mails and their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from worker.pipeline.read.notices import UnreadableError

MAX_NESTING = 4
MAX_MAIL_DEPTH = 20
"""Of the parts within one mail."""
MAX_MEMBERS = 20_000
MAX_UNPACKED = 300_000_000
MAX_MEMBER_BYTES = 50_000_000
"""Of a member that is held in memory whole. Sheets are read row by row, and may be larger."""
MAX_RATIO = 300
"""Of a large member's size to its packed size. Sheets and texts stay far below it."""
LARGE_MEMBER_BYTES = 10_000_000


@dataclass
class _Used:
    depth: int = 0
    members: int = 0
    unpacked: int = 0


_used: ContextVar[_Used | None] = ContextVar("used", default=None)


@contextmanager
def opened_file() -> Iterator[None]:
    """Around the reading of a file. One that is opened meanwhile is inside it, and shares its limits."""
    used = _used.get() or _Used()
    if used.depth > MAX_NESTING:
        raise UnreadableError(f"nested in more than {MAX_NESTING} other files", "save it by itself", kind="too_large")
    outer = _used.set(used)
    used.depth += 1
    try:
        yield
    finally:
        used.depth -= 1
        _used.reset(outer)


def count_unpacked(size: int, *, members: int = 0) -> None:
    """Call it before unpacking, or before repeating what the file says only once. Raises past a limit."""
    used = _used.get() or _Used()
    check_members(used.members + members)
    if used.unpacked + size > MAX_UNPACKED:
        raise UnreadableError(f"unpacks to more than {MAX_UNPACKED // 1_000_000} MB", kind="too_large")
    used.members += members
    used.unpacked += size


def check_members(count: int) -> None:
    if count > MAX_MEMBERS:
        raise UnreadableError(f"holds more than {MAX_MEMBERS:,} files or mails", kind="too_large")


def check_ratio(size: int, packed: int) -> None:
    if size > max(LARGE_MEMBER_BYTES, MAX_RATIO * packed):
        cause = f"holds a part that unpacks to more than {MAX_RATIO} times its size"
        raise UnreadableError(cause, "open it and save it again", kind="too_large")


def check_member_size(size: int) -> None:
    if size > MAX_MEMBER_BYTES:
        raise UnreadableError(f"holds a part of more than {MAX_MEMBER_BYTES // 1_000_000} MB", kind="too_large")

"""Take plan files from the queue folder, so that none is lost or run twice, wherever a crash falls.

A file is claimed by moving it into a folder named for a new id. That id is then recorded, with the file's bytes and
its runs, in one transaction. Only then does the file go. Each round first finishes the claims that it finds.
"""

import logging
import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import UUID, uuid4

from ledger import intakes, standing
from ledger.database import Database, Transaction, may_pass
from queue_specs.errors import IncompletePlanError, InputError, PlanError
from queue_specs.reader import names_a_plan_file, read_plans
from queue_specs.slugs import slugify
from scheduler import submissions
from scheduler.files import free_path, write_whole
from scheduler.workspace import Workspace

log = logging.getLogger(__name__)
SETTLE = 1.0
"""Seconds for which size and mtime must stand still."""
LONG_SETTLE = 15.0
"""For a file that ends early or cannot be opened: writers pause for seconds, and some lock the file meanwhile."""
CLAIM = ".claim-"
_TEMPORARY = (".", "#", "~")
MOST_AT_ONCE = 100
"""A thousand new plans must not keep the scheduler from its other work."""


@dataclass
class Inbox:
    db: Database
    workspace: Workspace
    clock: Callable[[], float] = time.monotonic
    _seen: dict[str, tuple[tuple[int, int], float]] = field(default_factory=dict)
    _reported: set[str] = field(default_factory=set)

    def is_empty(self) -> bool:
        """As of now, settling files and unfinished claims included."""
        return not any(_is_plan(name) or _is_claim(name) for name in self._names())

    def observe(self) -> dict[str, float]:
        """For how long each plan file has stood still."""
        now, seen = self.clock(), {}
        for name in self._names():
            if _is_plan(name):
                with suppress(OSError):
                    status = (self.workspace.queued / name).lstat()
                    state, before = (status.st_size, status.st_mtime_ns), self._seen.get(name)
                    seen[name] = before if before and before[0] == state else (state, now)
            elif name not in self._reported and (cause := _why_ignored(self.workspace.queued / name)):
                self._report_once(name, f"is left in the queue folder. {cause}")
        self._seen = seen
        return {name: now - since for name, (_, since) in seen.items()}

    def scan(self) -> bool:
        """Returns whether any file was taken."""
        taken = 0
        for name in self._names():
            if _is_claim(name):
                taken += self._guarded(name, self._finish, self.workspace.queued / name)
        settled = [(name, still) for name, still in self.observe().items() if still >= SETTLE]
        for name, still in settled:
            path = self.workspace.queued / name
            if taken < MOST_AT_ONCE and (still >= LONG_SETTLE or not _is_early(path)):
                taken += self._guarded(name, self._claim, path)
        return taken > 0

    def _names(self) -> list[str]:
        """Runs that are already recorded go on while the folder is away, as an unmounted share would be."""
        try:
            self.workspace.queued.mkdir(parents=True, exist_ok=True)
            return sorted(entry.name for entry in os.scandir(self.workspace.queued))
        except OSError as error:
            self._report_once(str(self.workspace.queued), f"cannot be read ({error.strerror}); it will be tried again")
            return []

    def _guarded(self, name: str, step: Callable[[Path], None], path: Path) -> bool:
        """One file's trouble stops no other, and it gets another try."""
        try:
            step(path)
        except FileNotFoundError:
            return False  # another scheduler was quicker
        except OSError as error:
            self._report_once(name, f"cannot be moved ({error.strerror}); it will be tried again")
            return False
        except InputError as error:
            self._report_once(name, f"waits until a setting is mended: {error}")
            return False
        return True

    def _report_once(self, name: str, trouble: str) -> None:
        if name not in self._reported:
            self._reported.add(name)
            log.warning("%s %s", name, trouble)

    def _claim(self, path: Path) -> None:
        folder = path.with_name(f"{CLAIM}{uuid4()}")
        folder.mkdir()
        path.rename(folder / path.name)
        self._seen.pop(path.name, None)
        self._finish(folder)

    def _finish(self, folder: Path) -> None:
        claim = UUID(folder.name.removeprefix(CLAIM))

        def record(path: Path, tx: Transaction) -> None:
            tx.lock(f"claim {claim}")
            if not intakes.is_recorded(tx, claim):
                self._record(tx, claim, path)

        def clear(path: Path, tx: Transaction) -> None:
            tx.lock(f"claim {claim}")
            if (reason := intakes.rejection(tx, claim)) is None:
                path.unlink()
            elif os.path.lexists(path):
                self._reject(path, reason)

        for path in list(folder.iterdir()):
            self.db.transact(partial(record, path))
            self.db.transact(partial(clear, path))
        folder.rmdir()

    def _record(self, tx: Transaction, claim: UUID, path: Path) -> None:
        content, name = b"", os.fsencode(path.name).decode(errors="replace")
        try:
            content = _content(path)
            plans = submissions.accept_all(read_plans(content, name), name, self.workspace, confined=True)
            with tx.savepoint():
                intakes.record(tx, claim, name, content, None)
                for submission in plans:
                    submissions.record(tx, submission, "queue", claim)
            log.info("%s is queued", name)
            for slug in standing.left_behind(tx, name, claim):
                log.warning("%s, from an earlier %s, still stands; `nightdesk standing stop` ends it", slug, name)
        except PlanError as error:
            intakes.record(tx, claim, name, content, str(error))
        except InputError:
            raise  # a setting is wrong, not the plan: its claim waits for the operator
        except OSError as error:
            intakes.record(tx, claim, name, content, f"{name}: {error.strerror}. Make it readable for this user.")
        except Exception as error:
            if may_pass(error):
                raise
            log.exception("%s could not be recorded", name)
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            intakes.record(tx, claim, name, content, f"{name}: could not be recorded ({cause}). Check its values.")

    def _reject(self, path: Path, reason: str) -> None:
        kept = free_path(self.workspace.rejected / f"{path.stem[:60]}{path.suffix}")
        remedy = f"Then move the file back to {self.workspace.shown(self.workspace.queued)}/."
        write_whole(kept.with_name(f"{kept.name}.reason.txt"), f"{reason}\n{remedy}\n")
        path.rename(kept)
        log.warning("rejected: %s", reason)


def waiting_files(workspace: Workspace) -> list[str]:
    return sorted(filter(_is_plan, (path.name for path in workspace.queued.glob("*"))))


def ignored_files(workspace: Workspace) -> dict[str, str]:
    """What lies in the queue folder and will never run, each with the cause and the remedy."""
    return {path.name: cause for path in sorted(workspace.queued.glob("*")) if (cause := _why_ignored(path))}


def _why_ignored(path: Path) -> str:
    if path.name.startswith(_TEMPORARY) or names_a_plan_file(path.name):
        return ""
    if path.is_dir():
        return "Plans in a subfolder are not run. Move them up into the queue folder itself."
    return "Only files whose names end in .json are run. If it is a plan, rename it."


def _is_claim(name: str) -> bool:
    return re.fullmatch(re.escape(CLAIM) + r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", name) is not None


def _is_plan(name: str) -> bool:
    return names_a_plan_file(name) and not name.startswith(_TEMPORARY)


def _content(path: Path) -> bytes:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise PlanError(
            f"{path.name}: not an ordinary file. Copy the plan itself into the queue, not a link or a folder."
        )
    return submissions.plan_bytes(path)


def _is_early(path: Path) -> bool:
    """It may be unfinished, or it follows a plan that is still in the folder."""
    try:
        named = tuple(plan.after for plan in read_plans(_content(path), path.name) if plan.after)
    except Exception as error:  # any other fault is reported once the file is claimed
        return isinstance(error, IncompletePlanError | OSError)
    others = [other for other in path.parent.glob("*") if other != path and _is_plan(other.name)] if named else []
    return any(slugify(other.stem).startswith(named) for other in others)

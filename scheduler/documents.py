"""Put the bytes of a run's local documents in the ledger, since workers share no disk with the user."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ledger import documents, reports
from ledger.database import Sql
from ledger.documents import NewDocument
from ledger.records.sources import SkippedDocument
from queue_specs.errors import PlanError
from scheduler.workspace import Workspace
from worker.pipeline.read import UnreadableError, reader_key
from worker.pipeline.read.formats import SUFFIXES
from worker.pipeline.read.inputs import file_bytes
from worker.pipeline.read.samples import sample_documents
from worker.render.signature import is_signed
from worker.tasks.stage import LockedRun

MAX_FILES = 20_000
MAX_TOTAL_BYTES = 1_000_000_000
BATCH_BYTES = 8_000_000
BATCH_SECONDS = 2
"""Postgres ends a transaction that stays idle, so a slow disk must not keep it waiting."""
_TOOL_FOLDERS = ("node_modules", "__pycache__", "__MACOSX")
_BARE_TEXT_NAMES = ("readme", "changelog", "changes", "news", "notes")


def load_documents(locked: LockedRun, workspace: Workspace) -> None:
    """Raises `PlanError` if a path that the plan names is no longer allowed, or if they hold no document."""
    plan = locked.run.plan
    if locked.run.setup.mock:
        samples = [NewDocument(path, content, reader_key("", path)) for path, content in sample_documents()]
        documents.attach_all(locked.tx, locked.run.id, samples)
        return
    if not plan.documents or locked.run.stage == "write":  # resumed with all that it needs
        return
    confined = locked.run.origin != "command"
    tops = [workspace.resolve(written, "documents", confined=confined) for written in plan.documents]
    scan = _Scan(locked.tx, workspace, tops, workspace.output_file(plan, confined=confined))
    batch: list[NewDocument] = []
    count, total, stored, stored_at = 0, 0, 0, time.monotonic()
    for document in scan.documents():
        if document:
            batch.append(document)
            count, total = count + 1, total + len(document.content)
        if count > MAX_FILES or total > MAX_TOTAL_BYTES:
            raise PlanError(
                f"'documents': more than {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**6:,} MB. Name smaller folders."
            )
        if total - stored > BATCH_BYTES or time.monotonic() - stored_at > BATCH_SECONDS:
            documents.attach_all(locked.tx, locked.run.id, batch)
            batch, stored, stored_at = [], total, time.monotonic()
    documents.attach_all(locked.tx, locked.run.id, batch)
    locked.dossier.skip_documents("scan", scan.skipped)
    if (other_kinds := scan.other_kinds()) and other_kinds not in locked.dossier.skipped:
        locked.dossier.skipped.append(other_kinds)
    if not count:
        example = other_kinds or next(iter(scan.skipped), None)
        cause = f"no document was found{f' ({example})' if example else ''}"
        if not (locked.run.setup.providers or plan.urls):
            raise PlanError(f"'documents': {cause}. Name documents, workbooks, slides, mails or web pages.")
        locked.dossier.warn(f"In the plan's 'documents', {cause}.")


@dataclass
class _Scan:
    db: Sql
    workspace: Workspace
    tops: list[Path]
    output: Path | None
    """The plan's own result, which must not become its source on the next run."""
    skipped: list[SkippedDocument] = field(default_factory=list)
    _other_kinds: Counter[str] = field(default_factory=Counter)
    _visited: set[Path] = field(default_factory=set)
    _names: set[str] = field(default_factory=set)

    def documents(self) -> Iterator[NewDocument | None]:
        """Yields for every entry, with None for one that is no document, so that the caller keeps its pace."""
        for top in self.tops:
            pending = [(top, self._top_name(top))]
            while pending:
                path, name = pending.pop()
                try:
                    yield self._visit(path, name, pending)
                except UnreadableError as error:
                    self.skipped.append(SkippedDocument(path=name, cause=str(error)))
                except OSError as error:
                    self.skipped.append(SkippedDocument(path=name, cause=f"cannot be opened ({error.strerror})"))

    def other_kinds(self) -> str:
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in self._other_kinds.most_common(8))
        return kinds and f"Files of kinds that are not read: {kinds}"

    def _top_name(self, top: Path) -> str:
        """Outside the workspace a path starts at the named folder, so a report tells nothing of what lies above."""
        if top.is_relative_to(self.workspace.root):
            return _printable(self.workspace.shown(top))
        name = stem = _printable(top.name) or "documents"
        copy = 1
        while name in self._names or os.path.lexists(self.workspace.root / name):
            copy += 1
            name = f"outside-{copy}/{stem}"
        self._names.add(name)
        return name

    def _visit(self, path: Path, name: str, pending: list[tuple[Path, str]]) -> NewDocument | None:
        real = Path(os.path.realpath(path)) if path.is_symlink() else path
        if real != path and not self._may_follow(real):
            raise UnreadableError("a link that leads out of the allowed folders, or to a hidden one")
        if real in self._visited or real == self.output or (real == self._research and path not in self.tops):
            return None
        if real.is_dir():
            self._visited.add(real)
            if path in self.tops or not _is_generated(real):
                # Links come last, so that a file is known by its own name.
                children = sorted(real.iterdir(), key=lambda child: (child.is_symlink(), child.name), reverse=True)
                pending += [
                    (child, f"{name}/{_printable(child.name)}".removeprefix("./"))
                    for child in children
                    if not child.name.startswith((".", "~$"))
                ]
            return None
        if path not in self.tops and not _is_document(path):
            self._other_kinds[_printable(path.suffix.lower()) or "without a suffix"] += 1
            return None
        self._visited.add(real)
        content = file_bytes(real)
        # The ledger also knows what carries no signature: JSON, and the reports of release 0.1.0.
        if path not in self.tops and (is_signed(content) or reports.is_ours(self.db, content)):
            raise UnreadableError("written by Nightdesk; name the file itself to have it read")
        return NewDocument(name, content, reader_key("", path.name))

    @cached_property
    def _research(self) -> Path:
        return self.workspace.research.resolve()

    def _may_follow(self, target: Path) -> bool:
        roots = (self.workspace.root, *self.workspace.allowed_roots, *self.tops)
        inside = (target.relative_to(root).parts for root in roots if target.is_relative_to(root))
        visible = any(not any(part.startswith(".") for part in parts) for parts in inside)
        return visible and not target.is_relative_to(self._research)


def _printable(name: str) -> str:
    return " ".join(os.fsencode(name).decode(errors="backslashreplace").splitlines())


def _is_generated(folder: Path) -> bool:
    """Installed packages, and the copies of sources that lie beside an exported report or Sphinx's pages."""
    if folder.name == "snapshots" and all((folder.parent / name).exists() for name in ("manifest.json", "final.json")):
        return True
    sphinx_copy = folder.name == "_sources" and (folder.parent / "searchindex.js").exists()
    return sphinx_copy or folder.name in _TOOL_FOLDERS or (folder / "pyvenv.cfg").exists()


def _is_document(path: Path) -> bool:
    if path.suffix.lower() in SUFFIXES or path.name.lower() in _BARE_TEXT_NAMES:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-"

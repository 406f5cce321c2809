"""The one walk through a user's folders: for a run, for the evening before it, and for `check`."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ledger.records.unread import Omission
from scheduler.exclusions import Exclusions
from scheduler.workspace import Workspace
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.formats import SUFFIXES
from worker.pipeline.read.inputs import file_bytes
from worker.render.signature import is_signed

_TOOL_FOLDERS = ("node_modules", "__pycache__", "__MACOSX")
_BARE_TEXT_NAMES = ("readme", "changelog", "changes", "news", "notes")


class Found(NamedTuple):
    name: str
    """As reports show it."""
    path: Path
    content: bytes


@dataclass
class Scan:
    workspace: Workspace
    tops: list[Path]
    """Resolved."""
    patterns: Sequence[str] = ()
    output: Path | None = None
    """The plan's own result, which must not become its source on the next run."""
    is_ours: Callable[[bytes], bool] | None = None
    """Knows Nightdesk's files that carry no signature: JSON, and the reports of release 0.1.0."""
    omissions: list[Omission] = field(default_factory=list)
    excluded: int = 0
    """A folder counts as one."""
    empty_folders: list[str] = field(default_factory=list)
    """Those that were named and hold nothing at all, as a share that is not mounted does."""
    _visited: set[Path] = field(default_factory=set)
    _names: set[str] = field(default_factory=set)

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.patterns, self.tops)

    def documents(self) -> Iterator[Found | None]:
        """Yields for every entry, with None for one that is no document, so that the caller keeps its pace."""
        for top in self.tops:
            pending = [(top, self._top_name(top))]
            while pending:
                path, name = pending.pop()
                try:
                    yield self._visit(path, name, pending)
                except UnreadableError as error:
                    self.omissions.append(Omission.of(name, error.notice))
                except OSError as error:
                    closed = UnreadableError(f"cannot be opened ({error.strerror})", kind="unavailable")
                    self.omissions.append(Omission.of(name, closed.notice))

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

    def _visit(self, path: Path, name: str, pending: list[tuple[Path, str]]) -> Found | None:
        real, named = Path(os.path.realpath(path)) if path.is_symlink() else path, path in self.tops
        if self._is_excluded(path, name, real):
            self.excluded += 1
            return None
        if real != path and not self._may_follow(real):
            raise UnreadableError(
                "a link that leads out of the allowed folders, or to a hidden one",
                "name its target too",
                kind="unavailable",
            )
        if real in self._visited or real == self.output or (real == self._research and not named):
            return None
        if real.is_dir():
            self._visited.add(real)
            if named or not is_generated(real):
                # Links come last, so that a file is known by its own name.
                children = sorted(real.iterdir(), key=lambda child: (child.is_symlink(), child.name), reverse=True)
                self.empty_folders += [name] if named and not children else []
                pending += [
                    (child, f"{name}/{_printable(child.name)}".removeprefix("./"))
                    for child in children
                    if not child.name.startswith((".", "~$"))
                ]
            return None
        if not (named or _is_document(path)):
            kind = f"{_printable(path.suffix.lower())} files" if path.suffix else "files without a suffix"
            remedy = "if one matters, save it as PDF, DOCX or text"
            self.omissions.append(Omission(name, "other_kind", f"{kind} are not read", remedy))
            return None
        self._visited.add(real)
        content = file_bytes(real)
        if not named and (is_signed(content) or (self.is_ours and self.is_ours(content))):
            remedy = "name the file itself to have it read"
            self.omissions.append(Omission(name, "own_output", "written by Nightdesk", remedy))
            return None
        return Found(name, path, content)

    def _is_excluded(self, path: Path, name: str, real: Path) -> bool:
        if path in self.tops:
            return self.exclusions.exclude_named(path, name)
        return self.exclusions.exclude(path) or (real != path and self.exclusions.exclude(real))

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


def is_generated(folder: Path) -> bool:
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

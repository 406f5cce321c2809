"""A plan's `exclude_documents`: a .gitignore that stands in each folder that the plan names, and in those above."""

import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pathspec import GitIgnoreSpec


class Exclusions:
    def __init__(self, patterns: Sequence[str], tops: Sequence[Path]) -> None:
        self._patterns = [_composed(pattern) for pattern in patterns]
        self._used: set[str] = set()
        self._as_written = _Rules([(pattern, pattern) for pattern in self._patterns])
        folders = {top if top.is_dir() else top.parent for top in tops} if patterns else set()
        self._by_folder = {
            folder: _Rules([(pattern, form) for pattern in self._patterns for form in _forms(pattern, folder)])
            for folder in folders
        }

    def exclude(self, path: Path) -> bool:
        """For a file or folder below one that the plan names."""
        if not self._patterns:
            return False
        return any(
            self._excludes(rules, path.relative_to(folder).as_posix(), path)
            for folder in path.parents
            if (rules := self._by_folder.get(folder))
        )

    def exclude_named(self, top: Path, name: str) -> bool:
        """For what the plan names itself, which a shell's `*` may have put there. `name` is the one in reports."""
        return (name != "." and self._excludes(self._as_written, name, top)) or self.exclude(top)

    def unused(self) -> list[str]:
        """Those that have decided nothing so far."""
        return [pattern for pattern in self._patterns if pattern not in self._used and not pattern.startswith("#")]

    def _excludes(self, rules: "_Rules", relative: str, path: Path) -> bool:
        match = rules.spec.check_file(_composed(relative) + "/" * path.is_dir())
        if match.index is not None:
            self._used.add(rules.origins[match.index])
        return bool(match.include)


class _Rules:
    def __init__(self, forms: list[tuple[str, str]]) -> None:
        """Each is a pattern as written, and a form of it."""
        self.origins = [origin for origin, _ in forms]
        self.spec = GitIgnoreSpec.from_lines([form for _, form in forms], backend="simple")


def _forms(pattern: str, folder: Path) -> Iterator[str]:
    """The pattern, and what is left of it inside `folder` if it starts above: in docs, `docs/old` is `/old`."""
    yield pattern
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if body.startswith("~/"):
        body = f"{Path.home()}{body[1:]}"
    segments, above = body.removeprefix("**/").strip("/").split("/"), _composed(folder.as_posix()).split("/")[1:]
    if len(segments) == 1:
        return
    for length in range(1, min(len(segments), len(above)) + 1):
        head, rest = segments[:length], "/".join(segments[length:])
        # `*/old` means the second level, and `*/*` is not the folder itself, whatever lies above.
        if any(segment.strip("*") for segment in head) and all(map(fnmatchcase, above[-length:], head)):
            yield f"{sign}/{rest}{'/' * body.endswith('/')}" if rest else f"{sign}/*"


def _composed(text: str) -> str:
    """A Mac stores é as two characters, and people type it as one."""
    return unicodedata.normalize("NFC", text)

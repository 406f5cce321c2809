"""The workspace's folders, and which paths a plan may name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from queue_specs.environment import workspace_root
from queue_specs.errors import PlanError, about_field
from queue_specs.plan import Plan
from queue_specs.slugs import RESERVED
from scheduler.settings import SchedulerSettings

RESULT_SUFFIXES = (".md", ".markdown", ".txt", ".json")
"""A report holds its plan's words, and some programs run any new file of theirs, such as venv/…/a.pth."""


@dataclass(frozen=True)
class Workspace:
    root: Path
    allowed_roots: tuple[Path, ...] = ()

    @classmethod
    def current(cls) -> "Workspace":
        root = workspace_root()
        return cls(root, tuple((root / path.expanduser()).resolve() for path in SchedulerSettings.load().allowed_roots))

    @property
    def research(self) -> Path:
        return self.root / "memory" / "research"

    @property
    def queued(self) -> Path:
        return self.research / "queued"

    @property
    def rejected(self) -> Path:
        return self.research / "rejected"

    @property
    def uploads(self) -> Path:
        return self.root / "memory" / "uploads"

    def shown(self, path: Path) -> str:
        """Relative, where that is possible."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def resolve(self, written: str, field: str, *, confined: bool) -> Path:
        """A plan's path with its links resolved.

        Anyone who can write to the queue folder can drop a plan, so its paths are `confined`;
        one given on the command line may name whatever its user can reach.
        """
        try:
            path = (self.root / Path(written).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise PlanError(f"'{field}': {written!r} is not a usable path ({error}). Correct it.") from None
        if path.is_relative_to(self.queued.resolve()):
            raise PlanError(f"'{field}': {written!r} is inside the queue folder. Name another place.")
        if confined:
            roots = (self.root, self.research.resolve(), *self.allowed_roots)
            inside = [path.relative_to(root) for root in roots if path.is_relative_to(root)]
            if not inside:
                raise PlanError(
                    f"'{field}': {written!r} leads outside the workspace. "
                    "Move it inside, or add its folder to NIGHTDESK_ALLOWED_ROOTS."
                )
            if all(any(part.startswith(".") for part in relative.parts) for relative in inside):
                raise PlanError(f"'{field}': {written!r} is hidden. Name a path with no part that starts with a dot.")
        return path

    def output_file(self, plan: Plan, *, confined: bool) -> Path | None:
        if not plan.output_path:
            return None
        path = self.resolve(plan.output_path, "output_path", confined=confined)
        research = self.research.resolve()
        if path.is_relative_to(research) and (
            path == research or path.relative_to(research).parts[0].lower() in RESERVED
        ):
            raise PlanError(
                f"'output_path': {plan.output_path!r} is a name that Nightdesk keeps for itself. Choose another."
            )
        if path.is_dir() or plan.output_path.endswith("/"):
            raise PlanError(f"'output_path': {plan.output_path!r} is a folder. Name a file in it, such as final.md.")
        if not (above := next(folder for folder in path.parents if folder.exists())).is_dir():
            raise PlanError(f"'output_path': {self.shown(above)!r} is a file, not a folder. Choose another place.")
        if confined and path.suffix.lower() not in RESULT_SUFFIXES:
            return path.with_name(path.name + (".json" if plan.output_format == "json" else ".md"))
        return path

    def check_paths(self, plan: Plan, *, confined: bool) -> None:
        with _looking_at("output_path"):
            self.output_file(plan, confined=confined)
        with _looking_at("documents"):
            for written in plan.documents:
                if not self.resolve(written, "documents", confined=confined).exists():
                    raise PlanError(f"'documents': there is no {written!r} in {self.root}. Correct the path.")


@contextmanager
def _looking_at(field: str) -> Iterator[None]:
    """A path may be too long, or lie in a folder that is closed to this user."""
    with about_field(field):
        try:
            yield
        except OSError as error:
            raise PlanError(
                f"'{field}': a path cannot be reached ({error.strerror}). Correct it, or its folder's permissions."
            ) from None

"""Put the bytes of a run's local documents in the ledger, since workers share no disk with the user."""

from ledger import documents, texts
from scheduler.workspace import Workspace
from worker.reading import reader_key
from worker.tasks.stage import Course

SUFFIXES = (".html", ".htm", ".md", ".txt", ".rst")


def load_documents(course: Course, workspace: Workspace) -> None:
    """Raises `PlanError` if a path that the plan names is no longer allowed."""
    for written in course.run.plan.documents:
        top = workspace.resolve(written, "documents", confined=course.run.origin != "command")
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if path.suffix in SUFFIXES and not path.is_symlink() and not path.is_relative_to(workspace.research):
                blob = texts.store_blob(course.tx, path.read_bytes())
                documents.attach(course.tx, course.run.id, workspace.shown(path), blob, reader_key("", path.name))

"""Write a run's report and the texts that it cites into a folder that stands alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ledger import reports, texts
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.base import sha256
from ledger.records.report import FinalReport
from ledger.records.snapshots import Snapshot
from nightdesk.proof.manifest import FINAL, MANIFEST, Manifest, snapshot_path
from queue_specs.errors import InputError, NightdeskError
from scheduler.files import free_path, partial_in, remove_leftovers
from scheduler.permissions import OWNER_ONLY

# It holds every text that the run read, cited or not, and an export is meant to be handed on.
LEFT_OUT = {"checkpoint.json"}


@dataclass(frozen=True)
class Export:
    folder: Path
    seal: str
    """The manifest's SHA-256, which pins every byte of the export."""
    snapshots: int
    local_documents: int


def export(db: Sql, run: str, folder: Path | None = None) -> Export:
    files = reports.files(db, find_run(db, run))
    if FINAL not in files:
        raise InputError(f"Run {run!r} has no stored report. Export it once it has ended; see `nightdesk status`.")
    report = FinalReport.model_validate_json(files[FINAL])
    cited = {each.snapshot for finding in report.findings for each in finding.evidence}
    cited |= {statistic.evidence.snapshot for statistic in report.statistics}
    cited |= report.changes.snapshots() if report.changes else set()
    snapshots = texts.snapshots(db, cited)
    if missing := cited - set(snapshots):
        raise NightdeskError(
            f"Run {run!r} cites {len(missing)} snapshots that the ledger no longer holds. Run its plan again."
        )
    content = contents(report.run_id, files, snapshots)
    if folder is None:
        folder = Path(f"{report.slug}-{report.run_id[:8]}")
        folder = folder if _holds(folder, content) else free_path(folder)
    write(folder, content)
    local = {source.url for source in report.sources if source.local and source.cited}
    local |= {quote.url for quote in (report.changes.quotes() if report.changes else []) if quote.local}
    return Export(folder, sha256(content[MANIFEST]), len(snapshots), len(local))


def contents(run_id: str, files: Mapping[str, str], snapshots: Mapping[str, Snapshot]) -> dict[str, bytes]:
    """By path. The same run always gives the same bytes, and so the same seal."""
    named = {name: text for name, text in files.items() if name not in LEFT_OUT}
    named |= {snapshot_path(digest): snapshot.text for digest, snapshot in snapshots.items()}
    manifest = Manifest(run_id=run_id, files={name: sha256(named[name]) for name in sorted(named)})
    return {name: text.encode() for name, text in (named | {MANIFEST: manifest.model_dump_json(indent=2)}).items()}


def write(folder: Path, content: Mapping[str, bytes]) -> None:
    """The folder appears whole or not at all, is its owner's alone, and overwrites nothing."""
    target = folder.resolve()
    remove_leftovers(target)
    try:
        if _holds(target, content):
            return
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{folder} already exists and holds something else. Name a new or an empty folder.")
        # An empty folder may be a mount point or a shell's current one, so it is filled and not replaced.
        with partial_in(target if target.is_dir() else target.parent, is_folder=True) as (partial, _):
            for name, data in content.items():
                (partial / name).parent.mkdir(mode=0o700, exist_ok=True)
                (partial / name).touch(mode=OWNER_ONLY)
                (partial / name).write_bytes(data)
            if target.is_dir():
                for entry in sorted(partial.iterdir(), key=lambda entry: entry.name == MANIFEST):
                    entry.rename(target / entry.name)
            else:
                partial.rename(target)
    except OSError as error:
        raise NightdeskError(f"Cannot write {folder}: {error.strerror}. Name another folder.") from None


def _holds(folder: Path, content: Mapping[str, bytes]) -> bool:
    try:
        return all((folder / name).read_bytes() == data for name, data in content.items())
    except OSError:
        return False

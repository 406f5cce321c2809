"""Let a reader check a run."""

from pathlib import Path
from typing import Any

from nightdesk.proof import export as exporting
from nightdesk.proof.export import Export
from nightdesk.proof.missing import Fate, fate_of
from nightdesk.proof.why import trace
from nightdesk.service.access import open_ledger


def why(run: str, finding: str) -> dict[str, Any]:
    with open_ledger() as db:
        return trace(db, run, finding)


def why_not(run: str, text: str) -> Fate:
    with open_ledger() as db:
        return fate_of(db, run, text)


def export(run: str, folder: Path | None = None) -> Export:
    with open_ledger() as db:
        return exporting.export(db, run, folder)

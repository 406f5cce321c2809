"""Checkpoint files: kept up to date while a run goes, and read to go on from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ledger.database import Sql
from ledger.records.dossier import Checkpoint
from ledger.runs import Run
from queue_specs.errors import InputError
from queue_specs.reader import make_plan
from scheduler.files import write_where_asked
from scheduler.permissions import OWNER_ONLY
from worker.tasks.checkpoints import checkpoint_file
from worker.tasks.setup import setup_for
from worker.tasks.stages import STAGES


@dataclass
class CheckpointWriter:
    db: Sql
    path: Path
    _step: int = -1

    def __call__(self, run: Run) -> None:
        if run.step != self._step:
            self._step = run.step
            write_where_asked(self.path, checkpoint_file(self.db, run.id), mode=OWNER_ONLY)


def revised(checkpoint: Checkpoint, fields: Mapping[str, Any]) -> Checkpoint:
    """With some of its plan's fields changed, and with today's model and providers."""
    dossier = checkpoint.dossier
    dossier.plan = make_plan({**dossier.plan.model_dump(mode="json"), **fields})
    dossier.setup = setup_for(dossier.plan, mock=dossier.setup.mock)
    return checkpoint


def read_checkpoint(path: Path) -> Checkpoint:
    remedy = "Name a file written by --checkpoint, or a report folder's checkpoint.json."
    try:
        checkpoint = Checkpoint.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {remedy}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{path}: not a checkpoint ({'.'.join(map(str, fault['loc']))} {fault['msg']}). {remedy}"
        ) from None
    held = {snapshot.sha256 for snapshot in checkpoint.snapshots}
    rows = checkpoint.dossier.matrix.brought if checkpoint.dossier.matrix else []
    sources = [*checkpoint.dossier.sources, *(source for row in rows for source in row.sources)]
    needed = {source.snapshot for source in sources if source.snapshot}
    if checkpoint.stage not in STAGES or not needed <= held:
        raise InputError(f"{path}: its stored texts have been changed or removed. {remedy}")
    return checkpoint

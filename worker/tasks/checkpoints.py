"""A run's checkpoint as a file, with every text that it needs to go on in an empty workspace."""

from uuid import UUID

from ledger import runs, texts
from ledger.database import Sql


def checkpoint_file(db: Sql, run_id: UUID) -> str:
    checkpoint = runs.checkpoint_of(db, run_id)
    digests = {source.snapshot for source in checkpoint.dossier.sources if source.snapshot}
    checkpoint.snapshots = [snapshot for _, snapshot in sorted(texts.snapshots(db, digests).items())]
    return checkpoint.model_dump_json()
